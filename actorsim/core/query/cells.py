"""Who is filed in which cell of a grid, and just where they are."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.space.courses import Drift

KEYS = 2**30 - 1


def key_of(column: int, row: int, layer: int) -> int:
    return ((column & KEYS) * 40_503 + (row & KEYS) + (layer & KEYS) * 663_608_941) & KEYS


class Spot:
    """An actor's entry. If `is_straight`, it was at (x, y) at `since`, and keeps its velocity.

    Speed trick: with these at hand, a query need not visit the actor to see if it is in range.
    """

    __slots__ = ("is_straight", "key", "place", "since", "state", "vx", "vy", "x", "y")

    def __init__(self, state: ActorState) -> None:
        self.state = state
        self.key = self.place = -1

    def follow(self, position: Any) -> None:
        self.is_straight = False
        self.vx = self.vy = self.since = 0.0
        if type(position) is Drift:
            drift: Drift = position
            position, self.since, self.vx, self.vy = drift.start, drift.since, drift.vx, drift.vy
        if type(position) is tuple and len(position) == 2:
            self.x, self.y = position
            self.is_straight = True


class Cell:
    """A group of actors, in no particular order."""

    __slots__ = ("spots",)

    def __init__(self) -> None:
        self.spots: list[Spot] = []

    def __len__(self) -> int:
        return len(self.spots)

    def values(self) -> list[ActorState]:
        return [spot.state for spot in self.spots]


class Cells:
    """A hash table in which keys that collide share a cell, which only adds candidates."""

    def __init__(self) -> None:
        self.table: list[Any] = [None] * 64
        self.spots: dict[int, Spot] = {}
        self.occupied = 0

    def get(self, key: int) -> Cell | None:
        return self.table[key & (len(self.table) - 1)]  # type: ignore[no-any-return]

    def put(self, state: ActorState, position: Any, key: int) -> None:
        spot = self.spots.get(state.number)
        if spot is None:
            if 4 * len(self.spots) > len(self.table):
                self.grow()
            spot = self.spots[state.number] = Spot(state)
        elif spot.key != key:
            self.leave(spot)
        # In a rehearsal, a copy takes the place of the original.
        spot.state = state
        spot.follow(position)
        if spot.key != key:
            spot.key = key
            self.join(spot)

    def discard(self, number: int) -> None:
        spot = self.spots.pop(number, None)
        if spot is not None:
            self.leave(spot)

    def join(self, spot: Spot) -> None:
        cell = self.get(spot.key)
        if cell is None:
            cell = self.table[spot.key & (len(self.table) - 1)] = Cell()
            self.occupied += 1
        spot.place = len(cell.spots)
        cell.spots.append(spot)

    def leave(self, spot: Spot) -> None:
        cell: Cell = self.table[spot.key & (len(self.table) - 1)]
        last = cell.spots.pop()
        if last is not spot:
            cell.spots[spot.place], last.place = last, spot.place
        elif not cell.spots:
            self.table[spot.key & (len(self.table) - 1)] = None
            self.occupied -= 1

    def grow(self) -> None:
        self.table, self.occupied = [None] * (4 * len(self.table)), 0
        for spot in self.spots.values():
            self.join(spot)
