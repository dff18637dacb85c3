"""What a future must know of the objects that exist when it begins."""

from __future__ import annotations

import gc
import sys
from itertools import chain, compress, starmap
from random import Random
from typing import Any

from actorsim_clock import kernel


class Heap:
    """The actors, classes, generators and databases that exist, found once for each call."""

    def __init__(self) -> None:
        # Streams are left out, as they reseed themselves.
        generators = (subclasses(Random) - {kernel.Stream}) | loaded("numpy.random", "BitGenerator")
        databases = loaded("sqlite3", "Connection")
        legacy, sequences = (loaded("numpy.random", n) for n in ("RandomState", "SeedSequence"))
        others = generators | databases | legacy | sequences
        found = instances(others | subclasses(kernel.Handle) | subclasses(type))
        # A fork keeps addresses, and holding the objects keeps each address from being used again.
        self.by_address: dict[int, Any] = dict(zip(map(id, found), found, strict=True))
        self.generators = [each for each in found if type(each) in generators]
        self.databases = [each for each in found if type(each) in databases]
        self.legacy = [each for each in found if type(each) in legacy]
        self.sequences = [each for each in found if type(each) in sequences]

    def reseed_numpy_extras(self, seed: str) -> None:
        """numpy also keeps random state in a spare normal draw, and in the seeds for `spawn`."""
        for each in self.legacy:
            each.set_state(each.get_state(legacy=False) | {"has_gauss": 0})
        for each in self.sequences:
            entropy = Random(f"{seed}/{each.generate_state(4).tolist()}").getrandbits(128)
            type(each).__init__(each, **each.state | {"entropy": entropy})


def instances(kinds: set[type]) -> list[Any]:
    """Every object whose type is in `kinds`, found in one stretch of C code.

    That is quick, and lets no other thread run. A thread that was filling a tuple would fail
    while the list of all objects referred to that tuple.
    """
    everything: list[object] = []
    fill = map(everything.extend, starmap(gc.get_objects, [()]))
    pick = compress(everything, map(kinds.__contains__, map(type, everything)))
    empty = starmap(everything.clear, [()])
    return list(chain(fill, pick, empty))[1:-1]


def subclasses(kind: type) -> set[type]:
    """A class and all that derive from it."""
    return {kind}.union(*map(subclasses, type.__subclasses__(kind)))


def loaded(module: str, name: str) -> set[type]:
    """A class and its subclasses, or nothing if its module has not been imported."""
    kind = getattr(sys.modules.get(module), name, None)
    return set() if kind is None else subclasses(kind)
