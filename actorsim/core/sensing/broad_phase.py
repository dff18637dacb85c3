"""The broad phase of collision detection: which actors may enter which watched areas, and when.

Each actor and each area has a bounding circle that covers the next stretch of its course. A circle
is renewed at the end of its stretch, and doubles where nothing is near, so crossing empty space
costs the logarithm of the distance. `tracking.py` solves exactly for the pairs that overlap.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from actorsim.core.actors.state import ActorState
from actorsim.core.query.terms import Area
from actorsim.core.sensing.circles import Circle, CircleGrid
from actorsim.core.sensing.watchers import Watcher
from actorsim.core.space import spaces
from actorsim_clock import kernel

# How far a mover's circle reaches along its way while an area is near, in radii of that area.
STRIDE = 2.0


class BroadPhase:
    """The circles of one run. `schedule_renewal` is given each one that will fall due."""

    def __init__(self, clock: kernel.Clock, schedule_renewal: Callable[[Circle], None]) -> None:
        self.clock = clock
        self.schedule_renewal = schedule_renewal
        space = spaces.space_in_use(clock)
        self.actor_circles, self.area_circles = CircleGrid(space), CircleGrid(space)
        # The actors of these classes have circles, which are kept by their numbers.
        self.kinds: tuple[type, ...] = ()
        self.circles: dict[int, Circle] = {}
        self.usual_stride = 0.0
        # Circles that grew in empty space and now overlap another, so must be split.
        self.oversized: dict[Circle, None] = {}

    def add_area(self, watcher: Watcher, area: Area) -> None:
        size = area.circle(self.clock)[1]
        stride = STRIDE * size or 1.0
        watcher.circles[Circle(watcher, size, stride)] = area
        if not self.usual_stride and stride < inf:
            self.actor_circles.least_cell = self.usual_stride = stride

    def remove_areas(self, watcher: Watcher) -> None:
        for circle in watcher.circles:
            self.area_circles.discard(circle)
            circle.entry = None

    def remove_actor(self, state: ActorState) -> None:
        if (circle := self.circles.pop(state.number, None)) is not None:
            self.actor_circles.discard(circle)
            circle.entry = None

    def areas_near(self, state: ActorState, has_moved: bool) -> list[Circle]:
        """The areas' circles that overlap the actor's, which is refiled if it `has_moved`."""
        if not isinstance(state.actor, self.kinds):
            return []
        circle = self.circles.get(state.number)
        if not has_moved:
            return [] if circle is None else self.area_circles.overlapping(circle)
        if "position" in state.values:
            course, size = state.values["position"], 0.0
        elif "position" in state.fields:
            return []
        else:
            # The position is a property. Every watch must meet this actor, so as to refuse it.
            course, size = (0.0, 0.0), inf
        if circle is None:
            circle = self.circles[state.number] = Circle(state, size, self.usual_stride or 1.0)
        circle.turn(course, self.clock.now)
        return self.file(circle)

    def actors_near(self, watcher: Watcher) -> list[ActorState]:
        """Refile the watcher's circles on their present courses, and give the actors in them."""
        found = []
        for circle, area in watcher.circles.items():
            circle.turn(area.course(self.clock), self.clock.now)
            found += [other.owner for other in self.file(circle)]
        return found

    def file(self, circle: Circle) -> list[Circle]:
        """Refit and file `circle`, and give the circles of the other sort that it overlaps."""
        is_area = isinstance(circle.owner, Watcher)
        own, others = self.area_circles, self.actor_circles
        if not is_area:
            own, others = others, own
        own.discard(circle)
        while True:
            circle.cover(self.clock.now)
            found, stride = [], circle.stride
            for other in others.overlapping(circle):
                area = circle if is_area else other
                watcher, actor = area.owner, (other if is_area else circle).owner.actor
                if not isinstance(actor, watcher.kind) or watcher.circles[area].actor is actor:
                    continue
                if is_too_long(circle, area):
                    circle.stride = min(circle.stride, circle.travel) / 2
                    break
                if is_too_long(other, area):
                    self.oversized[other] = None
                found.append(other)
            if circle.stride == stride:
                break
        own.add(circle)
        if not found and circle.due < inf:
            circle.stride *= 2
        circle.entry = None
        if circle.due < inf:
            self.schedule_renewal(circle)
        return found

    def horizon(self, watcher: Watcher, state: ActorState) -> float:
        """When the pair's circles are next renewed; -inf if the two stay apart until then."""
        if not watcher.is_local:
            return inf
        own, horizon = self.circles.get(state.number), -inf
        if own is not None:
            for circle in watcher.circles:
                if self.area_circles.may_meet(own, circle, self.clock.now):
                    horizon = max(horizon, min(own.due, circle.due))
        return horizon


def is_too_long(circle: Circle, area: Circle) -> bool:
    """Whether a mover's circle reaches so far beyond the size of `area` that it should be split."""
    limit = max(1.25 * STRIDE * area.size or 1.0, circle.least_stride) * (1 + 1e-9)
    return limit < circle.travel < inf and circle.stride > limit
