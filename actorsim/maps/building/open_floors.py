"""Open floors: the visibility graph of a set of walls.

Each wall is widened by the clearance into a margin. A shortest path among the margins bends only at
their convex corners, and only along lines that are tangent to the margin there.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import shapely

from actorsim.maps.checks import flat_point
from actorsim.maps.graph import Floats, Graph, Mask, Point, check_size, format_point
from actorsim.maps.layout import Layout
from actorsim.maps.walls import Walls

MAX_CORNERS = 5_000
MAX_SEGMENTS = 50_000
TOO_MANY = "Simplify the walls with shapely.simplify(), or use a grid."

# Half an octagon around a circle of radius 1: a margin's round end, as complex numbers.
SIDE = 2**0.5 - 1
CAP = np.array([SIDE - 1j, 1 - SIDE * 1j, 1 + SIDE * 1j, SIDE + 1j])


def open_floor(walls: Walls, places: Mapping[Any, Sequence[float]], clearance: float) -> Layout:
    nodes: dict[Hashable, Point] = {
        name: flat_point(point, f"the place {name!r}") for name, point in places.items()
    }
    given = np.vstack([shapely.get_coordinates(walls.shapes), *nodes.values()])
    # A length that is well above rounding errors, and negligible beside the floor.
    epsilon = 1e-10 * float(np.ptp(given, axis=0).max() if len(given) else 0)
    epsilon += 1e-14 * float(np.abs(given).max(initial=0)) or 1e-10
    # A line has no inside, so a wall needs a little width even with no clearance.
    widened = widen(walls, max(clearance - 4 * epsilon, 100 * epsilon)).simplify(epsilon)
    # Ways run along the margins' edges, so what they must not touch is slightly smaller.
    margins = Walls(shapely.get_parts(widened.buffer(-3 * epsilon, join_style="mitre")))
    corners, before, after = convex_corners(widened)
    if len(corners) + len(nodes) > MAX_CORNERS:
        raise ValueError(
            f"these walls and places make {len(corners) + len(nodes):,} nodes, and the limit is "
            f"{MAX_CORNERS:,}. {TOO_MANY}"
        )

    # A place that is inside a margin has one lane, to a node just outside.
    lanes, exits = [], []
    for number, (name, point) in enumerate(list(nodes.items())):
        outside = nearest_outside(walls, margins, point)
        if outside is None:
            raise ValueError(
                f"the place {name!r}, at {format_point(point)}, is in a wall, or has no room "
                "around it. Move it, or lower the clearance."
            )
        if outside != point:
            nodes[outside] = outside
            lanes.append((number, list(nodes).index(outside)))
            exits.append(number)
    first_corner = len(nodes)
    fresh = np.array([tuple(corner) not in nodes for corner in corners.tolist()], dtype=bool)
    nodes.update((point, point) for point in map(tuple, corners[fresh].tolist()))
    check_size(len(nodes))

    xy = np.array(list(nodes.values()))
    sides = np.zeros((2, *xy.shape))
    sides[:, first_corner:] = before[fresh], after[fresh]
    usable = np.setdiff1d(np.arange(len(xy)), exits)
    for position, node in enumerate(usable.tolist()):
        others = usable[position + 1 :]
        if node >= first_corner:
            heading = xy[others] - xy[node]
            others = others[
                is_tangent(heading, sides[:, [node]]) & is_tangent(heading, sides[:, others])
            ]
        lanes += [(node, other) for other in others[margins.in_sight(xy[node], xy[others])]]
    ends = np.array(lanes, dtype=np.intp).reshape(-1, 2)
    return Layout(Graph(list(nodes), list(nodes.values()), ends), walls, margins=margins)


def widen(walls: Walls, clearance: float) -> Any:
    """The area within `clearance` of a wall. shapely's `buffer` would cut inside round corners."""
    is_area = shapely.get_dimensions(walls.shapes) == 2
    lines = np.concatenate([walls.shapes[~is_area], shapely.get_rings(walls.shapes[is_area])])
    xy, line = shapely.get_coordinates(lines, return_index=True)
    if len(xy) > MAX_SEGMENTS:
        raise ValueError(
            f"these walls have {len(xy):,} points, and the limit is {MAX_SEGMENTS:,}. {TOO_MANY}"
        )
    points = xy[:, 0] + 1j * xy[:, 1]
    joined = line[:-1] == line[1:]
    lone = points[shapely.get_dimensions(lines)[line] == 0]
    starts, ends = np.append(points[:-1][joined], lone), np.append(points[1:][joined], lone)
    cap = clearance * np.exp(1j * np.angle(ends - starts))[:, None] * CAP
    outlines = np.concatenate([ends[:, None] + cap, starts[:, None] - cap], axis=1)
    capsules = shapely.polygons(np.stack([outlines.real, outlines.imag], axis=-1))
    return shapely.union_all(np.concatenate([capsules, walls.shapes[is_area]]))


def convex_corners(area: Any) -> tuple[Floats, Floats, Floats]:
    """The convex corners of `area`, and the directions of the two sides of each."""
    found = [np.empty((3, 0, 2))]
    # In normal form, the inside is on the right of every ring.
    for ring in shapely.get_rings(shapely.get_parts(shapely.normalize(area))):
        xy = shapely.get_coordinates(ring)[:-1]
        before, after = np.roll(xy, 1, axis=0) - xy, np.roll(xy, -1, axis=0) - xy
        found.append(np.stack([xy, before, after])[:, sine(before, after) > 0])
    corners, before, after = np.concatenate(found, axis=1)
    return corners, before, after


def sine(a: Floats, b: Floats) -> Floats:
    """The sine of the angle from each vector of `a` to the matching vector of `b`."""
    angle: Floats = np.arctan2(b[:, 1], b[:, 0]) - np.arctan2(a[:, 1], a[:, 0])
    return np.sin(angle)


def is_tangent(heading: Floats, sides: Floats) -> Mask:
    """Whether both sides of a corner lie on the same side of a line through the corner."""
    return sine(heading, sides[0]) * sine(heading, sides[1]) >= -1e-4


def nearest_outside(walls: Walls, margins: Walls, point: Point) -> Point | None:
    """The nearest point to `point` that is outside the margins, or None if a wall is between."""
    inside = margins.shapes[margins.index.query(shapely.Point(point), "intersects")]
    if not len(inside):
        return point
    way = shapely.shortest_line(shapely.Point(point), shapely.boundary(inside[0]))
    edge = shapely.get_coordinates(way)[1]
    # The point goes past the edge by safely more than the rounding error of the coordinates.
    beyond = 1e-11 * np.abs(shapely.bounds(inside[0])).max() / (shapely.length(way) or 1)
    outside = edge + (edge - point) * beyond
    return tuple(outside.tolist()) if walls.in_sight(point, outside[None])[0] else None
