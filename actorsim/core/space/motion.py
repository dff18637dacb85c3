"""An actor's position, and the ways in which it changes."""

from __future__ import annotations

from math import fsum, isfinite
from typing import Any

from msgspec import UNSET

from actorsim.core.actors import fields
from actorsim.core.actors import state as states
from actorsim.core.actors.changing import RateChange
from actorsim.core.actors.fields import Field
from actorsim.core.actors.state import ActorState
from actorsim.core.base import checks, varying
from actorsim.core.log import records
from actorsim.core.space import geometry, spaces
from actorsim.core.space.courses import Carried, Course, Path, Point, motion_at
from actorsim_clock import kernel

PLANE = spaces.PLANE
# These keys are kept among an actor's values, so that rehearsals isolate them.
# The actor that this one rides on; and its own riders by number, each with its offset.
CARRIER, RIDERS = "the carrier", "the riders"
# The object that has reserved the sole right to move the actor, such as a traffic.
KEEPER = "its keeper"
# A vector along its last motion before its present course.
HEADING = "its heading"


class PositionField(Field):
    """`actor.position`, which is stored as a point, or as a course while the actor moves."""

    def __get__(self, actor: Any, owner: Any) -> Any:
        if actor is None:
            return self
        return position_of(states.state_of(actor))

    def initial(self, value: Any, actor: str) -> Any:
        what = f"the position of {actor}"
        point, space = geometry.as_point(value, what), spaces.space_in_use(kernel.running(what))
        return point if space is PLANE else space.checked(point, what)

    def assign(self, state: ActorState, value: Any) -> None:
        refuse_if_on_path(state)
        point = self.initial(value, state.name)
        velocities = fields.rates_of(state, self.name)
        for velocity in velocities:
            check_dimensions(state, point, velocity, "velocity")
        if len(velocities) > 1:
            velocities = [tuple(map(fsum, zip(*velocities, strict=True)))]
        if velocities and any(velocities[0]):
            space = spaces.space_of(state.clock)
            self.store(state, space.drift(state.clock.now, point, velocities[0]))
        else:
            self.store(state, point)

    def store(self, state: ActorState, value: Any) -> None:
        clock = state.clock
        if clock.observer is None and RIDERS not in state.values:
            keep_heading(state)
            state.change("position", value)
            return
        cause = clock.cause
        for mover, course in carry_along(state, value):
            if clock.observer is not None:
                clock.set_cause(log_motion(mover, course))
            mover.change("position", course)
            clock.set_cause(cause)

    def report(self, state: ActorState, value: Any) -> None:
        if state.clock.observer is not None:
            log_motion(state, value)


def keep_heading(state: ActorState) -> None:
    """Call this before a course is replaced, so that a cone goes on pointing the same way."""
    position = state.values.get("position")
    if isinstance(position, Course):
        course: Course = position
        if (heading := course.last_heading(state.clock.now)) is not None:
            state.put(HEADING, heading)


def heading_of(state: ActorState, time: float) -> Point | None:
    """A vector along the actor's motion at `time`, or its last; None if it has never moved."""
    position = state.values.get("position")
    if not isinstance(position, Course):
        return state.values.get(HEADING)
    velocity = motion_at(position, time)[1]
    return velocity if any(velocity) else position.last_heading(time) or state.values.get(HEADING)


def log_motion(state: ActorState, value: Any) -> int:
    now = state.clock.now
    velocity: Any = UNSET
    path: Any = UNSET
    if isinstance(value, Course):
        if corners := value.corners():
            is_new = value.since == now
            path = [(time, *point) for time, point in corners if is_new or time > now]
        else:
            velocity = value.leg_at(now)[0]
    assert state.clock.observer is not None
    shown = (varying.value_at(value, now), velocity, path)
    return state.clock.observer.add(records.Motion, state.name, shown)


def carry_along(state: ActorState, value: Any) -> list[tuple[ActorState, Any]]:
    """Move the actor and all its riders before any watch is told, so none sees them apart."""
    space = spaces.space_of(state.clock)
    moved = [(state, value)]
    for mover, course in moved:
        keep_heading(mover)
        mover.put("position", course)
        if RIDERS in mover.values:
            for rider, offset in mover.raw(RIDERS).values():
                moved.append((states.live_state(rider), carried(course, offset, space)))
    return moved


def carried(position: Any, offset: Any, space: Any) -> Any:
    if isinstance(position, Course):
        return Carried(position, offset, space)
    return space.displaced(position, offset)


def carrier_of(state: ActorState) -> ActorState | None:
    carrier = state.raw(CARRIER) if CARRIER in state.values else None
    return None if carrier is None else states.live_state(carrier)


class Moving(RateChange):
    """Adds a velocity to an actor's while its block lasts."""

    __slots__ = ()

    def check(self, state: ActorState) -> None:
        refuse_if_on_path(state)
        here, velocity = own_position(state), self.rates["position"]
        check_dimensions(state, here, velocity, "velocity")
        if (space := spaces.space_of(state.clock)) is not PLANE:
            # A space that has no such motion refuses it, before the block has begun.
            space.drift(state.clock.now, here, velocity)


