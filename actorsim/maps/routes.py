"""Route finding: the shortest or quickest way between two locations on a map."""

from __future__ import annotations

from dataclasses import dataclass
from math import fsum, inf
from typing import Any, NamedTuple

from actorsim.core import NoRoute
from actorsim.maps.graph import Graph, Point, format_point
from actorsim.maps.joining import Leg, Location, access_legs, direct_legs, leg_along
from actorsim.maps.layout import Layout


@dataclass(frozen=True)
class Route:
    """The result of `Map.route`: the nodes passed, the points passed, and the length.

    `points` also has the bends of lanes, and a start or a goal that is off the nodes.
    """

    nodes: list[Any]
    points: list[Point]
    length: float


class Way(NamedTuple):
    """A route in the graph's numbers: a leg onto the graph, some arcs, and a leg off the graph.

    If `last` is None, `first` is the whole way.
    """

    first: Leg
    arcs: list[int]
    last: Leg | None


def find_way(
    layout: Layout, start: Location, goal: Location, speed: float | None, closed: frozenset[int]
) -> Way:
    """The quickest way at `speed`, or the shortest way if `speed` is None."""
    # A way may start on a closed lane, but never enters one.
    firsts = access_legs(layout, start, True)
    lasts: dict[Any, Leg] = {}
    for leg in sorted(access_legs(layout, goal, False), key=lambda leg: leg.cost(speed)):
        if leg.lane not in closed:
            lasts.setdefault(leg.node, leg)
    ways = [(leg.cost(speed), Way(leg, [], None)) for leg in direct_legs(layout, start, goal)]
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
    if not ways:
        raise no_route(layout, start, goal, closed)
    return min(ways, key=lambda way: way[0])[1]


def no_route(layout: Layout, start: Location, goal: Location, closed: frozenset[int]) -> NoRoute:
    """The error for two locations that no way joins, with the likeliest cause."""
    graph = layout.graph
    message = f"there is no route from {label(graph, start)} to {label(graph, goal)}"
    for end in (start, goal):
        if not access_legs(layout, end, True):
            in_wall = layout.walls.contains(end.point)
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


def route_of(graph: Graph, way: Way) -> Route:
    first, arcs, last = way
    if last is None:
        return Route([], first.shape, first.length)
    nodes: list[Any] = [first.node, *graph.head[arcs].tolist()]
    if graph.bends:
        between = [point for arc in arcs for point in graph.shape(arc)[1:]]
    else:
        between = list(map(graph.points.__getitem__, nodes[1:]))
    return Route(
        list(map(graph.names.__getitem__, nodes)),
        first.shape + between + last.shape[1:],
        fsum([first.length, *graph.length[arcs].tolist(), last.length]),
    )


def legs_of(graph: Graph, way: Way) -> list[Leg]:
    """The legs of `way`, each with the node at which it ends, if any."""
    legs = [way.first, *(leg_along(graph, arc, 0, 1, graph.head.item(arc)) for arc in way.arcs)]
    if way.last is not None and len(way.last.shape) > 1:
        legs.append(way.last._replace(node=None))
    return legs
