"""Walls as shapely geometries, with line-of-sight and distance queries."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from actorsim.maps.graph import Floats, Mask, Point

Wall: TypeAlias = shapely.Geometry | Sequence[Sequence[float]]
Geometries: TypeAlias = NDArray[np.object_]

# This share of a sight line, at each end, may touch a wall, since a dock can be right against one.
SLACK = 1e-9


class Walls:
    """Points, lines and polygons. Multi-part geometries have been split into their parts."""

    def __init__(self, shapes: Geometries) -> None:
        self.shapes = shapes

    def __reduce__(self) -> Any:
        return Walls, (self.shapes,)

    @cached_property
    def index(self) -> shapely.STRtree:
        return shapely.STRtree(self.shapes)

    def near(self, shapes: Any, distance: float = 0) -> Mask:
        """For each of `shapes`, whether it comes within `distance` of a wall."""
        near = np.zeros(len(shapes), dtype=bool)
        if distance:
            near[self.index.query(shapes, "dwithin", distance)[0]] = True
        else:
            near[self.index.query(shapes, "intersects")[0]] = True
        return near

    def in_sight(self, point: Point | Floats, targets: Floats) -> Mask:
        """For each of `targets`, whether the straight line from `point` is clear of walls."""
        slack = SLACK * (targets - point)
        return ~self.near(shapely.linestrings(np.stack([point + slack, targets - slack], axis=1)))

    def contains(self, point: Point) -> bool:
        """Whether `point` is inside a wall that has an area."""
        around = self.shapes[self.index.query(shapely.Point(point), "within")]
        return bool((shapely.get_dimensions(around) == 2).any())


def walls_from(walls: Iterable[Wall] | shapely.Geometry) -> Walls:
    given = [walls] if isinstance(walls, shapely.Geometry) else walls
    shapes = np.array([geometry_of(wall) for wall in given], dtype=object)
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes = shapely.get_parts(shapes)
    return Walls(shapes[~shapely.is_empty(shapes)])


def geometry_of(wall: Any) -> shapely.Geometry:
    if not isinstance(wall, shapely.Geometry):
        try:
            points = np.array(wall, dtype=float)
        except (TypeError, ValueError):
            points = np.empty(0)
        if points.shape[1:] != (2,) or len(points) < 2 or not np.isfinite(points).all():
            raise ValueError(
                "each wall must be a shapely geometry, or a line through two or more points, as in "
                f"walls=[[(0, 0), (9, 0)]], not {wall!r}"
            )
        wall = (
            shapely.LineString(points) if np.ptp(points, axis=0).any() else shapely.Point(wall[0])
        )
    if not shapely.is_valid(wall):
        raise ValueError(
            f"a wall is not a valid shape: {shapely.is_valid_reason(wall)}. "
            "Correct it, or pass it through shapely.make_valid()."
        )
    return shapely.force_2d(wall)  # type: ignore[no-any-return]
