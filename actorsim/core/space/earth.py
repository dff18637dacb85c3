"""The Earth as a space: latitude, longitude and altitude, on the WGS84 ellipsoid."""

from __future__ import annotations

from math import atan2, cos, degrees, hypot, radians, remainder, sin, sqrt
from typing import Any

from actorsim.core.base.extras import import_extra
from actorsim.core.space.courses import Course, CurvedPath, Path, Point
from actorsim.core.space.spaces import Space, difference, height


class Earth(Space):
    """The WGS84 ellipsoid. Pass it to `space`. It needs the `geo` extra.

    - A position is (latitude, longitude) in degrees, with an optional altitude in metres. A
      latitude past 90 is an error, and longitudes wrap.
    - A length is in metres along the geodesic. With altitudes, it is the hypotenuse of that and the
      climb. A leg of a `move` follows the geodesic, at a steady speed and rate of climb.
    - A velocity, a displacement or a rider's offset is (north, east) or (north, east, up) in
      metres.
    - A polygon's corners are (latitude, longitude), shapely's too, and are joined by geodesics. It
      may reach 8,000 km from its centre, and its edges are true to 4 mm for each 1,000 km of that.
    - A crossing that goes less than 1 mm past a radius may be missed.

    Maps, layers, `Actor.moving`, `Pattern.visible` and watches of a cone are refused.
    """

    curvature = 1 / 6_335_000
    precision = 1e-7

    def __init__(self) -> None:
        self.geod = import_extra("pyproj", "geo").Geod(ellps="WGS84")

    def __repr__(self) -> str:
        return "Earth()"

    def description(self) -> dict[str, Any]:
        return {"kind": "earth"}

    def checked(self, point: Point, what: str) -> Point:
        if not -90 <= point[0] <= 90:
            raise ValueError(
                f"{what} has the latitude {point[0]:g}, which must be from -90 to 90. On the Earth "
                "a position is (latitude, longitude) in degrees: are the two swapped?"
            )
        return (point[0], remainder(point[1], 360), *point[2:])

    def separation(self, a: Point, b: Point) -> float:
        return hypot(self.geod.inv(a[1], a[0], b[1], b[0])[2], height(b) - height(a))

    def displacement(self, a: Point, b: Point) -> Point:
        azimuth, _, length = self.geod.inv(a[1], a[0], b[1], b[0])
        step = turned((length, 0.0), azimuth)
        return step if len(a) == len(b) == 2 else (*step, height(b) - height(a))

    def displaced(self, point: Point, step: Point) -> Point:
        latitude, longitude = point[:2]
        if length := hypot(step[0], step[1]):
            longitude, latitude, _ = self.geod.fwd(longitude, latitude, azimuth_of(step), length)
        return (
            (latitude, longitude) if len(point) == 2 else (latitude, longitude, point[2] + step[2])
        )

    def heading(self, start: Point, step: Point, share: float) -> Point:
        azimuth = azimuth_of(step)
        back = self.geod.fwd(start[1], start[0], azimuth, share * hypot(step[0], step[1]))[2]
        return turned(step, back + 180 - azimuth) if share else step

    def relative(self, a: Point, a_velocity: Point, b: Point, b_velocity: Point) -> tuple[Any, Any]:
        azimuth, back, length = self.geod.inv(a[1], a[0], b[1], b[0])
        apart = turned((length, 0.0, height(b) - height(a)), azimuth)
        # North is another way at each end of the geodesic.
        return apart, difference(a_velocity, turned(b_velocity, azimuth - back - 180))

    def embedded(self, point: Point) -> Point:
        """The place on the surface, from the Earth's centre. A chord is shorter than its arc."""
        latitude, longitude = radians(point[0]), radians(point[1])
        normal = self.geod.a / sqrt(1 - self.geod.es * sin(latitude) ** 2)
        ring = normal * cos(latitude)
        z = normal * (1 - self.geod.es) * sin(latitude)
        return ring * cos(longitude), ring * sin(longitude), z

    def path(self, since: float, points: list[Point], speed: float) -> Path:
        return CurvedPath(since, points, speed, self)

    def drift(self, since: float, start: Point, velocity: Point) -> Course:
        raise TypeError(
            "on the Earth no velocity stays the same as an actor goes, so moving() has no "
            "meaning. Use move() to a far waypoint, and interrupt it or give it a timeout."
        )


def azimuth_of(step: Point) -> float:
    return degrees(atan2(step[1], step[0]))


def turned(vector: Point, clockwise: float) -> Point:
    angle = radians(remainder(clockwise, 360))
    c, s = cos(angle), sin(angle)
    return (vector[0] * c - vector[1] * s, vector[0] * s + vector[1] * c, *vector[2:])
