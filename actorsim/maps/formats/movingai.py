"""Reading the grids of the Moving AI Lab's benchmarks: a header, then a line for each row."""

from __future__ import annotations

from actorsim.maps.building import grids
from actorsim.maps.building.grids import GROUND, WALL, WATER, Frame
from actorsim.maps.layout import Layout

# Swamp can be entered from the ground. Water can be crossed, but not entered from the ground.
LEGEND = dict.fromkeys(".GSgs", GROUND) | dict.fromkeys("@OTot", WALL) | dict.fromkeys("Ww", WATER)
HEADER = 'A MovingAI map begins with the lines "type octile", "height 9", "width 9" and "map".'


def read(text: str, *, diagonal: bool = False) -> Layout:
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    header: dict[str, int] = {}
    for position, (number, line) in enumerate(lines):
        match line.lower().split():
            case ["type", "octile" | "tile"]:
                pass
            case ["height" | "width" as key, value] if value.isdecimal() and key not in header:
                header[key] = int(value)
            case ["map"] if len(header) == 2:
                rows = lines[position + 1 :]
                break
            case _:
                raise ValueError(f"line {number} is {line[:40]!r}. {HEADER}")
    else:
        raise ValueError(f"it ends before the grid. {HEADER}")
    width, height = header["width"], header["height"]
    grids.check_cells(width, height)
    for number, row in rows:
        if len(row) != width:
            raise ValueError(f"line {number} has {len(row)} cells, but the width is {width}")
    if len(rows) != height:
        raise ValueError(
            f"it ends at line {lines[-1][0]}, after {len(rows)} rows, but the height is {height}"
        )
    kinds = grids.kinds_by_legend([row for _, row in rows], LEGEND, lambda n: f"line {rows[n][0]}")
    return grids.grid_layout(kinds, Frame(1.0), diagonal)
