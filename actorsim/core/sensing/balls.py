"""Balls that hold movers and watched areas for a while, and an index of which ones overlap."""

from __future__ import annotations

from itertools import product
from math import floor, frexp, inf, ldexp, nextafter
from typing import Any

from actorsim.core.space import courses, spaces
from actorsim.core.space.courses import Course, Point
from actorsim.core.space.spaces import Space

PLANE = spaces.PLANE


class Ball:
    """Until `due`, all that is within `size` of `course` is within `radius` of `centre`.

    `course` may be a point. A mover's ball covers a `share` of its `stride`. Heights are left out.
    """

    def __init__(self, owner: Any, size: float, stride: float) -> None:
        self.owner = owner
        self.course: Any = None
        self.size = size
        self.stride, self.share = stride, 1.0
        self.centre: Point = (0.0, 0.0)
        # Speed trick: the same again, which the compiled build keeps beside the radius.
        self.centre_x = self.centre_y = 0.0
        self.radius = self.travel = self.margin = 0.0
        self.due = inf
        # From `since` until `corner`, it goes straight from (x, y).
        self.x = self.y = self.vx = self.vy = self.since = self.corner = 0.0
        self.cell: tuple[float, tuple[int, ...]] | None = None
        # How often in a row it has met nobody new; and a stride that it need not go below.
        self.calm, self.least_stride = 0, 0.0
        self.entry: Any = None

    def turn(self, course: Any, now: float) -> None:
        """One that turns often has small balls, as the rest of a large one would be wasted."""
        if self.travel and 0 < now - self.since < self.due - now:
            self.share = max(self.share / 2, 1 / 8)
        self.course, self.calm, self.least_stride = course, 0, 0.0

    def cover(self, now: float) -> None:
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


class Balls:
    """A grid for each size of ball. A ball is filed by its centre, in cells that could hold it."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.precision, self.is_curved = space.precision, bool(space.curvature)
        self.width = self.height = inf
        if isinstance(space, spaces.Torus):
            self.width, self.height = space.width, space.height
        self.grids: dict[float, dict[tuple[int, ...], dict[Ball, None]]] = {}
        self.least_cell = 0.0

    def add(self, ball: Ball) -> None:
        width = max(2 * ball.radius, self.least_cell, 1e-30)
        size = ldexp(1.0, (frexp(width)[1] + 1) // 2 * 2) if width < 1e100 else inf
        point = self.space.embedded(ball.centre)
        key = tuple([floor(part / size) for part in point]) if size < inf else ()
        ball.cell = (size, key)
        self.grids.setdefault(size, {}).setdefault(key, {})[ball] = None

    def discard(self, ball: Ball) -> None:
        if ball.cell is not None:
            size, key = ball.cell
            ball.cell = None
            grid = self.grids[size]
            del grid[key][ball]
            if not grid[key]:
                del grid[key]
                if not grid:
                    del self.grids[size]

    def overlap(self, one: Ball, other: Ball) -> bool:
        reach = one.radius + other.radius + self.precision
        if self.is_curved:
            return self.space.separation(one.centre, other.centre) <= reach
        dx, dy = one.centre_x - other.centre_x, one.centre_y - other.centre_y
        if self.width < inf:
            dx, dy = dx % self.width, dy % self.height
            dx, dy = min(dx, self.width - dx), min(dy, self.height - dy)
        return dx * dx + dy * dy <= reach * reach

    def may_meet(self, one: Ball, other: Ball, now: float) -> bool:
        """Whether what they hold may touch, before either is due."""
        until = min(one.due, other.due)
        if self.is_curved or min(one.corner, other.corner) < until:
            return self.overlap(one, other)
        # Speed trick: most of those that go straight pass clear, and need nothing solved.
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

    def overlapping(self, ball: Ball) -> list[Ball]:
        found = []
        for size, grid in self.grids.items():
            reach = ball.radius + self.precision + size / 2
            for cell in self.cells_near(grid, size, ball.centre, reach):
                for other in cell:
                    if self.overlap(ball, other):
                        found.append(other)
        return found

    def cells_near(self, grid: Any, size: float, centre: Point, reach: float) -> Any:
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
