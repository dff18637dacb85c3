"""Prioritised planning: all the decisions of a traffic, as plain data.

An actor is a number here, called `who`, and the time is an argument. Each method leaves every actor
with a plan that is safe to its end, so nothing has to happen between calls. A copy of a schedule
therefore knows the future, and a rehearsal needs none of the other actors' tasks.
"""

from __future__ import annotations

from copy import copy
from math import inf
from typing import NamedTuple

from actorsim.maps.traffic import planner
from actorsim.maps.traffic.bookings import Bookings, Claim, Plan, claims_of
from actorsim.maps.traffic.jams import Jam
from actorsim.maps.traffic.roads import Roads

# The work that can be pending for an actor, most urgent first: book a new or broken trip; try
# again to book for a waiting actor; move other waiting actors out of the way.
REBOOK, RETRY, MAKE_WAY = range(3)


class Request(NamedTuple):
    """What an actor has asked for. `turn` counts the calls of `go`, and the lowest goes first."""

    goal: int
    speed: float
    turn: int


class Schedule:
    def __init__(self, roads: Roads, closed: frozenset[int]) -> None:
        self.roads = roads
        self.closed = closed
        self.bookings = Bookings()
        self.plans: dict[int, Plan] = {}
        self.trips: dict[int, Request] = {}
        self.turns = 0
        # For each actor with no booking to its goal, the actors whose change of plan could help.
        self.waiting: dict[int, frozenset[int]] = {}
        # `to_do` is empty between calls, and `changed` is emptied by `take_changes`.
        self.to_do: dict[int, int] = {}
        self.changed: dict[int, None] = {}

    def copy(self) -> Schedule:
        twin = copy(self)
        twin.bookings = self.bookings.copy()
        twin.plans, twin.trips = self.plans.copy(), self.trips.copy()
        twin.waiting, twin.to_do, twin.changed = self.waiting.copy(), {}, {}
        return twin

    def take_changes(self) -> list[int]:
        """The actors whose plans have changed, or that have begun to wait, since the last call."""
        changed, self.changed = self.changed, {}
        return [who for who in changed if who in self.plans]

    def holder(self, node: int, now: float) -> int | None:
        """The actor that is on `node`, or on a lane to or from it, if any."""
        for spot in self.roads.same_place(node):
            for _, _, who in self.bookings.during(spot, now, inf):
                present = claims_of(self.roads, self.plans[who].halted(self.roads, now), now)
                if any(claim[0] == spot for claim in present):
                    return who
        return None

    def best_start(self, who: int, goal: int, speed: float, now: float) -> tuple[Plan, float]:
        """The best of the actor's `starts` on an empty map, and the time that the trip takes."""
        left = self.roads.costs_to_goal(goal, speed, self.closed)
        starts = self.starts(who, speed, now)
        times = [plan.ends(now) - now + left[plan.node] / speed for plan in starts]
        return starts[times.index(min(times))], min(times)

    def has_route(self, who: int, goal: int, now: float) -> bool:
        return self.best_start(who, goal, 1.0, now)[1] < inf

    def add(self, who: int, node: int, now: float) -> None:
        """Place a new actor on `node`, which must have no `holder`."""
        self.impose(who, Plan(node), now)
        self.settle(now)

    def remove(self, who: int, now: float) -> None:
        self.finish(who)
        self.bookings.release(who)
        del self.plans[who]
        self.retry_dependants(who)
        self.settle(now)

    def go(self, who: int, goal: int, speed: float, now: float) -> None:
        self.turns += 1
        self.trips[who] = Request(goal, speed, self.turns)
        self.to_do[who] = REBOOK
        self.settle(now)

    def finish(self, who: int) -> None:
        """Forget the trip of `who`."""
        self.trips.pop(who, None)
        self.waiting.pop(who, None)

    def halt(self, who: int, now: float) -> None:
        """End the trip of `who`, which stays where it is."""
        self.finish(who)
        self.impose(who, self.plans[who].halted(self.roads, now), now)
        self.settle(now)

    def halt_all(self, now: float) -> None:
        self.trips, self.waiting, self.bookings = {}, {}, Bookings()
        for who, plan in self.plans.items():
            halted = plan.halted(self.roads, now)
            self.adopt(who, halted, claims_of(self.roads, halted, now))

    def set_closed(self, closed: frozenset[int], now: float) -> None:
        self.closed, lane = closed, self.roads.lane
        self.to_do.update(dict.fromkeys(self.waiting, RETRY))
        for who in self.trips:
            plan = self.plans[who].remaining(now)
            ahead = plan.steps[len(plan.to_next_node(self.roads, now).steps) :]
            if any(lane[step[0]] in closed for step in ahead):
                self.cut_short(who, now)
        # A waiting actor may have gained or lost its only route, so its trip must be told.
        self.changed.update(dict.fromkeys(self.waiting))
        self.settle(now)

    def jam(self, now: float) -> Jam:
        keepers = {}
        for who, plan in self.plans.items():
            keepers[plan.node] = who
            if plan.ends(now) == inf:
                keepers.update({claim[0]: who for claim in self.bookings.claims[who]})
        at = {who: self.plans[who].node for who in self.waiting}
        return Jam(self.roads, self.closed, keepers, at, {who: self.trips[who].goal for who in at})

    def settle(self, now: float) -> None:
        """Do all the pending work, by urgency and then in the order of the calls of `go`."""
        to_do = self.to_do
        while to_do:
            who = min(to_do, key=lambda who: (to_do[who], self.trips[who].turn))
            task = to_do.pop(who)
            if task == MAKE_WAY:
                self.make_way(who, now)
            elif not self.book(who, self.trips[who].goal, now):
                if task == REBOOK:
                    self.begin_waiting(who, now)
                to_do[who] = MAKE_WAY
            else:
                self.waiting.pop(who, None)

    def starts(self, who: int, speed: float, now: float) -> list[Plan]:
        """The actor's remaining plan; or, if it has stopped on a lane, one to each usable end."""
        plan = self.plans[who].remaining(now)
        if plan.ends(now) < inf:
            return [plan]
        roads, arc = self.roads, plan.steps[0][0]
        duration = roads.trees.costs(speed, frozenset()).of_arc.item(arc) / speed
        ways = [(arc, plan.share), (roads.reverse(arc), 1 - plan.share)]
        return [
            Plan(roads.head[way], ((way, now, planner.after(now, duration * (1 - share))),), share)
            for way, share in ways
            if way is not None
        ]

    def book(self, who: int, node: int, now: float) -> bool:
        """Extend the plan of `who` to `node`, if the others' holds leave a way."""
        if self.bookings.keeper(node) not in (None, who):
            return False
        speed = self.trips[who].speed
        starts = {plan.node: plan for plan in self.starts(who, speed, now)}
        times = {start: plan.ends(now) for start, plan in starts.items()}
        held = self.bookings.release(who)
        found = planner.earliest_way(self.roads, self.bookings, self.closed, times, node, speed)
        if found is None:
            self.bookings.book(who, held)
            return False
        start = starts[found[0]]
        plan = Plan(node, start.steps + tuple(found[1]), start.share)
        self.adopt(who, plan, claims_of(self.roads, plan, now))
        return True

    def begin_waiting(self, who: int, now: float) -> None:
        """Have `who` wait on a node, where it is least in the way and can be moved aside."""
        goal, speed, _ = self.trips[who]
        self.waiting[who] = frozenset()
        self.impose(who, self.best_start(who, goal, speed, now)[0], now)

    def make_way(self, who: int, now: float) -> None:
        """Book moves that resolve the jam of `who`, or else note which actors it waits for."""
        keeper = self.bookings.keeper(self.trips[who].goal)
        if keeper is not None and keeper not in self.waiting:
            self.waiting[who] = frozenset([keeper])
            return
        jam = self.jam(now)
        moves = jam.solve(who)
        if moves is None:
            self.waiting[who] = frozenset(jam.could_help(who))
            return
        for other, node in moves:
            is_booked = self.book(other, node, now)
            assert is_booked, "a way through free nodes can always be booked"
        self.to_do[who] = RETRY
        for other, node in dict(moves).items():
            self.to_do[other] = RETRY
            if node == self.trips[other].goal:
                del self.waiting[other], self.to_do[other]

    def impose(self, who: int, plan: Plan, now: float) -> None:
        """Give `who` a plan that uses only the spots that it holds now, but perhaps for longer.

        The plans of other actors that conflict are cut short.
        """
        self.bookings.release(who)
        claims = claims_of(self.roads, plan, now)
        others = [hold[2] for claim in claims for hold in self.bookings.during(*claim)]
        for other in dict.fromkeys(others):
            self.cut_short(other, now)
        self.adopt(who, plan, claims)

    def cut_short(self, who: int, now: float) -> None:
        """End the plan of `who` at the next node, and queue the actor for rebooking.

        The actor holds that node only until the next booking of it begins.
        """
        self.bookings.release(who)
        plan = self.plans[who].to_next_node(self.roads, now)
        *claims, (node, since, _) = claims_of(self.roads, plan, now)
        later = self.bookings.during(node, since, inf)
        self.adopt(who, plan, [*claims, (node, since, later[0][0] if later else inf)])
        self.waiting.pop(who, None)
        self.to_do[who] = REBOOK

    def adopt(self, who: int, plan: Plan, claims: list[Claim]) -> None:
        self.plans[who] = plan
        self.bookings.book(who, claims)
        self.changed[who] = None
        self.retry_dependants(who)

    def retry_dependants(self, who: int) -> None:
        """Queue a retry for each waiting actor that the change of plan of `who` could help."""
        for other, watched in self.waiting.items():
            if who in watched and who != other:
                self.to_do[other] = RETRY
