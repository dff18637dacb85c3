"""What maps and traffic write to the log. Each class is one event, field for field."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely
from msgspec import UNSET, UnsetType

from actorsim.core import records, text
from actorsim.maps.graph import Graph, Point
from actorsim.maps.layout import Grid, Layout
from actorsim.maps.walls import Walls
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
    floors: list[dict[str, Any]] | UnsetType = UNSET
    lifts: list[dict[str, Any]] | UnsetType = UNSET
    delays: list[tuple[int, float]] | UnsetType = UNSET
    groups: list[dict[str, Any]] | UnsetType = UNSET
    no_waiting: list[int] | UnsetType = UNSET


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


class Booked(records.Event):
    NAME = "booked"
    go: int
    waits: list[tuple[float, float, list[str]]]


class LiftRecord(records.Event):
    NAME = "lift"
    map: int
    traffic: str
    lift: str
    position: Point
    path: list[tuple[float, ...]]
    rides: list[tuple[float, float | None, str]]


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
    """Log the map on its first use, and return its number in the log.

    A map may be large, so a rehearsal only numbers it.
    """
    numbers = part(clock, LoggedMaps).numbers
    if layout not in numbers:
        numbers[layout] = len(numbers)
        if clock.parent is None:
            ways = (grid_field(layout.grid),) if layout.grid else (UNSET, *graph_fields(layout))
            walls = wall_fields(layout.walls, layout.graph)
            log.add(MapRecord, None, (numbers[layout], *walls, *ways))
    return numbers[layout]


def wall_fields(walls: Walls, graph: Graph) -> tuple[list[Any], list[Any]]:
    """The walls as lines, and as merged polygons, each an outline followed by its holes."""
    shapes = walls.shapes
    is_area = shapely.get_dimensions(shapes) == 2
    merged = shapely.union_all(shapes[is_area]).simplify(graph.tolerance)
    return (
        [shapely.get_coordinates(line).tolist() for line in shapes[~is_area]],
        [
            [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(area)]
            for area in shapely.get_parts(merged)
        ],
    )


def grid_field(grid: Grid) -> dict[str, Any]:
    """Each row is run-length coded: the columns at which free cells start and stop."""
    edges = np.diff(grid.free, axis=1, prepend=False, append=False)
    return {
        "origin": grid.origin,
        "across": grid.across,
        "down": grid.down,
        "columns": grid.free.shape[1],
        "diagonal": grid.squares > 0,
        "rows": [np.flatnonzero(row).tolist() for row in edges],
        **({"upright": True} if grid.is_upright else {}),
    }


def graph_fields(layout: Layout) -> tuple[Any, ...]:
    """The fields from `nodes` on. An open floor's lanes are only sight lines, so it has none."""
    graph = layout.graph
    names = {text(str(name)): graph.numbers[name] for name in graph.named_nodes}
    lifts = [
        {
            "name": text(one.name),
            "stops": graph.stops[one.name],
            "speed": one.speed,
            "delay": one.delay,
        }
        for one in graph.lifts
    ]
    delays = [(lane, delay) for lane, delay in graph.delays.items() if lane not in graph.rides]
    more = floors_field(layout), lifts, delays, groups_field(graph), sorted(graph.no_waiting)
    lanes = [] if layout.margins else lanes_field(graph)
    return graph.points, names, lanes, *(field or UNSET for field in more)


def floors_field(layout: Layout) -> list[dict[str, Any]]:
    floors = []
    for floor, height in enumerate([] if layout.graph.is_flat else layout.graph.heights):
        walls, areas = wall_fields(layout.walls_on(floor), layout.graph)
        name = text(layout.floor_names[floor]) if layout.floor_names else None
        floors.append({"z": height, "name": name, "walls": walls, "areas": areas})
    return floors


def groups_field(graph: Graph) -> list[dict[str, Any]]:
    groups: dict[Any, dict[str, Any]] = {}
    for kind, members in (("lanes", graph.groups), ("nodes", graph.node_groups)):
        for member, name in members.items():
            group = groups.setdefault(name, {"name": text(str(name)), "lanes": [], "nodes": []})
            group[kind].append(member)
    return list(groups.values())


def lanes_field(graph: Graph) -> list[list[Any]]:
    lanes: list[list[Any]] = np.column_stack([graph.ends, graph.one_way]).tolist()
    for lane, bends in graph.bends.items():
        lanes[lane] += bends
    return lanes[: len(lanes) - len(graph.rides)]
