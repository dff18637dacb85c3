"""The conflicts of a map: which spots an actor must hold to use each lane.

A spot is a numbered place that only one actor may hold at a time. The nodes are the first spots.
After them come one for each pair of lanes that cross, one for each group and one for each lift.

With a spacing, crossings need no spots, as the motions themselves are compared. Each is filed under
its site, a negative number: `~node` for standing on a node, and `~(nodes + lane)` for a lane.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import pairwise
from math import atan2, degrees, inf
from typing import Any

import numpy as np

from actorsim.maps.graph import Point, point_along, shares_along
from actorsim.maps.joining import Location
from actorsim.maps.layout import Layout
from actorsim.maps.traffic import proximity
from actorsim.maps.traffic.sections import Section, divided
from actorsim.maps.trees import TreeCache

MAX_ENCLOSED_NODES = 40
MAX_SPACINGS_KEPT = 4


def roads_of(layout: Layout, spacing: float) -> Roads:
    """The roads of a map, which all runs share. A `spacing` of 0 means none."""
    roads: Roads | None = layout.roads.get(spacing)
    if roads is None:
        if len(layout.roads) >= MAX_SPACINGS_KEPT:
            layout.roads.clear()
        roads = layout.roads[spacing] = Roads(layout, spacing)
    return roads


class Roads:
    """A map's graph as the traffic planner reads it. `nodes` is the number of nodes."""

    def __init__(self, layout: Layout, spacing: float = 0.0) -> None:
        self.whole = graph = layout.graph
        self.sections: list[Section] = []
        if spacing:
            graph, self.sections = divided(graph, spacing)
        self.graph, self.grid, self.spacing = graph, layout.grid, spacing
        # Points that are further apart than this are, but for rounding, `spacing` apart.
        self.reach = spacing * (1 - 1e-10) - 4e-15 * float(np.abs(graph.xy).max())
        self.trees = layout.trees if graph is layout.graph else TreeCache(graph)
        self.nodes = len(graph.names)
        lengths = graph.length if len(graph.length) else np.zeros(1)
        # No arc costs less than `shortest`. A lift may be faster than its rider.
        self.shortest = 0.0 if graph.rides else float(lengths.min())
        self.typical = float(np.median(lengths))
        # Speed trick: a memoryview gives plain numbers, and far faster than an array does.
        self.first: Any = graph.first.data
        self.tail: Any = graph.tail.data
        self.head: Any = graph.head.data
        self.lane: Any = graph.lane.data
        self.zeros: Any = np.zeros(self.nodes).data
        self.is_simple = not (graph.bends or graph.delays)
        self.has_crossings = self.grid is None or (self.grid.squares > 0 and not spacing)
        self.no_waiting = graph.no_waiting.union(*graph.stops.values())
        self.rides = dict(graph.rides)
        self.inside: dict[Hashable, list[int]] = {group: [] for group in graph.groups.values()}
        self.node_groups = self.groups_of_nodes()
        for node, group in self.node_groups.items():
            self.inside.setdefault(group, []).append(node)
        spare = self.nodes + len(graph.ends) ** 2
        self.group_spots = {group: spare + n for n, group in enumerate(self.inside)}
        self.lift_spots = {
            lift.name: spare + len(self.inside) + n for n, lift in enumerate(graph.lifts)
        }
        # Caches, which are filled as the lanes are used.
        self.known_crossed: dict[int, tuple[int, ...]] = {}
        self.known_near: dict[int, tuple[tuple[int, ...], tuple[int, ...]]] = {}
        self.known_exits: dict[int, list[tuple[int, tuple[int, ...]]]] = {}
        self.known_turns: dict[int, list[float]] = {}
        self.known_lines: dict[int, tuple[float, ...]] = {}

    def groups_of_nodes(self) -> dict[int, Hashable]:
        """The nodes inside groups. The far end of a group's lane is outside, like its near end."""
        graph, whole = self.graph, self.whole
        if not graph.node_groups:
            return {}
        lanes = np.bincount(whole.ends.ravel(), minlength=self.nodes)
        ends = {node for lane in whole.groups for node in whole.ends[lane] if lanes[node] == 1}
        return {node: group for node, group in graph.node_groups.items() if node not in ends}

    def costs_to_goal(self, goal: int, speed: float | None, closed: frozenset[int]) -> Any:
        """For each node, the cost from it to `goal` on an empty map."""
        return self.trees.tree_to(((goal, 0.0),), speed, closed).cost

    def entrances(self, lanes: frozenset[int]) -> frozenset[int]:
        """The lanes of this graph by which an actor enters the map's `lanes`."""
        if not (self.sections and lanes):
            return lanes
        arcs = {arc for lane in lanes for arc in self.whole.arcs_of(lane)}
        return frozenset(
            [n for n, one in enumerate(self.sections) if one.arc in arcs and not one.start]
        )

    def section(self, arc: int) -> Section:
        return self.sections[self.lane[arc]] if self.sections else Section(arc, 0.0, 1.0)

    def arcs_along(self, arc: int) -> list[int]:
        """The arcs, in order, of the lane of the map that `arc` is part of, in that direction."""
        if not self.sections:
            return [arc]
        whole = self.section(arc).arc
        lanes = [n for n, section in enumerate(self.sections) if section.arc == whole]
        return [self.graph.arcs_of(lane)[0] for lane in lanes]

    def direct_way(self, node: int, goal: int, speed: float, closed: frozenset[int]) -> list[int]:
        """The spots that the quickest way on an empty map needs."""
        left, spots = self.costs_to_goal(goal, speed, closed), []
        costs = self.trees.costs(speed, closed).of_arc.data
        while node != goal and left[node] < inf:
            arcs = range(self.first[node], self.first[node + 1])
            arc = min([(costs[one] + left[self.head[one]], one) for one in arcs])[1]
            node = self.head[arc]
            spots += [node, *self.crossed(arc)]
        return spots

    def location(self, point: Point, node: int, arc: int, share: float) -> Location:
        """Where on the map an actor is that has come `share` of the way along `arc` to `node`."""
        if share == 1 and node < len(self.whole.names):
            return Location(point, node)
        whole, start, end = self.section(arc)
        return Location(point, None, whole, start + (end - start) * share)

    def crossed(self, arc: int) -> tuple[int, ...]:
        """The spots that an arc needs besides its ends, for as long as an actor is on it."""
        if not self.has_crossings:
            return ()
        lane = self.lane[arc]
        spots = self.known_crossed.get(lane)
        if spots is None:
            spots = self.known_crossed[lane] = self.find_crossed(lane)
        return spots

    def find_crossed(self, lane: int) -> tuple[int, ...]:
        graph, lanes = self.graph, len(self.graph.ends)
        if self.grid is not None:
            diagonal = lane - (lanes - 2 * self.grid.squares)
            return () if diagonal < 0 else (self.nodes + diagonal % self.grid.squares,)
        ends, spots = set(graph.ends[lane].tolist()), set()
        for group in {graph.groups.get(lane), *map(self.node_groups.get, ends)} - {None}:
            spots.update([self.group_spots[group], *self.inside[group]])
        if lane in self.rides:
            # The stops are in the shaft, so nobody else may be on one during a ride.
            for stop in graph.stops[self.rides[lane].name]:
                spots.update(self.same_place(stop))
        elif not self.spacing:
            nodes, others = self.within(graph.lane_shape(lane), self.nodes + lane, graph.tolerance)
            # Lanes that have an end in common exclude each other already.
            others = [other for other in others if ends.isdisjoint(graph.ends[other].tolist())]
            spots.update(nodes, [self.nodes + min(lane, n) * lanes + max(lane, n) for n in others])
        return tuple(sorted(spots if self.spacing and lane in self.rides else spots - ends))

    def within(self, shape: list[Point], site: int, reach: float) -> tuple[list[int], list[int]]:
        """The nodes and lanes within `reach` of the node or lane `site`, which has `shape`."""
        graph = self.graph
        if site < self.nodes:
            drawn = graph.node_index.geometries[site]
        else:
            drawn = graph.lane_index.geometries[site - self.nodes]
        nodes = sorted(graph.node_index.query(drawn, "dwithin", reach).tolist())
        lanes = sorted(graph.lane_index.query(drawn, "dwithin", reach).tolist())
        if not graph.is_flat:
            low, high = min([p[2] for p in shape]) - reach, max([p[2] for p in shape]) + reach
            heights = graph.coordinates[graph.ends[lanes], 2].tolist()
            lanes = [
                n for n, z in zip(lanes, heights, strict=True) if min(z) <= high and low <= max(z)
            ]
            nodes = [node for node in nodes if distance_to(shape, graph.points[node]) <= reach]
        return nodes, [lane for lane in lanes if lane not in self.rides]

    def near(self, site: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The nodes, and all the sites, that are nearer than the spacing to `site`."""
        found = self.known_near.get(site)
        if found is None:
            graph, index = self.graph, ~site
            is_node = index < self.nodes
            shape = [graph.points[index]] * 2 if is_node else graph.lane_shape(index - self.nodes)
            nodes, lanes = self.within(shape, index, self.reach)
            sites = [~node for node in nodes] + [~(self.nodes + lane) for lane in lanes]
            found = self.known_near[site] = tuple(nodes), tuple(sites)
        return found

    def line(self, arc: int) -> tuple[float, ...]:
        """The tail of a straight arc and the offset of its head, each as x, y and z."""
        line = self.known_lines.get(arc)
        if line is None:
            (x, y, z), (u, v, w) = [(*point, 0.0)[:3] for point in self.graph.shape(arc)]
            line = self.known_lines[arc] = x, y, z, u - x, v - y, w - z
        return line

    def exits(self, node: int) -> list[tuple[int, tuple[int, ...]]]:
        """Each arc from `node`, with the spots on which nobody may stand: its head first."""
        exits = self.known_exits.get(node)
        if exits is None:
            exits = []
            for arc in range(self.first[node], self.first[node + 1]):
                spots = [self.head[arc], *self.crossed(arc)]
                if self.lane[arc] in self.rides:
                    spots.append(self.lift_spots[self.rides[self.lane[arc]].name])
                if self.spacing:
                    spots += [n for one in spots if one < self.nodes for n in self.near(~one)[0]]
                    if self.lane[arc] not in self.rides:
                        spots += self.near(~(self.nodes + self.lane[arc]))[0]
                if self.head[arc] != node:
                    exits.append((arc, tuple([n for n in dict.fromkeys(spots) if n != node])))
            self.known_exits[node] = exits
        return exits

    def is_junction(self, node: int) -> bool:
        """Whether more than two lanes leave `node`, so that actors can pass each other there."""
        exits = self.exits(node)
        rides = sum([self.lane[arc] in self.rides for arc, _ in exits]) if self.rides else 0
        return len(exits) - rides > 2

    def same_place(self, node: int) -> list[int]:
        """`node`, and any others that have its point."""
        if self.grid is not None:
            return [node]
        return self.within([self.graph.points[node]] * 2, node, self.graph.tolerance)[0]

    def reverse(self, arc: int) -> int | None:
        """The opposite arc of the same lane, or None if the lane is one-way."""
        graph, whole = self.graph, self.whole
        lane = whole.lane[self.section(arc).arc]
        for other in graph.arcs_from(self.head[arc]):
            is_opposite = self.head[other] == self.tail[arc] and other != arc
            if is_opposite and whole.lane[self.section(other).arc] == lane:
                return other
        return None

    def headings(self, arc: int) -> list[float]:
        """The direction, in degrees, of each straight part of an arc. A ride has none."""
        headings = self.known_turns.get(arc)
        if headings is None:
            shape = [] if self.lane[arc] in self.rides else self.graph.shape(arc)
            headings = []
            for a, b in pairwise(shape):
                is_level = a[:2] != b[:2]
                headings += (
                    [degrees(atan2(b[1] - a[1], b[0] - a[0]))] if is_level else headings[-1:]
                )
            self.known_turns[arc] = headings
        return headings

    def turn(self, came: int, arc: int) -> float:
        """The degrees to turn between two arcs. An actor that `came` by -1 faces any way."""
        if came < 0:
            return 0.0
        before, after = self.headings(came), self.headings(arc)
        return angle(before[-1], after[0]) if before and after else 0.0

    def bends(self, arc: int, share: float) -> list[tuple[float, float]]:
        """The share and the degrees of each bend of an arc that is beyond `share`."""
        if self.lane[arc] not in self.graph.bends:
            return []
        shares = shares_along(self.graph.shape(arc))[-2:0:-1]
        turns = zip(shares, pairwise(self.headings(arc)[::-1]), strict=False)
        return [(at, angle(*pair)) for at, pair in turns if at > share][::-1]

    def point(self, arc: int, share: float) -> Point:
        return point_along(self.graph.shape(arc), share)

    def enclosure(
        self, goal: int, closed: frozenset[int], is_barred: Callable[[int], object]
    ) -> tuple[list[int], list[int]] | None:
        """If only a few nodes can reach `goal`: those nodes, and the barred nodes around them.

        A goal in an aisle is often barred on both sides. A search from the actor's end would have
        to try the whole map to find that out.
        """
        arrivals = self.trees.costs(None, closed).reversed
        first, tails = arrivals.indptr.data, arrivals.indices.data
        inside, seen = [goal], {goal}
        around: list[int] = []
        for node in inside:
            for index in range(first[node], first[node + 1]):
                if (tail := tails[index]) not in seen:
                    seen.add(tail)
                    (around if is_barred(tail) else inside).append(tail)
            if len(inside) > MAX_ENCLOSED_NODES:
                return None
        return inside, around


def angle(a: float, b: float) -> float:
    """The lesser turn between two directions, less any that is only rounding."""
    return round(abs((b - a + 180) % 360 - 180), 6)


def distance_to(shape: list[Point], point: Point) -> float:
    x, y, z = point
    return min(
        [
            proximity.closest(
                a[0] - x, a[1] - y, a[2] - z, b[0] - a[0], b[1] - a[1], b[2] - a[2], 1
            )
            for a, b in pairwise(shape)
        ]
    )
