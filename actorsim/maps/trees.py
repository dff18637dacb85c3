"""Shortest-path trees, each leading from every node to one goal, and a bounded cache of them.

A cost is a length. With a speed limit, a delay or a lift, it is the length that would take as long
at full speed.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from actorsim.maps.graph import Floats, Graph

CACHE_BYTES = 64 * 2**20
# Estimates of Python's overhead: for each cache entry, and for each lane or goal in its key.
ENTRY_BYTES, KEY_BYTES = 2_000, 100


class Costs(NamedTuple):
    """The arc costs for one speed and one set of closed lanes.

    `of_arc` is infinite for a closed arc. `reversed` is scipy's matrix of the open arcs, from head
    to tail. If all those cost the same, as on most grids, `of_steps[n]` is the cost of n arcs.
    """

    of_arc: Floats
    reversed: Any
    of_steps: Floats | None


class Tree:
    """For each node, the `cost` to the goal, and which of the `arcs` to take: -1 at the goal.

    `goals` pairs each node at which a way may end with the cost from there on. If there is only one
    such node, `cost` does not include that remainder.
    """

    def __init__(self, graph: Graph, costs: Costs, goals: tuple[tuple[int, float], ...]) -> None:
        nodes, left = (np.array(column) for column in zip(*goals, strict=True))
        matrix, size = costs.reversed, len(graph.names)
        if len(goals) == 1:
            source, left = nodes[0], np.zeros(1)
        else:
            # An extra node, joined to each of the goals, is the single source of the search.
            source, left = size, np.maximum(left, np.finfo(float).tiny)
            rows = np.concatenate((matrix.indptr, [matrix.nnz + len(goals)]))
            parts = np.append(matrix.data, left), np.append(matrix.indices, nodes), rows
            matrix = csr_matrix(parts, (size + 1, size + 1))
        if len(goals) == 1 and costs.of_steps is not None:
            cost = costs_by_steps(matrix, source, costs.of_steps)
        else:
            cost = dijkstra(matrix, indices=[source])[0, :size]
        self.cost: Any = cost.data
        self.ends = nodes[cost[nodes] == left]
        self.known_arcs: Any = None

    def arcs(self, graph: Graph, costs: Costs) -> Any:
        """The next arc from each node. Ties go to the first arc, as scipy's choice is unstable."""
        if self.known_arcs is None:
            cost = np.asarray(self.cost)
            fitting = np.flatnonzero(costs.of_arc + cost[graph.head] == cost[graph.tail])
            fitting = fitting[np.diff(graph.tail[fitting], prepend=-1) != 0]
            arcs = np.full(len(cost), -1, dtype=np.int32)
            arcs[graph.tail[fitting]] = fitting
            arcs[self.ends] = -1
            self.known_arcs = arcs.data
        return self.known_arcs


def costs_by_steps(matrix: Any, source: int, of_steps: Floats) -> Floats:
    """Speed trick: where all arcs cost the same, breadth-first search replaces `dijkstra`."""
    order, parents = breadth_first_order(matrix, source)
    order = order.astype(np.intp)
    # The nodes within n + 1 steps are the source, and the children of the nodes within n.
    children = np.bincount(parents[order[1:]], minlength=len(parents))[order].cumsum().data
    sizes, within = [1], 1
    while size := 1 + children[within - 1] - within:
        sizes.append(size)
        within += size
    cost = np.full(len(parents), inf)
    cost[order] = of_steps[: len(sizes)].repeat(sizes)
    return cost


class TreeCache:
    """One graph's trees and arc costs. Over `CACHE_BYTES`, the least recently used are dropped."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.cache: OrderedDict[Any, tuple[Any, int]] = OrderedDict()
        self.bytes = 0

    def speed_key(self, speed: float | None) -> float:
        """The cache key for `speed`. All speeds that nothing slows have the same trees."""
        return speed if speed is not None and speed > self.graph.free_speed else 0.0

    def costs(self, speed: float | None, closed: frozenset[int]) -> Costs:
        key = (self.speed_key(speed), closed)
        costs: Costs | None = self.get(key)
        if costs is None:
            costs = arc_costs(self.graph, *key)
            self.put(key, costs, 28 * len(costs.of_arc) + KEY_BYTES * len(closed))
        return costs

    def tree_to(
        self, goals: tuple[tuple[int, float], ...], speed: float | None, closed: frozenset[int]
    ) -> Tree:
        key = (goals, self.speed_key(speed), closed)
        tree: Tree | None = self.get(key)
        if tree is None:
            tree = Tree(self.graph, self.costs(speed, closed), goals)
            self.put(key, tree, 12 * len(tree.cost) + KEY_BYTES * (len(closed) + len(goals)))
        return tree

    def get(self, key: Any) -> Any:
        # Unlike `move_to_end`, popping and putting back is safe if several threads share the map.
        entry = self.cache.pop(key, None)
        if entry is None:
            return None
        self.cache[key] = entry
        return entry[0]

    def put(self, key: Any, value: Any, size: int) -> None:
        self.cache[key] = (value, size + ENTRY_BYTES)
        self.bytes += size + ENTRY_BYTES
        while self.bytes > CACHE_BYTES and len(self.cache) > 2:
            self.bytes -= self.cache.popitem(last=False)[1][1]


def costs_avoiding(graph: Graph, closed: frozenset[int], goal: int, nodes: list[int]) -> Any:
    """The length of the shortest way from each node to `goal` that enters none of `nodes`."""
    return Tree(graph, arc_costs(graph, 0, closed, nodes), ((goal, 0),)).cost


def arc_costs(
    graph: Graph, speed: float, closed: frozenset[int], barred: Sequence[int] = ()
) -> Costs:
    cost = graph.costs(speed)
    # Every arc must raise any sum of costs, or a way could go round in circles.
    cost = np.maximum(cost, 1e-14 * (cost.sum() or 1))
    cost[np.isin(graph.lane, list(closed)) | np.isin(graph.head, barred)] = inf
    # Of several arcs between the same nodes, scipy is given the cheapest.
    arcs = np.lexsort((cost, graph.tail, graph.head))
    arcs = arcs[cost[arcs] < inf]
    pairs = graph.head[arcs] * len(graph.names) + graph.tail[arcs]
    arcs = arcs[np.diff(pairs, prepend=-1) != 0]
    size = len(graph.names)
    matrix = csr_matrix((cost[arcs], (graph.head[arcs], graph.tail[arcs])), (size, size))
    if not len(arcs) or np.ptp(matrix.data):
        return Costs(cost, matrix, None)
    # The steps are added one by one, so that the sums round as those of `dijkstra` do.
    return Costs(cost, matrix, np.append(0.0, matrix.data[:size].cumsum()))
