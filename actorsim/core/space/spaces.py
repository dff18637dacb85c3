"""The space of a run: what distance, motion, indexes and watches ask about geometry."""

from __future__ import annotations

from math import dist, inf, remainder
from typing import Any

from actorsim.core.base.checks import finite
from actorsim.core.log import records
from actorsim.core.space import courses
from actorsim.core.space.courses import Course, Point
from actorsim_clock import kernel


class Space:
    """The plane, with an optional height. Other spaces override what differs.

    A vector has as many parts as the points that it joins, and a missing third counts as 0.
    """

    # One over the radius of the world; and how well lengths are known, apart from rounding.
    curvature = precision = 0.0

    @property
    def periods(self) -> tuple[float, float]:
        """The lengths after which x and y wrap round. Both are infinite, except on a torus."""
        return inf, inf

    def __repr__(self) -> str:
        return "the plane"

    def description(self) -> dict[str, Any]:
        """The space as the log records it."""
        return {"kind": "plane"}

    def checked(self, point: Point, what: str) -> Point:
        """`point` in its usual form, or an error that calls it `what`."""
        return point

    def separation(self, a: Point, b: Point) -> float:
        """The shortest distance between two points."""
        return flat_separation(a, b)

    def displacement(self, a: Point, b: Point) -> Point:
        """The shortest way from `a` to `b`. Its length is their separation."""
        if len(a) == len(b) == 2:
            return b[0] - a[0], b[1] - a[1]
        return difference(a, b)

    def displaced(self, point: Point, step: Point) -> Point:
        """The point that `step` leads to from `point`."""
        return courses.shifted(point, step, 1.0)

    def heading(self, start: Point, step: Point, share: float) -> Point:
        """`step`, turned as it points at the fraction `share` of the way from `start`."""
        return step

    def relative(self, a: Point, a_velocity: Point, b: Point, b_velocity: Point) -> tuple[Any, Any]:
        """The place and the velocity of `b` as `a` sees them, each with three parts."""
        return difference(a, b), difference(a_velocity, b_velocity)

    def until_seam(self, apart: Point, velocity: Point) -> float:
        """How long a relative motion stays straight, before another way round is shorter."""
        return inf

    def straight_for(self, apart: Point, velocity: Point, radius: float) -> float:
        """As `until_seam`, but only for telling whether two are within `radius`."""
        return inf

    def embedded(self, point: Point) -> Point:
        """Cartesian coordinates for a spatial index. They never overstate a distance."""
        return point

    def images(self, point: Point, reach: float) -> list[Point]:
        """The embedded point and its periodic images, for a search of radius `reach`."""
        return [self.embedded(point)]

    def path(self, since: float, points: list[Point], speed: float) -> courses.Path:
        """The course through `points` by the shortest ways, from the time `since`."""
        return courses.Path(since, points, speed)

    def drift(self, since: float, start: Point, velocity: Point) -> Course:
        """The course at a constant velocity, from the time `since`."""
        return courses.Drift(since, start, velocity)


class Torus(Space):
    """A rectangle from (0, 0) whose opposite edges are joined. Pass it to `space`.

    Positions wrap, except for a third coordinate, and `move` takes the short way. A polygon's
    corners are not wrapped, so with a width of 100, one from x=90 to x=110 lies across the seam. It
    may reach at most three times round.

    Attributes:
        width: Its extent in x.
        height: Its extent in y.
    """

    width: float
    height: float

    def __init__(self, width: float, height: float) -> None:
        self.width = finite(width, "the width of a Torus")
        self.height = finite(height, "the height of a Torus")
        if self.width <= 0 or self.height <= 0:
            raise ValueError(
                f"a Torus needs a width and a height above zero, not {width!r} and {height!r}"
            )

    @property
    def periods(self) -> tuple[float, float]:
        return self.width, self.height

    def __repr__(self) -> str:
        return f"Torus({self.width:g}, {self.height:g})"

    def description(self) -> dict[str, Any]:
        return {"kind": "torus", "width": self.width, "height": self.height}

    def checked(self, point: Point, what: str) -> Point:
        return wrapped(point, self.width, self.height)

    def separation(self, a: Point, b: Point) -> float:
        step = self.displacement(a, b)
        return dist(step, (0.0,) * len(step))

    def displacement(self, a: Point, b: Point) -> Point:
        x, y = remainder(b[0] - a[0], self.width), remainder(b[1] - a[1], self.height)
        return (x, y) if len(a) == len(b) == 2 else (x, y, height(b) - height(a))

    def displaced(self, point: Point, step: Point) -> Point:
        return self.checked(courses.shifted(point, step, 1.0), "")

    def relative(self, a: Point, a_velocity: Point, b: Point, b_velocity: Point) -> tuple[Any, Any]:
        apart, velocity = [*self.displacement(a, b), 0.0][:3], difference(a_velocity, b_velocity)
        for axis, size in enumerate((self.width, self.height)):
            # Half way round and parting is the same as closing from the other side.
            if apart[axis] * velocity[axis] > 0 and abs(apart[axis]) > size * (0.5 - 1e-14):
                apart[axis] -= size if apart[axis] > 0 else -size
        return apart, velocity

    def until_seam(self, apart: Point, velocity: Point) -> float:
        time = inf
        for axis, size in enumerate((self.width, self.height)):
            if velocity[axis]:
                edge = size / 2 if velocity[axis] > 0 else -size / 2
                time = min(time, (edge - apart[axis]) / velocity[axis])
        return time

    def straight_for(self, apart: Point, velocity: Point, radius: float) -> float:
        time, least, most = self.until_seam(apart, velocity), 0.0, 0.0
        for axis, size in enumerate((self.width, self.height)):
            if velocity[axis]:
                most += (size / 2) ** 2
            else:
                least += apart[axis] ** 2
        if apart[2] * velocity[2] >= 0:
            least += apart[2] ** 2
        # Those in parallel lanes may go round for ever with no change.
        is_always = not velocity[2] and least + most < radius * radius
        return inf if is_always or least > radius * radius * (1 + 1e-9) else time

    def images(self, point: Point, reach: float) -> list[Point]:
        xs, ys = around(point[0], reach, self.width), around(point[1], reach, self.height)
        if len(xs) == len(ys) == 1:
            return [point]
        return [(x, y, *point[2:]) for x in xs for y in ys]

    def path(self, since: float, points: list[Point], speed: float) -> courses.Path:
        return courses.CurvedPath(since, points, speed, self)

    def drift(self, since: float, start: Point, velocity: Point) -> Course:
        return courses.Carried(courses.Drift(since, start, velocity), (0.0,) * len(start), self)


