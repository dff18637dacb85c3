"""The reservation table of which actor holds which spot when: see `claims`."""

from __future__ import annotations

from bisect import bisect_left
from typing import Any, TypeAlias

from actorsim.maps.traffic import proximity
from actorsim.maps.traffic.cabins import Cabin
from actorsim.maps.traffic.claims import Claim
from actorsim.maps.traffic.roads import Roads

# A start time, an end time, the number of the actor that holds the spot, and the claim's detail.
Hold: TypeAlias = tuple[float, float, int, tuple[Any, ...]]

NO_HOLDS: tuple[Hold, ...] = ()
NEVER = float("inf")
# Booked motions that come nearer than the spacing by this share of it differ only by rounding.
ROUNDING = 1e-7


class Bookings:
    """A spot's holds are in order of their starts. `cabins` has each lift's, by its spot.

    The holds are kept in tuples, so that a copy of the table is cheap.
    """

    def __init__(self, roads: Roads, since: float = 0.0) -> None:
        self.roads = roads
        self.holds: dict[int, tuple[Hold, ...]] = {}
        self.claims: dict[int, list[Claim]] = {}
        self.cabins: dict[int, Cabin] = {}
        for lift in roads.graph.lifts:
            point = roads.graph.points[roads.graph.stops[lift.name][0]]
            self.cabins[roads.lift_spots[lift.name]] = Cabin(lift, since, point)

    def copy(self) -> Bookings:
        twin = Bookings(self.roads)
        twin.holds, twin.claims = self.holds.copy(), self.claims.copy()
        twin.cabins = self.cabins.copy()
        return twin

    def advance(self, now: float) -> None:
        """Note where the cabins have got to, before any booking changes."""
        for spot, cabin in self.cabins.items():
            if cabin.time < now:
                self.cabins[spot] = cabin.at(now, self.holds.get(spot, NO_HOLDS))

    def book(self, who: int, claims: list[Claim]) -> None:
        """Record the `claims` of an actor that has no holds."""
        self.claims[who] = claims
        for spot, start, end, detail in claims:
            hold = (start, end, who, detail)
            others = self.holds.get(spot)
            if others is None:
                self.holds[spot] = (hold,)
            else:
                index = bisect_left(others, hold)
                self.holds[spot] = (*others[:index], hold, *others[index:])

    def release(self, who: int) -> list[Claim]:
        """Remove all the holds of an actor, and return them."""
        claims = self.claims.pop(who, [])
        for spot, start, end, detail in claims:
            holds = self.holds[spot]
            if len(holds) == 1:
                del self.holds[spot]
            else:
                index = bisect_left(holds, (start, end, who, detail))
                self.holds[spot] = holds[:index] + holds[index + 1 :]
        return claims

    def during(self, spot: int, start: float, end: float) -> list[Hold]:
        return [hold for hold in self.holds.get(spot, ()) if hold[0] < end and start < hold[1]]

    def keeper(self, spot: int) -> int | None:
        """An actor that holds `spot` with no end, if any."""
        for _, end, who, _ in self.holds.get(spot, NO_HOLDS):
            if end == NEVER:
                return who
        return None

    def conflicts(self, who: int, claims: list[Claim], now: float) -> dict[int, float]:
        """The other actors whose holds conflict with `claims`, and from when each first does."""
        roads, least = self.roads, self.roads.spacing * (1 - ROUNDING)
        found: dict[int, float] = {}
        for spot, start, end, detail in claims:
            if roads.spacing and 0 <= spot < roads.nodes:
                continue
            for site in roads.near(spot)[1] if spot < 0 else (spot,):
                for first, last, other, theirs in self.holds.get(site, NO_HOLDS):
                    since, until = max(start, first, now), min(end, last)
                    if spot >= 0 and detail and last > now:
                        # The cabin also needs the time to get from one ride to the other.
                        a, b = (detail, theirs) if start < first else (theirs, detail)
                        until += self.cabins[spot].travel(a[1], b[0]) * (1 - ROUNDING)
                    if since >= until or other == who:
                        continue
                    if (
                        spot < 0
                        and proximity.least_distance(detail, start, theirs, first, until) >= least
                    ):
                        continue
                    found[other] = min(since, found.get(other, NEVER))
        return found
