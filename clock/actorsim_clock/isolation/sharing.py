"""What the user has marked as shared with rehearsals."""

from __future__ import annotations

from typing import TypeVar

from actorsim_clock.engine.clock import Clock, innermost

T = TypeVar("T")

# What `shared` was given outside any run, by id. The values keep the ids in use.
ALWAYS_SHARED: dict[int, object] = {}


class Sharing:
    """What all the rehearsals of one run have in common."""

    def __init__(self) -> None:
        # What `shared` was given in the run, by id.
        self.values: dict[int, object] = {}
        # By label: an immutable value that a name was bound to, and the code that it refers to.
        self.constants: dict[str, tuple[object, list[object]]] = {}
        # By label: the work of copying it, in the rehearsals where that was most of the work.
        self.waste: dict[str, float] = {}


def root_of(clock: Clock) -> Clock:
    while clock.parent is not None:
        clock = clock.parent
    return clock


def shared(value: T) -> T:
    """Have rehearsals use `value` itself and not a copy, and return it.

    It is for large values that nobody changes, since a rehearsal's changes to it are real. So are
    those of a function that only it holds. Reach its parts through it: a part that also has a name
    of its own is copied.
    """
    clock = innermost()
    (ALWAYS_SHARED if clock is None else root_of(clock).part(Sharing).values)[id(value)] = value
    return value
