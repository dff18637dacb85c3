"""Bounding circles for moving actors and watched areas, and a hierarchical spatial hash of them.

The broad phase uses these to rule out most pairs of an actor and an area. Heights are left out,
which can only add candidates.
"""

from __future__ import annotations

from itertools import product
from math import floor, frexp, inf, ldexp, nextafter
from typing import Any

from actorsim.core.space import courses, spaces
from actorsim.core.space.courses import Course, Point
from actorsim.core.space.spaces import Space

PLANE = spaces.PLANE


class Circle:
    """A swept bounding circle: it holds a disc of radius `size` that follows `course`, until `due`.

    `owner` is an actor's state, or the watcher of an area. `course` may be a fixed point.
    `travel` is the length of the course that is covered, and is at most `share * stride`.
    """

    def __init__(self, owner: Any, size: float, stride: float) -> None:
        self.owner = owner
        self.course: Any = None
        self.size = size
        self.stride, self.share = stride, 1.0
        self.centre: Point = (0.0, 0.0)
        # Speed trick: the compiled build keeps these copies of `centre` as C doubles.
        self.centre_x = self.centre_y = 0.0
        self.radius = self.travel = self.margin = 0.0
        self.due = inf
        # From `since` until `corner`, the owner goes straight from (x, y).
        self.x = self.y = self.vx = self.vy = self.since = self.corner = 0.0
        self.cell: tuple[float, tuple[int, ...]] | None = None
        # The renewals in a row that met nothing new, and a stride that is never too long.
        self.idle_renewals, self.least_stride = 0, 0.0
        # The next renewal, on the tracker's agenda.
        self.entry: Any = None

    def turn(self, course: Any, now: float) -> None:
        """Take a new course. An owner that turns often gets small circles, to waste less."""
        if self.travel and 0 < now - self.since < self.due - now:
            self.share = max(self.share / 2, 1 / 8)
        self.course, self.idle_renewals, self.least_stride = course, 0, 0.0

    def cover(self, now: float) -> None:
        """Fit the circle round the next stretch of the course, with a margin for rounding."""
        course = self.course
        point, velocity, self.corner = courses.motion_at(course, now)
        self.x, self.y, self.vx, self.vy = point[0], point[1], velocity[0], velocity[1]
        self.since, self.due, self.travel, sway, speed = now, inf, 0.0, 0.0, 0.0
        if isinstance(course, Course) and now < course.ends:
            speed, sway = course.speed, course.sway
            span = self.stride * self.share / speed if 0 < speed < inf else inf
            end = min(max(now + span, nextafter(now, inf)), course.ends)
            self.travel = speed * (end - now) if speed else 0.0
            if end < course.ends or speed == inf:
                self.due = end
            if end < inf:
                point = course.at(now + (end - now) / 2)
        self.centre = self.centre_x, self.centre_y = point[:2]
        radius = self.size + self.travel / 2 + 2 * sway
        self.margin = 1e-9 * (radius + abs(point[0]) + abs(point[1])) + 1e-14 * speed * (now + 1)
        self.radius = radius + self.margin


class CircleGrid:
    """A grid for each size of cell. A circle is filed by its centre, in a cell at least as wide."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.precision, self.is_curved = space.precision, bool(space.curvature)
        self.width, self.height = space.periods
        self.grids: dict[float, dict[tuple[int, ...], dict[Circle, None]]] = {}
        self.least_cell = 0.0

    def add(self, circle: Circle) -> None:
        width = max(2 * circle.radius, self.least_cell, 1e-30)
        # Cell sizes are powers of four, so that there are few grids to search.
        size = ldexp(1.0, (frexp(width)[1] + 1) // 2 * 2) if width < 1e100 else inf
        point = self.space.embedded(circle.centre)
        key = tuple([floor(part / size) for part in point]) if size < inf else ()
        circle.cell = (size, key)
        self.grids.setdefault(size, {}).setdefault(key, {})[circle] = None

    def discard(self, circle: Circle) -> None:
        if circle.cell is not None:
            size, key = circle.cell
            circle.cell = None
            grid = self.grids[size]
            del grid[key][circle]
            if not grid[key]:
                del grid[key]
                if not grid:
                    del self.grids[size]

    def overlap(self, one: Circle, other: Circle) -> bool:
        reach = one.radius + other.radius + self.precision
        if self.is_curved:
            return self.space.separation(one.centre, other.centre) <= reach
        dx, dy = one.centre_x - other.centre_x, one.centre_y - other.centre_y
        if self.width < inf:
            # Speed trick: once compiled, this is a C call, and `space.separation` is not.
            return spaces.wrapped_square(dx, dy, self.width, self.height) <= reach * reach
        return dx * dx + dy * dy <= reach * reach

    def may_meet(self, one: Circle, other: Circle, now: float) -> bool:
        """Whether the two moving discs may touch before either circle is due for renewal."""
        until = min(one.due, other.due)
        if self.is_curved or min(one.corner, other.corner) < until:
            return self.overlap(one, other)
        # Speed trick: most discs that go straight pass clear, so test their closest approach.
        x = other.x + other.vx * (now - other.since) - one.x - one.vx * (now - one.since)
        y = other.y + other.vy * (now - other.since) - one.y - one.vy * (now - one.since)
        vx, vy = other.vx - one.vx, other.vy - one.vy
        reach = one.size + other.size + one.margin + other.margin
        if self.space is not PLANE:
            x, y = self.space.displacement((0.0, 0.0), (x, y))
            if now + self.space.straight_for((x, y, 0.0), (vx, vy, 0.0), reach) < until:
                return self.overlap(one, other)
        if square := vx * vx + vy * vy:
            nearest = max(0.0, min(-(x * vx + y * vy) / square, until - now))
            x, y = x + vx * nearest, y + vy * nearest
        return x * x + y * y <= reach * reach

    def overlapping(self, circle: Circle) -> list[Circle]:
        found = []
        for size, grid in self.grids.items():
            reach = circle.radius + self.precision + size / 2
            for cell in self.cells_near(grid, size, circle.centre, reach):
                for other in cell:
                    if self.overlap(circle, other):
                        found.append(other)
        return found

    def cells_near(self, grid: Any, size: float, centre: Point, reach: float) -> Any:
        """The occupied cells within `reach`, or all of them if that is quicker."""
        if len(grid) <= 4 or not reach / size < 1e6:
            return grid.values()
        across = 2 * reach / size + 1
        if across * across * (across if self.is_curved else 1) > len(grid):
            return grid.values()
        if self.space is PLANE:
            columns, rows = span(centre[0], reach, size), span(centre[1], reach, size)
            return [cell for x in columns for y in rows if (cell := grid.get((x, y))) is not None]
        cells = {}
        for image in self.space.images(centre, reach):
            for key in product(*[span(part, reach, size) for part in image]):
                if key in grid:
                    cells[key] = grid[key]
        return cells.values()


def span(middle: float, reach: float, size: float) -> range:
    return range(floor((middle - reach) / size), floor((middle + reach) / size) + 1)
