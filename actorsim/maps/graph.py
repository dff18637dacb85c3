"""The road graph of a map: numbered nodes and lanes, in arrays that never change.

A lane joins two nodes. An arc is one direction of a lane, from its tail to its head. A shape is a
polyline, and a share is a fraction of a shape's length, from 0 to 1.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import dist
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from actorsim.maps.lifts import Lift

Point: TypeAlias = tuple[float, ...]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

MAX_NODES = 2_000_000


def check_size(nodes: int, fix: str = "Use a part of it, or a coarser one.") -> None:
    if nodes > MAX_NODES:
        raise ValueError(f"this map has {nodes:,} nodes, and the limit is {MAX_NODES:,}. {fix}")
    if not nodes:
        raise ValueError("this map has no nodes: there is nowhere on it to stand")


class Graph:
    """Nodes with names and points, and the arcs between them, sorted by tail.

    `ends` has the two nodes of each lane, and `bends` the points between the ends of a curved lane.
    `tail`, `head`, `lane`, `forward`, `length` and `limit` are indexed by arc. A lane with bends
    may be a loop, whose tail is its head.

    Floors: `points`, bends and shapes are all (x, y), or all (x, y, z). `xy`, `node_index` and
    `lane_index` are the plan, with every floor laid over the others. The nodes at one height are a
    floor: `heights` has those heights, rising, and `floor` each node's index in it. A flat map has
    the one height 0. A lane between floors is a ramp.

    Lifts: each pair of stops of each of `lifts` is joined by a two-way lane, a ride. Rides are the
    last lanes, and `rides` maps each to its lift. So a whole ride is one arc, however many floors
    it passes. A ride's `limit` is the lift's speed, at which it goes whatever the actor's speed.
    `stops[lift.name]` has the nodes of a lift, beginning with the one where the cabin starts.

    Delays: `delays` maps a lane to the time that an actor stands at the tail before it moves. On a
    ride, the actor stands as long again at the head. `pauses` gives both. `costs`, and so every
    tree, includes them, but not the wait for a cabin to come.

    Groups: `groups` maps a lane to the name of its group, in which only one actor may be at a time.
    `node_groups` does so for the nodes inside a group: those whose lanes are all in that group, and
    those that a file puts in it. `no_waiting` has the nodes where nobody may wait or make way.
    """

    def __init__(
        self,
        names: Sequence[Hashable],
        points: Sequence[Point],
        ends: Ints,
        *,
        one_way: Mask | None = None,
        limits: Floats | None = None,
        bends: Mapping[int, Sequence[Point]] | None = None,
        lengths: Mapping[int, float] | None = None,
        delays: Mapping[int, float] | None = None,
        rides: Mapping[int, Lift] | None = None,
        groups: Mapping[int, Hashable] | None = None,
        node_groups: Mapping[int, Hashable] | None = None,
        no_waiting: frozenset[int] = frozenset(),
    ) -> None:
        self.names = names
        self.points = points
        self.numbers = {name: number for number, name in enumerate(names)}
        self.coordinates: Floats = np.array(points, dtype=float)
        self.xy: Floats = self.coordinates[:, :2]
        self.is_flat = len(points[0]) == 2
        self.heights: list[float] = [0.0] if self.is_flat else sorted({z for *_, z in points})
        self.ends = ends
        self.one_way = np.zeros(len(ends), dtype=bool) if one_way is None else one_way
        self.bends = bends or {}
        self.lengths = lengths or {}
        self.delays = delays or {}
        self.rides = rides or {}
        self.lifts = tuple(dict.fromkeys(self.rides.values()))
        self.stops = {lift.name: [self.numbers[stop] for stop in lift.stops] for lift in self.lifts}
        self.groups = groups or {}
        self.node_groups = node_groups or {}
        self.no_waiting = no_waiting
        # Points within this distance of each other differ only by rounding.
        self.tolerance = 1e-9 * float(np.ptp(self.xy) or 1) + 1e-14 * float(np.abs(self.xy).max())

        length = norm(self.coordinates[ends[:, 0]] - self.coordinates[ends[:, 1]])
        for lane in self.bends:
            length[lane] = length_of(self.lane_shape(lane))
        for lane, given in self.lengths.items():
            length[lane] = given

        two_way = np.flatnonzero(~self.one_way)
        pairs = np.concatenate([ends, ends[two_way, ::-1]])
        order = np.lexsort((pairs[:, 1], pairs[:, 0]))
        self.tail: Ints = pairs[order, 0]
        self.head: Ints = pairs[order, 1]
        self.lane: Ints = np.concatenate([np.arange(len(ends)), two_way])[order]
        # Whether an arc runs from the first end of its lane to the second.
        self.forward: Mask = order < len(ends)
        self.length: Floats = length[self.lane]
        self.limit: Floats = np.full(len(order), np.inf) if limits is None else limits[self.lane]
        # Up to this speed, the quickest way is the shortest.
        self.free_speed = 0.0 if self.delays or self.rides else self.limit.min(initial=np.inf)
        # The arcs that leave node n are those from first[n] up to first[n + 1].
        self.first: Ints = np.searchsorted(self.tail, np.arange(len(names) + 1))

    def __getstate__(self) -> dict[str, Any]:
        """Leave the cached properties behind when a map is sent to a worker process."""
        return {key: value for key, value in vars(self).items() if not hasattr(Graph, key)}

    def arcs_from(self, node: int) -> range:
        return range(self.first.item(node), self.first.item(node + 1))

    def arcs_between(self, a: int, b: int) -> list[int]:
        """The arcs from `a` to `b`, and then those from `b` to `a`."""
        return [
            arc
            for tail, head in dict.fromkeys([(a, b), (b, a)])
            for arc in self.arcs_from(tail)
            if self.head.item(arc) == head
        ]

    def arcs_of(self, lane: int) -> list[int]:
        arcs = self.arcs_between(*self.ends[lane].tolist())
        return [arc for arc in arcs if self.lane.item(arc) == lane]

    def lane_shape(self, lane: int) -> list[Point]:
        start, end = self.ends[lane].tolist()
        return [self.points[start], *self.bends.get(lane, ()), self.points[end]]

    def shape(self, arc: int) -> list[Point]:
        """The points of an arc, from its tail to its head."""
        shape = self.lane_shape(self.lane.item(arc))
        return shape if self.forward.item(arc) else shape[::-1]

    def pauses(self, lane: int) -> tuple[float, float]:
        """How long an actor stands before it moves along a lane, and how long after."""
        delay = self.delays.get(lane, 0.0)
        return delay, delay if lane in self.rides else 0.0

    def costs(self, speed: float) -> Floats:
        """For each arc, the time that it takes at `speed`, times `speed`. At 0, its length."""
        slowing = np.maximum(1, speed / self.limit)
        if not (speed and (self.delays or self.rides)):
            return self.length * slowing
        is_ride = self.lane >= len(self.ends) - len(self.rides)
        slowing[is_ride] = speed / self.limit[is_ride]
        delays = np.zeros(len(self.ends))
        delays[list(self.delays)] = [sum(self.pauses(lane)) for lane in self.delays]
        return self.length * slowing + speed * delays[self.lane]

    @cached_property
    def floor(self) -> Ints:
        if self.is_flat:
            return np.zeros(len(self.names), dtype=np.intp)
        return np.searchsorted(self.heights, self.coordinates[:, 2])

    def floor_at(self, point: Point) -> int:
        """The highest floor that is not above `point`, or else the lowest."""
        if self.is_flat:
            return 0
        return max(0, bisect_right(self.heights, point[2] + self.tolerance) - 1)

    @cached_property
    def node_index(self) -> shapely.STRtree:
        return shapely.STRtree(np.asarray(shapely.points(self.xy)))

    @cached_property
    def lane_index(self) -> shapely.STRtree:
        lines = np.asarray(shapely.linestrings(self.xy[self.ends]))
        for lane in self.bends:
            lines[lane] = shapely.LineString([point[:2] for point in self.lane_shape(lane)])
        return shapely.STRtree(lines)

    @cached_property
    def by_point(self) -> Mapping[Any, int]:
        """The first node at each point."""
        if self.names is self.points:
            return self.numbers
        return {point: number for number, point in reversed(list(enumerate(self.points)))}

    @cached_property
    def by_x(self) -> tuple[Ints, Floats]:
        """The nodes in the order of their x, and the x of each."""
        order = self.xy[:, 0].argsort()
        return order, self.xy[order, 0]

    @cached_property
    def nodes(self) -> Mapping[Hashable, Point]:
        return MappingProxyType(dict(zip(self.names, self.points, strict=True)))

    @cached_property
    def named_nodes(self) -> Mapping[Hashable, Point]:
        """The nodes that have a name other than their coordinates."""
        pairs = () if self.names is self.points else self.nodes.items()
        return {name: point for name, point in pairs if not isinstance(name, tuple)}

    def distances(self, point: Point) -> Floats:
        """The straight-line distance from `point` to each node."""
        return norm(self.coordinates - point)

    def nearest_node(self, point: Point) -> int:
        """The nearest node in a straight line, even through a wall."""
        return int(self.distances(point).argmin())

    def node_at(self, point: Point) -> int | None:
        """The node at `point`, allowing for rounding, if there is one."""
        if (node := self.by_point.get(point)) is not None:
            return node
        order, xs = self.by_x
        low, high = xs.searchsorted([point[0] - self.tolerance, point[0] + self.tolerance])
        near = order[low:high]
        near = near[norm(self.coordinates[near] - point) <= self.tolerance]
        return int(near.min()) if len(near) else None

    def label(self, node: int) -> str:
        """The text by which an error message refers to a node."""
        name = self.names[node]
        return format_point(self.points[node]) if name == self.points[node] else repr(name)


def format_point(point: Point) -> str:
    return f"({', '.join(f'{x:.10g}' for x in point)})"


def norm(vectors: Floats) -> Floats:
    """The length of each row."""
    flat: Floats = np.hypot(vectors[:, 0], vectors[:, 1])
    return flat if vectors.shape[1] == 2 else np.hypot(flat, vectors[:, 2])


def length_of(shape: Sequence[Point]) -> float:
    return sum(dist(a, b) for a, b in pairwise(shape))


def shares_along(shape: Sequence[Point]) -> list[float]:
    """How far along `shape` each of its points is, from 0 to 1."""
    lengths = list(accumulate(dist(a, b) for a, b in pairwise(shape)))
    return [0.0, *(length / lengths[-1] if lengths[-1] else 1.0 for length in lengths)]


def point_along(shape: Sequence[Point], share: float) -> Point:
    for (a, b), (low, high) in zip(pairwise(shape), pairwise(shares_along(shape)), strict=True):
        if share < high:
            part = (share - low) / (high - low)
            x, y = a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part
            return (x, y) if len(a) == 2 else (x, y, a[2] + (b[2] - a[2]) * part)
    return shape[-1]


def part_of(shape: Sequence[Point], start: float, end: float) -> list[Point]:
    """The piece of `shape` between two shares of its length."""
    shares = shares_along(shape)
    inner = [point for point, share in zip(shape, shares, strict=True) if start < share < end]
    return [point_along(shape, start), *inner, point_along(shape, end)]
