"""Coordinate reference systems, and laying longitudes and latitudes flat in metres."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from math import cos, dist, radians, sin, sqrt
from typing import Any

from actorsim.core import import_extra
from actorsim.maps.graph import Point, format_point
from actorsim.maps.layout import Projection

# The ellipsoid of WGS 84. The radius is at the equator, in metres.
RADIUS, ECCENTRICITY_SQUARED = 6_378_137.0, 6.694_379_990_14e-3
# At this many metres from its middle, the local projection is out by a thousandth.
MAX_REACH = 280_000
# National grids stretch lengths by far less than this share. Web Mercator mostly does by more.
MAX_STRETCH = 0.02


def crs_of(name: Any) -> Any:
    """pyproj's reading of `name`, which must be in degrees or in metres."""
    pyproj = import_extra("pyproj", "geo")
    try:
        # pyproj warns of the "+init=" form, which older files have.
        with warnings.catch_warnings(action="ignore"):
            crs = pyproj.CRS.from_user_input(name)
    except pyproj.exceptions.CRSError:
        raise ValueError(f"pyproj does not know the crs {name!r:.80}.") from None
    if not (crs.is_geographic or crs.is_projected or crs.is_engineering):
        raise ValueError(f"the crs {name!s:.80} is a {crs.type_name}, which gives no plan.")
    axis = crs.axis_info[0]
    if abs(axis.unit_conversion_factor / (radians(1) if crs.is_geographic else 1) - 1) > 1e-9:
        raise ValueError(f"the unit of the crs {name!s:.80} is the {axis.unit_name}.")
    return crs


def onto(crs: Any) -> Projection:
    """The projection from longitude and latitude to the east and north of a projected `crs`."""
    transformer = import_extra("pyproj", "geo").Transformer.from_crs(4326, crs, always_xy=True)
    project: Projection = transformer.transform
    return project


def check_scale(crs: Any, points: Sequence[Point]) -> None:
    """Refuse a projected `crs` whose metres are not those of the ground amid `points`."""
    pyproj = import_extra("pyproj", "geo")
    x, y = (sum(point[axis] for point in points) / len(points) for axis in (0, 1))
    to_degrees = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True).transform
    per_degree = radians(1) / crs.geodetic_crs.axis_info[0].unit_conversion_factor
    for step in ((x + 1, y), (x, y + 1)):
        angles = [angle / per_degree for angle in (*to_degrees(x, y), *to_degrees(*step))]
        ground = crs.get_geod().inv(*angles)[2]
        if not abs(ground - 1) <= MAX_STRETCH:
            raise ValueError(f"a metre of the crs {crs.name} is {ground:.3g} m on the ground here.")


class LocalProjection:
    """An orthographic projection, giving metres east and north of the middle of `points`."""

    def __init__(self, points: Sequence[Point]) -> None:
        # Longitudes are measured from the first point, so that a map may cross the date line.
        easts = [(point[0] - points[0][0] + 180) % 360 - 180 for point in points]
        norths = [point[1] for point in points]
        self.meridian = points[0][0] + (min(easts) + max(easts)) / 2
        self.parallel = (min(norths) + max(norths)) / 2
        self.middle = self.earth_centred(self.meridian, self.parallel)

    def earth_centred(self, longitude: float, latitude: float) -> Point:
        east, north = radians(longitude - self.meridian), radians(latitude)
        radius = RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * sin(north) ** 2)
        ring = radius * cos(north)
        return ring * cos(east), ring * sin(east), radius * (1 - ECCENTRICITY_SQUARED) * sin(north)

    def __call__(self, longitude: float, latitude: float) -> Point:
        x, y, z = there = self.earth_centred(longitude, latitude)
        middle, tilt = self.middle, radians(self.parallel)
        if dist(there, middle) > MAX_REACH:
            raise ValueError(
                f"{format_point((longitude, latitude))} is more than {MAX_REACH // 1000} km from "
                f"the map's middle, {format_point((self.meridian, self.parallel))}, too far to lay "
                "flat. Give longitude before latitude. Project a larger graph first, with "
                "osmnx.project_graph()."
            )
        return y, (z - middle[2]) * cos(tilt) - (x - middle[0]) * sin(tilt)