def wrapped(point: Point, width: float, depth: float) -> Point:
    x, y = point[0], point[1]
    # Twice, as a tiny negative number wraps to the size itself.
    if not (0 < x < width and 0 < y < depth):
        return (x % width % width, y % depth % depth, *point[2:])
    return point


def wrapped_square(dx: float, dy: float, width: float, depth: float) -> float:
    """The square of the shortest length of the step (dx, dy) on a torus."""
    dx, dy = dx % width, dy % depth
    if width - dx < dx:
        dx = width - dx
    if depth - dy < dy:
        dy = depth - dy
    return dx * dx + dy * dy


def around(coordinate: float, reach: float, size: float) -> list[float]:
    """A coordinate, and its periodic images across any edge that is within `reach`."""
    found = [coordinate]
    if coordinate - reach <= 0:
        found.append(coordinate + size)
    if coordinate + reach >= size:
        found.append(coordinate - size)
    return found


def height(point: Point) -> float:
    return point[2] if len(point) == 3 else 0.0


def difference(a: Point, b: Point) -> Point:
    return b[0] - a[0], b[1] - a[1], height(b) - height(a)


def flat_separation(a: Point, b: Point) -> float:
    if len(a) == len(b):
        return dist(a, b)
    return dist((*a, 0.0)[:3], (*b, 0.0)[:3])


PLANE = Space()


class Setting(kernel.State):
    """The space of a real run, and of its rehearsals."""

    def __init__(self, clock: kernel.Clock) -> None:
        kernel.State.__init__(self, clock)
        self.space = PLANE
        self.is_in_use = False


def setting_of(clock: kernel.Clock) -> Setting:
    while clock.parent is not None:
        clock = clock.parent
    setting: Setting = kernel.part(clock, Setting)
    return setting


def space_of(clock: kernel.Clock | None) -> Space:
    return PLANE if clock is None else setting_of(clock).space


def space_in_use(clock: kernel.Clock) -> Space:
    """As `space_of`, and from now on the space cannot be changed."""
    setting = setting_of(clock)
    if clock.parent is None:
        setting.is_in_use = True
    return setting.space


def space(space: Space | None = None) -> Space:
    """Set the run's space, and return it. With no argument, return the present one.

    Distance, motion, patterns, watches and rehearsals all follow it. Maps need the plane, which is
    the default.

    Args:
        space: A `Torus` or the `Earth`.

    Raises:
        RuntimeError: The run already has a position, a watch or a layer.
    """
    clock = kernel.running("space()")
    setting = setting_of(clock)
    if space is None:
        return setting.space
    if not isinstance(space, Space):
        raise TypeError(f"space() takes sim.Torus(width, height) or sim.Earth(), not {space!r}")
    if setting.is_in_use or clock.parent is not None:
        raise RuntimeError(
            f"it is too late to change the space from {setting.space!r}. Call sim.space() at the "
            "top of the model, before any actor has a position and before any watch or layer."
        )
    setting.space = space
    if clock.observer is not None:
        clock.observer.add(records.Space, None, (space.description(),))
    return space
