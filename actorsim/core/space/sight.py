"""Line of sight: whether walls come between two points, and when that may change as they move.

Heights play no part. numpy and shapely are slow to import, so this module is loaded on first use.
"""

from __future__ import annotations

from math import ceil, floor, hypot, inf
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from actorsim.core.base.curves import ROUNDING, Moment
from actorsim.core.base.varying import value_at
from actorsim.core.log import records
from actorsim.core.space import courses
from actorsim.core.space.courses import Point
from actorsim.core.space.geometry import as_point
from actorsim.core.space.spaces import Space
from actorsim_clock import kernel

# The share of the walls' extent by which a sight line stops short, so that one on a wall is seen.
SLACK = 1e-9
# With no more edges than this, looking for the near ones costs more than solving for all.
FEW = 256

# For each holder of walls, by the periods of the space. A map's are prepared only once.
PREPARED: WeakKeyDictionary[Any, dict[tuple[float, float], Obstacles]] = WeakKeyDictionary()


class Geometries:
    """Walls that the user gave as such. Like those of a map, they have `shapes`."""

    def __init__(self, given: Any) -> None:
        try:
            walls = [given] if isinstance(given, shapely.Geometry) else given
            shapes = [w if isinstance(w, shapely.Geometry) else line_through(w) for w in walls]
        except (TypeError, ValueError):
            raise TypeError(
                "walls= in visible() takes a map, shapely geometries, or lines through two or more "
                f"points, as in walls=[[(0, 0), (9, 0)]], not {given!r:.80}"
            ) from None
        self.shapes = np.array(shapes, dtype=object)
        for shape in self.shapes[~shapely.is_valid(self.shapes)]:
            raise ValueError(
                f"a wall in visible() is not a valid shape: {shapely.is_valid_reason(shape)}. "
                "Correct it, or pass it through shapely.make_valid()."
            )
        while (shapely.get_type_id(self.shapes) >= shapely.GeometryType.MULTIPOINT).any():
            self.shapes = shapely.get_parts(self.shapes)
        self.shapes = shapely.force_2d(self.shapes[~shapely.is_empty(self.shapes)])

    def log(self, clock: kernel.Clock, log: kernel.Observer) -> int:
        """The number of the record of these walls, which equal walls share."""
        numbers = kernel.part(clock, LoggedWalls).numbers
        if (key := b"".join(shapely.to_wkb(self.shapes))) not in numbers:
            lines = [shapely.get_coordinates(line).tolist() for line in outlines(self.shapes)]
            numbers[key] = log.add(records.Walls, None, (lines,))
        return numbers[key]


class LoggedWalls(kernel.State):
    def __init__(self, clock: kernel.Clock) -> None:
        super().__init__(clock)
        self.numbers: dict[bytes, int] = {}


def outlines(shapes: Any) -> Any:
    """The points and lines among `shapes`, and the rings of the polygons."""
    is_area = shapely.get_dimensions(shapes) == 2
    return np.append(shapes[~is_area], shapely.get_rings(shapes[is_area]))


def line_through(points: Any) -> shapely.Geometry:
    first, second, *others = [as_point(point, "a point of a wall") for point in points]
    return shapely.make_valid(shapely.LineString([first, second, *others]))


def obstacles_of(walls: Any, space: Space) -> Obstacles:
    prepared = PREPARED.setdefault(walls, {})
    if space.periods not in prepared:
        prepared[space.periods] = Obstacles(walls.shapes, space)
    return prepared[space.periods]


