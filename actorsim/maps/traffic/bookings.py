"""Plans, and the table of who holds which spot when.

A hold lasts from its start up to, but not including, its end. An actor holds a node from when it
sets out for it until it has reached the next, and the last node of its plan for ever.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple, TypeAlias

from actorsim.maps.traffic.roads import Roads

# An arc, and the times of departure and arrival.
Step: TypeAlias = tuple[int, float, float]
# A start, an end, and who holds.
Hold: TypeAlias = tuple[float, float, int]
# A spot, a start and an end.
Claim: TypeAlias = tuple[int, float, float]


class Plan(NamedTuple):
    """Steps that end at `node`. The first sets out from `share` of the way along its arc.

    An actor that has stopped on a lane has one step, which never arrives.
    """

    node: int
    steps: tuple[Step, ...] = ()
    share: float = 0.0

    def ends(self, now: float) -> float:
        return max(now, self.steps[-1][2]) if self.steps else now

    def remaining(self, now: float) -> Plan:
        if not self.steps or self.steps[0][2] > now:
            return self
        return Plan(self.node, tuple([step for step in self.steps if step[2] > now]))

    def to_next_node(self, roads: Roads, now: float) -> Plan:
        """As far as the end of the lane that it is on, if any."""
        _, steps, share = plan = self.remaining(now)
        if not steps:
            return plan
        arc, departure, _ = steps[0]
        if departure < now or share:
            return Plan(roads.head[arc], steps[:1], share)
        return Plan(roads.tail[arc])

    def halted(self, roads: Roads, now: float) -> Plan:
        node, steps, share = plan = self.to_next_node(roads, now)
        if not steps:
            return plan
        arc, departure, arrival = steps[0]
        share += (1 - share) * (now - departure) / (arrival - departure)
        return Plan(node, ((arc, now, inf),), share)


def claims_of(roads: Roads, plan: Plan, now: float) -> list[Claim]:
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
    """Each spot's holds are in order, and never overlap. They are tuples, so a copy is cheap."""

    def __init__(self) -> None:
        self.holds: dict[int, tuple[Hold, ...]] = {}
        self.claims: dict[int, list[Claim]] = {}

    def copy(self) -> Bookings:
        twin = Bookings()
        twin.holds, twin.claims = self.holds.copy(), self.claims.copy()
        return twin

    def book(self, who: int, claims: list[Claim]) -> None:
        """Give `who`, who has no holds, some that overlap nobody's."""
        self.claims[who] = claims
        for spot, start, end in claims:
            hold = (start, end, who)
            others = self.holds.get(spot)
            self.holds[spot] = (hold,) if others is None else tuple(sorted((*others, hold)))

    def release(self, who: int) -> list[Claim]:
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
        """Who holds `spot` with no end, if anybody does."""
        holds = self.holds.get(spot)
        return holds[-1][2] if holds and holds[-1][1] == inf else None

    def is_kept(self, spot: int) -> bool:
        return self.keeper(spot) is not None
