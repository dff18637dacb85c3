"""Polygons as geofences: whether a point is inside, and when a course crosses an edge.

The work is done on a chart, which is a flat projection of the space. Heights play no part.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from math import ceil, floor, hypot, sqrt
from typing import Any

from actorsim.core.base import varying
from actorsim.core.base.curves import ROUNDING, Moment
from actorsim.core.space import courses, crossings
from actorsim.core.space.courses import Point
from actorsim.core.space.geometry import NOT_POINTS, as_point
from actorsim.core.space.spaces import Space, Torus

# On the Earth, in metres: the longest piece of an edge that is taken as straight on the chart;
# how far from its centre a zone may reach; and how near an edge a course is followed in chords.
PIECE, WIDEST, NEAR = 1000.0, 8e6, 50.0
# A point that is off an edge by this share of a zone's coordinates is on it, but for rounding.
SLACK = 16 * ROUNDING


class Outline:
    """A user's polygons, as rings of corners: for each, its shell and then its holes."""

    def __init__(self, given: Any) -> None:
        import shapely  # It is slow to load.

        if isinstance(given, shapely.Geometry):
            parts = list(shapely.get_parts(given))
            if shapely.is_empty(given) or any(part.geom_type != "Polygon" for part in parts):
                raise ValueError(
                    f"inside() needs an area, and this {type(given).__name__} is empty or is not "
                    "one. Give a Polygon or a MultiPolygon; buffer() widens a line into one."
                )
            rings = [[part.exterior, *part.interiors] for part in parts]
            self.polygons = [[corners_of(ring.coords) for ring in each] for each in rings]
        else:
            self.polygons = [[corners_of(given)]]

    def __repr__(self) -> str:
        shell = self.polygons[0][0]
        is_short = len(self.polygons) == 1 and len(shell) <= 6
        return repr(shell) if is_short else f"<a polygon from {shell[0]}>"


def corners_of(ring: Any) -> list[Point]:
    if isinstance(ring, NOT_POINTS) or not isinstance(ring, Iterable):
        raise TypeError(
            f"inside() takes corners, as in [(0, 0), (9, 0), (9, 4)], or a shapely polygon, "
            f"not {ring!r}"
        )
    corners = [as_point(corner, "a corner of a polygon")[:2] for corner in ring]
    if len(set(corners)) < 3:
        raise ValueError(
            f"a polygon needs three different corners or more, not {corners}. For a rectangle, "
            "give all four."
        )
    return corners[:-1] if corners[0] == corners[-1] else corners


def zone_in(space: Space, outline: Outline) -> Zone:
    kind = EarthZone if space.curvature else TorusZone if isinstance(space, Torus) else Zone
    return kind(space, outline)


