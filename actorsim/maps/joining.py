"""Access legs: the parts of a route between an arbitrary point and the nodes of the graph."""

from __future__ import annotations

from math import dist, inf
from typing import NamedTuple

import numpy as np
import shapely

from actorsim.maps.building.open_floors import nearest_outside
from actorsim.maps.graph import Graph, Point, length_of, part_of
from actorsim.maps.layout import Layout

NO_LANE = -1


class Leg(NamedTuple):
    """A piece of a route: a lane, a part of a lane, or a line off the lanes.

    `node` is where the leg meets the graph. A leg on a lane runs along `arc`, from the share
    `start` of its length to the share `end`.
    """

    shape: list[Point]
    length: float
    node: int | None
    lane: int = NO_LANE
    limit: float = inf
    arc: int = NO_LANE
    start: float = 0.0
    end: float = 1.0

    def cost(self, speed: float | None) -> float:
        """The length, scaled up if the speed limit is below `speed`."""
        return self.length if speed is None else self.length * max(1, speed / self.limit)


class Location(NamedTuple):
    """A point on a map. `node` is None if the point is off the nodes.

    If the point is known to be on a lane, it lies `share` of the way along `arc`.
    """

    point: Point
    node: int | None
    arc: int = NO_LANE
    share: float = 0.0


def access_legs(layout: Layout, end: Location, is_start: bool) -> list[Leg]:
    """The legs from `end` to the graph if `is_start`, or else from the graph to `end`."""
    graph = layout.graph
    here = [] if end.node is None else [Leg([end.point], 0.0, end.node)]
    if layout.margins is not None and (end.node is None or is_corner(graph, end.node)):
        shapes = sight_lines(layout, end)
    elif here:
        return here
    elif on_lanes := arcs_under(graph, end):
        return [
            leg_along(graph, arc, share, 1, graph.head.item(arc))
            if is_start
            else leg_along(graph, arc, 0, share, graph.tail.item(arc))
            for arc, share in on_lanes.items()
        ]
    else:
        nearest = nearest_in_sight(layout, end.point)
        shapes = {} if nearest is None else {nearest: [end.point, graph.points[nearest]]}
    return here + [
        Leg(shape if is_start else shape[::-1], length_of(shape), node)
        for node, shape in shapes.items()
    ]


def direct_legs(layout: Layout, start: Location, goal: Location) -> list[Leg]:
    """The legs that lead from `start` to `goal` without passing a node."""
    graph = layout.graph
    if start.node is not None or goal.node is not None:
        return []
    if dist(start.point, goal.point) <= graph.tolerance:
        shape, share = [start.point, goal.point], start.share
        return [Leg(shape, 0.0, None, arc=start.arc, start=share, end=share)]
    if layout.margins is None:
        ahead = arcs_under(graph, goal)
        return [
            leg_along(graph, arc, share, ahead[arc], None)
            for arc, share in arcs_under(graph, start).items()
            if share <= ahead.get(arc, -1)
        ]
    a, b = (nearest_outside(layout.walls, layout.margins, end.point) for end in (start, goal))
    if a is None or b is None or not layout.margins.in_sight(a, np.array([b]))[0]:
        return []
    shape = list(dict.fromkeys([start.point, a, b, goal.point]))
    return [Leg(shape, length_of(shape), None)]


def is_corner(graph: Graph, node: int) -> bool:
    """Whether a node of an open floor was generated, and is not one of the named places."""
    return graph.names[node] == graph.points[node]


def sight_lines(layout: Layout, end: Location) -> dict[int, list[Point]]:
    """On an open floor, the shape of the way from `end` to each node in sight.

    Nodes to which a lane leads from `end` are left out, since that lane may be closed.
    """
    graph, margins = layout.graph, layout.margins
    assert margins is not None
    outside = nearest_outside(layout.walls, margins, end.point)
    if outside is None:
        return {}
    seen = margins.in_sight(outside, graph.xy)
    if end.node is not None:
        seen[[end.node, *graph.head[graph.arcs_from(end.node)]]] = False
    start = list(dict.fromkeys([end.point, outside]))
    return {node: [*start, graph.points[node]] for node in np.flatnonzero(seen).tolist()}


def arcs_under(graph: Graph, end: Location) -> dict[int, float]:
    """The arcs that `end` is on, and how far along each, from 0 to 1."""
    if end.arc != NO_LANE:
        arcs = graph.arcs_of(graph.lane.item(end.arc))
        return {arc: end.share if arc == end.arc else 1 - end.share for arc in arcs}
    spot, index = shapely.Point(end.point), graph.lane_index
    found = {}
    for lane in sorted(index.query(spot, "dwithin", graph.tolerance).tolist()):
        share = float(shapely.line_locate_point(index.geometries[lane], spot, normalized=True))
        for arc in graph.arcs_of(lane):
            found[arc] = share if graph.tail[arc] == graph.ends[lane, 0] else 1 - share
    return found


def leg_along(graph: Graph, arc: int, start: float, end: float, node: int | None) -> Leg:
    """The leg along `arc` between two shares of its length."""
    length = graph.length.item(arc) * (end - start)
    shape = graph.shape(arc) if end - start == 1 else part_of(graph.shape(arc), start, end)
    return Leg(shape, length, node, graph.lane.item(arc), graph.limit.item(arc), arc, start, end)


def nearest_in_sight(layout: Layout, point: Point) -> int | None:
    """The nearest node with no wall between it and `point`, if there is one."""
    if layout.walls.contains(point):
        return None
    distances = layout.graph.distances(point)
    low, high = -1.0, 2 * float(distances.min())
    # The search goes in widening rings, since one of the nearest nodes is nearly always in sight.
    while low < distances.max():
        ring = np.flatnonzero((low < distances) & (distances <= high))
        seen = ring[layout.walls.in_sight(point, layout.graph.xy[ring])]
        if len(seen):
            return int(seen[distances[seen].argmin()])
        low, high = high, 2 * high + layout.graph.tolerance
    return None
