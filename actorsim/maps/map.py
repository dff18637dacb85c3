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
from actorsim.maps.closures import Closures, closed_lanes, lanes_between, rides_of
from actorsim.maps.graph import Point, format_point
from actorsim.maps.joining import nearest_in_sight
from actorsim.maps.journeys import Journey
from actorsim.maps.layout import Layout
from actorsim.maps.lifts import Lift
from actorsim.maps.places import is_stacked_apart, locate
from actorsim.maps.records import log_map
from actorsim.maps.routes import Route, find_way, route_of
from actorsim.maps.trails import pause_of
from actorsim.maps.walls import Wall, Walls, walls_from
from actorsim_clock.kernel import Isolated, Observer, Waiting, part, running


class Map(Navigator, Isolated):
    """Nodes, the lanes and lifts between them, and walls.

    A map never changes, so it can be made outside a run and shared by many. Each run and each
    rehearsal has its own closed lanes. A map refuses an actor on a torus or the Earth.

    Its points are all (x, y), or all (x, y, z). The nodes at one height are a floor, and a lane
    between floors is a ramp. Any other point is on the highest floor that is not above it.

    A place is a node, a name in `stage().places`, an actor or a point, tried in that order. A list
    is always a point, and an actor means where it is at the call. A point on a lane joins the map
    along that lane. Any other goes straight to the nearest point on its floor, of a lane or a lone
    node, that no wall hides. Where nodes or lanes share a point, as at a bridge, an actor stays on
    the one by which `go` brought it, and the bare point means the first such node or any such lane.

    Args:
        nodes: The point of each node, by any hashable name. There can be up to 2,000,000.
        lanes: Each is a `Lane`, or a pair of nodes.
        walls: Each is a shapely geometry, or a list of points to join by lines. Walls block sight
            and decide how a point joins the map, but do not cut `lanes`. A wall with a z is on
            that floor alone, and one without is on every floor.
        lifts: The lifts between its nodes.
        no_waiting: Nodes on which nobody in a traffic waits or makes way. An actor stands on one
            only if its trip begins or ends there, or its way is suddenly barred there.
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
        """Make a map with a node for each free cell of a grid of up to 25,000,000 cells.

        A node's name is its point, which is (column, row) * `cell`.

        Args:
            rows: Rows of text, in which "#" and "@" are walls, or of numbers, in which 0 is free.
            cell: The side of a cell.
            diagonal: Whether lanes also join diagonal neighbours. They cut no corners.
            free: The characters that stand for free cells.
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
        """Make an open floor, which actors cross by the shortest way between the walls.

        Its nodes are the places, and the corners at which a way can bend. There can be up to
        5,000, and the time to make the map grows with the square of their number.

        Args:
            walls: As for `Map`, with up to 50,000 points in all.
            places: The point of each named node. One may be within the clearance, as a dock is.
            clearance: How far routes keep from every wall. The margin round a wall's end is half
                an octagon, which reaches up to 8% further.
        """
        clearance = zero_or_more(clearance, "clearance")
        return cls._of(open_floors.open_floor(walls_from(walls), places or {}, clearance))

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """Make a map from a networkx graph, such as one of OSMnx's.

        An edge's `length`, `speed_limit` and `geometry` (a line, or its WKT) are used, and so is
        `speed_kph`, which becomes metres a second. Other attributes, such as `weight` and
        `maxspeed`, are not. A number may be text, and a blank counts as missing.

        Reading the graph's `crs` needs the `geo` extra. Degrees become metres east and north of
        the graph's middle, and may reach 280 km from it. Metres are kept if they are within 2% of
        those on the ground.

        Args:
            graph: Each node needs an `x` and a `y`, or a `pos`. Directed edges are one-way.

        Raises:
            ValueError: The `crs` is of another kind, such as feet. Project the graph, or delete
                its `crs` to take the numbers as they are.
        """
        return cls._of(networks.network_layout(graph))

    @property
    def nodes(self) -> Mapping[Any, Point]:
        """A read-only mapping from each node to its point."""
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
        """The map's lifts."""
        return self._layout.graph.lifts

    def project(self, point: Sequence[float]) -> Point:
        """Give the map's point for a place on the Earth.

        Args:
            point: (longitude, latitude), in degrees. A third number is kept as z.

        Raises:
            ValueError: The map was not made from a graph with a `crs` or a building in wgs84.
        """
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
        """Give the nearest node to `place` that is on its floor and not behind a wall.

        Raises:
            NoRoute: The place is in a wall, or walled off from every node.
        """
        graph = self._layout.graph
        point, node, *_ = locate(graph, place)
        if node is None and (node := nearest_in_sight(self._layout, point)) is None:
            raise NoRoute(f"{format_point(point)} is in a wall, or walled off from every node")
        return graph.names[node]

    def route(self, start: Any, goal: Any, *, speed: float | None = None) -> Route:
        """Find the shortest route by the open lanes and the lifts, without moving anyone.

        Of equal routes, it always gives the same one. The first route to a goal finds the way
        there from every node, so later ones are quick. The map keeps up to 64 MB of these, at 12
        bytes a node for each goal, set of closed lanes, and speed that a limit slows.

        Args:
            start: The place at which the route begins.
            goal: The place at which it ends.
            speed: If given, the route is the quickest, as `go` would take it, and has a `time`.

        Raises:
            NoRoute: No way joins the places, or the goal joins the map on a closed lane.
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
        When a lane closes or opens, it finishes the lane that it is on, and takes the best way
        from there. A trip that begins on a closed lane leaves by the end that the actor came from,
        or else by the nearer one, even against a one-way lane.

        If the trip is interrupted or times out, the actor stays where it is. The delay of a door
        or a lift runs on meanwhile, so a trip that resumes it waits only for the rest.

        Args:
            actor: The actor to move.
            place: A node, a name in `stage().places`, an actor or a point.
            speed: The actor's speed wherever no limit is lower.
            timeout: The longest that the whole trip may take.

        Raises:
            NoRoute: There is no route. If a lane closed on the way, the actor is at the next node.
            TimeoutError: The timeout passed first.
        """
        goal = locate(self._layout.graph, place)
        return Journey(self._layout, actor, goal, speed, timeout).waiting("Map.go")

    def close(self, a: Any, b: Any = None) -> None:
        """Close the lanes between the nodes `a` and `b`, both ways, for this run or rehearsal.

        Given only a lift's name, as in `close("car")`, this takes the lift out of service. An
        actor that is on such a lane, or riding in the lift, finishes that lane or ride.

        Raises:
            ValueError: No lane joins the nodes, no lift has the name, or the map is an open floor.
                Or the nodes are only two of a lift's stops, so that riders could go by a third.
        """
        self._set_open(a, b, False)

    def open(self, a: Any, b: Any = None) -> None:
        """Reopen the lanes between `a` and `b`, or the lift named `a`, however often closed."""
        self._set_open(a, b, True)

    def _set_open(self, a: Any, b: Any, is_open: bool) -> None:
        if self._layout.margins is not None and not is_open:
            raise ValueError(
                "on an open floor a lane is only a line of sight, so closing it would block no "
                "door or corridor. Use a grid, or nodes and lanes."
            )
        graph, verb = self._layout.graph, "open" if is_open else "close"
        lanes = rides_of(graph, a, verb) if b is None else lanes_between(graph, a, b, verb)
        closures = part(running("closing or opening a lane"), Closures)
        closures.change(self._layout, frozenset(lanes), is_open)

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
    """Read a MovingAI, ROS or Open-RMF map file.

    **A MovingAI** `.map` takes `diagonal=False`. The lengths in MovingAI's scenarios for one agent
    need `diagonal=True`.

    **A ROS map's** `.yaml` takes `diagonal=False`, `cell` (one pixel by default) and
    `clearance=0`, both in metres. Nodes and lanes keep that clearance from every wall. As in nav2,
    a pixel is free if it is opaque and its occupancy is at most `free_thresh`. If that makes the
    grey of unknown space free, there is a warning.

    **An Open-RMF** `.building.yaml` takes `graph`, the number of a navigation graph or a list of
    them (the lowest by default), and `level`, to read one level alone. The file has no times, so
    it also takes `door_delay=4`, `lift_delay=4` and `lift_speed=1`. Open-RMF's planner allows
    those 4 seconds for a door, and for entering or leaving a lift.

    - Levels become floors at their elevations, which must differ. One level gives a flat map.
    - A node has its vertex's name, or else `(level, number)`, or on a flat map the number. A name
      that several levels or graphs use becomes `"name@level.number"`.
    - Lanes keep their directions and speed limits. One that crosses a door has `door_delay`,
      unless it enters or leaves a lift.
    - A lift stops at the vertices in its shaft, on the levels where it has doors. It starts at
      the stop nearest to its initial floor.
    - Mutex groups become groups. Pass-through vertices and those in a shaft become `no_waiting`.
    - A building in `wgs84` is in metres of its `generate_crs`, which needs the `geo` extra, or
      else in metres from its middle.
    - Orientation constraints and docking are left out, as they do not decide which lanes a robot
      may take.

    Args:
        path: A `.map` file of up to 32 MB, or a YAML file of up to 8 MB.
        **options: The options of the file's format.

    Raises:
        ValueError: The file is damaged or too large. Or the building has a mock lift,
            `web_mercator` coordinates, a `lift_cabin` outside its shaft, or over 1,000 fiducials
            on a level.
        TypeError: The format has no such option.
    """
    # Imported on first use, so that a map made in code loads neither YAML nor Pillow.
    from actorsim.maps.formats.reading import read_layout

    return Map._of(read_layout(Path(path), options))
