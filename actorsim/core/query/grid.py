"""The spatial index for `within` and `inside`: a loose uniform grid.

Moving actors are refiled only when a query needs it, so the grid schedules no timers.
"""

from __future__ import annotations

from functools import lru_cache
from heapq import heapify, heappop, heappush
from math import frexp, inf, ldexp, nextafter
from typing import Any

from actorsim.core.actors.state import ActorState
from actorsim.core.query import cells, terms
from actorsim.core.query.bounds import ABSENT
from actorsim.core.query.cells import Cell, Cells
from actorsim.core.query.indexes import Buckets, Group, Index
from actorsim.core.space import spaces
from actorsim.core.space.courses import Course, Point
from actorsim_clock import kernel

# Farther cells are merged, so that no coordinate overflows.
LAST_CELL = 2.0**52
ROUNDING = 1e-9
# With more candidates than this, a query may do better than to try them all.
MANY = 256
PLANE = spaces.PLANE


def power_below(number: float) -> float:
    return ldexp(1.0, max(frexp(number)[1] - 1, -100))


@lru_cache(maxsize=64)
def cell_size(radius: float) -> float:
    """The nearest power of two, so that radii of about one size share a grid."""
    return power_below(1.4 * min(radius, 1e300))


class Grid(Index):
    """A mover stays filed where it was until it may have gone `slack`; queries reach that far."""

    def __init__(self, members: dict[int, ActorState], clock: kernel.Clock, size: float) -> None:
        Index.__init__(self, "position", members)
        self.clock = clock
        self.space = spaces.space_of(clock)
        self.is_curved = bool(self.space.curvature)
        self.width, self.depth = self.space.periods
        self.size = size
        self.slack = size / 2
        self.cells = Cells()
        # The range of layers, by height, that have ever been used.
        self.lowest = self.highest = 0
        # The movers, by the power of two that is just above their speed.
        self.speeds = Buckets()
        # When each mover must be refiled, and a heap of the same with outdated entries left in.
        self.due: dict[int, tuple[float, int, ActorState]] = {}
        self.agenda: list[tuple[float, int, ActorState]] = []

    def cell(self, coordinate: float) -> int:
        place = coordinate / self.size
        if not -LAST_CELL < place < LAST_CELL:
            place = LAST_CELL if place > 0 else -LAST_CELL
        return int(place // 1.0)

    def file(self, state: ActorState, value: Any) -> None:
        if self.due:
            self.cancel_refiling(state.number)
        if value is ABSENT:
            self.cells.discard(state.number)
            if "position" not in state.fields:
                # The actor's class has a property in place of the attribute.
                self.others[state.number] = state
            return
        now = self.clock.now
        point = value
        if isinstance(value, Course):
            course: Course = value
            point = course.at(now)
            if now < course.ends:
                if 4 * course.sway > self.slack:
                    self.cells.discard(state.number)
                    self.others[state.number] = state
                    return
                speed = course.speed
                self.speeds.add(2 * power_below(speed) if speed < 1e300 else inf, state)
                due = now + (self.slack - 2 * course.sway) / speed
                refiling = (nextafter(due, -inf), state.number, state)
                self.due[state.number] = refiling
                heappush(self.agenda, refiling)
        if self.space is not PLANE:
            point = self.space.embedded(point)
        layer = 0
        if len(point) == 3:
            layer = self.cell(point[2])
            self.lowest, self.highest = min(self.lowest, layer), max(self.highest, layer)
        self.cells.put(state, value, cells.key_of(self.cell(point[0]), self.cell(point[1]), layer))

    def unfile(self, number: int) -> None:
        self.cells.discard(number)
        self.cancel_refiling(number)

    def cancel_refiling(self, number: int) -> None:
        if self.due.pop(number, None) is not None:
            self.speeds.discard(number)

    def refresh(self) -> None:
        agenda = self.agenda
        while agenda and agenda[0][0] < self.clock.now:
            refiling = heappop(agenda)
            if self.due.get(refiling[1]) is refiling:
                self.stale[refiling[1]] = refiling[2]
        Index.refresh(self)
        if len(agenda) > 2 * len(self.due) + 64:
            self.agenda = list(self.due.values())
            heapify(self.agenda)

    def around(
        self, centre: Point, radius: float, time: float, has_height: bool
    ) -> list[Group] | None:
        """Groups that hold every actor in range at `time`; None if a scan would be quicker.

        In a rehearsal, `time` may be ahead of the grid's own clock.
        """
        self.refresh()
        reach = radius + self.slack if self.due else radius
        groups: list[Group] = [self.others] if self.others else []
        if self.due and time > self.clock.now:
            speed = self.speed_to_cover(reach, time - self.clock.now)
            reach += speed * (time - self.clock.now)
            groups += self.speeds.holding([each for each in self.speeds.by_key if each > speed])
        for image in self.images(centre, 1.001 * reach):
            if (found := self.cells_around(image, reach, has_height)) is None:
                return None
            groups += found
        return groups

    def within(self, centre: Point, radius: float, itself: Any) -> list[ActorState] | None:
        """Exactly the actors in range now, some perhaps twice; None if `around` must be used."""
        self.refresh()
        if self.others or len(centre) != 2 or self.is_curved:
            return None
        now, reach = self.clock.now, radius + self.slack if self.due else radius
        found, doubtful, tried = [], [], 0
        centre_x, centre_y = centre
        for image in self.images(centre, 1.001 * reach):
            if (near := self.cells_around(image, reach, True)) is None:
                return None
            x, y = image
            error = ROUNDING * (reach + abs(x) + abs(y) + abs(centre_x) + abs(centre_y))
            inner, outer = max(radius - error, 0.0), radius + error
            well_inside, well_outside = inner * inner - 1e-300, outer * outer + 1e-300
            for cell in near:
                tried += len(cell.entries)
                if tried > MANY:
                    return None
                for entry in cell.entries:
                    square = well_outside
                    if entry.is_straight:
                        dx = entry.x + entry.vx * (now - entry.since) - x
                        dy = entry.y + entry.vy * (now - entry.since) - y
                        square = dx * dx + dy * dy
                    if square > well_outside or entry.state.actor is itself:
                        continue
                    if square < well_inside:
                        found.append(entry.state)
                    else:
                        doubtful.append(entry.state)
        if doubtful:
            found += terms.in_range(doubtful, centre, radius, itself, self.space)
        return found

    def images(self, centre: Point, reach: float) -> tuple[Point, ...]:
        x, y = centre[0], centre[1]
        is_inland = reach < x < self.width - reach and reach < y < self.depth - reach
        if self.space is PLANE or (is_inland and not self.is_curved):
            return (centre,)
        return tuple(self.space.images(centre, reach))

    def cells_around(self, centre: Point, reach: float, has_height: bool) -> list[Cell] | None:
        x, y = centre[0], centre[1]
        z = centre[2] if len(centre) == 3 else 0.0
        reach += ROUNDING * (reach + abs(x) + abs(y) + abs(z))
        west, east = self.cell(x - reach), self.cell(x + reach)
        south, north = self.cell(y - reach), self.cell(y + reach)
        low, high = max(self.cell(z - reach), self.lowest), min(self.cell(z + reach), self.highest)
        if not (has_height or self.is_curved):
            low, high = self.lowest, self.highest
        if low > high:
            return []
        # In floats, which cannot overflow.
        count = (east - west + 1.0) * (north - south + 1.0) * (high - low + 1.0)
        if count > 4 * len(self.cells.entries) + 256:
            return None
        groups = []
        for column in range(west, east + 1):
            for row in range(south, north + 1):
                for layer in range(low, high + 1):
                    group = self.cells.get(cells.key_of(column, row, layer))
                    if group is not None:
                        groups.append(group)
        return groups

    def speed_to_cover(self, reach: float, ahead: float) -> float:
        """The speed up to which to widen a search. Faster actors are cheaper to try one by one."""
        per_cell = 1 + len(self.cells.entries) / self.cells.occupied
        faster, costs = 0, []
        for speed in [*sorted(self.speeds.by_key, reverse=True), 0.0]:
            across = 2 * (reach + speed * ahead) / self.size + 1
            costs.append((faster + per_cell * across * across, speed))
            faster += len(self.speeds.by_key.get(speed, ()))
        return min(costs)[1]
