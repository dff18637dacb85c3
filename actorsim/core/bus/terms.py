"""The terms that patterns add to expressions: nearness, and being of a class."""

from __future__ import annotations

from typing import Any

from actorsim.core.actors import geometry
from actorsim.core.actors.expressions import Expression
from actorsim.core.actors.state import ActorState, is_actor, state_of
from actorsim.core.checks import not_negative
from actorsim.core.varying import Point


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
        centre, radius = self.centre(), self.radius
        itself = None if self.actor is None else state_of(self.actor).actor
        return [
            state
            for state in states
            if "position" in state.values
            and geometry.separation(state.read("position"), centre) <= radius
            and state.actor is not itself
        ]

    def __repr__(self) -> str:
        return (
            f"within({self.radius:g}, of={self.point if self.actor is None else self.actor.name})"
        )


class IsA(Expression):
    def __init__(self, kind: type) -> None:
        self.kind = kind

    def evaluate(self, state: ActorState) -> Any:
        return isinstance(state.actor, self.kind)

    def __repr__(self) -> str:
        return f"is a {self.kind.__name__}"
