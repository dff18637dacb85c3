"""Access legs: the parts of a route between an arbitrary point and the nodes of the graph."""

from __future__ import annotations

from math import dist, inf
from typing import NamedTuple

import numpy as np

from actorsim.maps.building.open_floors import nearest_outside
from actorsim.maps.graph import Graph, Point, length_of, part_of
from actorsim.maps.layout import Layout
from actorsim.maps.segments import NO_LANE as NO_LANE


class Leg(NamedTuple):
    """A piece of a route: a lane, a part of a lane, or a line off the lanes.

    `node` is where the leg meets the graph. A leg on a lane runs along `arc`, from the share
    `start` of its length to the share `end`, which is lower if the actor turns back. The actor
    stands for the time `before` at the start of the leg, and for `after` at its end.
    """

    shape: list[Point]
    length: float
    node: int | None
    lane: int = NO_LANE
    limit: float = inf
    arc: int = NO_LANE
    start: float = 0.0
    end: float = 1.0
    before: float = 0.0
    after: float = 0.0
    is_ride: bool = False

    def cost(self, speed: float | None) -> float:
        """The length that would take as long at `speed`, as in `Graph.costs`."""
        if speed is None:
            return self.length
        slowing = speed / self.limit if self.is_ride else max(1, speed / self.limit)
        return self.length * slowing + speed * (self.before + self.after)


class Location(NamedTuple):
    """A point on a map. `node` is None if the point is off the nodes.

    If the point is known to be on a lane, it lies `share` of the way along `arc`, from the end
    at which its actor came onto the lane.
    """

    point: Point
    node: int | None
    arc: int = NO_LANE
    share: float = 0.0


def joined(layout: Layout, end: Location) -> Location | None:
    """Where `end` joins the map: itself if it is on it, and None if walls hide every lane."""
    graph = layout.graph
    if end.node is not None or end.arc != NO_LANE or layout.margins is not None:
        return end
    floor = graph.floor_at(end.point)
    segments = layout.segments_on(floor)
    if segments.lanes_under(end.point):
        return end
    if (spot := segments.nearest(end.point, layout.walls_on(floor))) is None:
        return None
    node = graph.node_at(spot)
    return Location(spot if node is None else graph.points[node], node)


def access_legs(layout: Layout, end: Location, is_start: bool, closed: frozenset[int]) -> list[Leg]:
    """The legs from `end`, which is on the map, to a node if `is_start`, or else from a node."""
    graph = layout.graph
    here = [] if end.node is None else [Leg([end.point], 0.0, end.node)]
    if layout.margins is not None and (end.node is None or is_corner(graph, end.node)):
        return here + [
            Leg(shape if is_start else shape[::-1], length_of(shape), node)
            for node, shape in sight_lines(layout, end).items()
        ]
    if here:
        return here
    if is_start:
        return ways_off_lane(layout, end, closed)
    return [
        leg_along(graph, arc, 0, share, graph.tail.item(arc))
        for arc, share in arcs_under(layout, end).items()
        if graph.lane.item(arc) not in closed
    ]


def ways_off_lane(layout: Layout, start: Location, closed: frozenset[int]) -> list[Leg]:
    """The legs from a point on a lane to the ends by which an actor may leave.

    A closed lane is left by the end that the actor came from, or else by the nearer one, even
    against its direction. An actor that came along the lane has spent its delay already.
    """
    graph = layout.graph

    def leg(arc: int, share: float, end: int) -> Leg:
        node = (graph.head if end else graph.tail).item(arc)
        return leg_along(graph, arc, share, end, node, has_entered=start.arc != NO_LANE)

    if start.arc != NO_LANE:
        lane = graph.lane.item(start.arc)
        ends = [0] if lane in closed else [1] if graph.one_way[lane] else [1, 0]
        # Of two equal ways, the one towards the lane's second end is taken.
        ends = ends if graph.forward[start.arc] else ends[::-1]
        return [leg(start.arc, start.share, end) for end in ends]
    under = arcs_under(layout, start).items()
    onward = [leg(arc, share, 1) for arc, share in under]
    if open_legs := [one for one in onward if one.lane not in closed]:
        return open_legs
    either_way = onward + [leg(arc, share, 0) for arc, share in under]
    return sorted(either_way, key=lambda one: one.length)[:1]


def direct_legs(
    layout: Layout, start: Location, goal: Location, closed: frozenset[int]
) -> list[Leg]:
    """The legs that lead from `start` to `goal` without passing a node."""
    graph = layout.graph
    if start.node is not None or goal.node is not None:
        return []
    if dist(start.point, goal.point) <= graph.tolerance:
        shape, share = [start.point, goal.point], start.share
        return [Leg(shape, 0.0, None, arc=start.arc, start=share, end=share)]
    if layout.margins is None:
        ahead = arcs_under(layout, goal)
        return [
            leg_along(graph, leg.arc, leg.start, ahead[leg.arc], None, start.arc != NO_LANE)
            for leg in ways_off_lane(layout, start, closed)
            if min(leg.start, leg.end) <= ahead.get(leg.arc, -1) <= max(leg.start, leg.end)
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

    Nodes to which a lane leads from `end` are left out, since the graph has those ways.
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


def arcs_under(layout: Layout, end: Location) -> dict[int, float]:
    """The arcs that `end` is on, and how far along each, from 0 to 1."""
    graph = layout.graph
    if end.arc != NO_LANE:
        arcs = graph.arcs_of(graph.lane.item(end.arc))
        return {arc: end.share if arc == end.arc else 1 - end.share for arc in arcs}
    lanes = layout.segments_on(graph.floor_at(end.point)).lanes_under(end.point)
    return {
        arc: share if graph.forward[arc] else 1 - share
        for lane, share in lanes.items()
        for arc in graph.arcs_of(lane)
    }


def leg_along(
    graph: Graph, arc: int, start: float, end: float, node: int | None, has_entered: bool = False
) -> Leg:
    """The leg along `arc` from one share of its length to another."""
    lane, shape = graph.lane.item(arc), graph.shape(arc)
    if end - start != 1:
        shape = part_of(shape, start, end) if start <= end else part_of(shape, end, start)[::-1]
    length = graph.length.item(arc) * abs(end - start)
    before, after = graph.pauses(lane)
    pauses = 0.0 if has_entered else before, after if end in (0, 1) else 0.0
    limit = graph.limit.item(arc)
    return Leg(shape, length, node, lane, limit, arc, start, end, *pauses, lane in graph.rides)


def nearest_in_sight(layout: Layout, point: Point) -> int | None:
    """The nearest node on the floor of `point` with no wall between them, if there is one."""
    graph, floor = layout.graph, layout.graph.floor_at(point)
    walls, nodes = layout.walls_on(floor), np.flatnonzero(graph.floor == floor)
    if walls.contains(point):
        return None
    distances = graph.distances(point)[nodes]
    low, high = -1.0, 2 * float(distances.min())
    # The search goes in widening rings, since one of the nearest nodes is nearly always in sight.
    while low < distances.max():
        ring = np.flatnonzero((low < distances) & (distances <= high))
        seen = ring[walls.in_sight(point, graph.xy[nodes[ring]])]
        if len(seen):
            return int(nodes[seen[distances[seen].argmin()]])
        low, high = high, 2 * high + graph.tolerance
    return None
