"""The shortest or quickest way between two ends."""

from __future__ import annotations

from dataclasses import dataclass
from math import fsum, inf
from typing import Any, NamedTuple

from actorsim.core import NoRoute
from actorsim.maps.graph import Graph, Point, written
from actorsim.maps.joining import End, Leg, direct, joins
from actorsim.maps.layout import Layout


@dataclass(frozen=True)
class Route:
    """`points` also has the bends of lanes, and a start or a goal that is off the nodes."""

    nodes: list[Any]
    points: list[Point]
    length: float


class Way(NamedTuple):
    """Onto the map, along its arcs, and off it. With no `last`, `first` is the whole way."""

    first: Leg
    arcs: list[int]
    last: Leg | None


def find_way(
    layout: Layout, start: End, goal: End, speed: float | None, closed: frozenset[int]
) -> Way:
    """The quickest way at `speed`, or the shortest if that is None."""
    # One who is on a closed lane may leave it, but nobody enters one.
    firsts = joins(layout, start, True)
    lasts: dict[Any, Leg] = {}
    for leg in sorted(joins(layout, goal, False), key=lambda leg: leg.cost(speed)):
        if leg.lane not in closed:
            lasts.setdefault(leg.node, leg)
    ways = [(leg.cost(speed), Way(leg, [], None)) for leg in direct(layout, start, goal)]
    if firsts and lasts:
        goals = tuple((node, leg.cost(speed)) for node, leg in lasts.items())
        tree = layout.trees.to(goals, speed, closed)
        cost: Any = tree.cost
        first = min(firsts, key=lambda leg: leg.cost(speed) + cost[leg.node])
        node: Any = first.node
        if cost[node] < inf:
            onward = tree.arcs(layout.graph, layout.trees.costs(speed, closed))
            arcs, head = [], layout.graph.head.data
            while (arc := onward[node]) >= 0:
                arcs.append(arc)
                node = head[arc]
            # A tree to a single node leaves out the cost beyond it.
            beyond = lasts[node].cost(speed) if len(lasts) == 1 else 0
            total = first.cost(speed) + cost[first.node] + beyond
            ways.append((total, Way(first, arcs, lasts[node])))
    if not ways:
        raise no_route(layout, start, goal, closed)
    return min(ways, key=lambda way: way[0])[1]


def no_route(layout: Layout, start: End, goal: End, closed: frozenset[int]) -> NoRoute:
    graph = layout.graph
    message = f"there is no route from {label(graph, start)} to {label(graph, goal)}"
    for end in (start, goal):
        if not joins(layout, end, True):
            where = "in a wall" if layout.walls.cover(end.point) else "walled off from every node"
            nearest = graph.label(int(graph.distances(end.point).argmin()))
            return NoRoute(f"{message}: {label(graph, end)} is {where}. The nearest is {nearest}.")
    if closed:
        lanes = [" - ".join(map(graph.label, graph.ends[lane])) for lane in sorted(closed)[:5]]
        more = f" and {len(closed) - 5} more" if len(closed) > 5 else ""
        return NoRoute(f"{message}. Closed: {', '.join(lanes)}{more}.")
    mind = " in that direction" if graph.one_way.any() else ""
    return NoRoute(f"{message}: no lanes join them{mind}.")


def label(graph: Graph, end: End) -> str:
    return written(end.point) if end.node is None else graph.label(end.node)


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
    """Each with the node that it ends at."""
    legs = [way.first]
    for arc in way.arcs:
        details = graph.head.item(arc), graph.lane.item(arc), graph.limit.item(arc)
        legs.append(Leg(graph.shape(arc), graph.length.item(arc), *details))
    return legs if way.last is None else [*legs, way.last._replace(node=None)]
