"""Who goes where when: all the decisions of a traffic, as plain data.

Actors are numbers here, and the time is an argument. Each method leaves every actor with a plan
that is safe to its end, so nothing has to happen between calls. That is why a copy of a schedule
knows the future, and a rehearsal needs none of the other actors' tasks.
"""

from __future__ import annotations

from copy import copy
from math import inf
from typing import NamedTuple

from actorsim.maps.traffic import planner
from actorsim.maps.traffic.bookings import Bookings, Claim, Plan, claims_of
from actorsim.maps.traffic.jams import Jam
from actorsim.maps.traffic.roads import Roads

# What is still to be done for an actor, most urgent first.
REBOOK, RETRY, MAKE_WAY = range(3)


class Trip(NamedTuple):
    goal: int
    speed: float
    turn: int


class Schedule:
    def __init__(self, roads: Roads, closed: frozenset[int]) -> None:
        self.roads = roads
        self.closed = closed
        self.bookings = Bookings()
        self.plans: dict[int, Plan] = {}
        self.trips: dict[int, Trip] = {}
        self.turns = 0
        # Those on a trip with no booking to its goal, and whose change of plan could help each.
        self.waiting: dict[int, frozenset[int]] = {}
        # These two are empty between calls, once the caller has taken the changes.
        self.to_do: dict[int, int] = {}
        self.changed: dict[int, None] = {}

    def copy(self) -> Schedule:
        twin = copy(self)
        twin.bookings = self.bookings.copy()
        twin.plans, twin.trips = self.plans.copy(), self.trips.copy()
        twin.waiting, twin.to_do, twin.changed = self.waiting.copy(), {}, {}
        return twin

    def take_changes(self) -> list[int]:
        """Whose plans have changed, or who has begun to wait, since the last call."""
        changed, self.changed = self.changed, {}
        return [who for who in changed if who in self.plans]

    def holder(self, node: int, now: float) -> int | None:
        """Who is on `node`, or on the way to or from it."""
        for spot in self.roads.same_place(node):
            for _, _, who in self.bookings.during(spot, now, inf):
                present = claims_of(self.roads, self.plans[who].halted(self.roads, now), now)
                if any(claim[0] == spot for claim in present):
                    return who
        return None

    def has_route(self, who: int, goal: int, now: float) -> bool:
        """Whether it could get to `goal` on an empty map."""
        left = self.roads.trees.to(((goal, 0.0),), None, self.closed).cost
        return any(left[plan.node] < inf for plan in self.starts(who, 1.0, now))

    def least_time(self, who: int, goal: int, speed: float, now: float) -> float:
        """What the trip would take on an empty map, from where its plan ends."""
        left = self.roads.trees.to(((goal, 0.0),), speed, self.closed).cost
        starts = self.starts(who, speed, now)
        return float(min(plan.ends(now) - now + left[plan.node] / speed for plan in starts))

    def add(self, who: int, node: int, now: float) -> None:
        """`node` must have no `holder`."""
        self.impose(who, Plan(node), now)
        self.settle(now)

    def remove(self, who: int, now: float) -> None:
        self.finish(who)
        self.bookings.release(who)
        del self.plans[who]
        self.announce(who)
        self.settle(now)

    def go(self, who: int, goal: int, speed: float, now: float) -> None:
        self.turns += 1
        self.trips[who] = Trip(goal, speed, self.turns)
        self.to_do[who] = REBOOK
        self.settle(now)

    def finish(self, who: int) -> None:
        """Forget the trip of one who has arrived."""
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
        # Whether there is any route may have changed.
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
        """Its plan so far; or, if it has stopped on a lane, a plan to each end that it may use."""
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
        """It waits on a node, where it is least in the way and can be asked to move."""
        goal, speed, _ = self.trips[who]
        left = self.roads.trees.to(((goal, 0.0),), speed, self.closed).cost
        starts = self.starts(who, speed, now)
        self.waiting[who] = frozenset()
        self.impose(who, min(starts, key=lambda p: p.ends(now) + left[p.node] / speed), now)

    def make_way(self, who: int, now: float) -> None:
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
        """Give `who` a plan that uses only what it holds now, for as long as it needs."""
        self.bookings.release(who)
        claims = claims_of(self.roads, plan, now)
        others = [hold[2] for claim in claims for hold in self.bookings.during(*claim)]
        for other in dict.fromkeys(others):
            self.cut_short(other, now)
        self.adopt(who, plan, claims)

    def cut_short(self, who: int, now: float) -> None:
        """End its plan at the next node, which it holds until another has booked it."""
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
        self.announce(who)

    def announce(self, who: int) -> None:
        for other, watched in self.waiting.items():
            if who in watched and who != other:
                self.to_do[other] = RETRY
