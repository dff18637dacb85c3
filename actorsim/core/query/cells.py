"""The spatial hash under `grid.py`: the actors in each cell, with their positions."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.space.courses import Drift

# Keys are masked to 30 bits, so that they never overflow a C integer.
KEYS = 2**30 - 1


def key_of(column: int, row: int, layer: int) -> int:
    return ((column & KEYS) * 40_503 + (row & KEYS) + (layer & KEYS) * 663_608_941) & KEYS


class CellEntry:
    """An actor in a cell. If `is_straight`, it was at (x, y) at `since`, and keeps its velocity.

    Speed trick: with these at hand, a query need not visit the actor to see if it is in range.
    """

    __slots__ = ("is_straight", "key", "place", "since", "state", "vx", "vy", "x", "y")

    def __init__(self, state: ActorState) -> None:
        self.state = state
        # The cell's key, and this entry's index in the cell.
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

    __slots__ = ("entries",)

    def __init__(self) -> None:
        self.entries: list[CellEntry] = []

    def __len__(self) -> int:
        return len(self.entries)

    def values(self) -> list[ActorState]:
        return [entry.state for entry in self.entries]


class Cells:
    """A hash table in which keys that collide share a cell, which only adds candidates."""

    def __init__(self) -> None:
        self.table: list[Any] = [None] * 64
        self.entries: dict[int, CellEntry] = {}
        self.occupied = 0

    def get(self, key: int) -> Cell | None:
        return self.table[key & (len(self.table) - 1)]  # type: ignore[no-any-return]

    def put(self, state: ActorState, position: Any, key: int) -> None:
        entry = self.entries.get(state.number)
        if entry is None:
            if 4 * len(self.entries) > len(self.table):
                self.grow()
            entry = self.entries[state.number] = CellEntry(state)
        elif entry.key != key:
            self.leave(entry)
        # In a rehearsal, a copy takes the place of the original.
        entry.state = state
        entry.follow(position)
        if entry.key != key:
            entry.key = key
            self.join(entry)

    def discard(self, number: int) -> None:
        entry = self.entries.pop(number, None)
        if entry is not None:
            self.leave(entry)

    def join(self, entry: CellEntry) -> None:
        cell = self.get(entry.key)
        if cell is None:
            cell = self.table[entry.key & (len(self.table) - 1)] = Cell()
            self.occupied += 1
        entry.place = len(cell.entries)
        cell.entries.append(entry)

    def leave(self, entry: CellEntry) -> None:
        cell: Cell = self.table[entry.key & (len(self.table) - 1)]
        last = cell.entries.pop()
        if last is not entry:
            cell.entries[entry.place], last.place = last, entry.place
        elif not cell.entries:
            self.table[entry.key & (len(self.table) - 1)] = None
            self.occupied -= 1

    def grow(self) -> None:
        self.table, self.occupied = [None] * (4 * len(self.table)), 0
        for entry in self.entries.values():
            self.join(entry)
