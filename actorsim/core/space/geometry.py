"""Points, and what can be measured between them."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import Any, Protocol, TypeAlias

from actorsim.core.actors import state as states
from actorsim.core.actors.paused import clock_for
from actorsim.core.base.curves import Unsolvable
from actorsim.core.space import spaces
from actorsim.core.space.courses import Point, motion_at
from actorsim.core.space.spaces import PLANE, Space
from actorsim_clock import kernel

NUMBERS = (float, int)
NOT_POINTS = (str, bytes, dict, set)


class Placed(Protocol):
    @property
    def position(self) -> Point: ...


Place: TypeAlias = Sequence[float] | Placed


def as_point(value: Any, what: str) -> Point:
    """`value` as a tuple of floats, or an error that calls it `what`."""
    if type(value) is tuple and len(value) == 2:
        x, y = value
        # Speed trick: the common case.
        if type(x) is float and type(y) is float and isfinite(x + y):
            return value
        if type(x) in NUMBERS and type(y) in NUMBERS and isfinite(x + y):
            return float(x), float(y)
    try:
        size = 0 if isinstance(value, NOT_POINTS) else len(value)
        finite = size in (2, 3) and all(map(isfinite, value))
    except Unsolvable:
        raise
    except TypeError:
        size = 0
    if size not in (2, 3):
        # Expressions are in a layer above this one.
        fix = ". For each actor's own, use a function" if hasattr(value, "evaluate") else ""
        raise TypeError(
            f"{what} must be 2 or 3 numbers, as (x, y) or (x, y, z), not {value!r}{fix}"
        )
    if not finite:
        raise ValueError(f"{what} must be finite, not {value!r}. Check how it was worked out.")
    return tuple(map(float, value))


def locate(place: Any, what: str) -> Point:
    """Where `place`, a point or an actor, is now."""
    if isinstance(place, kernel.HandleBase) and hasattr(type(place), "position"):
        return place.position  # type: ignore[attr-defined,no-any-return]
    return as_point(place, what)


def space_for(clock: kernel.Clock | None, a: Any, b: Any) -> Space:
    """The space of the run in progress; outside a run, that of whichever end is an actor."""
    if clock is None:
        clock = clock_for((a, b), has_own_space, "a space other than the plane")
    return spaces.space_of(clock)


def has_own_space(clock: kernel.Clock) -> bool:
    return spaces.space_of(clock) is not PLANE


def ends_of(a: Place, b: Place, space: Space, what: str) -> tuple[Point, Point]:
    return space.checked(locate(a, what), what), space.checked(locate(b, what), what)


def distance(a: Place, b: Place) -> float:
    """Return the shortest distance between `a` and `b`, each a point or an actor.

    A missing z counts as 0.
    """
    clock = kernel.innermost()
    if clock is not None and clock.probe is not None:
        return clock.probe.distance(a, b)  # type: ignore[no-any-return]
    space, what = space_for(clock, a, b), "an end of distance()"
    if space is PLANE:
        return spaces.flat_separation(locate(a, what), locate(b, what))
    return space.separation(*ends_of(a, b, space, what))


def displacement(a: Place, b: Place) -> tuple[Any, ...]:
    """Return the shortest way from the point or actor `a` to `b`, as a vector.

    On the `Earth` it is in metres north and east.
    """
    clock = kernel.innermost()
    if clock is not None and clock.probe is not None:
        return clock.probe.displacement(a, b)  # type: ignore[no-any-return]
    space = space_for(clock, a, b)
    start, end = ends_of(a, b, space, "an end of displacement()")
    return space.displacement(start, end)


def velocity(actor: Placed) -> tuple[Any, ...]:
    """Return the velocity of `actor` from now on, whatever moves it.

    On the `Earth` it is in metres north and east, per unit of time.
    """
    if not states.is_actor(actor):
        raise TypeError(f"velocity() takes an actor, not {actor!r}")
    state = states.state_of(actor)
    if "position" not in state.values:
        raise AttributeError(
            f"{state.name} has no velocity, as it has no position of its own: create it with "
            "position=(x, y), and use sim.attached() if it rides on another"
        )
    course, now = state.values["position"], state.time()
    if state.clock.probe is not None and state.frozen_at is None:
        now = state.clock.probe.time_of_velocity(state)
    here, rate, corner = motion_at(course, now)
    if any(rate) and course.sway and now < (soon := min(corner, now + 0.1 / course.speed)):
        # On the Earth a rider's offset turns with north, so it does not go quite as its carrier.
        step = spaces.space_of(state.clock).displacement(here, course.at(soon))
        return tuple([part / (soon - now) for part in step])
    return rate
