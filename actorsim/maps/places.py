"""Resolving a place: a node, a name in `stage().places`, an actor or a point."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from itertools import islice
from math import dist
from typing import Any

from actorsim.core import Actor, as_point, check_flat, stage
from actorsim.maps.checks import flat_point
from actorsim.maps.graph import Graph, format_point
from actorsim.maps.joining import NO_LANE, Location
from actorsim.maps.trails import location_on_trail
from actorsim_clock import OutsideRun
from actorsim_clock.kernel import suggestion

# Comparing names is slow, so a spelling suggestion looks at no more nodes than this.
MAX_SUGGESTED = 10_000


def locate(graph: Graph, place: Any) -> Location:
    """Where `place` is on the map."""
    if isinstance(place, Actor):
        check_flat(place)
        what = f"the position of {place.name}"
        return location_on_trail(graph, place) or locate_point(graph, place.position, what)
    if is_hashable(place):
        if (node := graph.numbers.get(place)) is not None:
            return Location(graph.points[node], node)
        places = staged_places()
        if place in places:
            if isinstance(places[place], Actor):
                return locate(graph, places[place])
            return locate_point(graph, places[place], f"the place {place!r}")
        if not isinstance(place, tuple):
            known = list(map(str, [*places, *islice(graph.named_nodes, MAX_SUGGESTED)]))
            hint = suggestion(str(place), known) if known else "Give a point, as (x, y)."
            raise ValueError(f"{place!r} is not a node of the map, nor in stage().places. {hint}")
    return locate_point(graph, place, "a place")


def locate_point(graph: Graph, point: Any, what: str) -> Location:
    """Where `point` is on the map: on a node, if it differs from one only by rounding."""
    point = flat_point(point, what) if graph.is_flat else as_point(point, what)
    if len(point) < len(graph.points[0]):
        raise ValueError(
            f"this map has floors, so {what} must be (x, y, z), not {format_point(point)}. "
            f"The floors are at the heights {format_point(tuple(graph.heights[:10]))}."
        )
    node = graph.node_at(point)
    return Location(point if node is None else graph.points[node], node)


def node_of(graph: Graph, place: Any, error: type[Exception], why: str) -> int:
    """The node at `place`. If there is none, raise `error`, giving `why` a node is needed."""
    point, node, *_ = locate(graph, place)
    if node is None:
        nearest = graph.label(graph.nearest_node(point))
        at = "" if isinstance(place, tuple | list) else f", at {point},"
        raise error(
            f"{place!r}{at} is not on a node, and {why}. The nearest is {nearest}, which "
            "map.nearest() finds."
        )
    return node


def is_stacked_apart(graph: Graph, actor: Actor, place: Any) -> bool:
    """Whether `place` has the point of `actor`, but is another node, as on another floor."""
    try:
        here, there = locate(graph, actor), locate(graph, place)
    except (TypeError, ValueError):
        return False  # What is not a point of this map is on none of its floors.
    is_on_map = here.node is not None or here.arc != NO_LANE
    is_stacked = there.node is not None and dist(here.point, there.point) <= graph.tolerance
    return is_on_map and is_stacked and there.node != here.node


def is_hashable(place: Any) -> bool:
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
