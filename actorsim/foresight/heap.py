"""What a future must know of the objects that exist when it begins."""

from __future__ import annotations

import gc
from itertools import chain, compress, starmap
from typing import Any

from actorsim.core import generator_types, loaded_types, subclasses
from actorsim_clock import kernel


class Heap:
    """The actors, classes, generators and databases that exist, found once for each call."""

    def __init__(self, earlier: Heap | None = None) -> None:
        """A fork finds only what it has made itself, so it needs the heap of its parent."""
        generators, databases = generator_types(), loaded_types("sqlite3", "Connection")
        handles = subclasses(kernel.Handle) | subclasses(type) if earlier is None else set()
        found = instances(generators | databases | handles)
        # A fork keeps addresses, and holding the objects keeps each address from being used again.
        self.by_address: dict[int, Any] = dict(zip(map(id, found), found, strict=True))
        self.generators = [each for each in found if type(each) in generators]
        self.databases = [each for each in found if type(each) in databases]
        if earlier is not None:
            self.generators += [g for g in earlier.generators if id(g) not in self.by_address]
            self.by_address = earlier.by_address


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
