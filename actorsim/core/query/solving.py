"""When a condition on one actor will change, if nobody changes the actor first."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from actorsim.core import curves
from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState
from actorsim.core.curves import Moment
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.varying import Ramp, Varying


class Ahead:
    """Stands for an actor's state in `evaluate`, and shows it at a moment to come."""

    __slots__ = ("actor", "handle", "moment", "state", "values")

    def __init__(self, state: ActorState, moment: Moment) -> None:
        self.state = state
        self.moment = moment
        self.actor = self.handle = state.actor
        self.values = state.values

    def read(self, name: str) -> Any:
        value, moment = self.state.raw(name), self.moment
        if not isinstance(value, Varying):
            return value
        if moment.origin is None or moment.time >= value.ends:
            return value.at(moment.time)
        assert isinstance(value, Ramp)
        moment.note_corner(value.ends)
        return moment.line(value.at(moment.origin), value.rate)


def changes(condition: Expression, state: ActorState, truth: bool) -> Iterator[tuple[float, bool]]:
    """As `curves.changes`, from now."""
    evaluate: Any = condition.evaluate
    return curves.changes(lambda moment: evaluate(Ahead(state, moment)), state.clock.now, truth)


def names_in(condition: Expression) -> dict[str, None]:
    return {node.attribute: None for node in condition.walk() if type(node) is ex.Attribute}


def check_solvable(condition: Expression, fields: Any, caller: str) -> None:
    """Refuse a condition that is no polynomial in the attributes that can have a rate."""
    varying: set[int] = set()
    for node in reversed(condition.walk()):
        varies = [id(side) in varying for side in node.operands]
        if type(node) is ex.Attribute and isinstance(fields.get(node.attribute), LinearField):
            varying.add(id(node))
        elif any(varies) and isinstance(node, ex.Arithmetic | ex.Applied):
            varying.add(id(node))
            if not is_polynomial(node, varies):
                raise TypeError(
                    f"{caller} cannot work out when {node!r} will change. Values that have a rate "
                    "may be added, multiplied, compared and put in abs(), but not divided by, or "
                    "raised to any but a small whole power. For a / b > 2, write a > 2 * b."
                )


def is_polynomial(node: ex.Arithmetic | ex.Applied, varies: list[bool]) -> bool:
    if isinstance(node, ex.Applied):
        return node.fn is operator.abs
    if node.symbol == "**":
        exponent = node.operands[1]
        return type(exponent) is ex.Constant and exponent.value in range(curves.MAX_DEGREE + 1)
    return node.symbol in ("+", "-", "*") or not varies[1]
