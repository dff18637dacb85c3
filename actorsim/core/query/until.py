"""`actor.until()`: waiting for a condition on attributes, some of which change with time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.varying import Ramp
from actorsim_clock.kernel import Wait

# How far past a computed root, in doublings of the last place, rounding may move a crossing.
DOUBLINGS = 64


class Until(Wait):
    def __init__(self, state: ActorState, condition: Any) -> None:
        self.prepare(state.clock)
        if not isinstance(condition, Expression):
            raise TypeError(
                f"until() takes a condition built from sim.it, as in until(it.fuel <= 10), not "
                f"{condition!r}. It must know which attributes to watch."
            )
        ex.check_names(condition, (type(state.actor),))
        self.names = {
            node.attribute: None for node in condition.walk() if type(node) is ex.Attribute
        }
        for name in self.names:
            if name not in state.fields or name == "position":
                raise TypeError(
                    f"until() cannot tell when {name!r} changes: use declared attributes. "
                    "To wait for an arrival, await move()."
                )
        check_solvable(condition, state)
        self.subject = state
        self.condition = condition
        self.failure: Exception | None = None
        self.met = False

    def begin(self) -> None:
        if self.subject.watches is None:
            self.subject.watches = {}
        self.subject.watches[self] = None
        self.plan()

    def reconsider(self, name: str) -> None:
        if name in self.names and not (self.met or self.live):
            self.clock.discard(self)
            self.plan()

    def plan(self) -> None:
        try:
            self.met = bool(self.condition.evaluate(self.subject))
            if not self.met:
                self.clock.schedule_at(first_time(self.condition, self.subject, self.names), self)
        except Exception as error:
            # It belongs to the task that waits, not to the one that assigned.
            self.failure, self.met = error, True
        if self.met:
            self.wake()

    def commit(self) -> None:
        self.withdraw()
        if self.failure is not None:
            raise self.failure

    def withdraw(self) -> None:
        assert self.subject.watches is not None
        del self.subject.watches[self]

    def describe(self) -> str:
        return f"{self.condition!r} to hold for {self.subject.name}"


def varies(node: Expression, state: ActorState) -> bool:
    return any(
        isinstance(leaf, ex.Attribute) and isinstance(state.fields[leaf.attribute], LinearField)
        for leaf in node.walk()
    )


def check_solvable(node: Expression, state: ActorState) -> None:
    """Refuse a condition whose crossings are not the roots of straight lines."""
    if isinstance(node, ex.Junction | ex.Not):
        for side in node.operands:
            check_solvable(side, state)
    elif varies(node, state) and not (
        isinstance(node, ex.Comparison) and all(is_line(side, state) for side in node.operands)
    ):
        raise TypeError(
            f"until() cannot work out when {node!r} will hold. Linear attributes may be added, "
            "scaled and compared; join several comparisons with & and |."
        )


def is_line(node: Expression, state: ActorState) -> bool:
    if isinstance(node, ex.Attribute) or not varies(node, state):
        return True
    if not isinstance(node, ex.Arithmetic) or not all(is_line(s, state) for s in node.operands):
        return False
    left, right = (varies(side, state) for side in node.operands)
    return {"+": True, "-": True, "*": not (left and right), "/": not right}.get(node.symbol, False)


def slope(node: Expression, view: ActorState) -> float:
    """How fast `node` changes just after the time that `view` shows."""
    if isinstance(node, ex.Attribute):
        ramp = view.values[node.attribute]
        return ramp.rate if isinstance(ramp, Ramp) and view.time() < ramp.ends else 0.0
    if not isinstance(node, ex.Arithmetic):
        return 0.0
    left, right = node.operands
    a, b = slope(left, view), slope(right, view)
    if node.symbol in "+-" or not (a or b):
        return a - b if node.symbol == "-" else a + b
    if node.symbol == "/":
        return float(a / right.evaluate(view))
    return float(a * right.evaluate(view) if a else b * left.evaluate(view))


def first_time(condition: Expression, state: ActorState, names: Any) -> float:
    """When `condition`, which is false now, first holds if no rate changes."""
    ramps = [ramp for name in names if isinstance(ramp := state.values[name], Ramp)]
    if not ramps:
        return math.inf
    view = state.as_it_was(state.clock, {name: state.raw(name) for name in names}, state.time())

    def at(time: float) -> ActorState:
        view.frozen_at = time
        return view

    now = state.time()
    corners = sorted({now, *(ramp.ends for ramp in ramps if now < ramp.ends < math.inf)})
    candidates: list[tuple[float, Expression | None]] = [(time, None) for time in corners[1:]]
    for node in condition.walk():
        if isinstance(node, ex.Comparison):
            candidates += [found for start in corners for found in crossings(node, start, at)]
    candidates.sort(key=lambda candidate: candidate[0])
    for time, level in candidates:
        if time > now and holds(condition, at(time), level):
            return time
    return math.inf


def crossings(
    node: ex.Comparison, start: float, at: Callable[[float], ActorState]
) -> Iterator[tuple[float, Expression | None]]:
    """When the sides of `node` draw level, and when they part, as they change from `start`."""
    left, right = node.operands
    closing = slope(left, at(start)) - slope(right, at(start))
    if not closing or left.evaluate(at(start)) is None or right.evaluate(at(start)) is None:
        return

    def lead(time: float) -> float:
        gap = left.evaluate(at(time)) - right.evaluate(at(time))
        return float(gap if closing > 0 else -gap)

    root = start - lead(start) / abs(closing)
    if start <= root < math.inf:
        if (level := earliest(lambda time: lead(time) >= 0, root)) < math.inf:
            yield level, node
        if (parted := earliest(lambda time: lead(time) > 0, root)) < math.inf:
            yield parted, None


def earliest(test: Callable[[float], bool], root: float) -> float:
    """`root`, or the first float after it that passes `test`, as rounding can delay a crossing."""
    low, high, step = root, root, math.ulp(max(root, 1.0))
    for _ in range(DOUBLINGS):
        if test(high):
            while low < (middle := low + (high - low) / 2) < high:
                low, high = (low, middle) if test(middle) else (middle, high)
            return high
        low, high, step = high, root + step, 2 * step
    return math.inf


def holds(node: Expression, view: ActorState, level: Expression | None) -> bool:
    """Evaluate, taking the sides of `level` as equal: no float time need make them exactly so."""
    if isinstance(node, ex.Junction):
        combine = all if isinstance(node, ex.Both) else any
        return combine(holds(side, view, level) for side in node.operands)
    if isinstance(node, ex.Not):
        return not holds(node.operands[0], view, level)
    if node is level and isinstance(node, ex.Comparison) and node.symbol in ("==", "!="):
        return node.symbol == "=="
    return bool(node.evaluate(view))
