"""The buildings of Open-RMF's traffic editor, read by the rules of its navigation graphs."""

from __future__ import annotations

from cmath import rect
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from math import inf

import numpy as np
import shapely

from actorsim.maps.building.lanes import Lane, graph_of
from actorsim.maps.checks import positive, zero_or_more
from actorsim.maps.formats.documents import Entry
from actorsim.maps.formats.rmf_levels import Building, Edge, Level, Vertex
from actorsim.maps.layout import Layout
from actorsim.maps.lifts import Lift
from actorsim.maps.walls import walls_from

# Open-RMF's gap between a cabin and its shaft, in metres.
GAP = 0.05
PASS_THROUGH = "is_passthrough_point"


def read(
    document: Entry,
    *,
    level: str | None = None,
    graph: int | Iterable[int] | None = None,
    door_delay: float = 4,
    lift_speed: float = 1,
    lift_delay: float = 4,
) -> Layout:
    zero_or_more(door_delay, "door_delay")
    positive(lift_speed, "lift_speed")
    zero_or_more(lift_delay, "lift_delay")
    building = Building(document)
    levels = list(building.levels.values()) if level is None else [building.level(str(level))]
    edges = chosen_lanes(levels, graph)
    is_flat = len(levels) == 1
    levels = by_elevation(list(dict.fromkeys(edge.start.level for edge in edges)))
    names = names_of(edges, is_flat)

    def point(vertex: Vertex) -> tuple[float, ...]:
        at = building.in_metres(vertex.level, vertex.point)
        return (at.real, at.imag) if is_flat else (at.real, at.imag, vertex.level.elevation)

    def lines(found: list[Edge]) -> list[list[tuple[float, ...]]]:
        return [[point(edge.start), point(edge.end)] for edge in found]

    cabins = cabins_of(building, names, is_flat)
    lifts = [
        Lift(name, [names[stop] for stop in stops], speed=lift_speed, delay=lift_delay)
        for name, cabin in cabins.items()
        if (stops := stops_of(building, building.lifts[name], cabin))
    ]
    in_cabins = {vertex for cabin in cabins.values() for vertex in cabin}
    doors = {floor: shapely.MultiLineString(lines(floor.edges("doors"))) for floor in levels}
    shapely.prepare(np.array(list(doors.values())))
    lanes: dict[Lane, None] = {}
    for edge, line in zip(edges, lines(edges), strict=True):
        # The doors of a lift are counted in the lift's delay.
        has_door = in_cabins.isdisjoint((edge.start, edge.end)) and shapely.intersects(
            doors[edge.start.level], shapely.LineString(line)
        )
        lane = lane_of(edge, names, door_delay if has_door else 0)
        # Several graphs often have the same lane, drawn in either direction.
        if lane.one_way or replace(lane, start=lane.end, end=lane.start) not in lanes:
            lanes[lane] = None
    nodes = {name: point(vertex) for vertex, name in names.items()}
    no_waiting = [name for v, name in names.items() if v in in_cabins or v.flag(PASS_THROUGH)]
    groups = {name: group for vertex, name in names.items() if (group := vertex.text("mutex"))}
    walls = [line for floor in levels for line in lines(floor.edges("walls"))]
    return Layout(
        graph_of(nodes, lanes, lifts, no_waiting, groups),
        walls_from(walls, is_flat),
        projection=building.projection,
        floor_names=[floor.name for floor in levels],
    )


def chosen_lanes(levels: list[Level], graph: int | Iterable[int] | None) -> list[Edge]:
    edges = [edge for level in levels for edge in level.edges("lanes") if edge.start != edge.end]
    where = f"the level {levels[0].name}" if len(levels) == 1 else "it"
    if not (graphs := sorted({int(edge.number("graph_idx")) for edge in edges})):
        raise ValueError(f"{where} has no lanes: draw some in the traffic editor")
    chosen = list(graph) if isinstance(graph, Iterable) and not isinstance(graph, str) else [graph]
    for one in chosen or [chosen]:
        if graph is not None and one not in graphs:
            raise ValueError(f"{where} has no lanes in graph {one!r}. Choose from {graphs}.")
    return [e for e in edges if e.number("graph_idx") in (graphs[:1] if graph is None else chosen)]


