"""An actor's position, and the ways in which it changes."""

from __future__ import annotations

from math import fsum, isfinite
from typing import Any

from msgspec import UNSET

from actorsim.core import varying
from actorsim.core.actors import fields
from actorsim.core.actors import state as states
from actorsim.core.actors.changing import Change
from actorsim.core.actors.fields import Field
from actorsim.core.actors.state import ActorState
from actorsim.core.checks import finite
from actorsim.core.log import records
from actorsim.core.space import geometry
from actorsim.core.space.courses import Drift, Path
from actorsim_clock import kernel

# Among an actor's values: what alone may move it, if anything has reserved that right.
KEEPER = "its keeper"


class PositionField(Field):
    def __get__(self, actor: Any, owner: Any) -> Any:
        if actor is None:
            return self
        return position_of(states.state_of(actor))

    def initial(self, value: Any, actor: str) -> Any:
        return geometry.as_point(value, f"the position of {actor}")

    def assign(self, state: ActorState, value: Any) -> None:
        refuse_if_on_path(state)
        point = self.initial(value, state.name)
        velocities = fields.rates_of(state, self.name)
        for velocity in velocities:
            check_dimensions(state, point, velocity, "velocity")
        if len(velocities) > 1:
            velocities = [tuple(map(fsum, zip(*velocities, strict=True)))]
        if velocities and any(velocities[0]):
            self.store(state, Drift(state.clock.now, point, velocities[0]))
        else:
            self.store(state, point)

    def report(self, state: ActorState, value: Any) -> None:
        if state.clock.observer is None:
            return
        path: Any = UNSET
        if isinstance(value, Path):
            path = [(time, *point) for time, point in zip(value.times, value.points, strict=True)]
            del path[0]
        velocity = value.velocity if isinstance(value, Drift) else UNSET
        shown = (varying.value_at(value, state.clock.now), velocity, path)
        state.clock.observer.add(records.Motion, state.name, shown)


class Moving(Change):
    """Adds a velocity to an actor's while its block lasts."""

    __slots__ = ()

    def check(self, state: ActorState) -> None:
        refuse_if_on_path(state)
        check_dimensions(state, position_of(state), self.rates["position"], "velocity")


class Move(kernel.Wait):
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
        here = position_of(state)
        for waypoint in self.waypoints:
            check_dimensions(state, here, waypoint, "waypoint")
        self.speed = float(speed)
        self.path: Path | None = None

    def begin(self) -> None:
        state = self.mover
        refuse_if_on_path(state)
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


def position_of(state: ActorState) -> Any:
    if "position" not in state.values:
        raise AttributeError(
            f"{state.name} has no position: create it with position=(x, y), or assign one"
        )
    return state.read("position")


def whereabouts(state: ActorState) -> Any:
    """Its position, which may be a property of its class; None if it has none."""
    if "position" in state.values:
        return state.read("position")
    point = None if "position" in state.fields else getattr(state.handle, "position", None)
    return None if point is None else geometry.as_point(point, f"the position of {state.name}")


def refuse_if_on_path(state: ActorState) -> None:
    if state.values.get(KEEPER) is not None:
        state.raw(KEEPER).refuse_motion(state.actor)
    course = state.values.get("position")
    if isinstance(course, Path) and state.clock.now < course.ends:
        raise RuntimeError(
            f"{state.name} is in the middle of a move(), until t={course.ends:.10g}. "
            "Await that behaviour first, or interrupt or cancel it."
        )


def check_dimensions(state: ActorState, position: Any, other: Any, what: str) -> None:
    if len(other) != len(position):
        raise ValueError(
            f"{state.name} is at {position}, with {len(position)} coordinates, and the {what} "
            f"{other} has {len(other)}. Give both the same number."
        )
