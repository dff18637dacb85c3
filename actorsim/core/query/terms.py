"""The terms that patterns add to expressions: being in an area, and being of a class."""

from __future__ import annotations

from itertools import compress
from typing import Any

from actorsim.core.actors import state as actors
from actorsim.core.actors.state import ActorState
from actorsim.core.base.checks import not_negative
from actorsim.core.base.curves import Moment
from actorsim.core.log.values import plain
from actorsim.core.query.expressions import Expression
from actorsim.core.space import crossings, geometry, motion, spaces, zones
from actorsim.core.space.courses import Drift, Point
from actorsim.core.space.spaces import Space
from actorsim_clock import kernel

PLANE = spaces.PLANE


class Area(Expression):
    """Being in a part of space, which goes along with `actor` if there is one."""

    actor: Any = None
    has_height = True

    def circle(self, clock: kernel.Clock) -> tuple[Point, float]:
        """The centre and the radius of the area's bounding circle now."""
        raise NotImplementedError

    def course(self, clock: kernel.Clock) -> Any:
        """The centre's course, or its point if it is fixed, as that of a snapshot is."""
        centre = None if self.actor is None else actors.state_of(self.actor)
        if centre is None or centre.frozen_at is not None:
            return self.circle(clock)[0]
        return centre.values["position"]

    def select(self, states: list[ActorState]) -> list[ActorState]:
        """The actors among `states` that are in the area now."""
        raise NotImplementedError

    def holds_at(self, moment: Moment, state: ActorState) -> bool:
        """Whether the actor will be in the area at `moment`, if no course changes first."""
        raise NotImplementedError

    def description(self) -> dict[str, Any]:
        """The area as the log records it."""
        raise NotImplementedError

    def evaluate(self, state: Any) -> Any:
        if isinstance(state, ActorState):
            probe = state.clock.probe
            return bool(self.select([state])) if probe is None else probe.is_in(self, state)
        # The solver passes a view of the actor at a moment to come.
        return "position" in state.values and self.holds_at(state.moment, state.state)


class Within(Area):
    def __init__(self, radius: float, of: Any, caller: str = "within()") -> None:
        if not ((type(radius) is float or type(radius) is int) and radius >= 0):
            not_negative(radius, f"the radius of {caller}")
        self.radius = float(radius)
        if actors.is_actor(of):
            self.actor, self.point = of, of.position
            return
        self.point = geometry.locate(of, f"of= in {caller}")
        if (clock := kernel.innermost()) is not None:
            self.circle(clock)

    def __reduce__(self) -> tuple[Any, ...]:
        return Within, (self.radius, self.point if self.actor is None else self.actor)

    def circle(self, clock: kernel.Clock) -> tuple[Point, float]:
        point: Any = self.point
        if self.actor is not None:
            state = actors.state_of(self.actor)
            point = motion.whereabouts(state)
            stored: Any = state.values.get("position")
            if state.clock is clock and point is stored:
                # A stored point has been checked already.
                return point, self.radius
        if (space := spaces.space_of(clock)) is not PLANE:
            point = space.checked(point, "the centre of within()")
        return point, self.radius

    def select(self, states: list[ActorState]) -> list[ActorState]:
        if not states:
            return states
        clock = states[0].clock
        centre, space = self.circle(clock)[0], spaces.space_of(clock)
        return in_range(states, centre, self.radius, self.left_out(), space)

    def left_out(self) -> Any:
        """The actor at the centre, which is never within its own range."""
        return None if self.actor is None else actors.state_of(self.actor).actor

    def holds_at(self, moment: Moment, state: ActorState) -> bool:
        if self.actor is not None and actors.state_of(self.actor).actor is state.actor:
            return False
        space, centre = spaces.space_of(state.clock), self.course(state.clock)
        return crossings.beyond(space, moment, state.values["position"], centre, self.radius) <= 0

    def description(self) -> dict[str, Any]:
        centre = {"centre": self.point} if self.actor is None else {"of": self.actor.name}
        return {"radius": plain(self.radius), **centre}

    def __repr__(self) -> str:
        return (
            f"within({self.radius:g}, of={self.point if self.actor is None else self.actor.name})"
        )


def in_range(
    states: list[ActorState], centre: Point, radius: float, itself: Any, space: Space
) -> list[ActorState]:
    """The actors at most `radius` from `centre`, other than `itself`."""
    found = []
    x, y, is_flat = centre[0], centre[1], space is PLANE and len(centre) == 2
    wraps = type(space) is spaces.Torus and len(centre) == 2
    width, depth = space.periods
    well_inside, well_outside = 0.999 * radius * radius - 1e-300, 1.001 * radius * radius + 1e-300
    for state in states:
        # Speed trick: most candidates are well outside or well inside, and need no exact distance.
        point, square = state.values.get("position"), well_outside
        if type(point) is tuple and is_flat and len(point) == 2:
            dx, dy = point
            square = (dx - x) * (dx - x) + (dy - y) * (dy - y)
        elif type(point) is tuple and wraps and len(point) == 2:
            dx, dy = point
            square = spaces.wrapped_square(dx - x, dy - y, width, depth)
        elif isinstance(point, Drift):
            drift: Drift = point
            elapsed = state.time() - drift.since
            dx, dy = drift.x + drift.vx * elapsed - x, drift.y + drift.vy * elapsed - y
            square = dx * dx + dy * dy
            if not (is_flat and len(drift.start) == 2):
                square = max(square, well_outside)
        if square > well_outside:
            continue
        if square < well_inside:
            if state.actor is not itself:
                found.append(state)
            continue
        if state.actor is itself or (point := motion.whereabouts(state)) is None:
            continue
        if space is PLANE:
            distance = spaces.flat_separation(point, centre)
        else:
            distance = space.separation(point, centre)
        if distance <= radius:
            found.append(state)
    return found


class Inside(Area):
    has_height = False

    def __init__(self, polygon: Any) -> None:
        self.outline = zones.Outline(polygon)
        self.last_zone: zones.Zone | None = None
        if (clock := kernel.innermost()) is not None:
            self.zone(clock)

    def zone(self, clock: kernel.Clock) -> zones.Zone:
        space, zone = spaces.space_of(clock), self.last_zone
        if zone is None or zone.space is not space:
            zone = self.last_zone = zones.zone_in(space, self.outline)
        return zone

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "last_zone": None}

    def circle(self, clock: kernel.Clock) -> tuple[Point, float]:
        zone = self.zone(clock)
        return zone.centre, zone.radius

    def select(self, states: list[ActorState]) -> list[ActorState]:
        points = [motion.whereabouts(state) for state in states]
        placed = [state for state, point in zip(states, points, strict=True) if point is not None]
        if not placed:
            return placed
        zone = self.zone(placed[0].clock)
        return list(compress(placed, zone.covering([at for at in points if at is not None])))

    def holds_at(self, moment: Moment, state: ActorState) -> bool:
        return self.zone(state.clock).holds(moment, state.values["position"])

    def description(self) -> dict[str, Any]:
        return {"polygons": self.outline.polygons}

    def __repr__(self) -> str:
        return f"inside({self.outline!r})"


class IsA(Expression):
    def __init__(self, kind: type) -> None:
        self.kind = kind

    def __reduce__(self) -> tuple[Any, ...]:
        return IsA, (self.kind,)

    def evaluate(self, state: ActorState) -> Any:
        return isinstance(state.actor, self.kind)

    def __repr__(self) -> str:
        return f"is a {self.kind.__name__}"
