"""The wait of `Map.go`: one actor follows its quickest route, ignoring all other actors."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate

from actorsim.core import NoRoute
from actorsim.maps import places
from actorsim.maps.closures import Closures
from actorsim.maps.joining import NO_LANE, Leg, Location
from actorsim.maps.routes import find_way, label, legs_of
from actorsim.maps.timetables import Timetable
from actorsim.maps.trails import Pause, Trail, pause_of, standing
from actorsim.maps.trips import Trip
from actorsim_clock.kernel import part


class Journey(Trip):
    trail: Trail
    # The lanes that were closed when the trail was planned.
    avoided: frozenset[int]
    # The delay that was under way when the journey began.
    pause: Pause | None

    def begin(self) -> None:
        self.pilot.check_free()
        closures = part(self.clock, Closures)
        self.avoided = closures.of(self.layout)
        start = places.locate(self.layout.graph, self.actor)
        self.pause = pause_of(self.layout.graph, self.actor)
        legs = self.legs_from(start, self.clock.now)
        self.set_out(sum(leg.cost(self.speed) for leg in legs) / self.speed)
        self.followers = closures.followers_of(self.layout)
        self.followers[self] = None
        self.pilot.take_control()
        self.follow(legs, self.clock.now)

    def legs_from(self, start: Location, since: float) -> list[Leg]:
        """The quickest way from `start` at the time `since`, with only the rest of any `pause`."""
        way = find_way(self.layout, start, self.goal, self.speed, self.avoided)
        legs, pause = legs_of(self.layout.graph, way), self.pause
        return pause.resumed(legs) if pause and since == pause.time else legs

    def follow(self, legs: list[Leg], since: float) -> None:
        """Move the actor along `legs`, the first of which starts at the time `since`."""
        costs = accumulate((leg.cost(self.speed) for leg in legs), initial=0.0)
        times = [since + cost / self.speed for cost in costs]
        self.trail = Trail(self.layout.graph, legs, times)
        self.pilot.leave_note(self.trail)
        timetable = Timetable(legs[0].shape[0], since)
        for leg, arrival in zip(legs, times[1:], strict=True):
            if leg.before:
                timetable.add(leg.shape[0], min(arrival, timetable.times[-1] + leg.before))
            timetable.add_shape(leg.shape, arrival - leg.after)
            if leg.after:
                timetable.add(leg.shape[-1], arrival)
        self.pilot.follow(timetable.points, timetable.times)
        self.end_at(times[-1])

    def lanes_changed(self, closed: frozenset[int]) -> None:
        """Finish the current leg, and replan from its end."""
        legs, times = self.trail.legs, self.trail.times
        current = min(bisect_left(times, self.clock.now, 1), len(legs)) - 1
        leg, ahead = legs[current], legs[current + 1 :]
        since = times[current]
        if leg.lane in closed and self.clock.now < since + leg.before:
            # The lane has closed while the actor waits to enter it.
            since, ahead = self.clock.now, legs[current:]
            leg = Leg(leg.shape[:1], 0.0, self.trail.at(since).node)
        is_unaffected = self.avoided <= closed and closed.isdisjoint(leg.lane for leg in ahead)
        is_last = leg.node is None and (leg.arc != NO_LANE or leg.shape[-1] == self.goal.point)
        if is_last or is_unaffected or not self.pilot.is_following():
            return
        self.avoided, self.failure = closed, None
        try:
            ahead = self.legs_from(
                Location(leg.shape[-1], leg.node), since + leg.cost(self.speed) / self.speed
            )
        except NoRoute as failure:
            ahead, self.failure = [], failure
        self.follow([leg, *ahead], since)

    def commit(self) -> None:
        self.leave()
        self.finish()

    def withdraw(self) -> None:
        self.leave()
        self.give_up()

    def leave(self) -> None:
        del self.followers[self]
        self.pilot.give_up_control()
        if self.pilot.is_following():
            self.pilot.stand()
            end = self.trail.at(self.clock.now)._replace(point=self.actor.position)
            self.pilot.leave_note(
                standing(self.layout.graph, end, self.trail.pause_at(self.clock.now))
            )

    def describe(self) -> str:
        return f"the arrival of {self.actor.name} at {label(self.layout.graph, self.goal)}"
