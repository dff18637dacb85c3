"""Converting a networkx graph, such as a street network of OSMnx, into nodes and lanes."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from math import cos, dist, isnan, radians, sin, sqrt
from typing import Any

import shapely

from actorsim.maps.building.lanes import Lane
from actorsim.maps.checks import flat_point
from actorsim.maps.graph import Point, check_size

# The ellipsoid of WGS 84. The radius is at the equator, in metres.
RADIUS, ECCENTRICITY_SQUARED = 6_378_137.0, 6.694_379_990_14e-3
# At this many metres from its middle, the projection is out by a thousandth.
MAX_REACH = 280_000
# The names of geographic coordinate systems. EPSG numbers nearly all of them from 4000 to 4999.
DEGREES = re.compile(
    r"^\W*((init\W+)?epsg\W+)?4\d{3}\b|epsg[:/]+(0/)?4\d{3}$|^wgs\W?84$|crs:?84|=longlat|=latlong|^geog"
)


def nodes_and_lanes(graph: Any) -> tuple[dict[Hashable, Point], list[Lane]]:
    if not hasattr(graph, "is_directed"):
        raise TypeError(f"from_networkx() needs a networkx graph, not a {type(graph).__name__}")
    check_size(len(graph))
    nodes = {node: point_of(node, data) for node, data in graph.nodes(data=True)}
    points = list(nodes.values())
    project = local_projection(points) if in_degrees(graph.graph.get("crs"), points) else tuple
    lanes = []
    for start, end, data in graph.edges(data=True):
        if start == end:
            continue  # A loop is on no shortest way.
        shape = shape_of(data.get("geometry"), f"the geometry of the edge {start!r} - {end!r}")
        if shape and dist(shape[0][:2], nodes[start]) > dist(shape[-1][:2], nodes[start]):
            shape.reverse()
        limit = data.get("speed_limit")
        if limit is None and not isnan(kph := float(data.get("speed_kph", "nan"))):
            limit = kph / 3.6
        lanes.append(
            Lane(
                start,
                end,
                one_way=graph.is_directed(),
                speed_limit=limit,
                via=[project(point[:2]) for point in shape[1:-1]],
                length=data.get("length"),
            )
        )
    return {node: project(point) for node, point in nodes.items()}, lanes


def in_degrees(crs: Any, points: list[Point]) -> bool:
    if not getattr(crs, "is_geographic", DEGREES.search(str(crs).strip().lower())):
        return False
    if any(abs(y) > 90 for _, y in points):
        raise ValueError(
            f"the graph's crs is {crs}, in degrees, but a node's y is no latitude. Give longitude "
            'as x and latitude as y; or, if they are lengths, delete graph.graph["crs"].'
        )
    return True


def shape_of(geometry: Any, what: str) -> list[Point]:
    """The points of an edge's geometry. GraphML stores it as WKT, and pandas has NaN for none."""
    if geometry is None or (isinstance(geometry, float) and isnan(geometry)):
        return []
    line = shapely.from_wkt(geometry, "ignore") if isinstance(geometry, str) else geometry
    if not isinstance(line, shapely.LineString):
        raise TypeError(f"{what} must be a shapely LineString, or its WKT, not {geometry!r:.80}")
    return list(line.coords)


def point_of(node: Hashable, data: dict[str, Any]) -> Point:
    if "x" in data and "y" in data:
        return flat_point((data["x"], data["y"]), f"the x and y of the node {node!r}")
    if "pos" in data:
        return flat_point(data["pos"], f"the pos of the node {node!r}")
    raise ValueError(
        f"the node {node!r} has no position. Give every node an x and a y, or a pos, as with "
        'networkx.set_node_attributes(graph, positions, "pos").'
    )


def local_projection(points: list[Point]) -> Callable[[Sequence[float]], Point]:
    """An orthographic projection of (longitude, latitude), centred on `points`.

    The projection gives metres east and north of the centre.
    """
    # Longitudes are measured from the first point, so that a graph may cross the date line.
    easts = [(point[0] - points[0][0] + 180) % 360 - 180 for point in points]
    norths = [point[1] for point in points]
    meridian = points[0][0] + (min(easts) + max(easts)) / 2
    parallel = (min(norths) + max(norths)) / 2

    def earth_centred(longitude: float, latitude: float) -> Point:
        east, north = radians(longitude - meridian), radians(latitude)
        radius = RADIUS / sqrt(1 - ECCENTRICITY_SQUARED * sin(north) ** 2)
        ring = radius * cos(north)
        return ring * cos(east), ring * sin(east), radius * (1 - ECCENTRICITY_SQUARED) * sin(north)

    middle, tilt = earth_centred(meridian, parallel), radians(parallel)

    def project(point: Sequence[float]) -> Point:
        x, y, z = there = earth_centred(*point)
        if dist(there, middle) > MAX_REACH:
            raise ValueError(
                f"this graph is in degrees, and reaches more than {MAX_REACH // 1000} km from its "
                "middle, too far to lay flat. Project it first, with osmnx.project_graph()."
            )
        return y, (z - middle[2]) * cos(tilt) - (x - middle[0]) * sin(tilt)

    return project
