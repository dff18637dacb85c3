"""The terms that patterns add to expressions: nearness, and being of a class."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors.state import ActorState, is_actor, state_of
from actorsim.core.checks import not_negative
from actorsim.core.query.expressions import Expression
from actorsim.core.space import geometry, motion
from actorsim.core.space.courses import Drift, Point


class Within(Expression):
    def __init__(self, radius: float, of: Any) -> None:
        self.radius = float(not_negative(radius, "the radius of within()"))
        point = geometry.locate(of, "of= in within()")
        self.actor = of if is_actor(of) else None
        self.point = point

    def centre(self) -> Point:
        return self.point if self.actor is None else self.actor.position

    def evaluate(self, state: ActorState) -> Any:
        return bool(self.select([state]))

    def select(self, states: list[ActorState]) -> list[ActorState]:
        itself = None if self.actor is None else state_of(self.actor).actor
        return in_range(states, self.centre(), self.radius, itself)

    def __repr__(self) -> str:
        return (
            f"within({self.radius:g}, of={self.point if self.actor is None else self.actor.name})"
        )


def in_range(
    states: list[ActorState], centre: Point, radius: float, itself: Any
) -> list[ActorState]:
    found = []
    x, y = centre[0], centre[1]
    well_outside = 1.001 * radius * radius + 1e-300
    for state in states:
        point = state.values.get("position")
        if isinstance(point, Drift):
            # Speed trick: most candidates are well outside, and need no point worked out.
            drift: Drift = point
            elapsed = state.time() - drift.since
            dx, dy = drift.x + drift.vx * elapsed - x, drift.y + drift.vy * elapsed - y
            if dx * dx + dy * dy > well_outside:
                continue
        if state.actor is not itself:
            point = motion.whereabouts(state)
            if point is not None and geometry.separation(point, centre) <= radius:
                found.append(state)
    return found


class IsA(Expression):
    def __init__(self, kind: type) -> None:
        self.kind = kind

    def evaluate(self, state: ActorState) -> Any:
        return isinstance(state.actor, self.kind)

    def __repr__(self) -> str:
        return f"is a {self.kind.__name__}"