class Zone:
    """An outline on a flat chart of its space. All of it is within `radius` of `centre`."""

    def __init__(self, space: Space, outline: Outline) -> None:
        import shapely

        self.shapely: Any = shapely
        self.space = space
        parts = []
        for shell, *holes in outline.polygons:
            parts.append(shapely.Polygon(self.charted(shell), [*map(self.charted, holes)]))
            if not parts[-1].is_valid:
                raise ValueError(
                    f"the polygon {outline!r} crosses itself or has no area "
                    f"({shapely.is_valid_reason(parts[-1])}). List its corners in order round the "
                    "edge, or mend it with shapely.make_valid()."
                )
        self.shape = self.completed(parts[0] if len(parts) == 1 else shapely.union_all(parts))
        self.edges = self.shape.boundary
        self.corners = shapely.get_coordinates(self.edges)
        self.slack = SLACK * float(abs(self.corners).max())
        shapely.prepare([self.shape, self.edges])

    def charted(self, ring: list[Point]) -> list[Point]:
        return ring

    def chart(self, point: Point) -> Point:
        return point[:2]

    def completed(self, shape: Any) -> Any:
        """The shape to test against, given the charted polygons. Sets the bounding circle."""
        west, south, east, north = shape.bounds
        self.centre: Point = self.space.checked(((west + east) / 2, (south + north) / 2), "")
        self.radius = hypot(east - west, north - south) / 2 * (1 + 1e-9)
        return shape

    def covering(self, points: list[Point]) -> list[bool]:
        """Whether each point is inside. The edge counts as inside."""
        charted = self.shapely.points([*map(self.chart, points)])
        return self.shapely.dwithin(self.shape, charted, self.slack).tolist()  # type: ignore[no-any-return]

    def covers(self, point: Point) -> bool:
        return self.covering([point])[0]

    def holds(self, moment: Moment, position: Any) -> bool:
        """As `covers`, for a point or a course at a moment."""
        point, velocity, corner = courses.motion_at(position, moment.time)
        moment.note_corner(corner)
        speed = hypot(velocity[0], velocity[1])
        if moment.origin is None or not speed:
            return self.covers(point)
        return self.follow(moment, position, point, velocity[:2], speed)

    def follow(
        self, moment: Moment, course: Any, point: Point, velocity: Point, speed: float
    ) -> bool:
        """As `holds`, for a moving point. The next possible crossing is noted in `moment`."""
        apart = (point[0] - self.centre[0], point[1] - self.centre[1], 0.0)
        arrives, leaves, miss = crossings.passage(apart, (*velocity, 0.0), 2 * self.radius)
        if leaves <= 0 or miss > 1.5 * self.radius:
            return False
        if hypot(*apart) > 3 * self.radius:
            moment.note(moment.time + arrives)
            return False
        return self.along(moment, point[:2], velocity, leaves, is_all=True)

    def along(
        self, moment: Moment, start: Point, velocity: Point, span: float, is_all: bool
    ) -> bool:
        """As `holds`, along a line on the chart for `span`. If `is_all`, no edge lies beyond."""
        shapely, speed = self.shapely, hypot(*velocity)
        size = hypot(*start) + self.radius + speed * (moment.time + span)
        error = self.space.precision + self.slack + ROUNDING * size

        def is_on_edge(wait: float) -> bool:
            point = shapely.points(courses.shifted(start, velocity, wait))
            return bool(shapely.dwithin(self.edges, point, error))

        chord = shapely.linestrings([start, courses.shifted(start, velocity, span)])
        met = shapely.get_coordinates(shapely.intersection(self.edges, chord)).tolist()
        # Rounding can take a line just clear of a corner that it touches or an edge it follows.
        xs, ys = (self.corners - start).T
        met += self.corners[abs(xs * velocity[1] - ys * velocity[0]) <= error * speed].tolist()
        aheads = [(x - start[0]) * velocity[0] + (y - start[1]) * velocity[1] for x, y in met]
        limit = span + error / speed
        waits = sorted(wait for ahead in aheads if 0 <= (wait := ahead / speed / speed) <= limit)
        is_tie = is_on_edge(0.0)
        # Rounding leaves the crossing at hand a little ahead, and more so at a shallow angle.
        while is_tie and waits and waits[0] * speed < 1e4 * error and is_on_edge(waits[0] / 2):
            del waits[0]
        wait = waits[0] if waits else span
        if waits or not is_all:
            moment.note(moment.time + wait)
        is_inside = shapely.intersects_xy(self.shape, *courses.shifted(start, velocity, wait / 2))
        if is_tie:
            return moment.tie(-1.0 if is_inside or is_on_edge(wait / 2) else 1.0) <= 0
        return bool(shapely.intersects_xy(self.shape, *start))


class TorusZone(Zone):
    """A polygon that may lie across the torus's edges. The chart has periodic copies of it."""

    space: Torus

    def completed(self, shape: Any) -> Any:
        super().completed(shape)
        west, south, east, north = shape.bounds
        width, height = self.space.width, self.space.height
        if east - west > 3 * width or north - south > 3 * height:
            raise ValueError(
                f"a polygon that reaches from {(west, south)} to {(east, north)} goes more than "
                f"three times round {self.space!r}. Give it corners nearer to each other."
            )
        shifts = [
            (across * width, up * height)
            for across in range(ceil(-1 - east / width), floor(2 - west / width) + 1)
            for up in range(ceil(-1 - north / height), floor(2 - south / height) + 1)
        ]
        shapely = self.shapely
        copies = shapely.transform(
            [shape] * len(shifts),
            lambda xy: (xy.reshape(len(shifts), -1, 2) + [[by] for by in shifts]).reshape(-1, 2),
        )
        if east - west < 0.99 * width and north - south < 0.99 * height:
            # The copies are apart, and a union is slow.
            return shapely.multipolygons(shapely.get_parts(copies))
        return shapely.union_all(copies)

    def follow(
        self, moment: Moment, course: Any, point: Point, velocity: Point, speed: float
    ) -> bool:
        sizes = (self.space.width, self.space.height)
        span = min(size / abs(part) for size, part in zip(sizes, velocity, strict=True) if part)
        # Along an axis, one lap is like every other.
        return self.along(moment, point[:2], velocity, span, is_all=not all(velocity))


