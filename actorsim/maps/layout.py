"""The immutable data behind a `Map`: its graph, its walls and, for a grid, its cells."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple, Self

from actorsim.maps.building.lanes import Lane, lanes_of
from actorsim.maps.graph import Graph, Mask, Point
from actorsim.maps.trees import TreeCache
from actorsim.maps.walls import Walls


class Grid(NamedTuple):
    """The cells of a grid map. A cell's centre is at `origin + column * across + row * down`.

    `squares` counts the blocks of two by two cells that have diagonals. The graph's last lanes are
    those diagonals: one from each block, and then the other from each.
    """

    free: Mask
    origin: Point
    across: Point
    down: Point
    squares: int


class Layout:
    """What every kind of map is made into.

    Only an open floor has `margins`: its walls, widened by the clearance. An actor may go anywhere
    outside them.
    """

    def __init__(
        self, graph: Graph, walls: Walls, grid: Grid | None = None, margins: Walls | None = None
    ) -> None:
        self.graph = graph
        self.walls = walls
        self.grid = grid
        self.margins = margins
        # Caches, which never change a result. `crossed` is filled by `traffic.roads.Roads`.
        self.trees = TreeCache(graph)
        self.crossed: dict[int, tuple[int, ...]] = {}

    @cached_property
    def lanes(self) -> tuple[Lane, ...]:
        return lanes_of(self.graph)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> Any:
        return Layout, (self.graph, self.walls, self.grid, self.margins)
