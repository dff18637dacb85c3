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
# The shadows of this many walls are cast at once, before the walls that they hide are left out.
BATCH = 64


class Walls:
    """Points, lines and polygons, in plan. Multi-part geometries have been split into their parts.

    On a map with floors, `heights` has the lowest z of each, or None if it is on every floor.
    """

    def __init__(self, shapes: Geometries, heights: Sequence[float | None] = ()) -> None:
        self.shapes = shapes
        self.heights = heights

    def __reduce__(self) -> Any:
        return Walls, (self.shapes, self.heights)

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
        point, targets = point[:2], targets[:, :2]
        slack = SLACK * (targets - point)
        return ~self.near(shapely.linestrings(np.stack([point + slack, targets - slack], axis=1)))

    def contains(self, point: Point) -> bool:
        """Whether `point` is inside a wall that has an area."""
        around = self.shapes[self.index.query(shapely.Point(point), "within")]
        return bool((shapely.get_dimensions(around) == 2).any())

    def view(self, point: Point, reach: float) -> Any:
        """The area in sight of `point`, as far as `reach` along each axis."""
        view = frame = square(point, reach)
        walls = self.shapes[np.sort(self.index.query(frame))]
        walls = walls[shapely.distance(walls, shapely.Point(point[:2])).argsort(kind="stable")]
        while len(walls):
            nearest, walls = walls[:BATCH], walls[BATCH:]
            outlines = np.where(
                shapely.get_dimensions(nearest) == 2, shapely.boundary(nearest), nearest
            )
            lines = shapely.get_parts(shapely.intersection(outlines, square(point, 1.1 * reach)))
            view = view.difference(shapely.union_all(shadows(lines, point, 3 * reach)))
            shapely.prepare(view)
            walls = walls[shapely.intersects(view, walls)]
        return view


def square(centre: Point, reach: float) -> Any:
    x, y = centre[:2]
    return shapely.box(x - reach, y - reach, x + reach, y + reach)


def shadows(lines: Geometries, light: Point, reach: float) -> Geometries:
    """The area behind each straight piece of `lines`, out to `reach` from `light`."""
    xy, line = shapely.get_coordinates(lines, return_index=True)
    points, origin = xy[:, 0] + 1j * xy[:, 1], complex(*light[:2])
    a, b = (ends[line[:-1] == line[1:]] for ends in (points[:-1], points[1:]))
    # A piece that is seen edge on, or that the light is on, casts no shadow.
    casts = np.abs(np.sin(np.angle((b - origin) * (a - origin).conj()))) > SLACK
    a, b = a[casts], b[casts]
    # The pieces overlap a little, or rounding would leave cracks between their shadows.
    overlap = (SLACK * reach + 1e-14 * abs(origin)) * (b - a) / np.abs(b - a)
    a, b = a - overlap, b + overlap
    angle = np.angle((b - origin) * (a - origin).conj())
    past_a, past_b = (reach * (end - origin) / np.abs(end - origin) for end in (a, b))
    far = origin + np.stack([past_b, past_a * np.exp(0.5j * angle), past_a], axis=1)
    outlines = np.column_stack([a, b, far])
    return np.asarray(
        shapely.make_valid(shapely.polygons(np.stack([outlines.real, outlines.imag], axis=-1)))
    )


def walls_from(walls: Iterable[Wall] | shapely.Geometry, is_flat: bool = True) -> Walls:
    given = [walls] if isinstance(walls, shapely.Geometry) else walls
    shapes = np.array([geometry_of(wall, is_flat) for wall in given], dtype=object)
    while (shapely.get_type_id(shapes) >= shapely.GeometryType.MULTIPOINT).any():
        shapes = shapely.get_parts(shapes)
    shapes = shapes[~shapely.is_empty(shapes)]
    heights = [
        shapely.get_coordinates(wall, include_z=True)[:, 2].min() if wall.has_z else None
        for wall in (() if is_flat else shapes)
    ]
    return Walls(shapely.force_2d(shapes), heights)


def geometry_of(wall: Any, is_flat: bool) -> shapely.Geometry:
    if not isinstance(wall, shapely.Geometry):
        try:
            points = np.array(wall, dtype=float)
        except (TypeError, ValueError):
            points = np.empty(0)
        widths = [(2,)] if is_flat else [(2,), (3,)]
        if points.shape[1:] not in widths or len(points) < 2 or not np.isfinite(points).all():
            raise ValueError(
                "each wall must be a shapely geometry, or a line through two or more points, as in "
                f"walls=[[(0, 0), (9, 0)]], not {wall!r}"
            )
        wall = (
            shapely.LineString(points)
            if np.ptp(points[:, :2], axis=0).any()
            else shapely.Point(wall[0])
        )
    if not shapely.is_valid(wall):
        raise ValueError(
            f"a wall is not a valid shape: {shapely.is_valid_reason(wall)}. "
            "Correct it, or pass it through shapely.make_valid()."
        )
    return wall  # type: ignore[no-any-return]
