"""Courses, or trajectories: positions as functions of time, in straight or geodesic legs."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from math import dist, hypot, inf
from typing import Any, TypeAlias

from actorsim.core.base.varying import Varying

Point: TypeAlias = tuple[float, ...]


class Course(Varying):
    """A position that stays within `sway` of a point that never moves faster than `speed`.

    `sway` is zero except for a rider on the Earth, whose offset turns as its carrier goes.
    """

    __slots__ = ("speed", "sway")

    speed: float
    sway: float

    def leg_at(self, time: float) -> tuple[Point, float]:
        """The velocity just after `time`, which is before `ends`, and when that leg is over."""
        raise NotImplementedError

    def last_heading(self, time: float) -> Any:
        """A vector along the latest motion before `time`; None if the course has had none."""
        return self.leg_at(time)[0] if time > self.since else None

    def corners(self) -> list[tuple[float, Point]]:
        """The time and place at which each leg ends."""
        return []


class Drift(Course):
    """Motion at a constant velocity, with no end."""

    __slots__ = ("start", "velocity", "vx", "vy", "x", "y")

    def __init__(self, since: float, start: Point, velocity: Point) -> None:
        self.since = since
        self.ends = inf
        self.speed, self.sway = hypot(*velocity), 0.0
        self.start = start
        self.velocity = velocity
        # Speed trick: unboxed copies, for queries that look at many movers.
        self.x, self.y, self.vx, self.vy = start[0], start[1], velocity[0], velocity[1]

    def at(self, time: float) -> Any:
        return shifted(self.start, self.velocity, time - self.since)

    def leg_at(self, time: float) -> tuple[Point, float]:
        return self.velocity, inf


class Path(Course):
    """Straight legs through `points`, reaching each at the matching one of `times`."""

    __slots__ = ("points", "times")

    def __init__(self, since: float, points: list[Point], speed: float) -> None:
        self.since = self.ends = since
        self.speed, self.sway = speed, 0.0
        self.points = points
        self.times = [since]
        self.time_legs(speed)

    def time_legs(self, speed: float) -> None:
        for index in range(1, len(self.points)):
            length = self.length_of(index)
            arrival = self.ends + length / speed
            if length:
                # Rounding the arrival can make a leg faster than asked, or instant.
                taken = arrival - self.ends
                self.speed = max(self.speed, length / taken if taken else inf)
            self.times.append(arrival)
            self.ends = arrival

    def length_of(self, leg: int) -> float:
        return dist(self.points[leg - 1], self.points[leg])

    def along(self, leg: int, share: float) -> Point:
        start = self.points[leg - 1]
        return shifted(start, shifted(self.points[leg], start, -1.0), share)

    def heading(self, leg: int, share: float) -> Point:
        """The whole leg as a vector, as it points from part of the way along."""
        return shifted(self.points[leg], self.points[leg - 1], -1.0)

    def at(self, time: float) -> Any:
        if time >= self.ends:
            return self.points[-1]
        leg = bisect_right(self.times, time)
        share = (time - self.times[leg - 1]) / (self.times[leg] - self.times[leg - 1])
        return self.along(leg, share)

    def leg_at(self, time: float) -> tuple[Point, float]:
        leg = bisect_right(self.times, time)
        start, end = self.times[leg - 1], self.times[leg]
        step = self.heading(leg, (time - start) / (end - start))
        return tuple([part / (end - start) for part in step]), end

    def last_heading(self, time: float) -> Any:
        leg = len(self.times) - 1 if time >= self.ends else bisect_left(self.times, time)
        while leg and self.points[leg] == self.points[leg - 1]:
            leg -= 1
        if not leg:
            return None
        start, end = self.times[leg - 1], self.times[leg]
        return self.heading(leg, 1.0 if time >= end else (time - start) / (end - start))

    def corners(self) -> list[tuple[float, Point]]:
        return list(zip(self.times, self.points, strict=True))[1:]


class CurvedPath(Path):
    """A path each of whose legs is the shortest way in `space`."""

    def __init__(self, since: float, points: list[Point], speed: float, space: Any) -> None:
        self.space = space
        self.steps: list[Point] = [(), *map(space.displacement, points, points[1:])]
        Path.__init__(self, since, points, speed)

    def length_of(self, leg: int) -> float:
        return self.space.separation(self.points[leg - 1], self.points[leg])  # type: ignore[no-any-return]

    def along(self, leg: int, share: float) -> Point:
        step = tuple([part * share for part in self.steps[leg]])
        return self.space.displaced(self.points[leg - 1], step)  # type: ignore[no-any-return]

    def heading(self, leg: int, share: float) -> Point:
        return self.space.heading(self.points[leg - 1], self.steps[leg], share)  # type: ignore[no-any-return]


class Carried(Course):
    """The course of a rider, at a fixed `offset` from that of its carrier."""

    def __init__(self, carrier: Course, offset: Point, space: Any) -> None:
        self.since, self.ends, self.speed = carrier.since, carrier.ends, carrier.speed
        # In a curved space the offset turns as the carrier goes.
        self.sway = carrier.sway + (hypot(offset[0], offset[1]) if space.curvature else 0.0)
        self.carrier = carrier
        self.root: Course = carrier.root if isinstance(carrier, Carried) else carrier
        self.offset = offset
        self.space = space

    def offsets(self) -> list[Point]:
        """The offsets of the whole chain of riders, from the root's rider to this one."""
        offsets = [self.offset]
        link: Any = self
        while link.carrier is not self.root:
            link = link.carrier
            offsets.append(link.offset)
        offsets.reverse()
        return offsets

    def at(self, time: float) -> Any:
        point = self.root.at(time)
        for offset in self.offsets():
            point = self.space.displaced(point, offset)
        return point

    def leg_at(self, time: float) -> tuple[Point, float]:
        return self.root.leg_at(time)

    def last_heading(self, time: float) -> Any:
        return self.root.last_heading(time)

    def corners(self) -> list[tuple[float, Point]]:
        return [(time, self.at(time)) for time, _ in self.root.corners()]


def timed_path(points: list[Point], times: list[float]) -> Path:
    """A path whose legs have speeds of their own. Between two equal points, it waits."""
    path: Path = Path(times[0], points[:1], 0.0)
    path.points, path.times, path.ends = points, times, times[-1]
    for index in range(1, len(points)):
        length, taken = dist(points[index - 1], points[index]), times[index] - times[index - 1]
        if length:
            path.speed = max(path.speed, length / taken if taken else inf)
    return path


def shifted(point: Point, direction: Point, factor: float) -> Point:
    x = point[0] + direction[0] * factor
    y = point[1] + direction[1] * factor
    return (x, y) if len(point) == 2 else (x, y, point[2] + direction[2] * factor)


def motion_at(position: Any, time: float) -> tuple[Point, Point, float]:
    """The place and velocity of a point or a course at `time`, and when that velocity ends."""
    if isinstance(position, Course):
        course: Course = position
        position = course.at(time)
        if time < course.ends:
            velocity, corner = course.leg_at(time)
            return position, velocity, corner
    return position, (0.0,) * len(position), inf
