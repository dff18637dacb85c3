"""The immutable data behind a `Map`: its graph, its walls and, for a grid, its cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from actorsim.maps.graph import Graph, Mask, Point
from actorsim.maps.segments import Segments
from actorsim.maps.trees import TreeCache
from actorsim.maps.walls import Walls

# From a longitude and a latitude to a point of a map.
Projection: TypeAlias = Callable[[float, float], Point]


class Grid(NamedTuple):
    """The cells of a grid map. A cell's centre is at `origin + column * across + row * down`.

    `squares` counts the blocks of two by two cells that have diagonals. The graph's last lanes are
    those diagonals: one from each block, and then the other from each. An upright grid is
    pictured with y pointing up, and any other with its first row at the top.
    """

    free: Mask
    origin: Point
    across: Point
    down: Point
    squares: int
    is_upright: bool


class Layout:
    """What every kind of map is made into.

    Only an open floor has `margins`: its walls, widened by the clearance. An actor may go anywhere
    outside them. `walls` has those of every floor. `floor_names` are a file's, from the lowest up.
    """

    def __init__(
        self,
        graph: Graph,
        walls: Walls,
        grid: Grid | None = None,
        margins: Walls | None = None,
        projection: Projection | None = None,
        floor_names: Sequence[str] = (),
    ) -> None:
        self.graph = graph
        self.walls = walls
        self.grid = grid
        self.margins = margins
        self.projection = projection
        self.floor_names = floor_names
        # Caches, which never change a result. `roads` is filled by `traffic.roads`, by spacing.
        self.trees = TreeCache(graph)
        self.roads: dict[float, Any] = {}
        self.lanes: tuple[Any, ...] | None = None
        self.floor_walls: dict[int, Walls] = {}
        self.floor_segments: dict[int, Segments] = {}

    def walls_on(self, floor: int) -> Walls:
        """The walls whose height is on `floor`, and those that have no height."""
        graph, walls = self.graph, self.walls
        if graph.is_flat:
            return walls
        if floor not in self.floor_walls:
            is_here = [z is None or graph.floor_at((0, 0, z)) == floor for z in walls.heights]
            self.floor_walls[floor] = Walls(walls.shapes[np.array(is_here, dtype=bool)])
        return self.floor_walls[floor]

    def segments_on(self, floor: int) -> Segments:
        if floor not in self.floor_segments:
            self.floor_segments[floor] = Segments(self.graph, floor)
        return self.floor_segments[floor]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> Any:
        parts = self.graph, self.walls, self.grid, self.margins, self.projection, self.floor_names
        return Layout, parts
