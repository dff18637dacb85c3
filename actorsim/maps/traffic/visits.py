"""What the planner's search knows of each state that it has reached."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Any

from actorsim_clock import COMPILED

IS_COMPILED = COMPILED


class Visit:
    """An arrival in `state` at `time`, by `arc`, with the cost `rest` still to go.

    `parent` is the place of the visit before among those that were expanded; in a start, it is the
    complement of the place of its plan. A start or a wait has an infinite `departure`.
    """

    __slots__ = (
        "arc",
        "deadline",
        "departure",
        "estimate",
        "is_beaten",
        "parent",
        "rest",
        "state",
        "time",
    )

    estimate: float
    rest: float
    state: int
    time: float
    # When its safe interval ends.
    deadline: float
    parent: int
    arc: int
    departure: float
    # Whether an earlier arrival in the same state has been found.
    is_beaten: bool

    def __lt__(self, other: Visit) -> bool:
        return comes_before(self, other)


def new_visit(
    estimate: float,
    rest: float,
    state: int,
    time: float,
    deadline: float,
    parent: int,
    arc: int,
    departure: float,
) -> Visit:
    """Speed trick: once compiled, `__init__` would be passed each number as an object."""
    visit = Visit()
    visit.estimate, visit.rest, visit.state = estimate, rest, state
    visit.time, visit.parent, visit.arc = time, parent, arc
    visit.deadline, visit.departure, visit.is_beaten = deadline, departure, False
    return visit


def comes_before(a: Visit, b: Visit) -> bool:
    if a.estimate != b.estimate:
        return a.estimate < b.estimate
    return a.rest < b.rest if a.rest != b.rest else a.state < b.state


def push(frontier: list[Any], visit: Visit) -> None:
    # Speed trick: a method that is not compiled compares far more slowly than a tuple.
    heappush(frontier, visit if IS_COMPILED else (visit.estimate, visit.rest, visit.state, visit))


def pop(frontier: list[Any], extra: Visit | None) -> Visit:
    """Take the first from among the `frontier` and `extra`, which otherwise joins it."""
    if extra is not None:
        if not frontier or comes_before(extra, frontier[0] if IS_COMPILED else frontier[0][3]):
            return extra
        push(frontier, extra)
    return heappop(frontier) if IS_COMPILED else heappop(frontier)[3]  # type: ignore[no-any-return]
