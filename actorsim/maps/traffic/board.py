"""Every actor's plan, with the ways of changing one that keep them all safe.

An actor is a number here, called `who`, and the time is an argument. Every plan ends on a node
that its actor may keep for good, so nothing has to happen between calls. A copy therefore knows the
future, and a rehearsal needs none of the other actors' tasks.

A booking may run through the holds of actors that can be displaced, provided that each of those
then finds a refuge. The end of a way out is always displaceable, since nobody is ever there.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from math import inf
from typing import NamedTuple, TypeAlias

from actorsim.maps.traffic.bookings import Bookings
from actorsim.maps.traffic.claims import Claim, claims_of
from actorsim.maps.traffic.planner import Search
from actorsim.maps.traffic.plans import Pace, Plan, Stay
from actorsim.maps.traffic.roads import Roads

# Looks for a plan that extends one of some starts.
Finder: TypeAlias = Callable[[Search, list[Plan]], Plan | None]

# An actor that is displaced gets the time of this many lanes to get away: more if it finds no way.
HEAD_STARTS = 1, 4, 16, inf
# How many ends of a way out to try, in search of one that is apart from other actors.
MAX_WAYS_OUT = 60


class Request(NamedTuple):
    """What an actor has asked for. `turn` counts the calls of `go`, and the lowest goes first."""

    goal: int
    pace: Pace
    stay: float = inf
    priority: float = 0.0
    turn: int = 0
    # If the trip begins on a closed lane, the arcs that lead further along it.
    shunned: frozenset[int] = frozenset()
    # The trip begins when an earlier one ends, as it can in a rehearsal.
    after: float = -inf
    # Until this time, the booking may be revised so that it does not shut another actor in.
    firm_from: float = inf


class Board:
    def __init__(self, roads: Roads, closed: frozenset[int]) -> None:
        self.roads = roads
        self.closed = roads.entrances(closed)
        self.bookings = Bookings(roads)
        self.plans: dict[int, Plan] = {}
        self.trips: dict[int, Request] = {}
        # For each plan with a stay, the time from which its way out can be displaced.
        self.ways_out: dict[int, float] = {}
        # What each change has replaced, since the changes were last made final.
        self.history: list[tuple[int, Plan, list[Claim]]] = []

    def put(self, who: int, plan: Plan, now: float, claims: list[Claim] | None = None) -> None:
        self.history.append((who, self.plans.get(who, plan), self.bookings.claims.get(who, [])))
        self.install(who, plan, claims_of(self.roads, plan, now) if claims is None else claims)

    def install(self, who: int, plan: Plan, claims: list[Claim]) -> None:
        self.plans[who] = plan
        self.bookings.book(who, claims)
        self.ways_out.pop(who, None)
        if plan.stay is not None:
            # A way out that reaches no junction could as well have gone another way.
            is_clear = self.roads.is_junction(plan.node)
            self.ways_out[who] = plan.ends(-inf) if is_clear else plan.stay.leaves

    def undo(self, mark: int) -> None:
        """Go back to when the history had the length `mark`."""
        while len(self.history) > mark:
            who, plan, claims = self.history.pop()
            self.install(who, plan, claims)

    def suspend(self, who: int, plan: Plan, now: float) -> None:
        """Cut a plan back to `plan`, whose end is held only until another actor needs it."""
        claims, ends = claims_of(self.roads, plan, now), plan.ends(now)
        needed = min(self.bookings.conflicts(who, claims, now).values(), default=inf)
        until = max(needed, now if ends == inf else ends)
        kept = [(spot, a, min(b, until), detail) for spot, a, b, detail in claims if a < until]
        self.put(who, plan, now, kept)

    def retract(self, group: Collection[int], now: float) -> bool:
        """End each plan of `group` at its next stop, unless that is in another actor's way."""
        mark = len(self.history)
        for who in group:
            self.put(who, self.start_of(who, now), now)
        if any(self.bookings.conflicts(who, self.bookings.claims[who], now) for who in group):
            self.undo(mark)
            return False
        return True

    def request_of(self, who: int, pace: Pace) -> Request:
        """The trip of `who`. One that has none is to stay near, at its last pace or else `pace`."""
        plan = self.plans[who]
        return self.trips.get(who) or Request(plan.node, plan.pace or pace)

    def start_of(self, who: int, now: float) -> Plan:
        """The part of its plan that an actor must keep if it books again."""
        trip = self.trips.get(who)
        return self.plans[who].to_next_stop(self.roads, now, -inf if trip is None else trip.after)

    def closed_to(self, trip: Request) -> frozenset[int]:
        return (
            self.closed.union([self.roads.lane[arc] for arc in trip.shunned])
            if trip.shunned
            else self.closed
        )

    def costs_to_goal(self, trip: Request) -> Mapping[int, float]:
        closed = self.closed_to(trip)
        left: Mapping[int, float] = self.roads.costs_to_goal(trip.goal, trip.pace.speed, closed)
        return left

    def starts(self, search: Search, start: Plan, trip: Request, now: float) -> list[Plan]:
        """`start` and any step that it can resume; or, on a lane, the ways to the usable ends."""
        if start.ends(now) < inf:
            return [start, *search.ways_on(start, now)]
        return [way for way in search.ways_off(start, now) if way.steps[0][0] not in trip.shunned]

    def find(
        self, who: int, start: Plan, trip: Request, now: float, find: Finder, soft: dict[int, float]
    ) -> Plan | None:
        """What `find` makes of `start`, past the others' holds. Nothing is booked."""
        search = Search(self.bookings, self.closed_to(trip), trip.pace, who, soft)
        starts = self.starts(search, start, trip, now)
        if self.roads.spacing and start.ends(now) == inf:
            comers = self.bookings.conflicts(who, claims_of(self.roads, start, now), now)
            last = min([t for other, t in comers.items() if t < soft.get(other, inf)], default=inf)
            starts = [way for way in starts if way.steps[0][1] <= last]
        elif start.entering is not None:
            starts = [way for way in starts if way is start or self.is_clear(who, way, now, soft)]
        return find(search, starts)

    def is_clear(self, who: int, plan: Plan, now: float, soft: dict[int, float]) -> bool:
        """Whether no firm hold of another actor meets `plan` before its last step ends."""
        ends, claims = plan.ends(now), claims_of(self.roads, plan, now)
        claims = [(spot, a, min(b, ends), detail) for spot, a, b, detail in claims if a < ends]
        met = self.bookings.conflicts(who, claims, now)
        return all(time >= soft.get(other, inf) for other, time in met.items())

    def book(
        self,
        who: int,
        start: Plan,
        trip: Request,
        now: float,
        find: Finder,
        movable: Collection[int] = (),
    ) -> list[int] | None:
        """Book what `find` makes of `start`. Return which of `movable` it displaced, or None."""
        free_from = self.ways_out | {one: self.start_of(one, now).ends(now) for one in movable}
        free_from.pop(who, None)
        # The time that a typical lane takes.
        lane = self.roads.typical / trip.pace.speed
        soft = {one: (time if now < time < inf else now) + lane for one, time in free_from.items()}
        earliest = soft.copy()
        for head_start in (*HEAD_STARTS[1:], inf, inf):
            if (plan := self.find(who, start, trip, now, find, soft)) is None:
                return None
            mark, claims = len(self.history), claims_of(self.roads, plan, now)
            met = self.bookings.conflicts(who, claims, now) if soft else {}
            self.put(who, plan, now, claims)
            moved = [
                one for one, time in met.items() if one in movable and not self.has_left(one, time)
            ]
            stuck = self.find_refuges(met, moved, trip.pace, now)
            if not stuck:
                return moved
            self.undo(mark)
            for one in stuck:
                soft[one] = earliest.get(one, now) + lane * (head_start - 1)
        return None

    def has_left(self, who: int, time: float) -> bool:
        """Whether, by `time`, the plan of `who` is only a way out."""
        stay = self.plans[who].stay
        return stay is not None and stay.leaves <= time

    def find_refuges(
        self, met: Collection[int], moved: list[int], pace: Pace, now: float
    ) -> list[int]:
        """Send those `moved` aside, and give the rest new ways out. Return any that cannot go."""
        for who in met:
            plan = self.plans[who]
            if who in moved or plan.stay is None:
                start = self.start_of(who, now)
            else:
                plan = plan.remaining(now)
                start = plan.first_steps(self.roads, plan.begun(max(now, plan.arrives(now))))
            self.suspend(who, start, now)
        stuck = []
        for who in met:
            start = self.plans[who]
            trip = self.request_of(who, pace)
            find = self.refuge(trip, now) if start.stay is None else self.way_out(now)
            found = self.find(who, start, trip, now, find, {})
            if found is None or (who not in moved and start.stay is None):
                stuck.append(who)
            else:
                self.put(who, found, now)
        return stuck

    def trip_to(self, goal: int, stay: float, now: float, before: float = inf) -> Finder:
        """Finds the earliest arrival at `goal` from which there is a way out after `stay`."""

        def find(search: Search, starts: list[Plan]) -> Plan | None:
            def judge(plan: Plan, free_until: float) -> Plan | None:
                if stay == inf:
                    return plan
                arrives = plan.ends(now)
                staying = plan._replace(stay=Stay(arrives, arrives + stay))
                return self.way_out(now)(search, [staying]) or (plan if free_until == inf else None)

            return search.to_goal(starts, now, goal, stay, judge, before)

        return find

    def way_out(self, now: float) -> Finder:
        """Finds a way to a junction, so as to leave any dead end; or else to any other node.

        The ways out of a busy station would wall it in, so each ends apart from the rest if it can.
        """

        def find(search: Search, starts: list[Plan]) -> Plan | None:
            tried: list[Plan] = []
            junctions: list[Plan] = []
            goal, stay = starts[0].node, starts[0].stay
            # An actor may have to take its way out, so that must not be a one-way trap.
            back = self.roads.costs_to_goal(goal, search.pace.speed, self.closed)
            can_return = any(back[spots[0]] < inf for _, spots in self.roads.exits(goal))
            is_station = stay is not None and stay.arrives < stay.leaves

            def judge(plan: Plan, _: float) -> Plan | None:
                if plan.node == goal or (can_return and back[plan.node] == inf):
                    return None
                tried.append(plan)
                if self.roads.is_junction(plan.node):
                    junctions.append(plan)
                    if not is_station or self.bookings.is_apart(plan.node, goal, search.who):
                        return plan
                return junctions[0] if junctions and len(tried) > MAX_WAYS_OUT else None

            return search.to_refuge(starts, now, judge) or next(iter(junctions + tried), None)

        return find

    def refuge(self, trip: Request, now: float, by_lift: bool = False) -> Finder:
        """Finds the nearest node on which to wait, and from which the goal can still be reached."""

        def find(search: Search, starts: list[Plan]) -> Plan | None:
            def judge(plan: Plan, _: float) -> Plan | None:
                return plan if is_lost or left[plan.node] < inf else None

            left = self.costs_to_goal(trip)
            is_lost = all(left[start.node] == inf for start in starts)
            found = search.to_refuge(starts, now, judge)
            return found or (search.to_refuge(starts, now, judge, True) if by_lift else None)

        return find
