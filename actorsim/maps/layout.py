"""All that is fixed about a map, however it was made."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

from actorsim.maps.graph import Graph, Mask, Point
from actorsim.maps.trees import Trees
from actorsim.maps.walls import Walls


class Grid(NamedTuple):
    """The cell in a column and row has its centre at `origin + column * across + row * down`.

    The graph's last lanes are diagonals: one of each of `squares` squares, then the other of each.
    """

    free: Mask
    origin: Point
    across: Point
    down: Point
    squares: int


class Layout:
    """On an open floor, one may go anywhere outside `margins`, the walls with their clearance."""

    def __init__(
        self, graph: Graph, walls: Walls, grid: Grid | None = None, margins: Walls | None = None
    ) -> None:
        self.graph = graph
        self.walls = walls
        self.grid = grid
        self.margins = margins
        # What has been worked out so far. It saves time, and never changes a result.
        self.trees = Trees(graph)
        self.crossed: dict[int, tuple[int, ...]] = {}

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> Any:
        return Layout, (self.graph, self.walls, self.grid, self.margins)
