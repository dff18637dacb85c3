"""Balls that hold movers and watched areas for a while, and an index of which ones overlap."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import floor, frexp, inf, ldexp, nextafter
from typing import Any

from actorsim.core.space.courses import Course, Point
from actorsim.core.space.spaces import Space


class Ball:
    """Until `due`, all that is within `size` of `course` is within `radius` of `centre`.

    `course` may be a point. A mover's ball covers about `stride` of its way. Heights are left out.
    """

    def __init__(self, owner: Any, course: Any, size: float, stride: float) -> None:
        self.owner = owner
        self.course = course
        self.size = size
        self.stride = stride
        self.centre: Point = (0.0, 0.0)
        self.radius = self.travel = 0.0
        self.due = inf
        self.cell: tuple[float, tuple[int, ...]] | None = None
        # How often in a row it has met nobody new; and a stride that it need not go below.
        self.calm, self.least_stride = 0, 0.0
        self.entry: Any = None

    def cover(self, now: float) -> None:
        course = self.course
        self.due, self.travel, sway = inf, 0.0, 0.0
        if isinstance(course, Course):
            end = now
            if now < course.ends:
                span = self.stride / course.speed if 0 < course.speed < inf else inf
                end = min(max(now + span, nextafter(now, inf)), course.ends)
                self.travel, sway = course.speed * (end - now), course.sway
                if end < course.ends or course.speed == inf:
                    self.due = end
            course = course.at(now + (end - now) / 2 if end < inf else now)
        self.centre = course[:2]
        radius = self.size + self.travel / 2 + 2 * sway
        self.radius = radius + 1e-9 * (radius + abs(course[0]) + abs(course[1]))


class Balls:
    """A grid for each size of ball. A ball is filed by its centre, in cells that could hold it."""

    def __init__(self, space: Space) -> None:
        self.space = space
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
            (size, key), ball.cell = ball.cell, None
            grid = self.grids[size]
            del grid[key][ball]
            if not grid[key]:
                del grid[key]
                if not grid:
                    del self.grids[size]

    def meet(self, one: Ball, other: Ball) -> bool:
        reach = one.radius + other.radius + self.space.precision
        return self.space.separation(one.centre, other.centre) <= reach

    def overlapping(self, ball: Ball) -> Iterator[Ball]:
        separation, centre = self.space.separation, ball.centre
        radius = ball.radius + self.space.precision
        for size, grid in self.grids.items():
            for cell in self.cells_near(grid, size, centre, radius + size / 2):
                for other in cell:
                    if separation(centre, other.centre) <= radius + other.radius:
                        yield other

    def cells_near(self, grid: Any, size: float, centre: Point, reach: float) -> Any:
        if len(grid) <= 4 or not reach / size < 1e6:
            return grid.values()
        across = 2 * reach / size + 1
        if across * across * (across if self.space.curvature else 1) > len(grid):
            return grid.values()
        keys: dict[tuple[int, ...], None] = {}
        for image in self.space.images(centre, reach):
            spans = [range(floor((x - reach) / size), floor((x + reach) / size) + 1) for x in image]
            keys.update(dict.fromkeys(product(*spans)))
        return [grid[key] for key in keys if key in grid]
