"""Remembering which node or lane an actor is on.

A position alone is ambiguous where a bridge or a lift puts several nodes or lanes at one point.
"""

from __future__ import annotations

from bisect import bisect_right
from math import dist
from typing import Self

from actorsim.core import Actor, Pilot
from actorsim.maps.graph import Graph, point_along
from actorsim.maps.joining import NO_LANE, Leg, Location

# An actor within this share of a leg's length from either end counts as being at that end.
ROUNDING = 1e-9


class Trail:
    """The legs that an actor was last sent along. Leg n lasts from times[n] to times[n + 1]."""

    def __init__(self, graph: Graph, legs: list[Leg], times: list[float]) -> None:
        self.graph = graph
        self.legs = legs
        self.times = times

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def at(self, time: float) -> Location:
        legs, times = self.legs, self.times
        time = max(time, times[0])
        done, part = bisect_right(times, time) - 1, 0.0
        if done < len(legs):
            leg = legs[done]
            leaves, arrives = times[done] + leg.before, times[done + 1] - leg.after
            if time < leaves:
                # The actor waits to enter the lane, so it is not on the lane yet.
                node = self.graph.tail.item(leg.arc) if leg.start == 0 else None
                return Location(leg.shape[0], node)
            part = (time - leaves) / (arrives - leaves) if time < arrives else 1.0
        if part > 1 - ROUNDING:
            done, part = done + 1, 0.0
        if done and part < ROUNDING:
            leg = legs[done - 1]
            return Location(leg.shape[-1], leg.node, leg.arc, leg.end)
        leg = legs[done]
        share = leg.start + (leg.end - leg.start) * part
        return Location(point_along(leg.shape, part), None, leg.arc, share)


def standing(graph: Graph, end: Location) -> Trail:
    """The trail of an actor that stands still at `end`."""
    leg = Leg([end.point], 0.0, end.node, arc=end.arc, start=end.share, end=end.share)
    return Trail(graph, [leg], [0.0, 0.0])


def location_on_trail(graph: Graph, actor: Actor) -> Location | None:
    """The node or lane to which a trip brought `actor`, unless it has been moved since."""
    trail, times = Pilot.note_on(actor)
    if (
        trail is None
        or trail.graph is not graph
        or len(point := actor.position) != len(graph.points[0])
    ):
        return None
    for end in map(trail.at, times):
        if dist(end.point, point) <= graph.tolerance:
            if end.node is not None:
                return Location(graph.points[end.node], end.node)
            return None if end.arc == NO_LANE else end._replace(point=point)
    return None
