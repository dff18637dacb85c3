"""How a point that is not a node gets onto the map, or is reached from it."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np
import shapely

from actorsim.maps.building.open_floors import way_out
from actorsim.maps.graph import Graph, Point, length_of, part_of
from actorsim.maps.layout import Layout

NO_LANE = -1


class Leg(NamedTuple):
    """A lane, a part of one, or a way off the lanes. It starts or ends at `node`."""

    shape: list[Point]
    length: float
    node: int | None
    lane: int = NO_LANE
    limit: float = inf

    def cost(self, speed: float | None) -> float:
        return self.length if speed is None else self.length * max(1, speed / self.limit)


class End(NamedTuple):
    """Where a way starts or ends. `node` is None if the point is off the nodes."""

    point: Point
    node: int | None


def joins(layout: Layout, end: End, is_start: bool) -> list[Leg]:
    """The legs by which a way can start from `end`, or finish at it."""
    graph = layout.graph
    here = [] if end.node is None else [Leg([end.point], 0.0, end.node)]
    if layout.margins is not None and (end.node is None or is_corner(graph, end.node)):
        shapes = across_the_floor(layout, end)
    elif here:
        return here
    elif on_lanes := arcs_under(graph, end.point):
        return [
            part(graph, arc, share, 1, graph.head.item(arc))
            if is_start
            else part(graph, arc, 0, share, graph.tail.item(arc))
            for arc, share in on_lanes.items()
        ]
    else:
        nearest = nearest_in_sight(layout, end.point)
        shapes = {} if nearest is None else {nearest: [end.point, graph.points[nearest]]}
    return here + [
        Leg(shape if is_start else shape[::-1], length_of(shape), node)
        for node, shape in shapes.items()
    ]


def direct(layout: Layout, start: End, goal: End) -> list[Leg]:
    """The legs that lead from `start` to `goal` by way of no node."""
    graph = layout.graph
    if start.node is not None or goal.node is not None:
        return []
    if length_of([start.point, goal.point]) <= graph.tolerance:
        return [Leg([start.point, goal.point], 0.0, None)]
    if layout.margins is None:
        ahead = arcs_under(graph, goal.point)
        return [
            part(graph, arc, share, ahead[arc], None)
            for arc, share in arcs_under(graph, start.point).items()
            if share <= ahead.get(arc, -1)
        ]
    a, b = (way_out(layout.walls, layout.margins, end.point) for end in (start, goal))
    if a is None or b is None or not layout.margins.in_sight(a, np.array([b]))[0]:
        return []
    shape = list(dict.fromkeys([start.point, a, b, goal.point]))
    return [Leg(shape, length_of(shape), None)]


def is_corner(graph: Graph, node: int) -> bool:
    return graph.names[node] == graph.points[node]


def across_the_floor(layout: Layout, end: End) -> dict[int, list[Point]]:
    """The way to each node in sight, but for those to which a lane leads: it may be closed."""
    graph, margins = layout.graph, layout.margins
    assert margins is not None
    outside = way_out(layout.walls, margins, end.point)
    if outside is None:
        return {}
    seen = margins.in_sight(outside, graph.xy)
    if end.node is not None:
        seen[[end.node, *graph.head[graph.arcs_from(end.node)]]] = False
    start = list(dict.fromkeys([end.point, outside]))
    return {node: [*start, graph.points[node]] for node in np.flatnonzero(seen).tolist()}


def arcs_under(graph: Graph, point: Point) -> dict[int, float]:
    """The arcs that `point` is on, and how far along each, from 0 to 1."""
    spot, index = shapely.Point(point), graph.lane_index
    found = {}
    for lane in sorted(index.query(spot, "dwithin", graph.tolerance).tolist()):
        share = float(shapely.line_locate_point(index.geometries[lane], spot, normalized=True))
        for arc in graph.arcs_of(lane):
            found[arc] = share if graph.tail[arc] == graph.ends[lane, 0] else 1 - share
    return found


def part(graph: Graph, arc: int, start: float, end: float, node: int | None) -> Leg:
    length = graph.length.item(arc) * (end - start)
    shape = part_of(graph.shape(arc), start, end)
    return Leg(shape, length, node, graph.lane.item(arc), graph.limit.item(arc))


def nearest_in_sight(layout: Layout, point: Point) -> int | None:
    if layout.walls.cover(point):
        return None
    distances = layout.graph.distances(point)
    low, high = -1.0, 2 * float(distances.min())
    # In widening rings, as one of the first few is nearly always in sight.
    while low < distances.max():
        ring = np.flatnonzero((low < distances) & (distances <= high))
        seen = ring[layout.walls.in_sight(point, layout.graph.xy[ring])]
        if len(seen):
            return int(seen[distances[seen].argmin()])
        low, high = high, 2 * high + layout.graph.tolerance
    return None
