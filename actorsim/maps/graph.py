"""The road graph of a map: numbered nodes and lanes, in arrays that never change.

A lane joins two nodes. An arc is one direction of a lane, from its tail to its head. A shape is a
polyline, and a share is a fraction of a shape's length, from 0 to 1.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from math import dist
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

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
    `tail`, `head`, `lane`, `length` and `limit` are indexed by arc.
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
    ) -> None:
        self.names = names
        self.points = points
        self.numbers = {name: number for number, name in enumerate(names)}
        self.xy: Floats = np.array(points, dtype=float)
        self.ends = ends
        self.one_way = np.zeros(len(ends), dtype=bool) if one_way is None else one_way
        self.bends = bends or {}
        # Points within this distance of each other differ only by rounding.
        self.tolerance = 1e-9 * float(np.ptp(self.xy) or 1) + 1e-14 * float(np.abs(self.xy).max())

        length = np.hypot(*(self.xy[ends[:, 0]] - self.xy[ends[:, 1]]).T)
        for lane in self.bends:
            length[lane] = length_of(self.lane_shape(lane))
        for lane, given in (lengths or {}).items():
            length[lane] = given

        two_way = np.flatnonzero(~self.one_way)
        pairs = np.concatenate([ends, ends[two_way, ::-1]])
        order = np.lexsort((pairs[:, 1], pairs[:, 0]))
        self.tail: Ints = pairs[order, 0]
        self.head: Ints = pairs[order, 1]
        self.lane: Ints = np.concatenate([np.arange(len(ends)), two_way])[order]
        self.length: Floats = length[self.lane]
        self.limit: Floats = np.full(len(order), np.inf) if limits is None else limits[self.lane]
        self.lowest_limit = float(self.limit.min(initial=np.inf))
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
            for tail, head in ((a, b), (b, a))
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
        lane = self.lane.item(arc)
        shape = self.lane_shape(lane)
        return shape if self.tail.item(arc) == self.ends.item(lane, 0) else shape[::-1]

    @cached_property
    def node_index(self) -> shapely.STRtree:
        return shapely.STRtree(np.asarray(shapely.points(self.xy)))

    @cached_property
    def lane_index(self) -> shapely.STRtree:
        lines = np.asarray(shapely.linestrings(self.xy[self.ends]))
        for lane in self.bends:
            lines[lane] = shapely.LineString(self.lane_shape(lane))
        return shapely.STRtree(lines)

    @cached_property
    def by_point(self) -> Mapping[Any, int]:
        """The first node at each point."""
        if self.names is self.points:
            return self.numbers
        return {point: number for number, point in reversed(list(enumerate(self.points)))}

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
        return np.hypot(self.xy[:, 0] - point[0], self.xy[:, 1] - point[1])

    def nearest_node(self, point: Point) -> int:
        """The nearest node in a straight line, even through a wall."""
        return int(self.distances(point).argmin())

    def node_at(self, point: Point) -> int | None:
        """The node at `point`, allowing for rounding, if there is one."""
        if (node := self.by_point.get(point)) is not None:
            return node
        distances = self.distances(point)
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= self.tolerance else None

    def label(self, node: int) -> str:
        """The text by which an error message refers to a node."""
        name = self.names[node]
        return format_point(self.points[node]) if name == self.points[node] else repr(name)


def format_point(point: Point) -> str:
    return f"({point[0]:.10g}, {point[1]:.10g})"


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
            return a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part
    return shape[-1]


def part_of(shape: Sequence[Point], start: float, end: float) -> list[Point]:
    """The piece of `shape` between two shares of its length."""
    shares = shares_along(shape)
    inner = [point for point, share in zip(shape, shares, strict=True) if start < share < end]
    return [point_along(shape, start), *inner, point_along(shape, end)]
