"""Who is in whose way, for the log. A run with no log, and a rehearsal, make no `BlockerLog`."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, inf
from typing import TYPE_CHECKING

from actorsim.maps import records
from actorsim.maps.traffic.bookings import Bookings
from actorsim.maps.traffic.claims import claims_of
from actorsim.maps.traffic.planner import slack
from actorsim.maps.traffic.plans import Plan, Step
from actorsim.maps.traffic.schedule import Schedule
from actorsim_clock import kernel

if TYPE_CHECKING:
    from actorsim.maps.traffic.booked_trips import BookedTrip
    from actorsim.maps.traffic.state import TrafficState

# The most departures to try within one wait, in search of those that it waits for.
MAX_TRIES = 16
# A leg that is this share of its duration too early meets whoever it follows.
NUDGE = 1e-3


class BlockerLog:
    """Follows the bookings. It sets no timer, as one would change the order of a shuffled run."""

    def __init__(self, traffic: TrafficState) -> None:
        self.traffic = traffic
        # For each actor, the steps that it waits to take, and whom each waits for.
        self.booked: dict[int, dict[Step, list[str]]] = {}
        # A trip may wait for a way out that it then displaces, which only the earlier table has.
        self.earlier = traffic.schedule.bookings.copy()

    def update(self, changed: set[int]) -> None:
        """Take in the schedule, in which the plans of `changed` are new or gone."""
        traffic, schedule = self.traffic, self.traffic.schedule
        if (log := traffic.clock.observer) is None:
            return
        for who in sorted(changed):
            if who in traffic.waits:
                self.log_waits(log, traffic.waits[who])
            else:
                self.booked.pop(who, None)
        self.earlier = schedule.bookings.copy()
        for who, helpers in schedule.waiting.items():
            trip = traffic.waits.get(who)
            if trip is not None and trip.blockers is not None:
                keeper = schedule.bookings.keeper(trip.request.goal)
                if not changed.isdisjoint([who, keeper, *helpers, *trip.blockers]):
                    trip.log_blockers()

    def log_waits(self, log: kernel.Observer, trip: BookedTrip) -> None:
        traffic, now, who = self.traffic, self.traffic.clock.now, trip.who
        before, after, waits = self.booked.get(who, {}), {}, []
        for ready, leg in legs_after_waits(traffic.schedule, who, now):
            step = leg.steps[0]
            # A wait that is kept has the cause that it was booked for.
            after[step] = before.get(step) or self.names_met(who, ready, leg)
            waits.append((ready, step[1], after[step]))
        self.booked[who] = after
        if after != {step: names for step, names in before.items() if step[1] > now}:
            log.add(records.Booked, trip.actor.name, (trip.record, waits))

    def names_met(self, who: int, ready: float, leg: Plan) -> list[str]:
        actors, bookings = self.traffic.actors, self.traffic.schedule.bookings
        others = met(bookings, who, ready, leg) or met(self.earlier, who, ready, leg)
        return [actors[other].name for other in others if other in actors]


def legs_after_waits(schedule: Schedule, who: int, now: float) -> Iterator[tuple[float, Plan]]:
    """For each wait ahead of `who`: when it begins, and the steps from it to the next stop."""
    roads = schedule.roads
    plan = schedule.plans[who].driven(roads, now).remaining(now)
    ready, came, rate = now, plan.came, plan.pace.turn_rate if plan.pace else inf
    for index, (arc, departure, arrival) in enumerate(plan.steps):
        if departure - ready - roads.turn(came, arc) / rate > 4 * slack(departure):
            rest = Plan(
                plan.node, plan.steps[index:], 0.0 if index else plan.share, came, plan.pace
            )
            yield ready, rest.to_next_stop(roads, (departure + arrival) / 2)
        ready, came = arrival, arc


def met(bookings: Bookings, who: int, ready: float, leg: Plan) -> list[int]:
    """The actors whose bookings `leg` would meet if it began earlier, from the time `ready` on."""
    _, departure, arrival = leg.steps[0]
    wait, nudge = departure - ready, (arrival - departure) * NUDGE
    tries = min(ceil(wait / (arrival - departure)), MAX_TRIES)
    found: dict[int, float] = {}
    for early in [wait * (1 - n / tries) for n in range(tries)] + [min(wait, nudge)]:
        steps = tuple([(arc, start - early, end - early) for arc, start, end in leg.steps])
        begins, ends = steps[0][1], steps[-1][2] + nudge
        claims = claims_of(bookings.roads, leg._replace(steps=steps), begins)
        passing = [(spot, start, min(end, ends), detail) for spot, start, end, detail in claims]
        found |= bookings.conflicts(who, passing, begins)
    return list(found)
