"""What a run learns of a traffic's lifts: their measures, and their courses in the log."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from actorsim.core import Readings, Tally
from actorsim.maps import records
from actorsim.maps.traffic.cabins import Cabin, Ride
from actorsim.maps.traffic.planner import slack
from actorsim.maps.traffic.plans import Plan
from actorsim_clock import kernel

if TYPE_CHECKING:
    from actorsim.maps.traffic.state import TrafficState


class LiftWatch:
    """Follows the bookings. What is booked is counted once its time has passed."""

    def __init__(self, traffic: TrafficState, is_measured: bool) -> None:
        self.traffic = traffic
        self.readings = kernel.part(traffic.clock, Readings)
        cabins = traffic.schedule.bookings.cabins
        self.since = self.began = traffic.clock.now
        # By each lift's spot: its cabin and rides as they were at `since`, and its time in use.
        self.booked: dict[int, tuple[Cabin, tuple[Ride, ...]]] = {}
        self.busy = dict.fromkeys(cabins, 0.0)
        # For each actor with a ride ahead: since when it has had its plan, and its wait until then.
        self.riders: dict[int, tuple[Plan, float, float]] = {}
        self.waits: dict[str, Tally] = {}
        if is_measured:
            # This comes before the tallies, so that it can bring them up to date.
            self.readings.register(f"{traffic.name}.lifts", self.report)
            for lift in traffic.layout.graph.lifts:
                self.waits[lift.name] = Tally(f"{traffic.name}.{lift.name}.wait")
        self.update([])

    def update(self, changed: list[int]) -> None:
        """Take in the schedule, in which the plans of `changed` are new."""
        schedule, now = self.traffic.schedule, self.traffic.clock.now
        self.count_use()
        for spot, cabin in schedule.bookings.cabins.items():
            rides = tuple([ride for ride in schedule.bookings.rides(spot) if ride[1] > now])
            before = self.booked.get(spot)
            self.booked[spot] = cabin.at(now, schedule.bookings.rides(spot)), rides
            if before is None or rides != tuple([ride for ride in before[1] if ride[1] > now]):
                self.log(*self.booked[spot])
        for who in changed if self.waits else ():
            waited = self.count_waits(who)
            if who in schedule.plans:
                self.riders[who] = (
                    schedule.plans[who],
                    now,
                    waited if who in schedule.trips else 0.0,
                )

    def count_use(self) -> None:
        """A cabin is in use from setting off to fetch a rider until the end of the ride."""
        now, since = self.traffic.clock.now, max(self.since, self.readings.warmup)
        for spot, (cabin, rides) in self.booked.items():
            for sets_off, _, ride in cabin.fetches(rides):
                self.busy[spot] += max(0.0, min(now, ride[1]) - max(since, sets_off))
        self.since = now

    def count_waits(self, who: int) -> float:
        """Tally the rides that `who` has begun, and return how long it has waited for the next."""
        if who not in self.riders:
            return 0.0
        roads, now = self.traffic.schedule.roads, self.traffic.clock.now
        plan, ready, waited = self.riders.pop(who)
        came, rate, since = plan.came, plan.pace.turn_rate if plan.pace else inf, ready
        for index, (arc, departure, arrival) in enumerate(plan.steps):
            stood = min(departure, now) - ready - roads.turn(came, arc) / rate
            waited += stood if stood > 4 * slack(now) else 0.0
            lift = roads.rides.get(roads.lane[arc])
            if lift is not None and departure >= now:
                return waited
            if lift is not None and since <= departure and (index or not plan.share):
                if departure >= self.readings.warmup:
                    self.waits[lift.name].add(waited)
                waited = 0.0
            came, ready = arc, max(ready, arrival)
        return 0.0

    def report(self) -> dict[str, float]:
        self.count_use()
        self.update(list(self.riders))
        span = self.traffic.clock.now - max(self.began, self.readings.warmup)
        return {
            f"{self.traffic.name}.{cabin.lift.name}.utilisation": self.busy[spot] / span
            if span > 0
            else float("nan")
            for spot, (cabin, _) in self.booked.items()
        }

    def log(self, cabin: Cabin, rides: tuple[Ride, ...]) -> None:
        traffic = self.traffic
        if (log := traffic.clock.observer) is not None:
            path = [(time, *point) for time, point in cabin.course(rides)[1:]]
            riders = [
                (start, None if end == inf else end, traffic.actors[who].name)
                for start, end, who, _ in rides
            ]
            number = records.log_map(traffic.clock, log, traffic.layout)
            fields = number, traffic.name, cabin.lift.name, cabin.point, path, riders
            log.add(records.LiftRecord, None, fields)
