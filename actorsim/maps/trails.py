"""Remembering which node or lane an actor is on.

A position alone is ambiguous where a bridge or a lift puts several nodes or lanes at one point.
"""

from __future__ import annotations

from bisect import bisect_right
from math import dist
from typing import NamedTuple, Self

from actorsim.core import Actor, Pilot
from actorsim.maps.graph import Graph, Point, point_along
from actorsim.maps.joining import NO_LANE, Leg, Location

# An actor within this share of a leg's length from either end counts as being at that end.
ROUNDING = 1e-9


class Pause(NamedTuple):
    """A delay under way at `point` at `time`: before `arc`, or after a ride if `NO_LANE`."""

    point: Point
    node: int | None
    arc: int
    time: float
    ends: float

    def resumed(self, legs: list[Leg]) -> list[Leg]:
        """`legs`, which begin at `point` at `time`, with the rest of this delay."""
        left, legs = self.ends - self.time, legs.copy()
        if self.arc == NO_LANE:
            return [Leg([self.point], 0.0, self.node, after=left), *legs]
        for index, leg in enumerate(legs[:2]):
            if leg.arc == self.arc and leg.before:
                legs[index] = leg._replace(before=left)
        return legs


class Trail:
    """The legs that an actor was last sent along. Leg n lasts from times[n] to times[n + 1]."""

    def __init__(
        self, graph: Graph, legs: list[Leg], times: list[float], pause: Pause | None = None
    ) -> None:
        self.graph = graph
        self.legs = legs
        self.times = times
        # The delay during which the actor stopped, which runs on.
        self.pause = pause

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

    def pause_at(self, time: float) -> Pause | None:
        done = bisect_right(self.times, time) - 1
        if 0 <= done < len(self.legs):
            leg, begins, ends = self.legs[done], self.times[done], self.times[done + 1]
            if leg.after and (time >= ends - leg.after or leg.arc == NO_LANE):
                return Pause(leg.shape[-1], leg.node, NO_LANE, time, ends)
            if leg.arc != NO_LANE and time <= begins + leg.before:
                return Pause(leg.shape[0], None, leg.arc, time, begins + leg.before)
        return self.pause


def standing(graph: Graph, end: Location, pause: Pause | None = None) -> Trail:
    """The trail of an actor that stands still at `end`."""
    leg = Leg([end.point], 0.0, end.node, arc=end.arc, start=end.share, end=end.share)
    return Trail(graph, [leg], [0.0, 0.0], pause)


def pause_of(graph: Graph, actor: Actor) -> Pause | None:
    """The delay that a trip of `actor` began where it stands, unless that is over."""
    trail, times = Pilot.note_on(actor)
    if trail is not None and trail.graph is graph:
        for pause in filter(None, map(trail.pause_at, times)):
            if dist(pause.point, actor.position) <= graph.tolerance:
                return pause._replace(time=times[-1]) if times[-1] <= pause.ends else None
    return None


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
