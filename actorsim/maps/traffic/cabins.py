"""Where a lift's cabin is, given the rides that are booked.

A cabin stays where its last ride ended, and sets off just in time for the next.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import dist, inf
from typing import Any, NamedTuple

from actorsim.maps.graph import Point, point_along
from actorsim.maps.lifts import Lift

# A hold of a lift's spot: a start, an end, the rider, and the points of boarding and alighting.
Ride = tuple[float, float, int, Any]


class Cabin(NamedTuple):
    """The cabin of `lift` is at `point` at `time`. Rides that have ended by then do not count."""

    lift: Lift
    time: float
    point: Point

    def travel(self, a: Point, b: Point) -> float:
        return dist(a, b) / self.lift.speed

    def fetches(self, rides: Iterable[Ride]) -> Iterator[tuple[float, Point, Ride]]:
        """Each ride to come, with when and where the cabin sets off for it."""
        point = self.point
        for ride in rides:
            if ride[1] > self.time:
                yield max(self.time, ride[0] - self.travel(point, ride[3][0])), point, ride
                point = ride[3][1]

    def course(self, rides: Iterable[Ride]) -> list[tuple[float, Point]]:
        """The times and points between which the cabin moves steadily."""
        course = [(self.time, self.point)]
        for sets_off, point, (start, end, _, (a, b)) in self.fetches(rides):
            stops = end - self.lift.delay
            turns = [(sets_off, point), (start, a), (stops - self.travel(a, b), a), (stops, b)]
            course += [(time, at) for time, at in turns if course[-1][0] < time < inf]
        return course

    def at(self, now: float, rides: Iterable[Ride]) -> Cabin:
        course = self.course(rides)
        for (start, a), (end, b) in pairwise(course):
            if now < end:
                return Cabin(self.lift, now, point_along([a, b], (now - start) / (end - start)))
        return Cabin(self.lift, now, course[-1][1])

    def first_free(
        self, rides: Iterable[Ride], departure: float, duration: float, a: Point, b: Point
    ) -> float:
        """The first time from `departure` on at which a ride from `a` to `b` delays no other."""
        free, point = self.time, self.point
        for start, end, _, (boards, alights) in rides:
            if end > self.time:
                soonest = max(departure, free + self.travel(point, a))
                if soonest + duration + self.travel(b, boards) <= start:
                    return soonest
                free, point = end, alights
        return max(departure, free + self.travel(point, a))
