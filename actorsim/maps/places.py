"""What a user may give as a place: a node, a name in `stage().places`, an actor or a point."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from itertools import islice
from typing import Any

from actorsim.core import Actor, check_flat, stage
from actorsim.maps.checks import flat_point
from actorsim.maps.graph import Graph
from actorsim.maps.joining import End
from actorsim.maps.trails import last_seen
from actorsim_clock import OutsideRun
from actorsim_clock.kernel import suggestion

# Comparing names is slow, and a map with more than this has numbers for names.
MAX_SUGGESTED = 10_000


def end_of(graph: Graph, place: Any) -> End:
    if isinstance(place, Actor):
        check_flat(place)
        what = f"the position of {place.name}"
        return last_seen(graph, place) or end_at(graph, place.position, what)
    if is_key(place):
        if (node := graph.numbers.get(place)) is not None:
            return End(graph.points[node], node)
        places = staged_places()
        if place in places:
            return end_at(graph, places[place], f"the place {place!r}")
        if not isinstance(place, tuple):
            known = list(map(str, [*places, *islice(graph.named_nodes, MAX_SUGGESTED)]))
            hint = suggestion(str(place), known) if known else "Give a point, as (x, y)."
            raise ValueError(f"{place!r} is not a node of the map, nor in stage().places. {hint}")
    return end_at(graph, place, "a place")


def end_at(graph: Graph, point: Any, what: str) -> End:
    point = flat_point(point, what)
    node = graph.node_at(point)
    return End(point if node is None else graph.points[node], node)


def node_of(graph: Graph, place: Any, error: type[Exception], why: str) -> int:
    point, node, *_ = end_of(graph, place)
    if node is None:
        nearest = graph.label(int(graph.distances(point).argmin()))
        at = "" if isinstance(place, tuple | list) else f", at {point},"
        raise error(
            f"{place!r}{at} is not on a node, and {why}. The nearest is {nearest}, which "
            "map.nearest() finds."
        )
    return node


def is_key(place: Any) -> bool:
    try:
        hash(place)
    except TypeError:
        return False
    return True


def staged_places() -> Mapping[Hashable, Any]:
    try:
        places = getattr(stage(), "places", None)
    except OutsideRun:
        return {}
    return places if isinstance(places, Mapping) else {}
