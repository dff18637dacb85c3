"""The wait of `Traffic.go`: it hands a trip to the schedule, and ends when the actor arrives."""

from __future__ import annotations

from collections.abc import Callable
from math import inf, ulp

from msgspec import UNSET

from actorsim.core import NoRoute
from actorsim.maps import records, routes
from actorsim.maps.closures import closed_lanes
from actorsim.maps.traffic.board import Request
from actorsim.maps.traffic.state import Holder, TrafficState
from actorsim.maps.trips import Trip
from actorsim_clock import kernel


class BookedTrip(Trip):
    traffic: TrafficState
    request: Request
    # An actor with no booking to its goal stops on a node. The timer makes the run last till then.
    standstill: kernel.Timer | None = None
    rests_at: int | None = None
    rests_from = 0.0
    # Since when it has had no booking to its goal.
    waits_from = inf
    # The most steps that the plan has had. Each adds a rounding error, which is no delay.
    steps = 0
    # While it is at rest, the actors that the log last named as being in its way.
    blockers: list[int] | None = None

    def begin(self) -> None:
        traffic, schedule, now = self.traffic, self.traffic.schedule, self.clock.now
        who = self.who = traffic.number_of(self.actor)
        if who in traffic.waits:
            raise RuntimeError(
                f"{self.actor.name} is in go() already. Await, interrupt or cancel that first."
            )
        if who in schedule.trips and traffic.is_driven_by(who, kernel.acting(self.clock)):
            # This is a rehearsal, which takes the place of what its actor is really doing.
            schedule.halt(who, now)
            traffic.carry_out()
        request = schedule.from_here(who, self.request, now)
        self.least_time = schedule.least_time(who, request, now)
        if self.least_time == inf and not schedule.has_route(who, request, now):
            if not schedule.is_in_shaft(who, now):
                raise self.no_route()
            # The actor gets out of the lift before the trip fails.
            self.least_time = 0.0
        self.set_out(self.least_time, traffic.name)
        traffic.waits[who], traffic.drivers[who] = self, self.task
        traffic.end_stay(who)
        schedule.go(who, request, now)
        traffic.carry_out()

    def no_route(self) -> NoRoute:
        schedule, roads = self.traffic.schedule, self.traffic.schedule.roads
        plan = schedule.plans[self.who].driven(roads, self.clock.now)
        start = roads.location(roads.graph.points[plan.node], plan.node, plan.last_arc(), 1.0)
        return routes.no_route(self.layout, start, self.goal, closed_lanes(self.layout))

    def replanned(self, ends: float) -> None:
        """Follow a change of the actor's plan, which now finishes at the time `ends`."""
        schedule = self.traffic.schedule
        self.failure = None
        self.steps = max(self.steps, len(schedule.plans[self.who].steps))
        if self.who not in schedule.waiting:
            self.call_off_standstill()
            self.waits_from = inf
        elif schedule.has_route(self.who, schedule.trips[self.who], self.clock.now):
            self.waits_from = min(self.waits_from, self.clock.now)
            self.expect_standstill(ends, schedule.plans[self.who].node)
            ends = inf
        else:
            self.call_off_standstill()
            self.failure = self.no_route()
            ends = self.clock.now if ends == inf else ends
        self.end_at(ends)

    def expect_standstill(self, time: float, node: int) -> None:
        time = self.clock.now if time == inf else time
        if node != self.rests_at or time > max(self.rests_from, self.clock.now):
            self.call_off_standstill()
            self.rests_from, self.rests_at = time, node
            self.standstill = kernel.Timer(self.clock, self.come_to_rest, lambda: True)
            self.standstill.start(time)

    def call_off_standstill(self) -> None:
        if self.standstill is not None:
            self.standstill.cancel()
        self.standstill = self.rests_at = self.blockers = None

    def come_to_rest(self) -> None:
        self.pilot.stand()
        self.log_blockers()

    def log_blockers(self) -> None:
        log = self.clock.observer
        if log is not None and (blockers := self.in_the_way()) != self.blockers:
            self.blockers = blockers
            fields = self.record, self.actor.position, self.names_of(blockers)
            log.add(records.HeldUp, self.actor.name, fields)

    def lose_actor(self) -> None:
        """Fail the trip, because its actor was removed from the traffic."""
        self.call_off_standstill()
        if self.due > self.clock.now:
            self.failure = NoRoute(f"{self.actor.name} left {self.traffic.name} on its way")
            self.end_at(self.clock.now)

    def is_current(self) -> bool:
        return self.traffic.waits.get(self.who) is self

    def commit(self) -> None:
        traffic, now = self.traffic, self.clock.now
        if self.is_current() and self.failure is not None:
            self.halt()
        elif self.is_current():
            del traffic.waits[self.who]
            self.pilot.stand()
            traffic.begin_stay(self.who)
            traffic.schedule.finish(self.who, now)
            traffic.carry_out()
        delay = now - self.began - self.least_time
        delay = delay if delay > 2 * self.steps * ulp(now) else 0.0
        if traffic.delays is not None and self.failure is None:
            traffic.delays.add(delay)
        self.finish(delay if self.failure is None else UNSET)

    def withdraw(self) -> None:
        self.give_up()
        if self.is_current():
            self.halt()

    def halt(self) -> None:
        traffic, schedule = self.traffic, self.traffic.schedule
        self.call_off_standstill()
        del traffic.waits[self.who]
        if self.clock.ending:
            # Every trip is about to end, so rebooking the others after each halt would waste time.
            traffic.waits.clear()
            schedule.halt_all(self.clock.now)
        else:
            schedule.halt(self.who, self.clock.now)
        traffic.carry_out()

    def in_the_way(self) -> list[int]:
        schedule = self.traffic.schedule
        if not (self.is_current() and self.who in schedule.waiting):
            return []
        return schedule.in_the_way(self.who)

    def names_of(self, numbers: list[int]) -> list[str]:
        return [self.traffic.actors[who].name for who in numbers]

    def held_by(self) -> list[Holder]:
        return [holder for who in self.in_the_way() for holder in self.traffic.holders(who)]

    def has_way_round(self, can_go_on: Callable[[Holder], bool]) -> bool:
        return self.traffic.has_way_round(self.who, can_go_on)

    def held_up_since(self) -> float:
        return self.waits_from

    def describe(self) -> str:
        goal = self.layout.graph.label(self.request.goal)
        what = f"{self.traffic.name}.go({self.actor.name}, {goal})"
        names = self.names_of(self.in_the_way()[:5])
        return f"{what}, with {', '.join(names)} in the way" if names else what
