"""The holds of one spot, as rows of numbers in an array, in the order of their starts.

A row has a start time, an end time and the number of the actor. That of a site or a lift goes on
with the six numbers of the claim's detail. An array is never changed once it is made.

Speed trick: a search reads millions of holds, and tuples of floats lie scattered in memory.
"""

from __future__ import annotations

from array import array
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
    """The index of the first row that does not come before the one described."""
    cells, low, high = numbers(rows), 0, len(rows) // width  # noqa: F821
    while low < high:
        middle = (low + high) // 2
        at = middle * width
        if cells[at] < start or (cells[at] == start and is_before(cells, at, end, who)):
            low = middle + 1
        else:
            high = middle
    return low * width


def is_before(cells: Rows, at: int, end: float, who: float) -> bool:
    return cells[at + 1] < end or (cells[at + 1] == end and cells[at + 2] < who)


def row_of(start: float, end: float, who: int, detail: tuple[Any, ...]) -> Rows:
    if len(detail) == 2:
        detail = (*detail[0], 0.0)[:3] + (*detail[1], 0.0)[:3]
    return array("d", (start, end, who) + detail)  # noqa: RUF005 (quicker once compiled)


def cut_short(rows: Rows, width: int, limits: dict[Any, float]) -> Rows:
    """The rows, if the holds of each actor in `limits` counted only until the time given there."""
    cells, kept, at = numbers(rows), rows, len(rows)  # noqa: F821
    while at:
        at -= width
        limit = limits.get(cells[at + 2])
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
