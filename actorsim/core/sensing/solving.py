"""The narrow phase: the exact times at which a condition on one actor will change.

Present rates and courses are taken to last. A condition that cannot be solved for is refused.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Any

from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState
from actorsim.core.base import curves
from actorsim.core.base.curves import Moment
from actorsim.core.base.varying import Ramp, Varying
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.space import courses, spaces


class FutureState:
    """Stands for an actor's state in `evaluate`, and shows it at a moment to come."""

    __slots__ = ("actor", "handle", "moment", "state", "values")

    def __init__(self, state: ActorState, moment: Moment) -> None:
        self.state = state
        self.moment = moment
        self.actor = self.handle = self.state.actor
        self.values = self.state.values

    def read(self, name: str) -> Any:
        return future_value(self.state, self.state.raw(name), self.moment)


def future_value(state: ActorState, value: Any, moment: Moment) -> Any:
    """One of the values that `state` stores, as it will be at `moment`."""
    if not isinstance(value, Varying):
        return value
    varying: Varying = value
    if moment.origin is None or moment.time >= varying.ends:
        return varying.at(moment.time)
    if not isinstance(value, Ramp):
        return position_at(state, moment)
    ramp: Ramp = value
    moment.note_corner(ramp.ends)
    return moment.line(ramp.at(moment.origin), ramp.rate)


def position_at(state: ActorState, moment: Moment) -> tuple[Any, ...]:
    """The actor's coordinates at `moment`, as curves if the moment has an origin."""
    point, velocity, corner = courses.motion_at(state.values["position"], moment.time)
    if moment.origin is None:
        return point
    moment.note_corner(corner)
    elapsed, space = moment.time - moment.origin, spaces.space_of(state.clock)
    lines = [moment.line(x - v * elapsed, v) for x, v in zip(point, velocity, strict=True)]
    width, height = space.periods
    if width < inf:
        lines[:2] = lines[0] % width, lines[1] % height
    return tuple(lines)


def changes(condition: Expression, state: ActorState, truth: bool) -> Iterator[tuple[float, bool]]:
    """`curves.changes` for a condition on an actor, whose present answer is `truth`."""
    evaluate: Any = condition.evaluate
    return curves.changes(
        lambda moment: evaluate(FutureState(state, moment)), state.clock.now, truth
    )


def check_solvable(condition: Expression, fields: Any, caller: str) -> None:
    """Refuse a condition that is no polynomial in the attributes that can have a rate."""
    if condition.as_bound is not None:
        return
    varying: set[int] = set()
    for node in reversed(condition.walk()):
        varies = [id(side) in varying for side in node.operands]
        if type(node) is ex.Attribute:
            if node.attribute == "position" or isinstance(fields.get(node.attribute), LinearField):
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
        return True
    if node.symbol == "**":
        exponent = node.operands[1]
        return type(exponent) is ex.Constant and exponent.value in range(curves.MAX_DEGREE + 1)
    return node.symbol in ("+", "-", "*") or not varies[1]


def check_only_altitude(condition: Expression, caller: str) -> None:
    """Refuse a condition on latitude or longitude, which are no polynomials in time."""
    for node in condition.walk():
        for side in node.operands:
            is_position = type(side) is ex.Attribute and side.attribute == "position"
            if is_position and repr(node) != "it.position[2]":
                raise TypeError(
                    f"on the Earth, {caller} cannot solve for {node!r}, as latitude and longitude "
                    "change at no steady rate. Use within() or inside(). The altitude, "
                    "it.position[2], can be watched."
                )


def check_watchable(state: ActorState, names: dict[str, None]) -> None:
    """Refuse an actor whose class has a property in place of one of these attributes."""
    for name in names:
        if name not in state.fields and hasattr(type(state.actor), name):
            raise not_declared(type(state.actor), name)


def not_declared(kind: type, name: str) -> TypeError:
    fix = f"Write out its formula with sim.it, or keep it in an attribute: `{name}: ...`."
    if name == "position":
        fix = "Remove it, and use sim.attached() to ride on another actor."
    return TypeError(
        f"a watch cannot tell when {kind.__name__}.{name} changes, as it is a property. {fix}"
    )
