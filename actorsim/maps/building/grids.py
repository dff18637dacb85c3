"""Occupancy grids: a node for each free cell, and lanes between neighbouring cells."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from actorsim.maps.checks import flag
from actorsim.maps.graph import Floats, Graph, Ints, Mask, Point, check_size
from actorsim.maps.layout import Grid, Layout
from actorsim.maps.walls import Geometries, Walls

MAX_CELLS = 25_000_000

# Kinds of cell. A lane joins only cells of one kind.
WALL, GROUND, WATER = range(3)


def check_cells(width: int, height: int, fix: str = "Use a part of it.") -> None:
    if width * height > MAX_CELLS:
        raise ValueError(f"{width:,} by {height:,} cells is over the limit of {MAX_CELLS:,}. {fix}")


def kinds_by_legend(
    rows: list[str], legend: dict[str, int], name_row: Callable[[int], str]
) -> Ints:
    """The kind of each character's cell. `name_row` says where a row is, for an error."""
    width = len(rows[0]) if rows else 0
    check_cells(width, len(rows))
    for number, row in enumerate(rows):
        if len(row) != width:
            raise ValueError(f"{name_row(number)} has {len(row)} cells, and the first has {width}")
        if unknown := set(row) - legend.keys():
            column = min(map(row.index, unknown))
            walls = "".join(mark for mark, kind in legend.items() if kind == WALL)
            raise ValueError(
                f"{name_row(number)} has {row[column]!r} as its character {column + 1}. A wall is "
                f"one of {walls!r}, and a free cell one of "
                f"{''.join(mark for mark in legend if mark not in walls)!r}."
            )
    kinds = "".join(rows).translate(str.maketrans(legend)).encode()
    return np.frombuffer(kinds, dtype=np.uint8).reshape(len(rows), width)  # type: ignore[return-value]


def cell_kinds(rows: Any, free: str) -> Ints:
    """The kind of each cell, from rows of text, or from rows of numbers in which 0 is free."""
    rows = rows.split() if isinstance(rows, str) else list(rows)
    if all(isinstance(row, str) for row in rows):
        legend = dict.fromkeys("#@", WALL) | dict.fromkeys(free, GROUND)
        lines = [row.removeprefix("\ufeff").rstrip("\r\n") for row in rows]
        # Editors leave blank lines at the end of a file.
        while lines and not lines[-1]:
            lines.pop()
        return kinds_by_legend(lines, legend, "row {}".format)
    try:
        cells = np.array(rows, dtype=float)
        height, width = cells.shape
    except (TypeError, ValueError):
        raise TypeError(
            'a grid must be rows of one length: text, as ["..#", "..."], or numbers, with 0 for a '
            "free cell"
        ) from None
    check_cells(width, height)
    return np.where(cells == 0, GROUND, WALL)


class Frame:
    """A grid's coordinate frame: the size of a cell, the centre of the first, and the rotation."""

    def __init__(self, cell: float, origin: Point = (0.0, 0.0), angle: float = 0.0) -> None:
        self.cell = cell
        self.origin = origin
        self.axes = cell * np.array(
            [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        )

    def place(self, columns: NDArray[Any], rows: NDArray[Any]) -> Floats:
        """The points at `columns` and `rows`, which may be fractional."""
        xy = self.origin + columns[..., None] * self.axes[0] + rows[..., None] * self.axes[1]
        # Rounding errors are removed, so that the third cell of 0.1 is at 0.3, as a user writes it.
        tidy = np.round(xy, 9 - int(np.floor(np.log10(self.cell))))
        is_rounding = np.abs(tidy - xy) <= 1e-13 * (np.abs(xy) + self.cell)
        return np.asarray(np.where(is_rounding, tidy + 0.0, xy))


class CellWalls(Walls):
    """The blocked cells as walls. The shapes are made on demand, as most maps never need them."""

    def __init__(self, blocked: Mask, frame: Frame) -> None:
        self.blocked = blocked
        self.frame = frame

    def __reduce__(self) -> Any:
        return CellWalls, (self.blocked, self.frame)

    @cached_property
    def shapes(self) -> Geometries:  # type: ignore[override]
        """A rectangle for each run of blocked cells in a row."""
        rows, columns = np.nonzero(np.diff(self.blocked, axis=1, prepend=False, append=False))
        left, right, row = columns[::2] - 0.5, columns[1::2] - 0.5, rows[::2]
        corners = self.frame.place(
            np.stack([left, right, right, left], axis=1),
            np.stack([row - 0.5, row - 0.5, row + 0.5, row + 0.5], axis=1),
        )
        return np.asarray(shapely.polygons(corners))


def grid_layout(
    kinds: Ints,
    frame: Frame,
    diagonal: bool,
    walls: Walls | None = None,
    clearance: float = 0,
    is_upright: bool = False,
) -> Layout:
    """The layout of a grid. Its walls are the blocked cells, unless finer `walls` are given."""
    free = kinds != WALL
    walls = walls or CellWalls(~free, frame)
    check_size(int(free.sum()), "Use a part of it, or larger cells.")
    # The clearance shrinks a little, so that a gap of exactly twice its size is passable.
    clearance *= 1 - 1e-9
    if clearance:
        rows, columns = np.nonzero(free)
        free[free] = ~walls.near(shapely.points(frame.place(columns, rows)), clearance)
        if not free.any():
            raise ValueError("no cell is that far from every wall: lower the clearance")
    rows, columns = np.nonzero(free)
    xy = frame.place(columns, rows)
    numbers = np.cumsum(free).reshape(free.shape) - 1

    across = free[:, :-1] & free[:, 1:] & (kinds[:, :-1] == kinds[:, 1:])
    down = free[:-1] & free[1:] & (kinds[:-1] == kinds[1:])
    # A diagonal needs all four cells of its square, so it cuts no corner.
    square = across[:-1] & across[1:] & down[:, :-1] & flag(diagonal, "diagonal")
    straight = np.concatenate(
        [
            np.stack([numbers[:, :-1][across], numbers[:, 1:][across]], axis=1),
            np.stack([numbers[:-1][down], numbers[1:][down]], axis=1),
        ]
    )
    falling = np.stack([numbers[:-1, :-1][square], numbers[1:, 1:][square]], axis=1)
    rising = np.stack([numbers[:-1, 1:][square], numbers[1:, :-1][square]], axis=1)
    if clearance:
        # A lane can pass nearer to a corner than its ends are, but only if an end is near a wall.
        near = walls.near(shapely.points(xy), float(np.hypot(clearance, frame.cell)))

        def is_clear(ends: Ints) -> Mask:
            clear: Mask = ~(near[ends[:, 0]] | near[ends[:, 1]])
            clear[~clear] = ~walls.near(shapely.linestrings(xy[ends[~clear]]), clearance)
            return clear

        both = is_clear(falling) & is_clear(rising)
        straight, falling, rising = straight[is_clear(straight)], falling[both], rising[both]

    points: list[Point] = list(zip(*xy.T.tolist(), strict=True))
    graph = Graph(points, points, np.concatenate([straight, falling, rising]))
    x_axis, y_axis = map(tuple, (frame.axes + 0.0).tolist())
    return Layout(graph, walls, Grid(free, frame.origin, x_axis, y_axis, len(falling), is_upright))
