"""Route finding: the shortest or quickest way between two locations on a map."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import dist, fsum, inf
from typing import Any, NamedTuple

import numpy as np

from actorsim.core import NoRoute
from actorsim.maps.graph import Graph, Point, format_point
from actorsim.maps.joining import Leg, Location, access_legs, direct_legs, joined, leg_along
from actorsim.maps.layout import Layout
from actorsim.maps.trails import Pause


@dataclass(frozen=True)
class Route:
    """A way across a map, from `Map.route`.

    Attributes:
        nodes: The nodes that it passes.
        points: The points that it passes, including bends and any end that is off the nodes.
        length: Its length.
        time: How long `Map.go` would take, or None if no speed was given.
    """

    nodes: list[Any]
    points: list[Point]
    length: float
    time: float | None = field(default=None, repr=False)


class Way(NamedTuple):
    """A route in the graph's numbers: a leg onto the graph, some arcs, and a leg off the graph.

    If `last` is None, `first` is the whole way along the map. `approach` leads onto the map from
    a start that is off it, and `departure` off the map to such a goal.
    """

    first: Leg
    arcs: list[int]
    last: Leg | None
    approach: Leg | None = None
    departure: Leg | None = None


def find_way(
    layout: Layout, start: Location, goal: Location, speed: float | None, closed: frozenset[int]
) -> Way:
    """The quickest way at `speed`, or the shortest way if `speed` is None."""
    if start.node is None is goal.node and dist(start.point, goal.point) <= layout.graph.tolerance:
        return Way(direct_legs(layout, start, goal, closed)[0], [], None)
    on, off = joined(layout, start), joined(layout, goal)
    if on is None or off is None or (way := way_along(layout, on, off, speed, closed)) is None:
        raise no_route(layout, start, goal, closed)
    if on is not start:
        approach = Leg([start.point, on.point], dist(start.point, on.point), on.node)
        way = way._replace(approach=approach)
    if off is not goal:
        departure = Leg([off.point, goal.point], dist(off.point, goal.point), None)
        way = way._replace(departure=departure)
    return way


def way_along(
    layout: Layout, start: Location, goal: Location, speed: float | None, closed: frozenset[int]
) -> Way | None:
    """The best way between two locations that are on the map, if there is one."""
    firsts = access_legs(layout, start, True, closed)
    lasts: dict[Any, Leg] = {}
    for leg in sorted(access_legs(layout, goal, False, closed), key=lambda leg: leg.cost(speed)):
        lasts.setdefault(leg.node, leg)
    direct = direct_legs(layout, start, goal, closed)
    ways = [(leg.cost(speed), Way(leg, [], None)) for leg in direct]
    if firsts and lasts:
        goals = tuple((node, leg.cost(speed)) for node, leg in lasts.items())
        tree = layout.trees.tree_to(goals, speed, closed)
        cost: Any = tree.cost
        first = min(firsts, key=lambda leg: leg.cost(speed) + cost[leg.node])
        node: Any = first.node
        if cost[node] < inf:
            onward = tree.arcs(layout.graph, layout.trees.costs(speed, closed))
            arcs, head = [], layout.graph.head.data
            while (arc := onward[node]) >= 0:
                arcs.append(arc)
                node = head[arc]
            # A tree with a single goal node does not include the cost of the last leg.
            beyond = lasts[node].cost(speed) if len(lasts) == 1 else 0
            total = first.cost(speed) + cost[first.node] + beyond
            ways.append((total, Way(first, arcs, lasts[node])))
    return min(ways, key=lambda way: way[0])[1] if ways else None


def no_route(layout: Layout, start: Location, goal: Location, closed: frozenset[int]) -> NoRoute:
    """The error for two locations that no way joins, with the likeliest cause."""
    graph = layout.graph
    message = f"there is no route from {label(graph, start)} to {label(graph, goal)}"
    for end in (start, goal):
        if (on := joined(layout, end)) is None or not access_legs(layout, on, True, closed):
            in_wall = layout.walls_on(graph.floor_at(end.point)).contains(end.point)
            where = "in a wall" if in_wall else "walled off from every node"
            nearest = graph.label(graph.nearest_node(end.point))
            return NoRoute(f"{message}: {label(graph, end)} is {where}. The nearest is {nearest}.")
    if closed:
        lanes = [" - ".join(map(graph.label, graph.ends[lane])) for lane in sorted(closed)[:5]]
        more = f" and {len(closed) - 5} more" if len(closed) > 5 else ""
        return NoRoute(f"{message}. Closed: {', '.join(lanes)}{more}.")
    direction = " in that direction" if graph.one_way.any() else ""
    return NoRoute(f"{message}: no lanes join them{direction}.")


def label(graph: Graph, end: Location) -> str:
    return format_point(end.point) if end.node is None else graph.label(end.node)


def route_of(graph: Graph, way: Way, speed: float | None, pause: Pause | None) -> Route:
    first, arcs, last, approach, departure = way
    taken = np.array(arcs, dtype=np.intp)
    nodes: list[Any] = [] if last is None else [first.node, *graph.head[taken].tolist()]
    names: list[Any] = list(map(graph.names.__getitem__, nodes))
    if graph.bends:
        between = [point for arc in arcs for point in graph.shape(arc)[1:]]
    elif graph.names is graph.points:
        between = names[1:]  # Speed trick: on a grid, a node's name is its point.
    else:
        between = list(map(graph.points.__getitem__, nodes[1:]))
    points, lengths = first.shape + between, [first.length, *graph.length[taken].tolist()]
    for leg in filter(None, (last, departure)):
        points += leg.shape[1:]
        lengths.append(leg.length)
    if approach:
        points.insert(0, approach.shape[0])
        lengths.append(approach.length)
    if approach and departure and last is None and not first.length:
        del points[1]  # Both ends join the map at one point.
    if speed is None:
        return Route(names, points, fsum(lengths))
    legs = legs_of(graph, way)
    time = fsum(leg.cost(speed) for leg in (pause.resumed(legs) if pause else legs)) / speed
    return Route(names, points, fsum(lengths), time)


def legs_of(graph: Graph, way: Way) -> list[Leg]:
    """The legs of `way`, each with the node at which it ends, if any."""
    legs = [way.first, *(leg_along(graph, arc, 0, 1, graph.head.item(arc)) for arc in way.arcs)]
    if way.last is not None and len(way.last.shape) > 1:
        legs.append(way.last._replace(node=None))
    return [leg for leg in (way.approach, *legs, way.departure) if leg]
