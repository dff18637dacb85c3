"""Finding a place by its spelling or its point, without trying them all."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any
from unicodedata import normalize

from actorsim.core.actors.state import is_actor
from actorsim.core.space.geometry import distance, locate
from actorsim_clock.kernel import Clock, State

# An actor this close to a place is at it, whatever rounding did on the way.
NEAR = 1e-6
CELL_SIZE = 1e-3


def spelling(thing: object) -> str:
    """How a script writes a place or an item, which need not be text: the place 7, say."""
    return normalize("NFC", str(getattr(thing, "name", thing)))


class PlaceIndex(State):
    """A cache over a plain dict of places, which can change unseen.

    So each hit is checked against the dict, and after a miss the caller asks again with `rebuild`.
    """

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.reset({})

    def fork(self, clock: Clock) -> PlaceIndex:
        return type(self)(clock)

    def reset(self, places: Mapping[Any, Any]) -> None:
        self.places, self.size = places, len(places)
        self.spellings: dict[str, Any] = {}
        # By cell, each place with its rank. Places that are actors move, and have the cell None.
        self.cells: dict[Any, list[tuple[int, Any]]] = {}

    def refresh(self, places: Mapping[Any, Any], rebuild: bool) -> None:
        if rebuild or places is not self.places or len(places) != self.size:
            self.reset(places)

    def named(self, places: Mapping[Any, Any], name: str, rebuild: bool) -> list[Any]:
        """The place that a script writes as `name`, if there is one."""
        if name in places:
            return [name]
        self.refresh(places, rebuild)
        if not self.spellings:
            self.spellings = {spelling(place): place for place in reversed(list(places))}
        found = [self.spellings[name]] if name in self.spellings else []
        return [place for place in found if place in places and spelling(place) == name]

    def at(self, places: Mapping[Any, Any], position: Any, rebuild: bool) -> list[Any]:
        """The places at `position`, in their own order."""
        self.refresh(places, rebuild)
        if not self.cells:
            for rank, (place, point) in enumerate(places.items()):
                cell = None if is_actor(point) else cells_near(locate(point, "a place"), 0)[0]
                self.cells.setdefault(cell, []).append((rank, place))
        cells = [None, *cells_near(position, NEAR)]
        near = sorted(entry for cell in cells for entry in self.cells.get(cell, ()))
        return [p for _, p in near if p in places and distance(position, places[p]) <= NEAR]


class NodeIndex(PlaceIndex):
    """A separate index for the named nodes of the stage's map."""


def cells_near(point: Any, reach: float) -> list[tuple[float, ...]]:
    spans = [{(x - reach) // CELL_SIZE, (x + reach) // CELL_SIZE} for x in point[:2]]
    return list(product(*spans))
