"""The map workloads with networkx, which knows nothing of traffic."""

from itertools import pairwise

import networkx as nx

from benchmarks import floors
from benchmarks.common import stopwatch
from benchmarks.floors import Cell


def graph_of(rows: list[str]) -> nx.Graph:
    graph = nx.Graph()
    graph.add_nodes_from(floors.free_cells(rows))
    pairs = [((x, y), beside) for x, y in graph for beside in ((x + 1, y), (x, y + 1))]
    graph.add_edges_from(pair for pair in pairs if pair[1] in graph)
    return graph


def blocks(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def total_length(rows: list[str], trips: list) -> float:
    with stopwatch():
        graph = graph_of(rows)
        return float(sum(len(nx.astar_path(graph, *trip, blocks)) - 1 for trip in trips))


def routes(scale: float) -> float:
    return total_length(floors.warehouse(), floors.trips(scale, floors.ROUTES))


def traffic(scale: float, site: str = "traffic") -> float:
    rows, rounds = getattr(floors, site)(scale)
    return total_length(rows, [trip for stops in rounds for trip in pairwise(stops)])


def loading(scale: float) -> int:
    rows = floors.city(scale)
    with stopwatch():
        return len(graph_of(rows))