class EarthZone(Zone):
    """A polygon with geodesic edges, charted by the azimuthal equidistant projection."""

    def __init__(self, space: Space, outline: Outline) -> None:
        corners = [
            space.checked(corner, "a corner of a polygon")
            for shell, *_ in outline.polygons
            for corner in shell
        ]
        self.centre = corners[0]
        for _ in range(4):
            norths, easts = zip(*[space.displacement(self.centre, c) for c in corners], strict=True)
            step = ((min(norths) + max(norths)) / 2, (min(easts) + max(easts)) / 2)
            self.centre = space.displaced(self.centre, step)
        self.radius = max(space.separation(self.centre, corner) for corner in corners) + 1
        if self.radius > WIDEST:
            raise ValueError(
                f"the polygon {outline!r} reaches more than {WIDEST / 1000:,.0f} km from its "
                "centre. Split it into smaller ones, and join their patterns with |."
            )
        super().__init__(space, outline)

    def charted(self, ring: list[Point]) -> list[Point]:
        points = []
        for start, end in pairwise([*ring, ring[0]]):
            north, east = self.space.displacement(start, end)
            count = ceil(hypot(north, east) / PIECE)
            steps = [(north * n / count, east * n / count) for n in range(count)]
            points += [self.chart(self.space.displaced(start, step)) for step in steps]
        return points

    def chart(self, point: Point) -> Point:
        return self.space.displacement(self.centre, point[:2])

    def completed(self, shape: Any) -> Any:
        # The margin keeps the true edges inside, so an actor on one does not go in and out.
        margin = self.bend(self.radius) * PIECE**2 + 10 * self.space.precision
        return shape.buffer(margin, join_style="mitre")

    def bend(self, reach: float) -> float:
        """Within `reach` of the centre, a geodesic is within this times length² of its chord."""
        return 0.15 * reach * self.space.curvature**2

    def follow(
        self, moment: Moment, course: Any, point: Point, velocity: Point, speed: float
    ) -> bool:
        start = self.chart(point)
        clear = hypot(*start) - self.radius
        if clear < 0.1 * WIDEST:
            # Here the chart stretches no length to twice its size.
            way = self.shapely.shortest_line(self.edges, self.shapely.points(start))
            clear = max(clear, way.length / 2)
        room = clear - 2 * course.sway
        # A chord is truest at its ends, so the last one to a crossing is kept short.
        step = clear if clear > NEAR else max(4 * clear, 1.0)
        leg = course.leg_at(moment.time)[1] - moment.time

        def chord_for(span: float) -> list[Point]:
            return [start, self.chart(varying.value_at(course, moment.time + span))]

        # An actor beside an edge would take many such steps, so longer chords are tried.
        longest = min(self.radius, 0.05 * WIDEST, leg * speed)
        bend = self.bend(hypot(*start) + longest)
        length = min(longest, sqrt(max(room, 0.0) / bend))
        while length > 2 * step:
            line = self.shapely.linestrings(chord_for(length / speed))
            if not self.shapely.dwithin(self.edges, line, bend * length**2 + 4 * course.sway):
                moment.note(moment.time + length / speed)
                return self.covers(point)
            length /= 4
        turning, lasts = crossings.turning_bound(self.space, course, moment.time)
        if clear > NEAR:
            safe = min(lasts, (clear - NEAR / 2) / (speed + turning))
            moment.note(moment.time + max(safe, (room - NEAR / 2) / speed))
            return self.covers(point)
        span = min(step / (speed + turning), leg, lasts)
        end = chord_for(span)[1]
        chord = ((end[0] - start[0]) / span, (end[1] - start[1]) / span)
        if not any(chord):
            moment.note(moment.time + span)
            return self.covers(point)
        return self.along(moment, start, chord, span, is_all=False)
