"""Shortest ways from everywhere to one goal, and a cache of them that stays small."""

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
# What Python's own objects take for each thing in the cache, and for each lane in its key.
ENTRY_BYTES, KEY_BYTES = 2_000, 100


class Costs(NamedTuple):
    """The cost of each arc, infinite if it is closed; and the open ones reversed, for scipy.

    If all the open arcs cost the same, as on most grids, `of_steps[n]` is the cost of n of them.
    """

    of_arc: Floats
    reversed: Any
    of_steps: Floats | None


class Tree:
    """For each node, its `cost` to the goal, and which of the `arcs` to take: -1 at the end.

    `goals` are the nodes at which a way may end, each with the cost that is still left. With only
    one, that is left out of `cost`.
    """

    def __init__(self, graph: Graph, costs: Costs, goals: tuple[tuple[int, float], ...]) -> None:
        nodes, left = (np.array(column) for column in zip(*goals, strict=True))
        matrix, size = costs.reversed, len(graph.names)
        if len(goals) == 1:
            source, left = nodes[0], np.zeros(1)
        else:
            # One more node stands for the goal itself.
            source, left = size, np.maximum(left, np.finfo(float).tiny)
            rows = np.concatenate((matrix.indptr, [matrix.nnz + len(goals)]))
            parts = np.append(matrix.data, left), np.append(matrix.indices, nodes), rows
            matrix = csr_matrix(parts, (size + 1, size + 1))
        if len(goals) == 1 and costs.of_steps is not None:
            cost = by_steps(matrix, source, costs.of_steps)
        else:
            cost = dijkstra(matrix, indices=[source])[0, :size]
        self.cost: Any = cost.data
        self.ends = nodes[cost[nodes] == left]
        self.known_arcs: Any = None

    def arcs(self, graph: Graph, costs: Costs) -> Any:
        """Among equal ways scipy's choice depends on its version, so this takes the first arc."""
        if self.known_arcs is None:
            cost = np.asarray(self.cost)
            fitting = np.flatnonzero(costs.of_arc + cost[graph.head] == cost[graph.tail])
            fitting = fitting[np.diff(graph.tail[fitting], prepend=-1) != 0]
            arcs = np.full(len(cost), -1, dtype=np.int32)
            arcs[graph.tail[fitting]] = fitting
            arcs[self.ends] = -1
            self.known_arcs = arcs.data
        return self.known_arcs


def by_steps(matrix: Any, source: int, of_steps: Floats) -> Floats:
    """Speed trick: what `dijkstra` would give, from a breadth-first search."""
    order, parents = breadth_first_order(matrix, source)
    order = order.astype(np.intp)
    # Those within n + 1 steps are the source, and the children of those within n.
    children = np.bincount(parents[order[1:]], minlength=len(parents))[order].cumsum().data
    sizes, within = [1], 1
    while size := 1 + children[within - 1] - within:
        sizes.append(size)
        within += size
    cost = np.full(len(parents), inf)
    cost[order] = of_steps[: len(sizes)].repeat(sizes)
    return cost


class Trees:
    """A cost is a length. Under a speed limit, it is the length that would take as long."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.cache: OrderedDict[Any, tuple[Any, int]] = OrderedDict()
        self.bytes = 0

    def pace(self, speed: float | None) -> float:
        """What stands for `speed` in the cache: all that no limit slows have the same ways."""
        return speed if speed is not None and speed > self.graph.lowest_limit else 0.0

    def costs(self, speed: float | None, closed: frozenset[int]) -> Costs:
        key = (self.pace(speed), closed)
        costs: Costs | None = self.recall(key)
        if costs is None:
            costs = weigh(self.graph, *key)
            self.keep(key, costs, 28 * len(costs.of_arc) + KEY_BYTES * len(closed))
        return costs

    def to(
        self, goals: tuple[tuple[int, float], ...], speed: float | None, closed: frozenset[int]
    ) -> Tree:
        key = (goals, self.pace(speed), closed)
        tree: Tree | None = self.recall(key)
        if tree is None:
            tree = Tree(self.graph, self.costs(speed, closed), goals)
            self.keep(key, tree, 12 * len(tree.cost) + KEY_BYTES * (len(closed) + len(goals)))
        return tree

    def recall(self, key: Any) -> Any:
        # Popped and put back, which is safe even if runs in several threads share the map.
        entry = self.cache.pop(key, None)
        if entry is None:
            return None
        self.cache[key] = entry
        return entry[0]

    def keep(self, key: Any, value: Any, size: int) -> None:
        self.cache[key] = (value, size + ENTRY_BYTES)
        self.bytes += size + ENTRY_BYTES
        while self.bytes > CACHE_BYTES and len(self.cache) > 2:
            self.bytes -= self.cache.popitem(last=False)[1][1]


def costs_avoiding(graph: Graph, closed: frozenset[int], goal: int, nodes: list[int]) -> Any:
    """The length of the way from each node to `goal`, entering none of `nodes`. It is not kept."""
    return Tree(graph, weigh(graph, 0, closed, nodes), ((goal, 0),)).cost


def weigh(graph: Graph, speed: float, closed: frozenset[int], shut: Sequence[int] = ()) -> Costs:
    cost = graph.length * np.maximum(1, speed / graph.limit)
    # Every arc must add something to any sum, or a way could go round in circles.
    cost = np.maximum(cost, 1e-14 * (cost.sum() or 1))
    cost[np.isin(graph.lane, list(closed)) | np.isin(graph.head, shut)] = inf
    # Of several arcs between the same nodes, scipy is given the cheapest.
    arcs = np.lexsort((cost, graph.tail, graph.head))
    arcs = arcs[cost[arcs] < inf]
    pairs = graph.head[arcs] * len(graph.names) + graph.tail[arcs]
    arcs = arcs[np.diff(pairs, prepend=-1) != 0]
    size = len(graph.names)
    matrix = csr_matrix((cost[arcs], (graph.head[arcs], graph.tail[arcs])), (size, size))
    if not len(arcs) or np.ptp(matrix.data):
        return Costs(cost, matrix, None)
    # Added up one by one, so that they round as the sums of `dijkstra` do.
    return Costs(cost, matrix, np.append(0.0, matrix.data[:size].cumsum()))
