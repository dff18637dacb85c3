"""Positions that change with time."""

from __future__ import annotations

from bisect import bisect_right
from math import dist, hypot
from typing import Any, TypeAlias

from actorsim.core.varying import Varying

Point: TypeAlias = tuple[float, ...]

NEVER = float("inf")


class Course(Varying):
    """A position that never changes faster than `speed`."""

    __slots__ = ("speed",)

    speed: float


class Drift(Course):
    __slots__ = ("start", "velocity", "vx", "vy", "x", "y")

    def __init__(self, since: float, start: Point, velocity: Point) -> None:
        self.since = since
        self.ends = NEVER
        self.speed = hypot(*velocity)
        self.start = start
        self.velocity = velocity
        # Speed trick: unboxed copies, for queries that look at many movers.
        self.x, self.y, self.vx, self.vy = start[0], start[1], velocity[0], velocity[1]

    def at(self, time: float) -> Any:
        return shifted(self.start, self.velocity, time - self.since)


class Path(Course):
    """Straight legs through `points`, reaching each at the matching one of `times`."""

    __slots__ = ("points", "times")

    def __init__(self, since: float, points: list[Point], speed: float) -> None:
        self.since = self.ends = since
        self.speed = speed
        self.points = points
        self.times = [since]
        for index in range(1, len(points)):
            length = dist(points[index - 1], points[index])
            arrival = self.ends + length / speed
            if length:
                # Rounding the arrival can make a leg faster than asked, or instant.
                taken = arrival - self.ends
                self.speed = max(self.speed, length / taken if taken else NEVER)
            self.times.append(arrival)
            self.ends = arrival

    def at(self, time: float) -> Any:
        if time >= self.ends:
            return self.points[-1]
        leg = bisect_right(self.times, time)
        start, end = self.points[leg - 1], self.points[leg]
        share = (time - self.times[leg - 1]) / (self.times[leg] - self.times[leg - 1])
        return shifted(start, shifted(end, start, -1.0), share)


def timed_path(points: list[Point], times: list[float]) -> Path:
    """A path whose legs have speeds of their own. Between two equal points, it waits."""
    path: Path = Path(times[0], points[:1], 0.0)
    path.points, path.times, path.ends = points, times, times[-1]
    for index in range(1, len(points)):
        length, taken = dist(points[index - 1], points[index]), times[index] - times[index - 1]
        if length:
            path.speed = max(path.speed, length / taken if taken else NEVER)
    return path


def shifted(point: Point, direction: Point, factor: float) -> Point:
    x = point[0] + direction[0] * factor
    y = point[1] + direction[1] * factor
    return (x, y) if len(point) == 2 else (x, y, point[2] + direction[2] * factor)
