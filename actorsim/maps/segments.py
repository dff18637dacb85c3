"""The straight pieces of one floor's lanes, indexed to find where a point meets them."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import shapely

from actorsim.maps.graph import Floats, Graph, Ints, Point, norm, shares_along
from actorsim.maps.walls import Walls, square

NO_LANE = -1


class Segments:
    """Segment n is the part of `lane[n]` between the two `shares[n]`, with the two `ends[n]`.

    A ramp is on every floor that it touches, and a lift's ride is on none. A node without lanes is
    a segment of no length, on `NO_LANE`.
    """

    def __init__(self, graph: Graph, floor: int) -> None:
        self.tolerance = graph.tolerance
        floors = graph.floor[graph.ends].T
        is_here = (np.minimum(*floors) <= floor) & (floor <= np.maximum(*floors))
        is_here[list(graph.rides)] = False
        is_lone = graph.floor == floor
        is_lone[graph.ends[is_here]] = False
        bent = [lane for lane in graph.bends if is_here[lane]]
        is_here[bent] = False
        straight, lone = np.flatnonzero(is_here), np.flatnonzero(is_lone)
        pairs = np.concatenate([graph.ends[straight], np.column_stack([lone, lone])])
        self.ends: Floats = graph.coordinates[pairs]
        self.lane: Ints = np.append(straight, np.full(len(lone), NO_LANE))
        self.shares: Floats = np.broadcast_to([0.0, 1.0], pairs.shape)
        if bent:
            shapes = [graph.lane_shape(lane) for lane in bent]
            ends = [pair for shape in shapes for pair in pairwise(shape)]
            shares = [pair for shape in shapes for pair in pairwise(shares_along(shape))]
            self.ends = np.concatenate([self.ends, ends])
            self.lane = np.append(self.lane, np.repeat(bent, [len(shape) - 1 for shape in shapes]))
            self.shares = np.concatenate([self.shares, shares])
        plan = self.ends[..., :2]
        lines = np.asarray(shapely.linestrings(plan))
        # GEOS finds that a line of no length meets nothing.
        is_dot = (plan[:, 0] == plan[:, 1]).all(axis=1)
        lines[is_dot] = shapely.points(plan[is_dot, 0])
        self.index = shapely.STRtree(lines)
        self.bounds = np.array([graph.xy.min(axis=0), graph.xy.max(axis=0)])

    def lanes_under(self, point: Point) -> dict[int, float]:
        """The lanes that `point` is on, in order, and its share of the way along each."""
        near = np.sort(self.index.query(square(point, self.tolerance)))
        parts = self.parts(near, point).clip(0, 1)
        is_on = (norm(self.at(near, parts) - point) <= self.tolerance) & (self.lane[near] >= 0)
        low, high = self.shares[near].T
        shares = low + (high - low) * parts
        return dict(
            sorted(zip(self.lane[near][is_on].tolist(), shares[is_on].tolist(), strict=True))
        )

    def nearest(self, point: Point, walls: Walls) -> Point | None:
        """The nearest point of a segment that no wall hides from `point`, if there is one."""
        if walls.contains(point):
            return None
        first = np.array([self.index.nearest(shapely.Point(point[:2]))])
        reach = norm(self.at(first, self.parts(first, point).clip(0, 1)) - point).item()
        reach += self.tolerance
        near = np.sort(self.index.query(square(point, reach)))
        spot, _ = self.closest(point, near, 0.0, 1.0)
        if walls.in_sight(point, np.array([spot]))[0]:
            return spot
        # The search widens until it finds a lane, or walls or the map's edge end the view.
        farthest = np.abs(self.bounds - point[:2]).max()
        while True:
            reach *= 2
            view = walls.view(point, reach)
            extent = np.abs(shapely.get_coordinates(view) - point[:2]).max(initial=0)
            is_all = reach > farthest or extent < 0.99 * reach
            found = self.closest_within(point, view)
            if found is not None and (is_all or found[1] <= reach):
                return found[0]
            if is_all:
                return None

    def closest_within(self, point: Point, area: shapely.Geometry) -> tuple[Point, float] | None:
        near = np.sort(self.index.query(area, "intersects"))
        lines = self.index.geometries[near]
        pieces, of = shapely.get_parts(shapely.intersection(lines, area), return_index=True)
        corners, piece = shapely.get_coordinates(pieces, return_index=True)
        if not len(corners):
            return None
        parts = self.parts(near[of[piece]], corners)
        starts = np.flatnonzero(np.diff(piece, prepend=-1))
        low, high = (bound.reduceat(parts, starts) for bound in (np.minimum, np.maximum))
        return self.closest(point, near[of[piece[starts]]], low, high)

    def closest(
        self, point: Point, segments: Ints, low: Floats | float, high: Floats | float
    ) -> tuple[Point, float]:
        """The closest point, and its distance, among the parts `low` to `high` of `segments`."""
        spots = self.at(segments, self.parts(segments, point).clip(low, high))
        distances = norm(spots - point)
        return tuple(spots[distances.argmin()].tolist()), float(distances.min())

    def parts(self, segments: Ints, points: Point | Floats) -> Floats:
        """Where the perpendicular from a point meets each segment: 0 at its start, 1 at its end."""
        start, end = self.ends[segments, :, : np.shape(points)[-1]].swapaxes(0, 1)
        squares = ((end - start) ** 2).sum(axis=1)
        parts: Floats = ((points - start) * (end - start)).sum(axis=1)
        return parts / np.where(squares, squares, 1)

    def at(self, segments: Ints, parts: Floats) -> Floats:
        start, end = self.ends[segments].swapaxes(0, 1)
        return np.asarray(start + (end - start) * parts[:, None])
