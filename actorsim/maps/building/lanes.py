"""A graph from named nodes, and lanes between them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from math import inf
from typing import Any

import numpy as np

from actorsim.core import as_point
from actorsim.maps.checks import flag, listed, positive, zero_or_more
from actorsim.maps.graph import Graph, Point, check_size
from actorsim.maps.lifts import Lift
from actorsim_clock.kernel import suggestion


@dataclass(frozen=True)
class Lane:
    """A way between two nodes of a map.

    Attributes:
        start: The node at one end.
        end: The node at the other end. With `via`, it may be `start` again.
        one_way: Whether the lane leads only from `start` to `end`.
        speed_limit: The greatest speed on the lane, if it has one.
        via: The points at which the lane bends.
        length: The true length of a lane that is not drawn to scale.
        delay: How long an actor stands before it gets onto the lane, as for a door to open. An
            actor that stops on the lane does not wait again to go on.
        group: Any name. A traffic lets one actor at a time onto the lanes of a group and the
            nodes between them.
    """

    start: Hashable
    end: Hashable
    _: KW_ONLY
    one_way: bool = False
    speed_limit: float | None = None
    via: Sequence[Sequence[float]] = ()
    length: float | None = None
    delay: float = 0
    group: Hashable = None

    def __post_init__(self) -> None:
        what = label(self)
        via = tuple(as_point(point, f"a point of {what}") for point in self.via)
        object.__setattr__(self, "via", via)
        if self.start == self.end and not via:
            raise ValueError(f"{what} leads nowhere: give it two different nodes, or via=")
        flag(self.one_way, f"one_way, for {what},")
        if self.speed_limit not in (None, inf):
            positive(self.speed_limit, f"the speed limit of {what}")
        if self.length is not None:
            zero_or_more(self.length, f"the length of {what}")
        zero_or_more(self.delay, f"the delay of {what}")
        if not isinstance(self.group, Hashable) or self.group != self.group:
            raise TypeError(f"the group of {what} must be one name, or None, not {self.group!r}")


def graph_of(
    nodes: Mapping[Any, Sequence[float]],
    given: Iterable[Any],
    lifts: Iterable[Lift] = (),
    no_waiting: Iterable[Hashable] = (),
    node_groups: Mapping[Hashable, Hashable] | None = None,
) -> Graph:
    points = points_of(nodes)
    numbers = {name: number for number, name in enumerate(nodes)}

    def number(name: Hashable, user: Lane | str) -> int:
        if name not in numbers:
            what = user if isinstance(user, str) else label(user)
            hint = suggestion(str(name), map(str, nodes))
            raise ValueError(f"{what} needs a node {name!r}, and there is none. {hint}")
        return numbers[name]

    lanes, rides = [as_lane(lane) for lane in given], {}
    for lift in checked_lifts(lifts):
        for stop in lift.stops:
            number(stop, f"the lift {lift.name!r}")
        for a, b in combinations(lift.stops, 2):
            rides[len(lanes)] = lift
            lanes.append(Lane(a, b, speed_limit=lift.speed, delay=lift.delay))
    ends = [(number(lane.start, lane), number(lane.end, lane)) for lane in lanes]
    if isinstance(no_waiting, str):
        raise TypeError(f"no_waiting must be a list of nodes, as [{no_waiting!r}]")
    inside = {**nodes_inside_groups(lanes), **(node_groups or {})}
    return Graph(
        list(nodes),
        points,
        np.array(ends, dtype=np.intp).reshape(-1, 2),
        one_way=np.array([lane.one_way for lane in lanes], dtype=bool),
        limits=np.array([lane.speed_limit or inf for lane in lanes], dtype=float),
        bends={
            n: bends_of(lane, points[ends[n][0]], points[ends[n][1]])
            for n, lane in enumerate(lanes)
            if lane.via
        },
        lengths={n: lane.length for n, lane in enumerate(lanes) if lane.length is not None},
        delays={n: float(lane.delay) for n, lane in enumerate(lanes) if lane.delay},
        rides=rides,
        groups={n: lane.group for n, lane in enumerate(lanes) if lane.group is not None},
        node_groups={numbers[name]: group for name, group in inside.items()},
        no_waiting=frozenset(number(name, "no_waiting") for name in no_waiting),
    )


def lanes_of(graph: Graph) -> tuple[Lane, ...]:
    """The lanes from which `graph_of` would make `graph`, without the rides of its lifts."""
    limits = dict(zip(graph.lane.tolist(), graph.limit.tolist(), strict=True))
    return tuple(
        Lane(
            graph.names[start],
            graph.names[end],
            one_way=graph.one_way.item(n),
            speed_limit=None if limits[n] == inf else limits[n],
            via=graph.bends.get(n, ()),
            length=graph.lengths.get(n),
            delay=graph.delays.get(n, 0),
            group=graph.groups.get(n),
        )
        for n, (start, end) in enumerate(graph.ends.tolist())
        if n not in graph.rides
    )


def label(lane: Lane) -> str:
    return f"the lane from {lane.start!r} to {lane.end!r}"


def points_of(nodes: Mapping[Any, Sequence[float]]) -> list[Point]:
    if not isinstance(nodes, Mapping):
        raise TypeError('nodes must give each node its point, as in {"dock": (0, 0), "a": (5, 0)}')
    check_size(len(nodes))
    points = [as_point(point, f"the node {name!r}") for name, point in nodes.items()]
    by_size = dict(zip(map(len, points), nodes, strict=True))
    if len(by_size) > 1:
        raise ValueError(
            f"the node {by_size[3]!r} has a height, and {by_size[2]!r} has none. Give every node "
            "as (x, y), or every node as (x, y, z)."
        )
    return points


def bends_of(lane: Lane, start: Point, end: Point) -> list[Point]:
    """The points `via`. On a level lane, those without a height get the lane's."""
    level = start[2:] if start[2:] == end[2:] else ()
    bends = [(*point, *level) if len(point) == 2 else tuple(point) for point in lane.via]
    if any(len(point) != len(start) for point in bends):
        form = "(x, y)" if len(start) == 2 else "(x, y, z)"
        raise ValueError(f"the points of {label(lane)} must be {form}, as its ends are")
    return bends


def checked_lifts(given: Iterable[Lift]) -> Iterable[Lift]:
    lifts: dict[str, Lift] = {}
    for lift in listed(given, "lifts"):
        if not isinstance(lift, Lift):
            raise TypeError(f"each of lifts must be a sim.Lift, not {lift!r}")
        if lift.name in lifts:
            raise ValueError(f"two lifts are called {lift.name!r}: rename one")
        lifts[lift.name] = lift
    return lifts.values()


def nodes_inside_groups(lanes: list[Lane]) -> dict[Hashable, Hashable]:
    """The group of each node whose lanes are all in one group."""
    inside = {
        end: lane.group
        for lane in lanes
        if lane.group is not None
        for end in (lane.start, lane.end)
    }
    for lane in lanes if inside else ():
        for end in (lane.start, lane.end):
            if inside.get(end) != lane.group:
                inside.pop(end, None)
    return inside


def as_lane(lane: Any) -> Lane:
    if isinstance(lane, Lane):
        return lane
    if not isinstance(lane, tuple | list) or len(lane) != 2:
        raise TypeError(f'a lane must be two nodes, as ("a", "b"), or a sim.Lane, not {lane!r}')
    return Lane(*lane)
