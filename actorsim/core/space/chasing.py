"""`chase`: pursuit by interception, which steers for where the target will be."""

from __future__ import annotations

from math import hypot, inf, isfinite
from typing import Any

from actorsim.core.actors.state import ActorState, live_state
from actorsim.core.base import curves, varying, waiting
from actorsim.core.base.checks import finite, not_negative
from actorsim.core.log import records
from actorsim.core.space import courses, motion, spaces
from actorsim.core.space.courses import Point
from actorsim.core.space.geometry import Placed
from actorsim.core.space.spaces import Space
from actorsim_clock import kernel

# Actors that chase each other in a ring might answer each other's turns for ever.
TURNS_IN_AN_INSTANT = 8
# How long a chase may be hopeless. Its legs grow, and would soon pass the largest float.
FOR_EVER = 1e30


class Chase(kernel.Wait):
    """The wait of `chase()`. A chase is hopeless while the target's course allows no meeting."""

    def __init__(self, chaser: ActorState, target: ActorState, speed: float, within: float) -> None:
        self.prepare(chaser.clock)
        if chaser is target:
            raise ValueError(f"{chaser.name} cannot chase itself")
        here, there = motion.own_position(chaser), motion.own_position(target)
        motion.check_dimensions(chaser, here, there, f"position of {target.name}")
        self.chaser, self.target = chaser, target
        self.speed = motion.checked_speed(chaser, speed, "chase()")
        self.within = finite(not_negative(within, "within= in chase()"), "within= in chase()")
        self.space = spaces.space_of(self.clock)
        self.steering = Steering(self)
        self.path: courses.Path | None = None
        self.turned_at, self.turns, self.record = -inf, 0, -1
        self.is_over = self.is_hopeless = False

    def begin(self) -> None:
        motion.refuse_if_steered(self.chaser, "chase()")
        self.since = self.clock.now
        if self.clock.observer is not None:
            fields = (self.target.name, self.speed, self.within)
            self.record = self.clock.observer.add(records.Chase, self.chaser.name, fields)
        if self.target.watches is None:
            self.target.watches = {}
        self.target.watches[self] = None
        self.chaser.impose(self)
        self.steer()

    def reconsider(self, name: str) -> None:
        if name != "position" or self.is_over:
            return
        self.is_hopeless = False
        if self.steering.live:
            return
        now = self.clock.now
        if now != self.turned_at or self.turns < TURNS_IN_AN_INSTANT:
            self.since = now
            self.clock.discard(self.steering)
            self.steering = Steering(self)
            self.clock.schedule_at(now, self.steering)

    def steer(self) -> None:
        now, space = self.clock.now, self.space
        self.turns = self.turns + 1 if now == self.turned_at else 1
        self.turned_at = now
        here, course = self.chaser.read("position"), self.target.values["position"]
        there, velocity, _ = courses.motion_at(course, now)
        distance = space.separation(here, there)
        speeds = self.speed + hypot(*velocity)
        error = space.precision + 4 * curves.ROUNDING * (hypot(*here) + distance + speeds * now)
        is_near = distance <= self.within + error
        # Only rounding brings a hopeless chase near, at a time so late that it swallows the gap.
        if self.is_hopeless and (is_near or now - self.since > FOR_EVER):
            self.is_over = True
            self.wake()
            return
        if is_near:
            self.is_over = True
            self.stand_at(here if distance <= self.within else self.short_of(here, there))
            self.wake()
            return
        time = inf
        if not self.is_hopeless:
            time = interception(space, here, course, now, self.speed, self.within)
        self.is_hopeless = time == inf
        if time < inf:
            goal = self.short_of(here, varying.value_at(course, time))
        else:
            # Each leg is longer than the last, so a hopeless chase costs few events.
            length = max(distance, self.speed * (now - self.since) / 2)
            step = tuple(part * (length / distance) for part in space.displacement(here, there))
            goal = space.displaced(here, step)
        path = space.path(now, [here, goal], self.speed)
        if isfinite(path.ends):
            self.path = path
            self.chaser.fields["position"].store(self.chaser, path)
            self.clock.schedule_at(
                path.ends if time == inf else max(time, path.ends), self.steering
            )

    def short_of(self, here: Point, there: Point) -> Point:
        """The point on the way from `here` that is `within` from `there`, and no further."""
        distance = self.space.separation(here, there)
        if distance <= self.within:
            return here
        back, share = self.space.displacement(there, here), self.within / distance
        for trim in (0, *(2.0**power for power in range(-52, 0, 4))):
            point = self.space.displaced(there, tuple(part * share * (1 - trim) for part in back))
            if self.space.separation(point, there) <= self.within:
                return point
        return there

    def stand_at(self, point: Point) -> None:
        if self.chaser.values["position"] != point:
            self.chaser.fields["position"].store(self.chaser, point)

    def commit(self) -> None:
        self.end("withdrawn" if self.is_hopeless else "done")
        if self.is_hopeless:
            raise RuntimeError(
                f"at speed {self.speed:g}, {self.chaser.name} can never catch {self.target.name}, "
                "which keeps its course for ever. Give chase() a timeout, or the run an until=."
            )

    def withdraw(self) -> None:
        self.end("withdrawn")

    def end(self, outcome: str) -> None:
        assert self.target.watches is not None
        del self.target.watches[self]
        self.chaser.lift(self)
        self.clock.discard(self.steering)
        if self.chaser.values["position"] is self.path:
            self.stand_at(self.chaser.read("position"))
        if self.clock.observer is not None:
            self.clock.observer.add(records.ChaseEnd, self.chaser.name, (self.record, outcome))

    def yield_to(self, fork: ActorState, name: str) -> None:
        if name == "position":
            motion.leave_path(fork, self, self.path)

    def is_blocked(self, known: object) -> bool:
        return False

    def describe(self) -> str:
        return f"its chase of {self.target.name}"


