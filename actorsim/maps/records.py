"""What maps and traffic write to the log. Each class is one event, field for field."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely
from msgspec import UNSET, UnsetType

from actorsim.core import records, text
from actorsim.maps.graph import Graph, Point
from actorsim.maps.layout import Grid, Layout
from actorsim_clock.kernel import Clock, Observer, State, part


class MapRecord(records.Event):
    NAME = "map"
    map: int
    walls: list[list[list[float]]]
    areas: list[list[list[list[float]]]]
    grid: dict[str, Any] | UnsetType = UNSET
    nodes: list[Point] | UnsetType = UNSET
    names: dict[str, int] | UnsetType = UNSET
    lanes: list[list[Any]] | UnsetType = UNSET


class LaneRecord(records.Event):
    NAME = "lane"
    map: int
    points: list[Point]
    open: bool


class Go(records.Event):
    NAME = "go"
    map: int
    goal: Point
    traffic: str | UnsetType


class HeldUp(records.Event):
    NAME = "held_up"
    go: int
    position: Point
    by: list[str]


class GoEnd(records.Event):
    NAME = "go_end"
    go: int
    outcome: str
    delay: float | UnsetType


class LoggedMaps(State):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.numbers: dict[Layout, int] = {}


def log_map(clock: Clock, log: Observer, layout: Layout) -> int:
    """The map's number in the log. A rehearsal's log has only that, as the map may be large."""
    numbers = part(clock, LoggedMaps).numbers
    if layout not in numbers:
        numbers[layout] = len(numbers)
        if clock.parent is None:
            ways = (drawn_grid(layout.grid),) if layout.grid else (UNSET, *drawn_graph(layout))
            log.add(MapRecord, None, (numbers[layout], *drawn_walls(layout), *ways))
    return numbers[layout]


def drawn_walls(layout: Layout) -> tuple[list[Any], list[Any]]:
    """The lines; and the polygons, merged, each as its outline and then its holes."""
    shapes = layout.walls.shapes
    is_area = shapely.get_dimensions(shapes) == 2
    merged = shapely.union_all(shapes[is_area]).simplify(layout.graph.tolerance)
    return (
        [shapely.get_coordinates(line).tolist() for line in shapes[~is_area]],
        [
            [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(area)]
            for area in shapely.get_parts(merged)
        ],
    )


def drawn_grid(grid: Grid) -> dict[str, Any]:
    edges = np.diff(grid.free, axis=1, prepend=False, append=False)
    return {
        "origin": grid.origin,
        "across": grid.across,
        "down": grid.down,
        "columns": grid.free.shape[1],
        "diagonal": grid.squares > 0,
        "rows": [np.flatnonzero(row).tolist() for row in edges],
    }


def drawn_graph(layout: Layout) -> tuple[Any, ...]:
    """On an open floor, the lanes are only lines of sight, so they are left out."""
    graph = layout.graph
    names = {text(str(name)): graph.numbers[name] for name in graph.named_nodes}
    return graph.points, names, [] if layout.margins else drawn_lanes(graph)


def drawn_lanes(graph: Graph) -> list[list[Any]]:
    lanes: list[list[Any]] = np.column_stack([graph.ends, graph.one_way]).tolist()
    for lane, bends in graph.bends.items():
        lanes[lane] += bends
    return lanes
