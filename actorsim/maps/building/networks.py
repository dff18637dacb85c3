"""Nodes and lanes from a networkx graph, such as a street network of OSMnx."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from math import cos, dist, isnan, radians, sin, sqrt
from typing import Any

from actorsim.maps.building.lanes import Lane
from actorsim.maps.checks import flat_point
from actorsim.maps.graph import Point, check_size

# WGS 84: the Earth's radius at the equator, and the square of its eccentricity.
RADIUS, ECCENTRICITY = 6_378_137.0, 6.694_379_990_14e-3
# At this distance from its middle, a flat map is out by a thousandth.
MAX_REACH = 280_000


def nodes_and_lanes(graph: Any) -> tuple[dict[Hashable, Point], list[Lane]]:
    if not hasattr(graph, "is_directed"):
        raise TypeError(f"from_networkx() needs a networkx graph, not a {type(graph).__name__}")
    check_size(len(graph))
    nodes = {node: point_of(node, data) for node, data in graph.nodes(data=True)}
    in_degrees = "epsg:4326" in str(graph.graph.get("crs")).lower()
    project = flattening(list(nodes.values())) if in_degrees else tuple
    lanes = []
    for start, end, data in graph.edges(data=True):
        if start == end:
            continue  # A loop is on no shortest way.
        shape = list(data["geometry"].coords) if hasattr(data.get("geometry"), "coords") else []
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


def point_of(node: Hashable, data: dict[str, Any]) -> Point:
    if "x" in data and "y" in data:
        return flat_point((data["x"], data["y"]), f"the x and y of the node {node!r}")
    if "pos" in data:
        return flat_point(data["pos"], f"the pos of the node {node!r}")
    raise ValueError(
        f"the node {node!r} has no position. Give every node an x and a y, or a pos, as with "
        'networkx.set_node_attributes(graph, positions, "pos").'
    )


def flattening(points: list[Point]) -> Callable[[Sequence[float]], Point]:
    """From (longitude, latitude) to metres east and north of the middle of `points`."""
    # Longitudes are taken from the first, so that the date line is not special.
    easts = [(point[0] - points[0][0] + 180) % 360 - 180 for point in points]
    norths = [point[1] for point in points]
    meridian = points[0][0] + (min(easts) + max(easts)) / 2
    parallel = (min(norths) + max(norths)) / 2

    def in_space(longitude: float, latitude: float) -> Point:
        east, north = radians(longitude - meridian), radians(latitude)
        radius = RADIUS / sqrt(1 - ECCENTRICITY * sin(north) ** 2)
        ring = radius * cos(north)
        return ring * cos(east), ring * sin(east), radius * (1 - ECCENTRICITY) * sin(north)

    middle, tilt = in_space(meridian, parallel), radians(parallel)

    def project(point: Sequence[float]) -> Point:
        x, y, z = there = in_space(*point)
        if dist(there, middle) > MAX_REACH:
            raise ValueError(
                f"this graph is in degrees, and reaches more than {MAX_REACH // 1000} km from its "
                "middle, too far to lay flat. Project it first, with osmnx.project_graph()."
            )
        return y, (z - middle[2]) * cos(tilt) - (x - middle[0]) * sin(tilt)

    return project
