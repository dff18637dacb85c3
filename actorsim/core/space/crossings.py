"""Continuous collision detection: when two positions come within a distance, or part again."""

from __future__ import annotations

from math import cos, hypot, inf, radians, sqrt
from typing import Any

from actorsim.core.base.curves import ROUNDING, Moment
from actorsim.core.space import courses
from actorsim.core.space.courses import Point
from actorsim.core.space.spaces import Space

# Two velocities that differ by less than this share are the same, but for rounding.
SAME_VELOCITY, SAME_WHEN_CURVED = 1e-13, 1e-9
# In a curved space, how deep a graze may go unseen. Less would take countless steps at an edge.
GRAZE = 1e-3


def beyond(space: Space, moment: Moment, one: Any, other: Any, radius: float) -> float:
    """A number with the sign of the distance between two points or courses, less `radius`.

    The next time at which that sign may change is noted in `moment`.
    """
    time = moment.time
    a, a_velocity, a_corner = courses.motion_at(one, time)
    b, b_velocity, b_corner = courses.motion_at(other, time)
    moment.note_corner(min(a_corner, b_corner))
    speeds = hypot(*a_velocity) + hypot(*b_velocity)
    if moment.origin is None or not speeds or radius == inf:
        return space.separation(a, b) - radius
    apart, velocity = space.relative(a, a_velocity, b, b_velocity)
    distance = hypot(*apart)
    error = space.precision + ROUNDING * (hypot(*a) + hypot(*b) + radius + speeds * time)
    sign = gap = distance - radius
    is_riding = rides_on(one, other) or rides_on(other, one)
    same = SAME_WHEN_CURVED if space.curvature else SAME_VELOCITY
    arrives, leaves, miss = passage(apart, velocity, radius)
    if is_riding or hypot(*velocity) <= same * speeds:
        # A pair that stays exactly `radius` apart is inside, whichever way rounding goes.
        sign, wait = moment.tie(-1.0) if abs(gap) <= error else gap, inf
        if is_riding or not space.curvature:
            return sign
    elif abs(gap) <= error:
        is_entering = arrives + leaves > 0 and miss < radius - error
        sign = moment.tie(-1.0 if is_entering else 1.0)
        wait = leaves if is_entering else inf
    elif gap < 0:
        wait = leaves
    else:
        wait = arrives if leaves > 0 and miss <= radius + error else inf
    if space.curvature:
        turnings, limits = zip(
            turning_bound(space, one, time), turning_bound(space, other, time), strict=True
        )
        wait = safe_wait(space, apart, velocity, radius, wait, speeds, sum(turnings), error)
        wait = min(wait, *limits)
    moment.note(time + min(wait, space.straight_for(apart, velocity, radius)))
    return sign


def rides_on(rider: Any, carrier: Any) -> bool:
    return isinstance(rider, courses.Carried) and rider.carrier is carrier


def passage(apart: Point, velocity: Point, radius: float) -> tuple[float, float, float]:
    """When a straight line enters and leaves a sphere about the origin, and how near it comes.

    If it misses, both times are those of the nearest approach.
    """
    x, y, z = apart
    vx, vy, vz = velocity
    square = vx * vx + vy * vy + vz * vz
    if not square:
        return inf, inf, inf
    nearest = -(x * vx + y * vy + z * vz) / square
    miss = hypot(x + vx * nearest, y + vy * nearest, z + vz * nearest)
    half = sqrt(max(0.0, (radius - miss) * (radius + miss)) / square)
    return nearest - half, nearest + half, miss


def safe_wait(
    space: Space,
    apart: Point,
    velocity: Point,
    radius: float,
    wait: float,
    speeds: float,
    turning: float,
    error: float,
) -> float:
    """Conservative advancement: how much of `wait` surely has no crossing, in a curved space.

    The true motion strays from the straight line by no more than `bend * t**2 + turning * t`.
    """
    distance = hypot(*apart)
    room = max(abs(distance - radius), error)
    bend = 2 * (speeds * space.curvature) ** 2 * (distance + radius + room)
    span = min(wait, sqrt(max(room, GRAZE) / (4 * bend)), 0.05 / space.curvature / speeds)
    if turning:
        span = min(span, max(room, GRAZE) / (4 * turning))
    margin = min(bend * span * span + turning * span, room / 2)
    if margin > error / 2 and room > error:
        is_outside = distance > radius
        edge = radius + margin if is_outside else radius - margin
        arrives, leaves, miss = passage(apart, velocity, edge)
        if not is_outside or (leaves > 0 and miss <= edge):
            span = min(span, arrives if is_outside else leaves)
    return span if turning else max(span, min(wait, room / speeds))


def turning_bound(space: Space, position: Any, time: float) -> tuple[float, float]:
    """How far a rider's velocity may be from its carrier's, and for how long that bound holds.

    The offset is kept relative to north, which turns faster as the carrier nears a pole.
    """
    if not isinstance(position, courses.Carried) or not position.sway or time >= position.ends:
        return 0.0, inf
    point, speed, lasts = position.root.at(time), position.speed, inf
    for offset in position.offsets():
        from_axis = max(cos(radians(point[0])) / space.curvature, GRAZE)
        lasts = min(lasts, from_axis / 2 / speed)
        speed *= 1 + 4 * hypot(offset[0], offset[1]) / from_axis
        point = space.displaced(point, offset)
    return speed - position.speed, lasts
