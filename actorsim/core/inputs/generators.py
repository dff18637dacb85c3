"""Fresh luck for the user's own random generators, in a future or a replication."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from random import Random, SystemRandom
from typing import Any

from actorsim_clock import kernel

NUMPY_TYPES = ("BitGenerator", "RandomState", "SeedSequence")


def generator_types() -> set[type]:
    """The classes that hold random state. Streams are left out, as they reseed themselves."""
    kinds = subclasses(Random) - {kernel.Stream, SystemRandom}
    return kinds.union(*(loaded_types("numpy.random", name) for name in NUMPY_TYPES))


def reseed_all(generators: Iterable[Any], seed: str) -> None:
    """Each new state follows from `seed` and the old state, so their order does not matter."""
    for each in generators:
        if isinstance(each, Random) or hasattr(each, "random_raw"):
            kernel.reseed(each, seed)
        elif hasattr(each, "set_state"):
            # A `RandomState` keeps a spare normal draw beside its bit generator.
            each.set_state(each.get_state(legacy=False) | {"has_gauss": 0})
        else:
            # A `SeedSequence` has the seeds for `spawn`.
            entropy = Random(f"{seed}/{each.generate_state(4).tolist()}").getrandbits(128)
            type(each).__init__(each, **each.state | {"entropy": entropy})


def subclasses(kind: type) -> set[type]:
    """A class and all that derive from it."""
    return {kind}.union(*map(subclasses, type.__subclasses__(kind)))


def loaded_types(module: str, name: str) -> set[type]:
    """A class and its subclasses, or nothing if its module has not been imported."""
    kind = getattr(sys.modules.get(module), name, None)
    return set() if kind is None else subclasses(kind)
