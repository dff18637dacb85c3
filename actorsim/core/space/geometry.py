"""Points, and the distance between them."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist, isfinite
from typing import Any, Protocol, TypeAlias

from actorsim.core.space.courses import Point
from actorsim_clock.kernel import Handle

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
        if type(x) in NUMBERS and type(y) in NUMBERS and isfinite(x + y):
            return float(x), float(y)
    try:
        size = 0 if isinstance(value, NOT_POINTS) else len(value)
        finite = size in (2, 3) and all(map(isfinite, value))
    except TypeError:
        size = 0
    if size not in (2, 3):
        raise TypeError(f"{what} must be 2 or 3 numbers, as (x, y) or (x, y, z), not {value!r}")
    if not finite:
        raise ValueError(f"{what} must be finite, not {value!r}. Check how it was worked out.")
    return tuple(map(float, value))


def locate(place: Any, what: str) -> Point:
    """Where `place`, a point or an actor, is now."""
    if isinstance(place, Handle) and hasattr(type(place), "position"):
        return place.position  # type: ignore[attr-defined,no-any-return]
    return as_point(place, what)


def separation(a: Point, b: Point) -> float:
    if len(a) == len(b):
        return dist(a, b)
    return dist((*a, 0.0)[:3], (*b, 0.0)[:3])


def distance(a: Place, b: Place) -> float:
    """The straight distance between two points or actors. A missing z counts as 0."""
    return separation(locate(a, "an end of distance()"), locate(b, "an end of distance()"))
