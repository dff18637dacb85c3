"""Timed waypoints, from which the core makes an actor's path."""

from __future__ import annotations

from actorsim.maps.graph import Point, shares_along

# Two legs are merged if their velocities differ by less than this share.
STRAIGHT = 1e-9


class Timetable:
    """Points with their times, keeping only those at which the velocity changes.

    On a grid, that leaves out nearly every node.
    """

    def __init__(self, point: Point, time: float) -> None:
        self.points = [point]
        self.times = [time]
        self.vx = self.vy = self.vz = float("nan")

    def add(self, point: Point, time: float) -> None:
        last, taken = self.points[-1], time - self.times[-1]
        if taken <= 0:
            if len(self.points) > 1:
                self.points[-1] = point
            return
        vx, vy = (point[0] - last[0]) / taken, (point[1] - last[1]) / taken
        vz = (point[2] - last[2]) / taken if len(point) == 3 else 0.0
        change = abs(vx - self.vx) + abs(vy - self.vy) + abs(vz - self.vz)
        if change <= STRAIGHT * (abs(vx) + abs(vy) + abs(vz)):
            self.points[-1], self.times[-1] = point, time
        else:
            self.points.append(point)
            self.times.append(time)
            self.vx, self.vy, self.vz = vx, vy, vz

    def add_shape(self, shape: list[Point], arrival: float) -> None:
        """Go steadily along `shape`, which begins at the last point."""
        if len(shape) > 2:
            departure = self.times[-1]
            for point, share in zip(shape[1:-1], shares_along(shape)[1:-1], strict=True):
                self.add(point, min(arrival, departure + (arrival - departure) * share))
        self.add(shape[-1], arrival)