def by_elevation(levels: list[Level]) -> list[Level]:
    found: dict[float, Level] = {}
    for level in levels:
        if (other := found.setdefault(level.elevation, level)) is not level:
            raise level.entry.error(
                f"has the same elevation as {other.name}. Give each level its own, or read one "
                "with level=."
            )
    return [found[elevation] for elevation in sorted(found)]


def names_of(edges: list[Edge], is_flat: bool) -> dict[Vertex, Hashable]:
    """The name of the node for each vertex that `edges` use, in the order of the file."""
    seen: dict[tuple[Level, float, str], Vertex] = {}
    for edge in edges:
        for vertex in (edge.start, edge.end):
            key = vertex.level, edge.number("graph_idx"), vertex.name
            if vertex.name and (other := seen.setdefault(key, vertex)) is not vertex:
                later = max(vertex, other, key=lambda one: one.index)
                raise later.entry.error(f"is called {vertex.name!r}, as another is: rename one")
    used = {vertex for edge in edges for vertex in (edge.start, edge.end)}
    counts = Counter(vertex.name for vertex in used)

    def name(vertex: Vertex) -> Hashable:
        level, index = vertex.level.name, vertex.index
        if not vertex.name:
            return index if is_flat else (level, index)
        return vertex.name if counts[vertex.name] == 1 else f"{vertex.name}@{level}.{index}"

    levels = dict.fromkeys(edge.start.level for edge in edges)
    return {vertex: name(vertex) for level in levels for vertex in level.vertices if vertex in used}


def lane_of(edge: Edge, names: dict[Vertex, Hashable], delay: float) -> Lane:
    if (limit := edge.number("speed_limit")) < 0:
        raise edge.entry.error("has a speed_limit below zero. For no limit, write 0.")
    for key in ("demo_mock_lift_name", "demo_mock_floor_name"):
        if edge.text(key):
            raise edge.entry.error(f"has a {key}, and mock lifts are not read: draw a real lift")
    return Lane(
        names[edge.start],
        names[edge.end],
        one_way=not edge.flag("bidirectional"),
        speed_limit=limit or None,
        delay=delay,
        group=edge.text("mutex") or None,
    )


def cabins_of(building: Building, used: Iterable[Vertex], is_flat: bool) -> dict[str, list[Vertex]]:
    """The vertices in each lift's shaft. As in Open-RMF, they need not be marked `lift_cabin`."""
    points = {vertex: building.in_metres(vertex.level, vertex.point) for vertex in used}
    cabins = {}
    for name, lift in building.lifts.items():
        drawn_on = building.level_in(lift, "reference_floor_name") or building.reference
        centre = building.in_metres(drawn_on, complex(lift["x"].number(), lift["y"].number()))
        turn = rect(1, -lift["yaw"].number())
        width, depth = (lift[side].number() / 2 + GAP for side in ("width", "depth"))
        offsets = {vertex: (point - centre) * turn for vertex, point in points.items()}
        cabins[name] = [
            v for v, at in offsets.items() if abs(at.real) <= width and abs(at.imag) <= depth
        ]
    for vertex in () if is_flat else points:
        if (name := vertex.text("lift_cabin")) and vertex not in cabins.get(name, ()):
            if name not in cabins:
                raise vertex.entry.error(f"has the lift_cabin {name!r}, and there is no such lift")
            raise vertex.entry.error(
                f"has the lift_cabin {name!r}, but is outside that lift's shaft. Move it, or line "
                "the levels up with fiducials."
            )
    return cabins


def stops_of(building: Building, lift: Entry, cabin: list[Vertex]) -> list[Vertex]:
    """The vertices that a lift serves, if it joins two levels. The first is where it starts."""
    lowest, highest = (building.level_in(lift, f"{end}_floor") for end in ("lowest", "highest"))
    low, high = lowest.elevation if lowest else -inf, highest.elevation if highest else inf
    doors = lift["level_doors"].fields() if "level_doors" in lift.fields() else {}
    served = [building.level(name) for name, names in doors.items() if names.items()]
    stops = [v for v in cabin if low <= v.level.elevation <= high]
    stops = [v for v in stops if v.level in served or not served]
    if len({stop.level for stop in stops}) < 2:
        return []
    start = building.level_in(lift, "initial_floor_name") or (served or [stops[0].level])[0]
    first = min(stops, key=lambda stop: abs(stop.level.elevation - start.elevation))
    return [first, *(stop for stop in stops if stop is not first)]
