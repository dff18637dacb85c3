"""The way from one point or course to another, as curves in time."""

from __future__ import annotations

from math import floor, inf
from typing import Any

from actorsim.core.base.curves import Changing, Moment, Unsolvable
from actorsim.core.base.varying import Varying, is_changing, value_at
from actorsim.core.space import courses, spaces


def has_curves(point: Any) -> bool:
    return not isinstance(point, Varying) and any(isinstance(axis, Changing) for axis in point)


def coordinates(end: Any, moment: Moment) -> tuple[Any, ...]:
    """Those of a point or a course on the plane. They do not wrap round."""
    if not isinstance(end, Varying):
        return tuple(end)
    point, velocity, corner = courses.motion_at(end, moment.time)
    moment.note_corner(corner)
    assert moment.origin is not None
    elapsed = moment.time - moment.origin
    return tuple([moment.line(x - v * elapsed, v) for x, v in zip(point, velocity, strict=True)])


def step_between(space: spaces.Space, moment: Moment, a: Any, b: Any) -> tuple[Any, ...]:
    if moment.origin is None or not any(
        is_changing(end, moment.time) or has_curves(end) for end in (a, b)
    ):
        return space.displacement(value_at(a, moment.time), value_at(b, moment.time))
    if space.curvature:
        raise Unsolvable("on the Earth a changing distance can only be compared with a number")
    start, end = coordinates(a, moment), coordinates(b, moment)
    axes = range(max(len(start), len(end)))
    step = [(*end, 0.0)[axis] - (*start, 0.0)[axis] for axis in axes]
    for axis, size in enumerate(space.periods):
        if size < inf:
            step[axis] -= size * floor(step[axis] / size + 0.5)
    return tuple(step)
