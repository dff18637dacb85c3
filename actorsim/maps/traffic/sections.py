"""Dividing lanes into short straight sections, so that actors with a spacing can queue on them."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise
from math import dist
from typing import NamedTuple

import numpy as np

from actorsim.maps.graph import Graph, norm, point_along, shares_along

# On a large map the sections are longer than the spacing, so that there are about this many.
MAX_SECTIONS = 100_000


class Section(NamedTuple):
    """The part of the map's `arc` between two shares of its length."""

    arc: int
    start: float
    end: float


def divided(graph: Graph, spacing: float) -> tuple[Graph, list[Section]]:
    """A graph with more nodes, at least `spacing` apart, and what each of its lanes is part of.

    The map's nodes keep their numbers. Each direction of a section is a one-way lane, so that a
    closure can bar the ways into the map's lane and leave the ways out. Rides stay whole.
    """
    drawn = norm(graph.coordinates[graph.ends[:, 0]] - graph.coordinates[graph.ends[:, 1]])
    drawn = drawn[: len(drawn) - len(graph.rides)]
    least = max(spacing, float(drawn.sum()) / MAX_SECTIONS)
    if not graph.bends and not (drawn >= 2 * least).any():
        return graph, []
    points, node_groups = list(graph.points), dict(graph.node_groups)
    ends: list[tuple[int, int]] = []
    sections: list[Section] = []
    for lane, (start, end) in enumerate(graph.ends.tolist()):
        shape, shares = graph.lane_shape(lane), [0.0]
        for (a, b), (low, high) in zip(pairwise(shape), pairwise(shares_along(shape)), strict=True):
            count = 1 if lane in graph.rides else max(1, int(dist(a, b) / least))
            shares += [low + (high - low) * n / count for n in range(1, count + 1)]
        inner = range(len(points), len(points) + len(shares) - 2)
        points += [point_along(shape, share) for share in shares[1:-1]]
        if lane in graph.groups:
            node_groups.update(dict.fromkeys(inner, graph.groups[lane]))
        for arc in graph.arcs_of(lane):
            way = list(zip([start, *inner, end], shares, strict=True))
            if not graph.forward[arc]:
                way = [(node, 1 - share) for node, share in reversed(way)]
            for (tail, low), (head, high) in pairwise(way):
                ends.append((tail, head))
                sections.append(Section(arc, low, high))
    arcs = [section.arc for section in sections]
    lanes = list(enumerate(graph.lane[arcs].tolist()))
    names: list[Hashable] = [*graph.names, *(object() for _ in points[len(graph.names) :])]
    finer = Graph(
        names,
        points,
        np.array(ends, dtype=np.intp),
        one_way=np.ones(len(ends), dtype=bool),
        limits=graph.limit[arcs],
        lengths={n: graph.length[arc] * (b - a) for n, (arc, a, b) in enumerate(sections)},
        delays={
            n: graph.delays[k] for n, k in lanes if k in graph.delays and not sections[n].start
        },
        rides={n: graph.rides[lane] for n, lane in lanes if lane in graph.rides},
        groups={n: graph.groups[lane] for n, lane in lanes if lane in graph.groups},
        node_groups=node_groups,
        no_waiting=graph.no_waiting,
    )
    return finer, sections
