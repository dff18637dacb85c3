"""The holds of one spot, as rows of numbers in an array, in the order of their starts.

A row has a start time, an end time and the number of the actor. That of a site or a lift goes on
with the six numbers of the claim's detail. An array is never changed once it is made.

Speed trick: a search reads millions of holds, and tuples of floats lie scattered in memory.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    Rows: TypeAlias = array[float]

NONE = array("d")
NEVER = float("inf")

# Not a plain definition, as the .pxd has this name give a C pointer to the numbers of an array.
numbers: Callable[[Rows], Rows]
globals()["numbers"] = lambda rows: rows


def place_of(rows: Rows, width: int, start: float, end: float, who: float) -> int:
    """Where, among one or more rows, the one described is or belongs."""
    cells, size = numbers(rows), len(rows)  # noqa: F821
    at = 0 if cells[0] >= start else width * bisect_left(rows[::width], start)
    while at < size and cells[at] == start:
        if cells[at + 1] > end or (cells[at + 1] == end and cells[at + 2] >= who):
            break
        at += width
    return at


def row_of(start: float, end: float, who: int, detail: tuple[Any, ...]) -> Rows:
    if len(detail) == 2:
        detail = (*detail[0], 0.0)[:3] + (*detail[1], 0.0)[:3]
    return array("d", (start, end, who) + detail)  # noqa: RUF005 (quicker once compiled)


def cut_short(rows: Rows, width: int, limits: dict[int, float]) -> Rows:
    """The rows, if the holds of each actor in `limits` counted only until the time given there."""
    cells, kept, at = numbers(rows), rows, len(rows)  # noqa: F821
    while at:
        at -= width
        who = int(cells[at + 2])
        limit = limits.get(who)
        if limit is None or cells[at + 1] <= (until := limit):
            continue
        if kept is rows:
            kept = rows[:]
        if cells[at] < until:
            kept[at + 1] = limit
        else:
            del kept[at : at + width]
    return kept


def kept_at(rows: Rows, but_for: float) -> int:
    """The index of the first hold with no end, other than by `but_for`, or -1. Rows have three."""
    cells = numbers(rows)  # noqa: F821
    for at in range(0, len(rows), 3):
        if cells[at + 1] == NEVER and cells[at + 2] != but_for:
            return at
    return -1
