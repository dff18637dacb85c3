"""Analysis of `on time` blocks: which attributes change between events, and at what rates."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from actorsim.slam.program import BOOL, REAL, Agent, State, Term, Variable, literal


class Motion:
    """How the attributes of one type of agent change with time.

    `changing` has the attributes that some `on time` assigns, and `axes` has x and y if the agent
    has both. If x and y change only at constant rates, the motion `is_linear`. The core then moves
    the actor, so the spatial index can find it, and the axes that change are `moving_axes`.

    All other changing attributes are `flowing`: each reading computes them from the last event.
    """

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        states = agent.states.values()
        blocks = [agent.dynamics, *(state.dynamics for state in states)]
        self.changing = list(dict.fromkeys(each.variable for block in blocks for each in block))
        axes = [
            axis
            for axis in map(agent.members.get, "xy")
            if axis and axis.role == "attribute" and axis.type != BOOL
        ]
        self.axes = axes if len(axes) == 2 else []
        # For each state and axis, the terms that add up to its speed.
        self.velocities: dict[State, list[list[Term]]] = {}
        for state in states:
            if (velocity := self.velocity_in(state)) is not None:
                self.velocities[state] = velocity
        self.is_linear = bool(self.axes) and len(self.velocities) == len(states)
        self.moving_axes = [axis for axis in self.axes if self.is_linear and axis in self.changing]
        self.flowing = [each for each in self.changing if each not in self.moving_axes]

    def velocity_in(self, state: State) -> list[list[Term]] | None:
        """The terms that add up to the speed along each axis, or None if it is not constant."""
        assignments = self.agent.dynamics + state.dynamics
        changing = {assignment.variable for assignment in assignments}
        velocity: list[list[Term]] = [[] for _ in self.axes]
        for assignment in assignments:
            if assignment.variable in self.axes:
                rate = drift_of(assignment.value, assignment.variable, changing)
                if rate is None or assignment.variable.type != REAL:
                    return None
                velocity[self.axes.index(assignment.variable)].append(rate)
        return velocity

    def views_held_in(self, state: State) -> list[Variable]:
        values = [assignment.value for assignment in self.agent.dynamics + state.dynamics]
        used = [variable for value in values for variable in value.variables()]
        return list(dict.fromkeys(variable for variable in used if variable.role == "view"))


def is_steady(term: Term, changing: Collection[Variable]) -> bool:
    """Whether `term` is constant between events."""
    if term.has("dt") or term.has("now"):
        return False
    return not any(variable in changing for variable in term.variables())


def rate_of(term: Term, changing: Collection[Variable]) -> Term | None:
    """`k`, if `term` is `k * dt` and `k` is constant between events."""
    if term.form == "dt":
        return literal(1.0, term.at)
    if term.form in ("+", "-"):
        rates = [rate for operand in term.operands if (rate := rate_of(operand, changing))]
        return replace(term, operands=tuple(rates)) if len(rates) == len(term.operands) else None
    if term.form in ("*", "/"):
        left, right = term.operands
        if is_steady(right, changing) and (rate := rate_of(left, changing)):
            return replace(term, operands=(rate, right))
        if term.form == "*" and is_steady(left, changing) and (rate := rate_of(right, changing)):
            return replace(term, operands=(left, rate))
    return None


def drift_of(term: Term, variable: Variable, changing: Collection[Variable]) -> Term | None:
    """`k`, if `term` is `variable + k * dt`."""
    if term.form == "variable" and term.subject is variable:
        return literal(0.0, term.at)
    if term.form in ("+", "-") and len(term.operands) == 2:
        left, right = term.operands
        if (start := drift_of(left, variable, changing)) and (rate := rate_of(right, changing)):
            return replace(term, operands=(start, rate))
        if term.form == "+" and (rate := rate_of(left, changing)):
            start = drift_of(right, variable, changing)
            return replace(term, operands=(rate, start)) if start else None
    return None
