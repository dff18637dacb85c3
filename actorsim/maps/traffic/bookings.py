"""The reservation table of which actor holds which spot when: see `claims`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from actorsim.maps.traffic import holds, proximity
from actorsim.maps.traffic.cabins import Cabin, Ride
from actorsim.maps.traffic.claims import Claim
from actorsim.maps.traffic.roads import Roads

if TYPE_CHECKING:
    from actorsim.maps.traffic.holds import Rows

NO_HOLDS = holds.NONE
NEVER = float("inf")
# Booked motions that come nearer than the spacing by this share of it differ only by rounding.
ROUNDING = 1e-7


class Bookings:
    """`cabins` has each lift's, by its spot. Copies of the table share the arrays of `holds`."""

    def __init__(self, roads: Roads, since: float = 0.0) -> None:
        self.roads = roads
        self.holds: dict[int, Rows] = {}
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
                self.cabins[spot] = cabin.at(now, self.rides(spot))

    def book(self, who: int, claims: list[Claim]) -> None:
        """Record `claims` in place of those that the actor had. Often most are the same."""
        before, self.claims[who] = self.claims.get(who, []), claims
        kept: Any = ()
        if len(before) > 2 and len(claims) > 2:
            old, new = set(before), set(claims)
            # A claim that is repeated has a hold for each time.
            kept = old & new if len(old) == len(before) and len(new) == len(claims) else ()
        for claim in before:
            if claim not in kept:
                self.remove(who, claim)
        for claim in claims:
            if claim not in kept:
                self.add(who, claim)

    def release(self, who: int) -> None:
        """Remove all the holds of an actor."""
        for claim in self.claims.pop(who, ()):
            self.remove(who, claim)

    def add(self, who: int, claim: Claim) -> None:
        spot, start, end, detail = claim
        row, rows = holds.row_of(start, end, who, detail), self.holds.get(spot)
        if rows is not None:
            at = holds.place_of(rows, len(row), start, end, who)
            row = rows + row if at == len(rows) else rows[:at] + row + rows[at:]
        self.holds[spot] = row

    def remove(self, who: int, claim: Claim) -> None:
        spot, start, end, detail = claim
        rows, width = self.holds[spot], 9 if detail else 3
        if len(rows) == width:
            del self.holds[spot]
        else:
            at = holds.place_of(rows, width, start, end, who)
            self.holds[spot] = rows[:at] + rows[at + width :] if at else rows[width:]

    def rides(self, spot: int) -> list[Ride]:
        """The holds of a lift's spot."""
        return self.as_rides(self.holds.get(spot, NO_HOLDS))

    def as_rides(self, rows: Rows) -> list[Ride]:
        size = len(self.roads.graph.points[0])
        rides = [tuple(rows[at : at + 9]) for at in range(0, len(rows), 9)]
        return [(one[0], one[1], int(one[2]), (one[3:][:size], one[6:][:size])) for one in rides]

    def keeper(self, spot: int) -> int | None:
        """An actor that holds `spot` with no end, if any. It is neither a site nor a lift's."""
        rows = self.holds.get(spot, NO_HOLDS)
        at = holds.kept_at(rows, -1)
        return None if at < 0 else int(rows[at + 2])

    def is_apart(self, node: int, goal: int, who: int) -> bool:
        """Whether no node within two lanes of `node` is `goal`, or is kept by any but `who`."""
        for _, one in self.roads.exits(node):
            for _, two in [(0, one), *self.roads.exits(one[0])]:
                if two[0] == goal or holds.kept_at(self.holds.get(two[0], NO_HOLDS), who) >= 0:
                    return False
        return True

    def conflicts(self, who: int, claims: list[Claim], now: float) -> dict[int, float]:
        """The other actors whose holds conflict with `claims`, and from when each first does."""
        roads, least = self.roads, self.roads.spacing * (1 - ROUNDING)
        found: dict[int, float] = {}
        for claim in claims:
            spot, start, end, detail = claim
            if roads.spacing and 0 <= spot < roads.nodes:
                continue
            own, width = holds.row_of(claim[1], claim[2], who, detail), 9 if detail else 3
            for site in roads.near(claim[0])[1] if spot < 0 else claim[:1]:
                rows = self.holds.get(site, NO_HOLDS)
                cells = holds.numbers(rows)
                for index in range(len(rows) // width):
                    at = index * width
                    first, last, other = cells[at], cells[at + 1], cells[at + 2]
                    since, until = max(start, first, now), min(end, last)
                    if spot >= 0 and detail and last > now:
                        # The cabin also needs the time to get from one ride to the other.
                        theirs = self.as_rides(rows[at : at + 9])[0][3]
                        a, b = (detail, theirs) if start < first else (theirs, detail)
                        until += self.cabins[spot].travel(a[1], b[0]) * (1 - ROUNDING)
                    if since >= until or other == who:
                        continue
                    if spot < 0 and (
                        proximity.least_distance(holds.numbers(own), cells, at, until) >= least
                    ):
                        continue
                    found[int(other)] = min(since, found.get(int(other), NEVER))
        return found
