"""Rates and velocities that last as long as a block, and moves along a path."""

from __future__ import annotations

import warnings
from math import isfinite
from typing import Any

from actorsim.core.actors import fields, geometry
from actorsim.core.actors.fields import LinearField
from actorsim.core.actors.state import ActorState, live_state
from actorsim.core.checks import finite
from actorsim.core.varying import Path
from actorsim_clock.errors import suggestion
from actorsim_clock.waits import Wait


class Change:
    """Adds `rates`, by attribute, to an actor's while its block lasts."""

    __slots__ = ("actor", "rates", "state")

    def __init__(self, actor: Any, rates: dict[str, Any]) -> None:
        self.actor = actor
        self.rates = rates
        # Where the block was entered: the real actor, or its clone.
        self.state: ActorState | None = None

    def __enter__(self) -> None:
        state = self.state = live_state(self.actor)
        if "position" in self.rates:
            fields.refuse_if_on_path(state)
            here = fields.position_of(state)
            fields.check_dimensions(state, here, self.rates["position"], "velocity")
        if state.rates is None:
            state.rates = {}
        if self in state.rates:
            raise RuntimeError("this block is running already: call changing() or moving() again")
        state.rates[self] = self.rates
        self.apply(state)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        state = self.state
        # A coroutine that is closed by the collector may have outlived its run.
        if state is not None and state.clock.active and state.rates and self in state.rates:
            del state.rates[self]
            self.apply(state)

    def __deepcopy__(self, memo: Any) -> Change:
        twin = Change(self.actor, self.rates)
        twin.state = self.state
        return twin

    def __del__(self) -> None:
        if self.state is None:
            warnings.warn(
                "changing() or moving() did nothing, as it was never entered: write "
                "`with actor.changing(...):`, and the rate lasts as long as the block",
                RuntimeWarning,
                stacklevel=1,
            )

    def apply(self, state: ActorState) -> None:
        for name in self.rates:
            field = state.fields[name]
            field.assign(state, state.read(name))


def changing(state: ActorState, rates: dict[str, Any]) -> Change:
    checked = {}
    for name, rate in rates.items():
        field = state.fields.get(name)
        if not isinstance(field, LinearField):
            known = [key for key, other in state.fields.items() if isinstance(other, LinearField)]
            fix = suggestion(name, known)
            if field is not None:
                fix = f"Declare it as `{name}: float = sim.linear()`."
            if name == "position":
                fix = "Use moving(velocity)."
            raise TypeError(f"{type(state.actor).__name__} has no linear attribute {name!r}. {fix}")
        checked[name] = finite(rate, f"the rate of {name}")
    return Change(state.actor, checked)


class Move(Wait):
    def __init__(self, state: ActorState, waypoints: tuple[Any, ...], speed: float) -> None:
        self.prepare(state.clock)
        if not waypoints:
            raise TypeError("move() needs a waypoint, as in move((3, 4), speed=1)")
        if finite(speed, "the speed of move()") <= 0:
            raise ValueError(
                f"the speed of move() must be above zero, not {speed!r}, or {state.name} would "
                "never arrive. To stay in place, use sim.sleep()."
            )
        self.mover = state
        self.waypoints = [geometry.locate(waypoint, "a waypoint") for waypoint in waypoints]
        here = fields.position_of(state)
        for waypoint in self.waypoints:
            fields.check_dimensions(state, here, waypoint, "waypoint")
        self.speed = float(speed)
        self.path: Path | None = None

    def begin(self) -> None:
        state = self.mover
        fields.refuse_if_on_path(state)
        if fields.rates_of(state, "position"):
            raise RuntimeError(
                f"{state.name} cannot move() inside moving(): leave that block first"
            )
        path = Path(self.clock.now, [state.read("position"), *self.waypoints], self.speed)
        if not isfinite(path.ends):
            raise ValueError(f"at speed {self.speed!r}, {state.name} would never arrive")
        self.path = path
        state.fields["position"].store(state, path)
        self.clock.schedule_at(path.ends, self)

    def commit(self) -> None:
        self.withdraw()

    def withdraw(self) -> None:
        state = self.mover
        if state.values["position"] is self.path:
            state.fields["position"].store(state, state.read("position"))

    def describe(self) -> str:
        return f"its arrival at {self.waypoints[-1]}"
