"""Where a layer's cells lie: the cell at a point, and the cells in an area."""

from __future__ import annotations

from fractions import Fraction
from math import floor, inf, isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray

from actorsim.core.base.checks import finite
from actorsim.core.base.curves import estimate
from actorsim.core.space import zones
from actorsim.core.space.courses import Point
from actorsim.core.space.geometry import as_point
from actorsim.core.space.spaces import Space

# Numbers of rows, and numbers of columns.
Block = tuple[NDArray[np.intp], NDArray[np.intp]]
ENDLESS = inf


class Axis:
    """`count` cells of size `cell` from `start`, in a space that wraps after `period`."""

    def __init__(self, start: float, cell: float, count: int, period: float) -> None:
        self.start, self.cell, self.count, self.period = start, cell, count, period
        self.goes_round = isclose(cell * count, period)
        self.centres = start + cell * (np.arange(count) + 0.5)
        if period < inf:
            self.centres %= period
        # An edge may be written as 0.3 or worked out as 3 * 0.1, and the cell has both floats.
        (a, b), (c, d) = (Fraction(repr(float(x))).as_integer_ratio() for x in (start, cell))
        edges = [((a * d + n * c * b) / (b * d), start + n * cell) for n in range(count + 1)]
        self.edges, self.end = [min(both) for both in edges[:-1]], max(edges[-1])

    def index(self, coordinate: Any) -> int | None:
        """None outside. In a condition `coordinate` is a curve, which notes each crossing."""
        edges, is_plain = self.edges, type(coordinate) is float
        if self.period < ENDLESS and not (is_plain and 0 <= coordinate - self.start < self.period):
            coordinate = coordinate - floor((coordinate - self.start) / self.period) * self.period
        near = coordinate if is_plain else estimate(coordinate)
        index = int(min(max((near - self.start) / self.cell + 1, 0.0), self.count))
        # The comparisons undo rounding. For a curve, they settle a tie and note either edge.
        while index and coordinate < edges[index - 1]:
            index -= 1
        while index < self.count and coordinate >= edges[index]:
            index += 1
        if self.goes_round:
            return (index - 1) % self.count
        return None if not index or (index == self.count and coordinate > self.end) else index - 1

    def gaps(self, coordinate: float) -> NDArray[np.float64]:
        """The distance along this axis to the centre of each cell."""
        gaps = np.abs(self.centres - coordinate)
        return gaps if self.period == inf else np.minimum(gaps, self.period - gaps)


class Raster:
    """`what` names the layer in errors."""

    def __init__(
        self, shape: tuple[int, ...], cell: float, origin: Any, space: Space, what: str
    ) -> None:
        self.cell = finite(cell, f"cell= of {what}")
        self.origin = as_point(origin, f"origin= of {what}")[:2]
        self.space = space
        if self.cell <= 0:
            raise ValueError(
                f"cell= of {what} is the side of a cell, so must be above zero, not {cell!r}"
            )
        if space.curvature:
            raise ValueError(
                f"{what} has square cells, which do not fit the Earth. Project the region to "
                "metres, and model it on the plane."
            )
        self.x, self.y = map(Axis, self.origin, [self.cell] * 2, shape[::-1], space.periods)
        if any(a.cell * a.count > a.period and not a.goes_round for a in (self.x, self.y)):
            raise ValueError(
                f"{what} covers {self}, and would overlap itself on {space!r}. Give it fewer cells "
                "or a smaller cell=. Its rows go along y, and its columns along x."
            )

    def __str__(self) -> str:
        far = [axis.start + axis.cell * axis.count for axis in (self.x, self.y)]
        return "({:.10g}, {:.10g}) up to ({:.10g}, {:.10g})".format(*self.origin, *far)

    def cell_at(self, point: Any) -> tuple[int, int] | None:
        column = self.x.index(point[0])
        row = None if column is None else self.y.index(point[1])
        return None if row is None or column is None else (row, column)

    def block_around(self, centre: Point, radius: float) -> Block:
        rows, columns = self.y.gaps(centre[1]) <= radius, self.x.gaps(centre[0]) <= radius
        return np.flatnonzero(rows), np.flatnonzero(columns)

    def within(self, centre: Point, radius: float) -> Block:
        """The row and the column of each cell whose centre is in a circle."""
        rows, columns = self.block_around(centre, radius)
        gaps = np.hypot(self.y.gaps(centre[1])[rows, None], self.x.gaps(centre[0])[columns])
        down, across = np.nonzero(gaps <= radius)
        return rows[down], columns[across]

    def inside(self, polygon: Any) -> Block:
        """The row and the column of each cell whose centre is in a polygon, or on its edge."""
        zone = zones.zone_in(self.space, zones.Outline(polygon))
        rows, columns = self.block_around(zone.centre, zone.radius)
        xs, ys = self.x.centres[columns], self.y.centres[rows, None]
        down, across = np.nonzero(zone.shapely.intersects_xy(zone.shape, xs, ys))
        return rows[down], columns[across]
