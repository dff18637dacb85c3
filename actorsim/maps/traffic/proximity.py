"""When two points that each move steadily are near each other.

A piece of motion is a point and a velocity: (x, y, z, vx, vy, vz). In the functions on numbers,
(x, y, z) is one point's offset from the other, and (u, v, w) is the offset's velocity. The others
take two pieces as `holds` has them: the one row of `a`, and the row of `b` that begins `at`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from actorsim.maps.traffic.holds import Rows

Piece: TypeAlias = tuple[float, ...]

NEVER = float("inf")
# Not a plain import, as the .pxd binds this name to the C function.
sqrt: Callable[[float], float]
globals()["sqrt"] = math.sqrt


def closest(x: float, y: float, z: float, u: float, v: float, w: float, duration: float) -> float:
    """The least distance within `duration`."""
    square = u * u + v * v + w * w
    if square > 0:
        time = -(x * u + y * v + z * w) / square
        time = 0.0 if time < 0.0 else time
        time = duration if duration < time else time
        x, y, z = x + u * time, y + v * time, z + w * time
    return sqrt(x * x + y * y + z * z)  # noqa: F821


def boundary(
    x: float, y: float, z: float, u: float, v: float, w: float, radius: float, side: float
) -> float:
    """The time of coming within `radius` if `side` is -1, or of leaving it if `side` is 1.

    Points that are never so near come at infinity, and leave at minus infinity.
    """
    square, along = u * u + v * v + w * w, x * u + y * v + z * w
    excess = x * x + y * y + z * z - radius * radius
    if square == 0:
        return side * NEVER if excess < 0 else -side * NEVER
    discriminant = along * along - square * excess
    if discriminant > 0:
        return (side * sqrt(discriminant) - along) / square  # noqa: F821
    return -side * NEVER


def clipped(
    x: float,
    y: float,
    z: float,
    u: float,
    v: float,
    w: float,
    radius: float,
    side: float,
    duration: float,
) -> float:
    """The `boundary`, counting only the times from 0 to `duration`."""
    first = max(boundary(x, y, z, u, v, w, radius, -1), 0.0)
    if first > duration:
        return -side * NEVER
    last = min(boundary(x, y, z, u, v, w, radius, 1), duration)
    if first > last or first == NEVER:
        return -side * NEVER
    return first if side < 0 else last


def least_distance(a: Rows, b: Rows, at: int, end: float) -> float:
    """How near two pieces come, from the later of their starts until `end`."""
    au, av, aw, bu, bv, bw = a[6], a[7], a[8], b[at + 6], b[at + 7], b[at + 8]
    start = max(a[0], b[at])
    s, t = start - a[0], start - b[at]
    x = a[3] + au * s - b[at + 3] - bu * t
    y = a[4] + av * s - b[at + 4] - bv * t
    z = a[5] + aw * s - b[at + 5] - bw * t
    return closest(x, y, z, au - bu, av - bv, aw - bw, end - start)


def safe_lag(a: Rows, a_lasts: float, b: Rows, at: int, radius: float) -> float:
    """How long after the start of `b` the piece `a` must start, to stay `radius` away.

    The pairs of times at which they would be too near form an ellipse, cut off by the two
    durations. The greatest lag is on one of the four cuts, or where the ellipse has a tangent.
    """
    au, av, aw, bu, bv, bw = a[6], a[7], a[8], b[at + 6], b[at + 7], b[at + 8]
    x, y, z, b_lasts = a[3] - b[at + 3], a[4] - b[at + 4], a[5] - b[at + 5], b[at + 1] - b[at]
    if bu == 0 and bv == 0 and bw == 0:
        return b_lasts - clipped(x, y, z, au, av, aw, radius, -1, a_lasts)
    s, t = a_lasts, b_lasts
    lag = max(
        clipped(x, y, z, -bu, -bv, -bw, radius, 1, t),
        clipped(x + au * s, y + av * s, z + aw * s, -bu, -bv, -bw, radius, 1, t) - s,
        -clipped(x, y, z, au, av, aw, radius, -1, s),
        t - clipped(x - bu * t, y - bv * t, z - bw * t, au, av, aw, radius, -1, s),
    )
    u, v, w = au - bu, av - bv, aw - bw
    square = u * u + v * v + w * w
    if square > 0:
        # At the closest approach, only the parts across the relative velocity are left.
        p, q = (x * u + y * v + z * w) / square, (bu * u + bv * v + bw * w) / square
        x, y, z = x - p * u, y - p * v, z - p * w
        tangent = boundary(x, y, z, q * u - bu, q * v - bv, q * w - bw, radius, 1)
        if lag < tangent < NEVER and 0 <= q * tangent - p <= min(s, t - tangent):
            lag = tangent if q * tangent - p + tangent >= 0 else lag
    return lag
