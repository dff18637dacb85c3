"""Which actors are near which watched areas, for how long.

Each has a ball. Balls of movers are renewed as they go, and grow where nothing is near, so an empty
stretch costs the logarithm of its length.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from actorsim.core.actors.state import ActorState
from actorsim.core.query.terms import Area
from actorsim.core.sensing.balls import Ball, Balls
from actorsim.core.sensing.watchers import Watcher
from actorsim.core.space import spaces
from actorsim_clock import kernel

# How far a mover's ball reaches along its way while an area is near, in radii of that area.
STRIDE = 2.0


class Proximity:
    """`book(ball)` must see to it that the ball is renewed when it is due."""

    def __init__(self, clock: kernel.Clock, book: Callable[[Ball], None]) -> None:
        self.clock = clock
        self.book = book
        space = spaces.space_in_use(clock)
        self.actor_balls, self.area_balls = Balls(space), Balls(space)
        # The actors of these classes have balls, which are kept by their numbers.
        self.kinds: tuple[type, ...] = ()
        self.balls: dict[int, Ball] = {}
        self.usual_stride = 0.0
        # Balls that grew in empty space, and have since been met.
        self.crowded: dict[Ball, None] = {}

    def add_area(self, watcher: Watcher, area: Area) -> None:
        size = area.circle(self.clock)[1]
        stride = STRIDE * size or 1.0
        watcher.balls[Ball(watcher, size, stride)] = area
        if not self.usual_stride and stride < inf:
            self.actor_balls.least_cell = self.usual_stride = stride

    def remove_areas(self, watcher: Watcher) -> None:
        for ball in watcher.balls:
            self.area_balls.discard(ball)
            ball.entry = None

    def remove_actor(self, state: ActorState) -> None:
        if (ball := self.balls.pop(state.number, None)) is not None:
            self.actor_balls.discard(ball)
            ball.entry = None

    def areas_near(self, state: ActorState, has_moved: bool) -> list[Ball]:
        if not isinstance(state.actor, self.kinds):
            return []
        ball = self.balls.get(state.number)
        if not has_moved:
            return [] if ball is None else self.area_balls.overlapping(ball)
        if "position" in state.values:
            course, size = state.values["position"], 0.0
        elif "position" in state.fields:
            return []
        else:
            # Its position is a property. Every watch must try it, so as to refuse it.
            course, size = (0.0, 0.0), inf
        if ball is None:
            ball = self.balls[state.number] = Ball(state, size, self.usual_stride or 1.0)
        ball.turn(course, self.clock.now)
        return self.file(ball)

    def actors_near(self, watcher: Watcher) -> list[ActorState]:
        """As its areas are going now."""
        found = []
        for ball, area in watcher.balls.items():
            ball.turn(area.course(self.clock), self.clock.now)
            found += [other.owner for other in self.file(ball)]
        return found

    def file(self, ball: Ball) -> list[Ball]:
        """Cover its way from now, and give those of the other sort that it overlaps."""
        is_area = isinstance(ball.owner, Watcher)
        own, others = self.area_balls, self.actor_balls
        if not is_area:
            own, others = others, own
        own.discard(ball)
        while True:
            ball.cover(self.clock.now)
            found, stride = [], ball.stride
            for other in others.overlapping(ball):
                area = ball if is_area else other
                watcher, actor = area.owner, (other if is_area else ball).owner.actor
                if not isinstance(actor, watcher.kind) or watcher.balls[area].actor is actor:
                    continue
                if is_too_long(ball, area):
                    ball.stride = min(ball.stride, ball.travel) / 2
                    break
                if is_too_long(other, area):
                    self.crowded[other] = None
                found.append(other)
            if ball.stride == stride:
                break
        own.add(ball)
        if not found and ball.due < inf:
            ball.stride *= 2
        ball.entry = None
        if ball.due < inf:
            self.book(ball)
        return found

    def horizon(self, watcher: Watcher, state: ActorState) -> float:
        """When the two will next be looked at; minus infinity if they stay apart until then."""
        if not watcher.is_local:
            return inf
        own, horizon = self.balls.get(state.number), -inf
        if own is not None:
            for ball in watcher.balls:
                if self.area_balls.may_meet(own, ball, self.clock.now):
                    horizon = max(horizon, min(own.due, ball.due))
        return horizon


def is_too_long(ball: Ball, area: Ball) -> bool:
    """Whether a mover's ball reaches so far beyond the size of `area` that it should be split."""
    limit = max(1.25 * STRIDE * area.size or 1.0, ball.least_stride) * (1 + 1e-9)
    return limit < ball.travel < inf and ball.stride > limit
