"""The conflicts of a map: which spots an actor must hold to use each lane.

A spot is a numbered place that only one actor may hold at a time. The nodes are the first spots.
After them, each pair of lanes that cross has a spot, which both lanes need.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from actorsim.maps.layout import Layout

MAX_ENCLOSED_NODES = 40


class Roads:
    """A map's graph as the traffic planner reads it. `nodes` is the number of nodes."""

    def __init__(self, layout: Layout) -> None:
        graph = self.graph = layout.graph
        self.grid = layout.grid
        self.trees = layout.trees
        self.nodes = len(graph.names)
        self.shortest = float(graph.length.min()) if len(graph.length) else 0.0
        # Speed trick: a memoryview gives plain numbers, and far faster than an array does.
        self.first: Any = graph.first.data
        self.tail: Any = graph.tail.data
        self.head: Any = graph.head.data
        self.lane: Any = graph.lane.data
        self.has_crossings = self.grid is None or self.grid.squares > 0
        self.known = layout.crossed

    def costs_to_goal(self, goal: int, speed: float | None, closed: frozenset[int]) -> Any:
        """For each node, the cost from it to `goal` on an empty map."""
        return self.trees.tree_to(((goal, 0.0),), speed, closed).cost

    def crossed(self, arc: int) -> tuple[int, ...]:
        """The spots that an arc needs besides its ends: crossings, and nodes that it runs over."""
        if not self.has_crossings:
            return ()
        lane = self.lane[arc]
        spots = self.known.get(lane)
        if spots is None:
            spots = self.known[lane] = self.find_crossed(lane)
        return spots

    def find_crossed(self, lane: int) -> tuple[int, ...]:
        graph, lanes = self.graph, len(self.graph.ends)
        if self.grid is not None:
            diagonal = lane - (lanes - 2 * self.grid.squares)
            return () if diagonal < 0 else (self.nodes + diagonal % self.grid.squares,)
        line = graph.lane_index.geometries[lane]
        ends = set(graph.ends[lane].tolist())
        nodes = set(graph.node_index.query(line, "dwithin", graph.tolerance).tolist())
        # Lanes that have an end in common exclude each other already.
        crossings = [
            self.nodes + min(lane, other) * lanes + max(lane, other)
            for other in graph.lane_index.query(line, "dwithin", graph.tolerance).tolist()
            if ends.isdisjoint(graph.ends[other].tolist())
        ]
        return tuple(sorted([*(nodes - ends), *crossings]))

    def same_place(self, node: int) -> list[int]:
        """`node`, and any others that have its point."""
        if self.grid is not None:
            return [node]
        index = self.graph.node_index
        return sorted(index.query(index.geometries[node], "dwithin", self.graph.tolerance).tolist())

    def reverse(self, arc: int) -> int | None:
        """The opposite arc of the same lane, or None if the lane is one-way."""
        others = [other for other in self.graph.arcs_of(self.lane[arc]) if other != arc]
        return others[0] if others else None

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
            for tail in tails[first[node] : first[node + 1]]:
                if tail not in seen:
                    seen.add(tail)
                    (around if is_barred(tail) else inside).append(tail)
            if len(inside) > MAX_ENCLOSED_NODES:
                return None
        return inside, around