class Steering(kernel.Entry):
    """The next time at which a chase steers."""

    def __init__(self, chase: Chase) -> None:
        super().__init__()
        self.chase = chase

    def __repr__(self) -> str:
        return f"{self.chase.chaser.name}, in {self.chase.describe()}"

    def fire(self) -> None:
        chase = self.chase
        chase.clock.discard(self)
        # Something else may have taken over in the instant that a leg ended.
        if chase.chaser.values["position"] is not chase.path:
            motion.refuse_if_steered(chase.chaser, "chase()")
        chase.steer()


def interception(
    space: Space, here: Point, course: Any, start: float, speed: float, within: float
) -> float:
    """The first time that a chaser leaving `here` at `start` can be `within` of `course`."""

    def shortfall(time: float) -> float:
        reach = within + speed * (time - start)
        return space.separation(here, varying.value_at(course, time)) - reach

    time = start
    while True:
        there, velocity, corner = courses.motion_at(course, time)
        apart, closing = space.relative(there, velocity, here, (0.0, 0.0))
        distance, reach = hypot(*apart), within + speed * (time - start)
        is_climbing_away = apart[2] * closing[2] >= 0 and abs(closing[2]) >= speed
        if corner == inf and is_climbing_away and abs(apart[2]) >= reach:
            # On a torus the target would otherwise be followed round for ever.
            return inf
        # The roots of this quadratic are the times at which the distance equals the reach.
        terms = [
            (distance - reach) * (distance + reach),
            2 * (sum([a * b for a, b in zip(apart, closing, strict=True)]) - reach * speed),
            (hypot(*closing) - speed) * (hypot(*closing) + speed),
        ]
        if abs(terms[2]) <= curves.ROUNDING * speed * speed:
            del terms[2]
        waits = (
            [wait for wait in curves.roots_and_turns(terms) if wait > 0] if any(terms[1:]) else []
        )
        wait = min([*waits, space.until_seam(apart, closing)])
        if space.curvature and any(velocity):
            wait = min(wait, 0.02 / space.curvature / hypot(*velocity))
        later = max(min(time + wait, corner), time + curves.ROUNDING * time)
        if later == inf:
            return inf
        error = space.precision + curves.ROUNDING * (hypot(*there) + distance + speed * later)
        if abs(left := shortfall(later)) <= error:
            return later
        if left < 0:
            return curves.boundary(lambda time: shortfall(time) <= 0, time, later)
        time = later


def chase(
    actor: Placed, target: Placed, *, speed: float, within: float = 0, timeout: float | None = None
) -> kernel.Waiting[None]:
    """Move an actor until it meets another.

    It steers for the earliest meeting with the target's present course, corners included, and
    afresh whenever that changes. If it can never catch up, it heads for where the target is, in
    ever longer legs: give such a chase a timeout, or it ends in an error. An interrupt leaves the
    chaser where it is.

    Args:
        actor: The chaser.
        target: The actor to meet. One that has stopped is chased to where it stands.
        speed: The distance per unit of time.
        within: The distance from the target at which the chase ends.
        timeout: The longest chase, after which it raises `TimeoutError`.
    """
    motion.check_actor(actor, "the chaser in chase()")
    motion.check_actor(target, "the target of chase()")
    wait = Chase(live_state(actor), motion.living(target), speed, within)
    return waiting.called("chase", waiting.waiting(wait, timeout, None, None))
