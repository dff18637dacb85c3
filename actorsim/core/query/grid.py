"""A loose grid of positions. It stays right while actors move, and schedules no timers."""

from __future__ import annotations

from heapq import heapify, heappop, heappush
from math import frexp, inf, ldexp, nextafter
from typing import Any

from actorsim.core import varying
from actorsim.core.actors.state import ActorState
from actorsim.core.query.bounds import ABSENT
from actorsim.core.query.indexes import Buckets, Group, Index
from actorsim.core.space import spaces
from actorsim.core.space.courses import Course, Point
from actorsim_clock import kernel

# Farther cells are merged, so that no coordinate overflows.
LAST_CELL = 2.0**52
ROUNDING = 1e-9
KEYS = 2**30 - 1
PLANE = spaces.PLANE


def cell_size(radius: float) -> float:
    """A power of two, so that radii of about one size share a grid."""
    return ldexp(1.0, max(frexp(radius)[1] - 1, -100))


def key_of(column: int, row: int, layer: int) -> int:
    """Speed trick: a small int costs less than a tuple. Cells that share one are far apart."""
    return ((column & KEYS) * 40_503 + (row & KEYS) + (layer & KEYS) * 663_608_941) & KEYS


class Grid(Index):
    """A mover stays filed where it was until it may have gone `slack`; queries reach that far."""

    def __init__(self, members: dict[int, ActorState], clock: kernel.Clock, size: float) -> None:
        Index.__init__(self, "position", members)
        self.clock = clock
        self.space = spaces.space_of(clock)
        self.size = size
        self.slack = size / 2
        self.cells = Buckets()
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
        if value is ABSENT:
            if "position" not in state.fields:
                # Its class has a property in place of the attribute.
                self.others[state.number] = state
            return
        now = self.clock.now
        point = value
        if isinstance(value, Course):
            course: Course = value
            point = course.at(now)
            if now < course.ends:
                if 4 * course.sway > self.slack:
                    self.others[state.number] = state
                    return
                self.speeds.add(2 * cell_size(course.speed) if course.speed < 1e300 else inf, state)
                due = now + (self.slack - 2 * course.sway) / course.speed
                entry = (nextafter(due, -inf), state.number, state)
                self.due[state.number] = entry
                heappush(self.agenda, entry)
        if self.space is not PLANE:
            point = self.space.embedded(point)
        layer = 0
        if len(point) == 3:
            layer = self.cell(point[2])
            self.lowest, self.highest = min(self.lowest, layer), max(self.highest, layer)
        self.cells.add(key_of(self.cell(point[0]), self.cell(point[1]), layer), state)

    def unfile(self, number: int) -> None:
        self.cells.discard(number)
        if self.due.pop(number, None) is not None:
            self.speeds.discard(number)

    def refresh(self) -> None:
        agenda = self.agenda
        while agenda and agenda[0][0] < self.clock.now:
            entry = heappop(agenda)
            if self.due.get(entry[1]) is entry:
                self.stale[entry[1]] = entry[2]
        Index.refresh(self)
        if len(agenda) > 2 * len(self.due) + 64:
            self.agenda = list(self.due.values())
            heapify(self.agenda)

    def around(
        self, centre: Point, radius: float, time: float, has_height: bool
    ) -> list[Group] | None:
        """Those who may be in range at `time`, which a rehearsal puts ahead of the real clock.

        None if a scan would be quicker.
        """
        self.refresh()
        if self.due and varying.NOTICED:
            varying.notice(self.clock)
        reach = radius + self.slack if self.due else radius
        groups: list[Group] = [self.others] if self.others else []
        if self.due and time > self.clock.now:
            speed = self.speed_to_cover(reach, time - self.clock.now)
            reach += speed * (time - self.clock.now)
            groups += self.speeds.holding([each for each in self.speeds.by_key if each > speed])
        for image in (centre,) if self.space is PLANE else self.space.images(centre, 1.001 * reach):
            if (found := self.cells_around(image, reach, has_height)) is None:
                return None
            groups += found
        return groups

    def cells_around(self, centre: Point, reach: float, has_height: bool) -> list[Group] | None:
        x, y = centre[0], centre[1]
        z = centre[2] if len(centre) == 3 else 0.0
        reach += ROUNDING * (reach + abs(x) + abs(y) + abs(z))
        west, east = self.cell(x - reach), self.cell(x + reach)
        south, north = self.cell(y - reach), self.cell(y + reach)
        low, high = max(self.cell(z - reach), self.lowest), min(self.cell(z + reach), self.highest)
        if not (has_height or self.space.curvature):
            low, high = self.lowest, self.highest
        if low > high:
            return []
        # In floats, which cannot overflow.
        count = (east - west + 1.0) * (north - south + 1.0) * (high - low + 1.0)
        if count > 4 * len(self.cells.keys) + 256:
            return None
        groups, cells = [], self.cells.by_key
        for column in range(west, east + 1):
            for row in range(south, north + 1):
                for layer in range(low, high + 1):
                    group = cells.get(key_of(column, row, layer))
                    if group is not None:
                        groups.append(group)
        return groups

    def speed_to_cover(self, reach: float, ahead: float) -> float:
        """The speed up to which to widen a search. It is cheaper to try all who go faster."""
        per_cell = 1 + len(self.cells.keys) / len(self.cells.by_key)
        faster, costs = 0, []
        for speed in [*sorted(self.speeds.by_key, reverse=True), 0.0]:
            across = 2 * (reach + speed * ahead) / self.size + 1
            costs.append((faster + per_cell * across * across, speed))
            faster += len(self.speeds.by_key.get(speed, ()))
        return min(costs)[1]