class Move(kernel.Wait):
    """The wait of `actor.move()`: it sets a path, and wakes at the arrival."""

    def __init__(self, state: ActorState, waypoints: tuple[Any, ...], speed: float) -> None:
        self.set_up(state, waypoints, speed)

    def set_up(self, state: ActorState, waypoints: tuple[Any, ...], speed: float) -> None:
        """The initialiser, under a name whose arguments the .pxd can type."""
        self.prepare(state.clock)
        if not waypoints:
            raise TypeError("move() needs a waypoint, as in move((3, 4), speed=1)")
        self.speed = checked_speed(state, speed, "move()")
        self.mover = state
        self.waypoints = [geometry.locate(waypoint, "a waypoint") for waypoint in waypoints]
        if (space := spaces.space_of(state.clock)) is not PLANE:
            self.waypoints = [space.checked(point, "a waypoint") for point in self.waypoints]
        here = own_position(state)
        for waypoint in self.waypoints:
            check_dimensions(state, here, waypoint, "waypoint")
        self.path: Path | None = None

    def begin(self) -> None:
        state = self.mover
        refuse_if_steered(state, "move()")
        points = [state.read("position"), *self.waypoints]
        space, now = spaces.space_of(self.clock), self.clock.now
        # Speed trick: the plane's own call is left out.
        path = (
            Path(now, points, self.speed) if space is PLANE else space.path(now, points, self.speed)
        )
        if not isfinite(path.ends):
            raise ValueError(f"at speed {self.speed!r}, {state.name} would never arrive")
        self.path = path
        state.impose(self)
        state.fields["position"].store(state, path)
        self.clock.schedule_at(path.ends, self)

    def commit(self) -> None:
        self.withdraw()

    def withdraw(self) -> None:
        leave_path(self.mover, self, self.path)

    def yield_to(self, fork: ActorState, name: str) -> None:
        if name == "position":
            leave_path(fork, self, self.path)

    def describe(self) -> str:
        return f"its arrival at {self.waypoints[-1]}"


def leave_path(state: ActorState, effect: Any, path: Any) -> None:
    """End `effect`'s motion. The actor stands still, unless it has been given another course."""
    state.lift(effect)
    if state.values["position"] is path:
        state.fields["position"].store(state, state.read("position"))


def position_of(state: ActorState) -> Any:
    if "position" not in state.values:
        raise AttributeError(
            f"{state.name} has no position: create it with position=(x, y), or assign one"
        )
    return state.read("position")


def whereabouts(state: ActorState) -> Any:
    """The actor's position, which may be a property of its class; None if it has none."""
    if "position" in state.values:
        return state.read("position")
    point = None if "position" in state.fields else getattr(state.handle, "position", None)
    return None if point is None else geometry.as_point(point, f"the position of {state.name}")


def own_position(state: ActorState) -> Any:
    """The actor's stored position. One that is a property is refused."""
    if "position" not in state.fields:
        raise TypeError(
            f"{state.name} has a property as its position, so its motion cannot be followed or "
            "set. Remove the property, and use sim.attached() to ride on another actor."
        )
    return position_of(state)


def check_actor(given: Any, what: str) -> None:
    if not states.is_actor(given):
        raise TypeError(f"{what} must be an actor, not {given!r}")


def living(actor: Any) -> ActorState:
    """The state of the actor itself, even if `actor` is a snapshot of it."""
    return states.live_state(states.state_of(actor).actor)


def checked_speed(state: ActorState, speed: float, caller: str) -> float:
    is_plain = checks.is_plainly_finite(speed)
    if (speed if is_plain else checks.finite(speed, f"the speed of {caller}")) <= 0:
        raise ValueError(
            f"the speed of {caller} must be above zero, not {speed!r}, or {state.name} would "
            "never arrive. To stay in place, use sim.sleep()."
        )
    return float(speed)


def refuse_if_steered(state: ActorState, action: str) -> None:
    """Refuse `action` if anything else is moving the actor, a `moving()` block included."""
    refuse_if_on_path(state)
    if fields.rates_of(state, "position"):
        raise RuntimeError(f"{state.name} cannot {action} inside moving(): leave that block first")


def refuse_if_on_path(state: ActorState) -> None:
    """Refuse to change the course of an actor that rides, is reserved, or is in a `move()`."""
    state.take_over("position")
    if CARRIER in state.values and (carrier := carrier_of(state)) is not None:
        raise RuntimeError(
            f"{state.name} is attached to {carrier.name}, and goes only where that goes. "
            "Leave the attached() block first."
        )
    if state.values.get(KEEPER) is not None:
        state.raw(KEEPER).refuse_motion(state.actor)
    course = state.values.get("position")
    if isinstance(course, Path) and state.clock.now < course.ends:
        fix = "Await that behaviour first, or interrupt or cancel it."
        if state.source is not None and state.source.values.get("position") is course:
            fix = "Other actors keep their courses in a rehearsal, so sleep until then."
        raise RuntimeError(
            f"{state.name} is in the middle of a move(), until t={course.ends:.10g}. {fix}"
        )


def check_dimensions(state: ActorState, position: Any, other: Any, what: str) -> None:
    if len(other) != len(position):
        raise ValueError(
            f"{state.name} is at {position}, with {len(position)} coordinates, and the {what} "
            f"{other} has {len(other)}. Give both the same number."
        )
