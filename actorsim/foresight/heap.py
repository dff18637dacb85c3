"""What a future must know of the objects that exist when it begins."""

from __future__ import annotations

import gc
import sys
from itertools import chain, compress, starmap
from random import Random
from typing import Any

from actorsim_clock import kernel


class Heap:
    """One pass over all objects, for all the futures of a call: nothing else lists these."""

    def __init__(self) -> None:
        # Streams are left out, as they reseed themselves.
        generators = (family(Random) - {kernel.Stream}) | loaded("numpy.random", "BitGenerator")
        databases = loaded("sqlite3", "Connection")
        found = instances(generators | databases | family(kernel.Handle) | family(type))
        # A fork keeps addresses, and holding the objects keeps each address from being used again.
        self.by_address: dict[int, Any] = dict(zip(map(id, found), found, strict=True))
        self.generators = [each for each in found if type(each) in generators]
        self.databases = [each for each in found if type(each) in databases]


def instances(kinds: set[type]) -> list[Any]:
    """In one stretch of C code, which is quick, and lets no other thread run.

    That could be filling a tuple, which fails while anyone else refers to it.
    """
    everything: list[object] = []
    fill = map(everything.extend, starmap(gc.get_objects, [()]))
    pick = compress(everything, map(kinds.__contains__, map(type, everything)))
    empty = starmap(everything.clear, [()])
    return list(chain(fill, pick, empty))[1:-1]


def family(kind: type) -> set[type]:
    return {kind}.union(*map(family, type.__subclasses__(kind)))


def loaded(module: str, name: str) -> set[type]:
    """The family of a class, if anyone has imported it."""
    kind = getattr(sys.modules.get(module), name, None)
    return set() if kind is None else family(kind)
