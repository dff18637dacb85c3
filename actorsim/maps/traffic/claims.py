"""The holds that a plan needs.

A hold lasts from its start up to, but not including, its end. The last node of a plan is held with
no end, and the actor is then called that node's keeper.

Without a spacing, an actor holds a node from setting out for it until reaching the next node. With
one, it holds every node that is within the spacing, so several actors may hold a node that none of
them is on. It also files each piece of its motion under that piece's site: see `roads`.
"""

from __future__ import annotations

from math import inf
from typing import Any, TypeAlias

from actorsim.maps.traffic import proximity
from actorsim.maps.traffic.plans import Plan
from actorsim.maps.traffic.roads import Roads

# A spot or a site, a start time, an end time and a detail. A site's detail is the piece of motion.
# A lift's is the two points between which the cabin goes. Any other is empty.
Claim: TypeAlias = tuple[int, float, float, tuple[Any, ...]]


def claims_of(roads: Roads, plan: Plan, now: float) -> list[Claim]:
    """The holds that `plan` needs from `now` on."""
    claims = spaced_claims(roads, plan, now) if roads.spacing else node_claims(roads, plan, now)
    for index, (arc, departure, arrival) in enumerate(plan.steps if roads.rides else ()):
        if (lift := roads.rides.get(roads.lane[arc])) is not None:
            share = 0.0 if index else plan.share
            ends = roads.point(arc, share), roads.point(arc, share if arrival == inf else 1)
            start = min(now, departure) if share else departure
            claims.append((roads.lift_spots[lift.name], start, arrival, ends))
    return claims


def node_claims(roads: Roads, plan: Plan, now: float) -> list[Claim]:
    claims: list[Claim] = []
    since, is_on_lane = now, bool(plan.share)
    for arc, departure, arrival in plan.steps:
        claims.append((roads.tail[arc], since, arrival, ()))
        since, is_on_lane = now if is_on_lane else max(departure, now), False
        for spot in roads.crossed(arc):
            claims.append((spot, since, arrival, ()))
    claims.append((plan.node, since, inf, ()))
    return claims


def spaced_claims(roads: Roads, plan: Plan, now: float) -> list[Claim]:
    found, since = SpacedClaims(roads), now
    for index, (arc, departure, arrival) in enumerate(plan.steps):
        lane, share = roads.lane[arc], 0.0 if index else plan.share
        for spot in roads.crossed(arc):
            found.hold(spot, now if share else max(departure, now), arrival)
        x, y, z, u, v, w = roads.line(arc)
        x, y, z, site = x + u * share, y + v * share, z + w * share, ~(roads.nodes + lane)
        is_ride = lane in roads.rides
        moves = departure if is_ride else plan.progress(roads, index)[0][0]
        if not share:
            found.hold(roads.tail[arc], since, moves)
        elif not is_ride:
            found.file(site, since, inf if arrival == inf else moves, (x, y, z, 0.0, 0.0, 0.0))
        if arrival == inf:
            return found.claims
        if not is_ride and moves < arrival:
            rate = (1 - share) / (arrival - moves)
            found.file(site, moves, arrival, (x, y, z, u * rate, v * rate, w * rate))
        since = arrival
    found.hold(plan.node, since, inf)
    return found.claims


class SpacedClaims:
    """Collects claims, and joins each to the last one on its spot if the two touch."""

    def __init__(self, roads: Roads) -> None:
        self.roads = roads
        self.claims: list[Claim] = []
        self.latest: dict[int, int] = {}

    def add(self, spot: int, start: float, end: float, detail: tuple[Any, ...]) -> None:
        if spot in self.latest:
            _, first, last, _ = self.claims[self.latest[spot]]
            if first <= end and start <= last + 1e-12:
                self.claims[self.latest[spot]] = spot, min(first, start), max(last, end), detail
                return
        self.latest[spot] = len(self.claims)
        self.claims.append((spot, start, end, detail))

    def hold(self, spot: int, start: float, end: float) -> None:
        """Hold a spot. If it is a node, keep others as far off as if standing on it."""
        if start >= end:
            return
        if spot >= self.roads.nodes:
            self.add(spot, start, end, ())
            return
        self.add(~spot, start, end, (*(*self.roads.graph.points[spot], 0.0)[:3], 0.0, 0.0, 0.0))
        for node in self.roads.near(~spot)[0]:
            self.add(node, start, end, ())

    def file(self, site: int, start: float, end: float, piece: proximity.Piece) -> None:
        """File a piece of motion on a lane, and hold each node while the piece is near it."""
        if start >= end:
            return
        self.claims.append((site, start, end, piece))
        roads, (x, y, z, u, v, w) = self.roads, piece
        for node in roads.near(site)[0]:
            point = roads.graph.points[node]
            a, b, c = x - point[0], y - point[1], z - point[2] if len(point) == 3 else 0.0
            if proximity.closest(a, b, c, u, v, w, end - start) < roads.reach:
                first = proximity.clipped(a, b, c, u, v, w, roads.spacing, -1, end - start)
                last = proximity.clipped(a, b, c, u, v, w, roads.spacing, 1, end - start)
                self.add(node, start + first, start + last, ())
