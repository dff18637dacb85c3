"""Converting a networkx graph, such as a street network of OSMnx, into a layout.

GraphML gives every value as text, and a pandas table has NaN or NA where a cell is blank.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from math import dist
from typing import Any

import shapely

from actorsim.core import as_point
from actorsim.maps.building import projections
from actorsim.maps.building.lanes import Lane, graph_of
from actorsim.maps.graph import Point, check_size
from actorsim.maps.layout import Layout, Projection
from actorsim.maps.walls import walls_from

BLANKS = {"", "nan", "none", "<na>"}


def network_layout(graph: Any) -> Layout:
    if not hasattr(graph, "is_directed"):
        raise TypeError(f"from_networkx() needs a networkx graph, not a {type(graph).__name__}")
    check_size(len(graph))
    nodes = {node: point_of(node, data) for node, data in graph.nodes(data=True)}
    in_degrees, projection = projection_of(value_of(graph.graph, "crs"), list(nodes.values()))

    def place(point: Sequence[float]) -> Point:
        if projection and in_degrees:
            return *projection(point[0], point[1]), *point[2:]
        return tuple(point)

    lanes = []
    for start, end, data in graph.edges(data=True):
        edge = f"the edge {start!r} - {end!r}"
        shape = [point[: len(nodes[start])] for point in shape_of(data, edge)]
        if start == end and len(shape) < 3:
            continue  # A loop with no shape leads to no point.
        origin = nodes[start][:2]
        if shape and dist(shape[0][:2], origin) > dist(shape[-1][:2], origin):
            shape.reverse()
        limit = number_of(data, "speed_limit", edge)
        if limit is None and (kph := number_of(data, "speed_kph", edge)) is not None:
            limit = kph / 3.6
        lanes.append(
            Lane(
                start,
                end,
                one_way=graph.is_directed(),
                speed_limit=limit,
                via=[place(point) for point in shape[1:-1]],
                length=number_of(data, "length", edge),
            )
        )
    points = {node: place(point) for node, point in nodes.items()}
    return Layout(graph_of(points, lanes), walls_from(()), projection=projection)


def projection_of(name: Any, points: list[Point]) -> tuple[bool, Projection | None]:
    """Whether `points` are in degrees, and the projection from degrees to the map's points."""
    if name is None:
        return False, None
    try:
        crs = projections.crs_of(name)
        if crs.is_projected:
            projections.check_scale(crs, points)
            return False, projections.onto(crs)
    except ValueError as error:
        raise ValueError(
            f"{error} Give the graph in degrees or true metres, as osmnx.project_graph() does; or, "
            'to take its numbers as they are, delete graph.graph["crs"].'
        ) from None
    if not crs.is_geographic:
        return False, None
    if any(abs(point[1]) > 90 for point in points):
        raise ValueError(
            f"the graph's crs is {name}, in degrees, but a node's y is no latitude. Give longitude "
            'as x and latitude as y; or, if they are lengths, delete graph.graph["crs"].'
        )
    return True, projections.LocalProjection(points)


def value_of(data: Mapping[str, Any], key: str) -> Any:
    """An attribute, or None if it is missing or blank."""
    value = data.get(key)
    # Speed trick: a geometry is slow to print.
    if value is None or isinstance(value, shapely.Geometry):
        return value
    return None if str(value).strip().lower() in BLANKS else value


def number_of(data: Mapping[str, Any], key: str, owner: str) -> float | None:
    try:
        return None if (value := value_of(data, key)) is None else float(value)
    except (TypeError, ValueError):
        raise ValueError(f"the {key} of {owner} must be one number, not {data[key]!r}") from None


def shape_of(data: Mapping[str, Any], edge: str) -> list[Point]:
    """The points of an edge's geometry, which GraphML stores as WKT."""
    if (geometry := value_of(data, "geometry")) is None:
        return []
    line = shapely.from_wkt(geometry, "ignore") if isinstance(geometry, str) else geometry
    if not isinstance(line, shapely.LineString):
        raise TypeError(
            f"the geometry of {edge} must be a shapely LineString, or its WKT, not {geometry!r:.80}"
        )
    return list(line.coords)


def point_of(node: Hashable, data: Mapping[str, Any]) -> Point:
    what = f"the node {node!r}"
    xy = number_of(data, "x", what), number_of(data, "y", what)
    if None not in xy:
        return as_point(xy, f"the x and y of {what}")
    if (pos := value_of(data, "pos")) is not None:
        return as_point(pos, f"the pos of {what}")
    raise ValueError(
        f"{what} has no position. Give every node an x and a y, or a pos, as with "
        'networkx.set_node_attributes(graph, positions, "pos").'
    )
