"""The probe, through which a condition reads the run while it is evaluated.

It shows each value as it will be at a `Moment`, as a curve if the moment has an origin, and it
notes what was read. A new kind of changing value takes part in three steps:

1. Its `State` sets `announces_changes = True`, is read through `for_read()`, and calls
   `clock.announce(state)` after each change. `clock.is_waited_on(state)` says if its timer matters,
   and `has_timer = True` that it next changes at `due`, so those who wait on it are not blocked.
2. It works out its value from positions, attributes and `now()` with ordinary arithmetic. These
   are curves in a condition, so `floor(x / cell)` alone finds the time at which a cell is left.
3. Anything else that depends on time takes the time from `clock.probe.ahead()`, and notes on that
   moment when its value will next change.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any, NoReturn

from actorsim.core.actors.fields import Field, LinearField
from actorsim.core.actors.state import ActorState, is_actor, state_of
from actorsim.core.base.curves import Changing, Moment, Unsolvable, is_fixed
from actorsim.core.base.varying import Ramp, Varying, is_changing, value_at
from actorsim.core.query import expressions as ex
from actorsim.core.query.expressions import Expression
from actorsim.core.query.terms import Area, IsA
from actorsim.core.sensing import solving
from actorsim.core.sensing.reach import Reach
from actorsim.core.sensing.readers import Reader, Source
from actorsim.core.sensing.tracking import tracker_of
from actorsim.core.space import courses, crossings, geometry, motion, spaces
from actorsim.core.space.displacements import has_curves, step_between


class AttributeSource(Source):
    def __init__(self, table: dict[Any, Any], state: ActorState, name: str) -> None:
        super().__init__(table, (state, name))
        self.state, self.name = state, name
        if state.watches is None:
            state.watches = {}
        state.watches[self] = None

    def reconsider(self, name: str) -> None:
        if name == self.name:
            self.changed()

    def close(self) -> None:
        super().close()
        assert self.state.watches is not None
        del self.state.watches[self]


class Probe:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.clock = reader, reader.clock
        self.reach = Reach(reader)
        self.moment = Moment(self.clock.now)
        # Whether anything was read that changes with time alone.
        self.is_changing = False

    def ahead(self) -> Moment:
        """The moment for which to give a value that changes with time."""
        self.is_changing = True
        return self.moment

    def now(self) -> Any:
        moment = self.ahead()
        return moment.time if moment.origin is None else moment.line(moment.origin, 1.0)

    # What was read

    def note_value(self, value: Any) -> None:
        self.reach.note(value)

    def note_state(self, state: Any) -> None:
        if getattr(state, "announces_changes", False):
            self.follow(self.clock.sources, state)
        elif not isinstance(state, ActorState) and not self.reader.is_polled:
            self.reader.poll()

    def follow(self, table: dict[Any, Source], key: Any) -> None:
        self.reader.follow(table.get(key) or Source(table, key))

    def note_attribute(self, state: ActorState, name: str) -> None:
        if not self.reader.is_polled:
            table = self.reader.run.attributes
            self.reader.follow(table.get((state, name)) or AttributeSource(table, state, name))

    def note_query(
        self, kind: type, terms: tuple[Expression, ...]
    ) -> tuple[tuple[Expression, ...], list[Expression]]:
        """Note a query. Gives the terms that indexes can serve at any moment, and the others."""
        kinds = [kind]
        for each in kinds:
            kinds += type.__subclasses__(each)
        steady, others = [], []
        for term in terms:
            is_simple = term.as_bound is not None or isinstance(term, ex.Attribute | IsA)
            fields = [getattr(each, name, None) for name in ex.names_in(term) for each in kinds]
            if is_simple and all(map(is_steady, fields)):
                steady.append(term)
            else:
                others.append(term)
        if not self.reader.is_polled:
            queried = tracker_of(self.clock).queried
            for name in ["", *[name for term in steady for name in ex.names_in(term)]]:
                self.follow(queried.setdefault(name, {}), kind)
            self.reach.note_all([*kinds, *others])
        return tuple(steady), others

    # Values

    def read(self, state: ActorState, name: str, value: Any) -> Any:
        if not self.reader.is_polled:
            self.note_attribute(state, name)
            if not isinstance(value, Varying):
                self.reach.note(value)
        if not isinstance(value, Varying):
            return value
        if state.frozen_at is not None or self.moment.time >= value.ends:
            return value.at(self.moment.time if state.frozen_at is None else state.frozen_at)
        seen = solving.future_value(state, value, self.ahead())
        if isinstance(value, Ramp) or self.moment.origin is None:
            return seen
        return (OnEarth(), OnEarth(), *seen[2:]) if spaces.space_of(self.clock).curvature else seen

    def course_of(self, place: Any) -> Any:
        """The course or the point of an actor or a place. A point may have changing coordinates."""
        if is_actor(place) and "position" in (state := state_of(place)).values:
            self.note_attribute(state, "position")
            course = state.values["position"]
            if state.frozen_at is not None:
                return value_at(course, state.frozen_at)
            self.is_changing |= is_changing(course, self.moment.time)
            return course
        point = place.position if is_actor(place) else place
        if isinstance(point, tuple | list) and has_curves(point) and len(point) in (2, 3):
            return tuple(point)
        return spaces.space_of(self.clock).checked(geometry.locate(point, "a place"), "a place")

    def time_of_velocity(self, state: ActorState) -> float:
        course = self.course_of(state.handle)
        if self.moment.origin is not None and is_changing(course, self.moment.time):
            if spaces.space_of(self.clock).curvature:
                raise Unsolvable("on the Earth a velocity turns as its actor goes")
            self.moment.note_corner(course.leg_at(self.moment.time)[1])
        return self.moment.time

    def is_in(self, area: Area, state: ActorState) -> bool:
        self.note_attribute(state, "position")
        actors = [state.handle] if area.actor is None else [state.handle, area.actor]
        if all("position" in state_of(actor).values for actor in actors):
            for actor in actors:
                self.course_of(actor)
            if state.frozen_at is None:
                return area.holds_at(self.moment, state)
        # A position that is a property, or a snapshot's, is refused if what it needs is changing.
        self.reach.note_names(["position"])
        return bool(area.select([state]))

    def displacement(self, a: Any, b: Any) -> tuple[Any, ...]:
        return step_between(
            spaces.space_of(self.clock), self.moment, self.course_of(a), self.course_of(b)
        )

    def distance(self, a: Any, b: Any) -> Any:
        space, moment = spaces.space_of(self.clock), self.moment
        ends = self.course_of(a), self.course_of(b)
        if any(map(has_curves, ends)):
            return length_of(step_between(space, moment, *ends))
        if moment.origin is not None and any(is_changing(end, moment.time) for end in ends):
            return Distance(space, moment, ends)
        return space.separation(*[value_at(end, moment.time) for end in ends])

    def nearest(self, actors: list[Any], to: Any) -> Any:
        self.reach.note_names(["position"])
        placed = [
            actor
            for actor in actors
            if not (is_actor(to) and actor == to) and self.has_place(state_of(actor))
        ]
        return min(placed, key=lambda actor: self.distance(actor, to), default=None)

    def has_place(self, state: ActorState) -> bool:
        self.note_attribute(state, "position")
        return "position" in state.values or motion.whereabouts(state) is not None


def is_steady(member: Any) -> bool:
    return isinstance(member, Field) and not isinstance(member, LinearField | motion.PositionField)


def length_of(step: tuple[Any, ...]) -> Any:
    return sum([axis * axis for axis in step]) ** 0.5


class Distance(Changing):
    """A changing distance. Its comparison with a number is solved as a watch's is, in any space."""

    def __init__(self, space: spaces.Space, moment: Moment, ends: tuple[Any, Any]) -> None:
        self.space, self.moment, self.ends = space, moment, ends

    @cached_property
    def formula(self) -> Any:
        return length_of(step_between(self.space, self.moment, *self.ends))

    def __add__(self, other: Any) -> Any:
        return self.formula + other

    def __mul__(self, other: Any) -> Any:
        return self.formula * other

    def __rtruediv__(self, other: Any) -> Any:
        return other / self.formula

    def value(self) -> float:
        return self.space.separation(*[value_at(end, self.moment.time) for end in self.ends])

    def compare(self, other: Any, once_passed: bool = False) -> float:
        if not is_fixed(other):
            return Changing.compare(self, other, once_passed)
        if not float(other) >= 0:
            return -float(other)
        (one, two), radius = self.ends, float(other)
        sign = crossings.beyond(self.space, self.moment, one, two, radius)
        if self.moment.is_tie and self.stays_at(radius):
            # A watch counts these as inside, but here the two sides are simply equal.
            return 0.0
        return sign

    def stays_at(self, radius: float) -> bool:
        one, two = [courses.motion_at(end, self.moment.time)[1] for end in self.ends]
        is_rigid = spaces.flat_separation(one, two) <= 1e-13 * sum(map(abs, one))
        return is_rigid and abs(self.value() - radius) <= 1e-12 * radius + self.space.precision


class OnEarth(Changing):
    """The latitude or the longitude of an actor that moves."""

    def refuse(self, *others: Any, **options: Any) -> NoReturn:
        raise Unsolvable("latitude and longitude change at no steady rate")

    __add__ = __mul__ = value = sign = refuse
