"""The base class of the waits of `Map.go` and `Traffic.go`, which logs each trip."""

from __future__ import annotations

from math import inf
from typing import Any

from msgspec import UNSET

from actorsim.core import Actor, NoRoute, Pilot, called
from actorsim.maps import records
from actorsim.maps.checks import positive
from actorsim.maps.joining import Location
from actorsim.maps.layout import Layout
from actorsim.maps.trails import standing
from actorsim_clock import kernel


class Trip(kernel.Wait):
    """A wait for an actor's arrival. Any `failure` is raised once the actor has stopped."""

    def __init__(
        self, layout: Layout, actor: Actor, goal: Location, speed: float, timeout: float | None
    ) -> None:
        self.pilot = Pilot(actor)
        super().__init__(kernel.running("go()"))
        self.layout = layout
        self.actor = actor
        self.goal = goal
        self.speed = positive(speed, "the speed of go()")
        self.timeout = None if timeout is None else kernel.duration(timeout, "timeout")
        self.began = self.due = inf
        self.failure: NoRoute | None = None
        self.record = -1

    def waiting(self, name: str) -> kernel.Waiting[None]:
        return called(name, self.wait(self.timeout))

    def set_out(self, least_time: float, traffic: Any = UNSET) -> None:
        """Log the start of a trip that takes at least `least_time`."""
        clock = self.clock
        if clock.now + least_time == inf:
            raise ValueError(f"at speed {self.speed!r}, {self.actor.name} would never arrive")
        self.began = clock.now
        if (log := clock.observer) is not None:
            fields = records.log_map(clock, log, self.layout), self.goal.point, traffic
            self.record = log.add(records.Go, self.actor.name, fields)

    def end_at(self, time: float) -> None:
        """Schedule the wait to end at `time`, in place of any earlier arrangement."""
        if time != self.due:
            self.due = time
            self.clock.discard(self)
            self.clock.schedule_at(time, self)

    def finish(self, delay: Any = UNSET) -> None:
        self.log_end("arrived" if self.failure is None else "no_route", delay)
        if self.failure is not None:
            raise self.failure
        graph = self.layout.graph
        if self.goal.node is not None and len(graph.by_point) < len(graph.names):
            # Some nodes share a point, so the actor's position may not tell which one it is on.
            self.pilot.leave_note(standing(graph, self.goal))

    def give_up(self) -> None:
        timed_out = self.timeout is not None and self.clock.now >= self.began + self.timeout
        self.log_end("timeout" if timed_out else "withdrawn", UNSET)

    def log_end(self, outcome: str, delay: Any) -> None:
        if (log := self.clock.observer) is not None:
            log.add(records.GoEnd, self.actor.name, (self.record, outcome, delay))
