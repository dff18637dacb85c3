"""The terms for what a sensor can see: being in its cone, and having no wall in between."""

from __future__ import annotations

from math import cos, inf, radians, sin
from typing import Any

from actorsim.core.actors.state import ActorState, state_of
from actorsim.core.base.checks import finite
from actorsim.core.base.curves import Moment, Unsolvable
from actorsim.core.base.navigation import Navigator
from actorsim.core.base.varying import is_changing
from actorsim.core.query.terms import Area, Within
from actorsim.core.space import courses, geometry, motion, spaces
from actorsim.core.space.courses import Point
from actorsim.core.space.displacements import step_between
from actorsim_clock import kernel

# In radians. A cone is this much wider, so that rounding cannot put its own edge outside it.
SLACK = 1e-12


class View(Area):
    """A part of what is within range of an observer."""

    def __init__(self, around: Within) -> None:
        self.around, self.actor, self.radius = around, around.actor, around.radius

    def circle(self, clock: kernel.Clock) -> tuple[Point, float]:
        return self.around.circle(clock)

    def observer(self) -> str:
        return str(self.around.point if self.actor is None else self.actor.name)


class Cone(View):
    def __init__(self, around: Within, angle: Any, facing: Any) -> None:
        super().__init__(around)
        what = f"the cone of {self.observer()}"
        if angle is None:
            raise TypeError(f"{what} has facing= but no width: give angle= too, in degrees")
        self.angle = finite(angle, f"angle= of {what}")
        if not 0 < self.angle <= 360:
            raise ValueError(
                f"angle= of {what} is its full width in degrees, so must be above 0 and at most "
                f"360, not {angle!r}"
            )
        self.facing = None if facing is None else geometry.as_point(facing, f"facing= of {what}")
        if self.facing is not None and not any(self.facing):
            raise ValueError(f"facing= of {what} is {facing!r}: give a direction, such as (1, 0)")
        if self.facing is None and self.actor is None and self.angle < 360:
            raise self.unaimed()

    def axis_at(self, time: float) -> Point | None:
        if self.facing is not None or self.angle == 360:
            return self.facing or (1.0, 0.0)
        state = state_of(self.actor)
        return motion.heading_of(state, time if state.frozen_at is None else state.frozen_at)

    def unaimed(self) -> ValueError:
        return ValueError(
            f"the cone of {self.observer()} points nowhere, as it follows motion and there has "
            "been none. Give facing=, a vector such as (1, 0), or look once it has set out."
        )

    def axis(self, time: float) -> Point:
        if (axis := self.axis_at(time)) is None:
            raise self.unaimed()
        return axis

    def select(self, states: list[ActorState]) -> list[ActorState]:
        clock = states[0].clock if states else kernel.running("a pattern")
        axis, apex, space = self.axis(clock.now), self.circle(clock)[0], spaces.space_of(clock)
        return [
            state
            for state in self.around.select(states)
            if self.covers(space.displacement(apex, motion.whereabouts(state)), axis)
        ]

    def holds_at(self, moment: Moment, state: ActorState) -> bool:
        axis, space = self.axis(moment.time), spaces.space_of(state.clock)
        ends = self.course(state.clock), state.values["position"]
        is_curved = space.curvature and moment.origin is not None
        if is_curved and any(is_changing(end, moment.time) for end in ends):
            raise Unsolvable("on the Earth a bearing changes at no steady rate")
        return self.around.holds_at(moment, state) and self.covers(
            step_between(space, moment, *ends), axis
        )

    def covers(self, step: tuple[Any, ...], axis: Point) -> bool:
        """Whether `step`, whose parts may be curves, is within half the angle of `axis`."""
        if self.angle == 360:
            return True
        (x, y, z), (u, v, w) = (*step, 0.0)[:3], (*axis, 0.0)[:3]
        half = radians(self.angle / 2) + SLACK
        along, across = x * u + y * v + z * w, x * v - y * u
        if not w and type(z) is float and not z:
            return bool(abs(across) * cos(half) <= along * sin(half))
        if self.angle == 180:
            return bool(along >= 0)
        square = across**2 + (y * w - z * v) ** 2 + (z * u - x * w) ** 2
        excess = square * cos(half) ** 2 - (along * sin(half)) ** 2
        return bool(along >= 0 and excess <= 0 if self.angle < 180 else along >= 0 or excess >= 0)

    def description(self) -> dict[str, Any]:
        facing = {} if self.facing is None else {"facing": self.facing}
        return {**self.around.description(), "angle": self.angle, **facing}

    def __repr__(self) -> str:
        facing = "" if self.facing is None else f", facing={self.facing}"
        return f"{repr(self.around)[:-1]}, angle={self.angle:g}{facing})"


class Visible(View):
    def __init__(self, observer: Any, walls: Any) -> None:
        from actorsim.core.space import sight

        super().__init__(Within(inf, observer, "visible()"))
        self.walls = walls if isinstance(walls, Navigator) else sight.Geometries(walls)
        if (clock := kernel.innermost()) is not None:
            self.obstacles(clock, self.floor_of(self.circle(clock)[0]))

    def floor_of(self, point: Point) -> int:
        return self.walls._floor_at((*point, 0.0)[2]) if isinstance(self.walls, Navigator) else 0

    def floor_at(self, moment: Moment, course: Any) -> int:
        """The floor of a point or a course. The next change of floor is noted in `moment`."""
        point, velocity, corner = courses.motion_at(course, moment.time)
        if moment.origin is not None and len(point) == 3:
            moment.note_corner(corner)
            climb = velocity[2]
            point = (0, 0, moment.line(point[2] - climb * (moment.time - moment.origin), climb))
        return self.floor_of(point)

    def obstacles(self, clock: kernel.Clock, floor: int) -> Any:
        from actorsim.core.space import sight

        if (space := spaces.space_of(clock)).curvature:
            raise ValueError(
                "visible() needs straight walls and sight lines, which the Earth has not. Project "
                "the site to metres, and model it on the plane."
            )
        walls = self.walls._walls_on(floor) if isinstance(self.walls, Navigator) else self.walls
        return sight.obstacles_of(walls, space)

    def select(self, states: list[ActorState]) -> list[ActorState]:
        if not (states := self.around.select(states)):
            return states
        point = self.circle(states[0].clock)[0]
        floor, targets = self.floor_of(point), [motion.whereabouts(state) for state in states]
        clear = self.obstacles(states[0].clock, floor).are_clear(point, targets)
        return [
            state
            for state, target, is_clear in zip(states, targets, clear, strict=True)
            if is_clear and self.floor_of(target) == floor
        ]

    def holds_at(self, moment: Moment, state: ActorState) -> bool:
        course, target = self.course(state.clock), state.values["position"]
        floor = self.floor_at(moment, course)
        return (
            self.around.holds_at(moment, state)
            and self.floor_at(moment, target) == floor
            and self.obstacles(state.clock, floor).is_clear_at(moment, course, target)
        )

    def logged(self, clock: kernel.Clock, log: kernel.Observer) -> dict[str, Any]:
        """Log the walls if they are new, and describe the view by their number."""
        observer = {"centre": self.around.point} if self.actor is None else {"of": self.actor.name}
        if isinstance(self.walls, Navigator):
            return {**observer, "map": self.walls._log_map(log)}
        return {**observer, "walls": self.walls.log(clock, log)}

    def __repr__(self) -> str:
        return f"visible({self.observer()})"
