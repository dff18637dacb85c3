"""`Map`: a floor plan, with routes on it."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import isfinite
from pathlib import Path
from typing import Any, Self

from shapely import Geometry

from actorsim.core import Actor, Navigator, NoRoute, as_point
from actorsim.maps.building import grids, networks, open_floors
from actorsim.maps.building.lanes import Lane, graph_of, lanes_of
from actorsim.maps.checks import positive, zero_or_more
from actorsim.maps.closures import Closures, closed_lanes
from actorsim.maps.graph import Point, format_point
from actorsim.maps.joining import nearest_in_sight
from actorsim.maps.journeys import Journey
from actorsim.maps.layout import Layout
from actorsim.maps.lifts import Lift
from actorsim.maps.places import is_stacked_apart, locate, node_of
from actorsim.maps.records import log_map
from actorsim.maps.routes import Route, find_way, route_of
from actorsim.maps.trails import pause_of
from actorsim.maps.walls import Wall, Walls, walls_from
from actorsim_clock.kernel import Isolated, Observer, Waiting, part, running


class Map(Navigator, Isolated):
    """Nodes, the lanes and lifts between them, and walls.

    Points are all (x, y), or all (x, y, z): then the nodes at one height are a floor. In a traffic,
    nobody waits or makes way on the nodes `no_waiting`. A wall with a z is on the floor at that
    height, and one without is on every floor.

    A map never changes, so it can be made outside a run and shared by many runs, each with its own
    closed lanes. A place is a node, a name in `stage().places`, an actor or a point.
    """

    def __init__(
        self,
        nodes: Mapping[Any, Sequence[float]],
        lanes: Iterable[Lane | Sequence[Hashable]] = (),
        walls: Iterable[Wall] | Geometry = (),
        *,
        lifts: Iterable[Lift] = (),
        no_waiting: Iterable[Hashable] = (),
    ) -> None:
        graph = graph_of(nodes, lanes, lifts, no_waiting)
        self._layout = Layout(graph, walls_from(walls, graph.is_flat))

    @classmethod
    def _of(cls, layout: Layout) -> Self:
        made = cls.__new__(cls)
        made._layout = layout
        return made

    @classmethod
    def from_grid(
        cls, rows: Iterable[Any], cell: float = 1, diagonal: bool = False, *, free: str = "."
    ) -> Self:
        """A grid with a node at (column, row) * `cell` for each free cell.

        In rows of text, the characters in `free` are free, and "#" and "@" are walls. In rows of
        numbers, 0 is free. With `diagonal`, lanes also join diagonal neighbours, cutting no corner.
        """
        frame = grids.Frame(positive(cell, "cell"))
        return cls._of(grids.grid_layout(grids.cell_kinds(rows, free), frame, diagonal))

    @classmethod
    def from_walls(
        cls,
        walls: Iterable[Wall] | Geometry,
        places: Mapping[Any, Sequence[float]] | None = None,
        clearance: float = 0,
    ) -> Self:
        """An open floor, on which routes keep `clearance` from every wall."""
        clearance = zero_or_more(clearance, "clearance")
        return cls._of(open_floors.open_floor(walls_from(walls), places or {}, clearance))

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """The map of a networkx graph whose nodes each have an `x` and a `y`, or a `pos`.

        The edges of a directed graph are one-way. Longitudes and latitudes become metres.
        """
        return cls._of(networks.network_layout(graph))

    @property
    def nodes(self) -> Mapping[Any, Point]:
        """The point of each node."""
        return self._layout.graph.nodes

    @property
    def lanes(self) -> tuple[Lane, ...]:
        """The lanes, open or closed. A changed copy of a map can be made from them."""
        layout = self._layout
        if layout.lanes is None:
            layout.lanes = lanes_of(layout.graph)
        return layout.lanes

    @property
    def lifts(self) -> tuple[Lift, ...]:
        """The lifts."""
        return self._layout.graph.lifts

    def project(self, point: Sequence[float]) -> Point:
        """The map's point for (longitude, latitude), in degrees. A third number is kept as z."""
        if (projection := self._layout.projection) is None:
            raise ValueError(
                "this map does not know where on the Earth it is. Make it from a graph that has a "
                "crs, or from a building in wgs84."
            )
        longitude, latitude, *height = as_point(point, "the point of project()")
        if abs(latitude) > 90 or not all(map(isfinite, flat := projection(longitude, latitude))):
            raise ValueError(f"project() takes (longitude, latitude) near the map, not {point!r}")
        return *flat, *height

    def nearest(self, place: Any) -> Any:
        """The nearest node to `place`, on its floor, that is not behind a wall."""
        graph = self._layout.graph
        point, node, *_ = locate(graph, place)
        if node is None and (node := nearest_in_sight(self._layout, point)) is None:
            raise NoRoute(f"{format_point(point)} is in a wall, or walled off from every node")
        return graph.names[node]

    def route(self, start: Any, goal: Any, *, speed: float | None = None) -> Route:
        """The shortest route by the open lanes and the lifts. Raises `NoRoute` if there is none.

        With a `speed`, it is the quickest route, which `go` would take, and has its `time`.
        """
        layout = self._layout
        speed = None if speed is None else positive(speed, "the speed of route()")
        ends = locate(layout.graph, start), locate(layout.graph, goal)
        closed = closed_lanes(layout, start, goal)
        pause = pause_of(layout.graph, start) if isinstance(start, Actor) else None
        return route_of(layout.graph, find_way(layout, *ends, speed, closed), speed, pause)

    def go(
        self, actor: Actor, place: Any, *, speed: float, timeout: float | None = None
    ) -> Waiting[None]:
        """Move `actor` to `place` by the quickest route, ignoring other actors.

        The actor keeps to the speed limits, spends each lane's delay, and finds every lift there.
        If a lane ahead closes, the actor takes another route from the next node. If no route is
        left, it stops there and `NoRoute` is raised.
        """
        goal = locate(self._layout.graph, place)
        return Journey(self._layout, actor, goal, speed, timeout).waiting("Map.go")

    def close(self, a: Any, b: Any) -> None:
        """Close the lanes between two nodes for this run. An actor on such a lane finishes it."""
        self._set_open(a, b, False)

    def open(self, a: Any, b: Any) -> None:
        """Undo `close`."""
        self._set_open(a, b, True)

    def _set_open(self, a: Any, b: Any, is_open: bool) -> None:
        if self._layout.margins is not None and not is_open:
            raise ValueError(
                "on an open floor a lane is only a line of sight, so closing it would block no "
                "door or corridor. Use a grid, or nodes and lanes."
            )
        graph = self._layout.graph
        start, end = (
            node_of(graph, place, ValueError, "a lane joins two nodes") for place in (a, b)
        )
        arcs = graph.arcs_between(start, end)
        if not arcs:
            neighbours = ", ".join(map(graph.label, graph.head[graph.arcs_from(start)][:10]))
            raise ValueError(
                f"no lane joins {graph.label(start)} and {graph.label(end)}. "
                f"From {graph.label(start)}, lanes lead to {neighbours or 'nowhere'}."
            )
        closures = part(running("closing or opening a lane"), Closures)
        closures.change(self._layout, frozenset(graph.lane[arcs].tolist()), is_open)

    def _named_nodes(self) -> Mapping[Hashable, Point]:
        return self._layout.graph.named_nodes

    def _floor_at(self, height: Any) -> int:
        return self._layout.graph.floor_at((0, 0, height))

    def _walls_on(self, floor: int) -> Walls:
        return self._layout.walls_on(floor)

    def _is_on_another_floor(self, actor: Actor, place: Any) -> bool:
        return is_stacked_apart(self._layout.graph, actor, place)

    def _log_map(self, log: Observer) -> int:
        return log_map(running("a log"), log, self._layout)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        graph = self._layout.graph
        return (
            f"<Map of {len(graph.names):,} nodes and {len(graph.ends) - len(graph.rides):,} lanes>"
        )


def read_map(path: str | os.PathLike[str], **options: Any) -> Map:
    """Read a map file, with the options of its format.

    - A MovingAI `.map`: `diagonal`.
    - The YAML file of a ROS map: `cell` and `clearance`, in metres, and `diagonal`.
    - An Open-RMF `.building.yaml`: `graph`, a number or a list of them; `level`, to read only one,
      as a flat map; and `door_delay`, `lift_speed` and `lift_delay`, which the file does not have.
    """
    # Imported on first use, so that a map made in code loads neither YAML nor Pillow.
    from actorsim.maps.formats.reading import read_layout

    return Map._of(read_layout(Path(path), options))
