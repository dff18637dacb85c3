"""When two points that each move steadily are near each other.

A piece of motion is a point and a velocity: (x, y, z, vx, vy, vz). In the functions on numbers,
(x, y, z) is one point's offset from the other, and (u, v, w) is the offset's velocity.
"""

from __future__ import annotations

from math import sqrt
from typing import TypeAlias

Piece: TypeAlias = tuple[float, ...]

NEVER = float("inf")


def closest(x: float, y: float, z: float, u: float, v: float, w: float, duration: float) -> float:
    """The least distance within `duration`."""
    square = u * u + v * v + w * w
    if square > 0:
        time = min(max(-(x * u + y * v + z * w) / square, 0.0), duration)
        x, y, z = x + u * time, y + v * time, z + w * time
    return sqrt(x * x + y * y + z * z)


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
    return (side * sqrt(discriminant) - along) / square if discriminant > 0 else -side * NEVER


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
    last = min(boundary(x, y, z, u, v, w, radius, 1), duration)
    if first > last or first == NEVER:
        return -side * NEVER
    return first if side < 0 else last


def least_distance(a: Piece, a_start: float, b: Piece, b_start: float, end: float) -> float:
    """How near two pieces come, from the later of their starts until `end`."""
    ax, ay, az, au, av, aw = a
    bx, by, bz, bu, bv, bw = b
    start = max(a_start, b_start)
    s, t = start - a_start, start - b_start
    x, y, z = ax + au * s - bx - bu * t, ay + av * s - by - bv * t, az + aw * s - bz - bw * t
    return closest(x, y, z, au - bu, av - bv, aw - bw, end - start)


def safe_lag(a: Piece, a_lasts: float, b: Piece, b_lasts: float, radius: float) -> float:
    """How long after the start of `b` the piece `a` must start, to stay `radius` away.

    The pairs of times at which they would be too near form an ellipse, cut off by the two
    durations. The greatest lag is on one of the four cuts, or where the ellipse has a tangent.
    """
    ax, ay, az, au, av, aw = a
    bx, by, bz, bu, bv, bw = b
    x, y, z = ax - bx, ay - by, az - bz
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