class Obstacles:
    """Points, lines and polygons that block sight, and their edges, with x + iy for a point."""

    def __init__(self, shapes: Any, space: Space) -> None:
        self.space = space
        if len(shapes) and space.periods[0] < inf:
            shapes = tiled(shapes, *space.periods)
        self.shapes = shapely.STRtree(shapes)
        shapely.prepare(shapes)
        xy, line = shapely.get_coordinates(outlines(shapes), return_index=True)
        # Each corner begins an edge. That of a line's last corner has no length.
        ends = np.arange(len(xy))
        ends[:-1] += line[:-1] == line[1:]
        self.starts = xy[:, 0] + 1j * xy[:, 1]
        self.edges = self.starts[ends] - self.starts
        edges: Any = shapely.linestrings(np.stack([xy, xy[ends]], axis=1))
        self.index = shapely.STRtree(edges)
        self.size = hypot(*np.ptp(xy, axis=0)) if len(xy) else 0.0
        # A line that is off a wall by no more than rounding touches it.
        self.error = 2 * ROUNDING * float(np.abs(xy).max(initial=1e-100))

    def are_clear(self, observer: Point, targets: list[Point]) -> list[bool]:
        """For each of `targets`, whether the shortest way to it touches no wall."""
        steps = np.array([self.space.displacement(observer, each)[:2] for each in targets])
        slack = SLACK * self.size + 64 * self.error
        short = steps * (slack / np.maximum(np.hypot(*steps.T), 2 * slack))[:, None]
        ends = np.stack([short, steps - short], axis=1) + observer[:2]
        clear = np.ones(len(targets), dtype=bool)
        clear[self.shapes.query(shapely.linestrings(ends), "dwithin", self.error)[0]] = False
        return clear.tolist()

    def is_clear_at(self, moment: Moment, observer: Any, target: Any) -> bool:
        """As `are_clear`, for points or courses. The next possible change is noted in `moment`."""

        def is_clear(time: float) -> bool:
            return self.are_clear(value_at(observer, time), [value_at(target, time)])[0]

        time = moment.time
        a, a_velocity, a_corner = courses.motion_at(observer, time)
        b, b_velocity, b_corner = courses.motion_at(target, time)
        moment.note_corner(min(a_corner, b_corner))
        speed = hypot(*a_velocity[:2]) + hypot(*b_velocity[:2])
        if moment.origin is None or not speed or not len(self.starts):
            return is_clear(time)
        apart, closing = self.space.relative(a, a_velocity, b, b_velocity)
        start, velocity = complex(*a[:2]), complex(*a_velocity[:2])
        line, rate = complex(*apart[:2]), complex(*closing[:2])
        stride = max(abs(line), self.size / 32) or 1.0
        span, near = self.edges_near(start, velocity, line, rate, stride / speed)
        span = min(span, self.space.until_seam(apart, closing))
        waits = contacts(self.starts[near] - start, self.edges[near], velocity, line, rate)
        # Rounding leaves the contact at hand a little ahead.
        least = 4 * ROUNDING * (time + (abs(start) + abs(line)) / speed)
        wait = float(waits[waits > least].min(initial=span))
        moment.note(time + wait)
        lasts = min(wait, stride / speed, a_corner - time, b_corner - time)
        now, after = is_clear(time), is_clear(time + lasts / 2)
        if now is not after:
            moment.tie(0.0)
        return after if moment.is_after else now

    def edges_near(
        self, start: complex, velocity: complex, line: complex, rate: complex, span: float
    ) -> tuple[float, Any]:
        """A time, which may be `span`, and the edges that the sight line could meet within it."""
        if (period := min(self.space.periods)) < inf:
            # The tiles reach only so far.
            span = min(span, period / 4 / (abs(velocity) + abs(rate)))
        elif len(self.starts) <= FEW or abs(line) + abs(start - self.starts[0]) > 3 * self.size:
            return inf, slice(None)
        moved = start + velocity * span
        swept = np.array([start, start + line, moved, moved + line + rate * span])
        box = shapely.box(swept.real.min(), swept.imag.min(), swept.real.max(), swept.imag.max())
        return span, self.index.query(box, "dwithin", 4 * self.error)


def contacts(corners: Any, edges: Any, velocity: complex, line: complex, rate: complex) -> Any:
    """The times at which a moving segment may begin or cease to touch an edge, with some others.

    The segment starts at the origin, which moves at `velocity`, and `line` changes at `rate`.
    """

    def cross(one: Any, other: Any) -> Any:
        return one.real * other.imag - one.imag * other.real

    def is_between(share: Any) -> Any:
        return abs(share.real - 0.5) <= 0.5 + 1e-6

    with np.errstate(all="ignore"):
        # The segment sweeps over a corner, at a root of a quadratic.
        a, c = cross(velocity, rate), cross(line, corners)
        b = cross(rate, corners) + cross(velocity, line)
        far = -(b + np.copysign(np.sqrt(np.maximum(b * b - 4 * a * c, 0)), b)) / 2
        times = np.stack([far / a, c / far])
        found = [times[is_between((corners - velocity * times) / (line + rate * times))]]
        for ahead, pace in (corners, velocity), (corners - line, velocity + rate):
            if pace:
                # An end of the segment crosses an edge, or meets a corner as it follows one.
                times = cross(ahead, edges) / cross(pace, edges)
                found.append(times[is_between((pace * times - ahead) / edges)])
                times = ahead / pace
                found.append(times.real[abs(times.imag) <= 1e-6 * abs(times.real)])
    return np.concatenate(found)


def tiled(shapes: Any, width: float, height: float) -> Any:
    """Periodic copies of `shapes`, over a torus's own rectangle and the eight around it."""
    west, south, east, north = shapely.total_bounds(shapes)
    if east - west > 3 * width or north - south > 3 * height:
        raise ValueError(
            f"walls that reach from ({west:g}, {south:g}) to ({east:g}, {north:g}) go more than "
            "three times round the torus. Give them in the torus's own coordinates."
        )
    copies = [
        shapely.transform(shapes, lambda xy, by=(across * width, up * height): xy + by)  # type: ignore[misc]
        for across in range(ceil(-1 - east / width), floor(2 - west / width) + 1)
        for up in range(ceil(-1 - north / height), floor(2 - south / height) + 1)
    ]
    return np.concatenate(copies)
