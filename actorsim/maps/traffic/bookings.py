"""Actors' plans, and the reservation table of which actor holds which spot when.

A spot is a node or a crossing: see `roads`. A hold lasts from its start up to, but not including,
its end. An actor holds a node from setting out for it until reaching the next node. The last node
of a plan is held with no end, and the actor is then called that node's keeper.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple, TypeAlias

from actorsim.maps.traffic.roads import Roads

# An arc, and the times of departure and arrival.
Step: TypeAlias = tuple[int, float, float]
# A start time, an end time, and the number of the actor that holds the spot.
Hold: TypeAlias = tuple[float, float, int]
# A hold as its actor sees it: a spot, a start time and an end time.
Claim: TypeAlias = tuple[int, float, float]


class Plan(NamedTuple):
    """Steps that end at `node`. The first step sets out from `share` of the way along its arc.

    An actor that has stopped on a lane has one step, whose arrival time is infinite.
    """

    node: int
    steps: tuple[Step, ...] = ()
    share: float = 0.0

    def ends(self, now: float) -> float:
        return max(now, self.steps[-1][2]) if self.steps else now

    def remaining(self, now: float) -> Plan:
        """The plan without the steps that are finished."""
        if not self.steps or self.steps[0][2] > now:
            return self
        return Plan(self.node, tuple([step for step in self.steps if step[2] > now]))

    def to_next_node(self, roads: Roads, now: float) -> Plan:
        """The plan as far as the end of the lane that the actor is on, if it is on one."""
        _, steps, share = plan = self.remaining(now)
        if not steps:
            return plan
        arc, departure, _ = steps[0]
        if departure < now or share:
            return Plan(roads.head[arc], steps[:1], share)
        return Plan(roads.tail[arc])

    def halted(self, roads: Roads, now: float) -> Plan:
        """The plan of an actor that stops where it is now."""
        node, steps, share = plan = self.to_next_node(roads, now)
        if not steps:
            return plan
        arc, departure, arrival = steps[0]
        share += (1 - share) * (now - departure) / (arrival - departure)
        return Plan(node, ((arc, now, inf),), share)


def claims_of(roads: Roads, plan: Plan, now: float) -> list[Claim]:
    """The holds that `plan` needs from `now` on."""
    claims = []
    since = now
    for arc, departure, arrival in plan.steps:
        claims.append((roads.tail[arc], since, arrival))
        since = max(departure, now)
        for spot in roads.crossed(arc):
            claims.append((spot, since, arrival))
    claims.append((plan.node, since, inf))
    return claims


class Bookings:
    """The reservation table. A spot's holds are in order of time, and never overlap.

    The holds are kept in tuples, so that a copy of the table is cheap.
    """

    def __init__(self) -> None:
        self.holds: dict[int, tuple[Hold, ...]] = {}
        self.claims: dict[int, list[Claim]] = {}

    def copy(self) -> Bookings:
        twin = Bookings()
        twin.holds, twin.claims = self.holds.copy(), self.claims.copy()
        return twin

    def book(self, who: int, claims: list[Claim]) -> None:
        """Record the `claims` of an actor that has no holds. They must overlap no other hold."""
        self.claims[who] = claims
        for spot, start, end in claims:
            hold = (start, end, who)
            others = self.holds.get(spot)
            self.holds[spot] = (hold,) if others is None else tuple(sorted((*others, hold)))

    def release(self, who: int) -> list[Claim]:
        """Remove all the holds of an actor, and return them."""
        claims = self.claims.pop(who, [])
        for spot, start, end in claims:
            holds = self.holds[spot]
            if len(holds) == 1:
                del self.holds[spot]
            else:
                index = holds.index((start, end, who))
                self.holds[spot] = holds[:index] + holds[index + 1 :]
        return claims

    def during(self, spot: int, start: float, end: float) -> list[Hold]:
        return [hold for hold in self.holds.get(spot, ()) if hold[0] < end and start < hold[1]]

    def keeper(self, spot: int) -> int | None:
        """The actor that holds `spot` with no end, if any."""
        holds = self.holds.get(spot)
        return holds[-1][2] if holds and holds[-1][1] == inf else None

    def is_kept(self, spot: int) -> bool:
        return self.keeper(spot) is not None
