"""A graph from named nodes, and lanes between them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Any

import numpy as np

from actorsim.core import finite, not_negative
from actorsim.maps.checks import flat_point, positive
from actorsim.maps.graph import Graph, check_size
from actorsim_clock.kernel import suggestion


@dataclass(frozen=True)
class Lane:
    """A way between two nodes: straight, or through the points `via`.

    `length` is for a lane that is longer or shorter than it is drawn.
    """

    start: Hashable
    end: Hashable
    _: KW_ONLY
    one_way: bool = False
    speed_limit: float | None = None
    via: Sequence[Sequence[float]] = ()
    length: float | None = None

    def __post_init__(self) -> None:
        what = f"the lane from {self.start!r} to {self.end!r}"
        if self.start == self.end:
            raise ValueError(f"{what} leads nowhere: give it two different nodes")
        if self.speed_limit not in (None, inf):
            positive(self.speed_limit, f"the speed limit of {what}")
        if self.length is not None:
            finite(not_negative(self.length, f"the length of {what}"), f"the length of {what}")
        via = tuple(flat_point(point, f"a point of {what}") for point in self.via)
        object.__setattr__(self, "via", via)


def graph_of(nodes: Mapping[Any, Sequence[float]], given: Iterable[Any]) -> Graph:
    if not isinstance(nodes, Mapping):
        raise TypeError('nodes must give each node its point, as in {"dock": (0, 0), "a": (5, 0)}')
    check_size(len(nodes))
    points = [flat_point(point, f"the node {name!r}") for name, point in nodes.items()]
    numbers = {name: number for number, name in enumerate(nodes)}
    lanes = [as_lane(lane) for lane in given]
    for lane in lanes:
        for end in (lane.start, lane.end):
            if end not in numbers:
                raise ValueError(
                    f"the lane from {lane.start!r} to {lane.end!r} needs a node {end!r}, and there "
                    f"is none. {suggestion(str(end), map(str, nodes))}"
                )
    ends = [(numbers[lane.start], numbers[lane.end]) for lane in lanes]
    return Graph(
        list(nodes),
        points,
        np.array(ends, dtype=np.intp).reshape(-1, 2),
        one_way=np.array([lane.one_way for lane in lanes], dtype=bool),
        limits=np.array([lane.speed_limit or inf for lane in lanes], dtype=float),
        bends={n: list(map(tuple, lane.via)) for n, lane in enumerate(lanes) if lane.via},
        lengths={n: lane.length for n, lane in enumerate(lanes) if lane.length is not None},
    )


def as_lane(lane: Any) -> Lane:
    if isinstance(lane, Lane):
        return lane
    if not isinstance(lane, tuple | list) or len(lane) != 2:
        raise TypeError(f'a lane must be two nodes, as ("a", "b"), or a sim.Lane, not {lane!r}')
    return Lane(*lane)
