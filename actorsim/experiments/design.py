"""Reading `scenarios=` and `design=`: the parameters that each scenario sets."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Set
from math import isnan, nan
from typing import Any

from actorsim.conversion import cell_converter, is_whole
from actorsim.core import parameters_of
from actorsim.experiments.sheets import NAME_HEADINGS, Rows, normalised, read_headings

SCENARIO = "scenario"


def as_dict(given: Any, what: str, example: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise TypeError(f"{what} takes a dict such as {example}, not {given!r}")
    return dict(given or {})


def named_rows(scenarios: Any) -> Rows:
    named = as_dict(scenarios, "scenarios", '{"base": {}, "more": {"servers": 3}}')
    if not named:
        raise ValueError("scenarios is empty: name one or more, or leave it out")
    for name in named:
        if not isinstance(name, str) or not name:
            raise TypeError(f"a scenario's name is text, such as 'base', not {name!r}")
        named[name] = as_dict(named[name], f"the scenario {name!r}", '{"servers": 3}')
    return named


def design_rows(design: Any, model: Any) -> Rows:
    """Headings are read as a sheet's are, except that a parameter's column never names the rows."""
    is_frame = isinstance(design, getattr(sys.modules.get("pandas"), "DataFrame", ()))
    if is_frame:
        design = records_of(design)
    is_listed = isinstance(design, Iterable) and not isinstance(design, Set | Mapping)
    rows = list(design) if is_listed else [design]
    if not is_listed or not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(
            "design takes a CSV file's path, a pandas DataFrame or a list of dicts, with a row for "
            f"each scenario, not this {type(design).__name__}. For an array, pass "
            "DataFrame(array, columns=names)."
        )
    rows = without_gaps(rows)
    if not (any(rows) if is_frame else rows):
        raise ValueError("design has no rows: give it one or more, or leave it out")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    taken = set(map(normalised, parameters_of(model)))
    naming = [word for word in NAME_HEADINGS if word not in taken]
    names_at, columns = read_headings(model, list(map(str, keys)), naming)
    names = {keys[at]: name for at, name in columns.items() if name}
    converters = {key: cell_converter(model, name) for key, name in names.items()}
    found: Rows = {}
    for at, row in enumerate(rows):
        if is_frame and not row:
            continue
        try:
            name = len(found) if names_at is None else name_in(row.get(keys[names_at]), found)
            found[name] = {names[key]: converters[key](row[key]) for key in row if key in names}
        except ValueError as error:
            raise ValueError(f"design, row {at} (counting from 0): {error}") from None
    return found


def name_in(cell: object, earlier: Rows) -> str:
    if cell is None or not (name := str(cell).strip()):
        raise ValueError("this scenario has no name, and others have: give it one")
    if name in earlier:
        raise ValueError(f"there are two scenarios called {name!r}: rename one")
    return name


def without_gaps(rows: list[Any]) -> list[dict[Any, Any]]:
    """Drop each NaN, and undo what it does in pandas: make floats of a column's whole numbers."""
    filled = [
        {key: cell for key, cell in row.items() if not (isinstance(cell, float) and isnan(cell))}
        for row in rows
    ]
    for key in {key for row, kept in zip(rows, filled, strict=True) for key in row.keys() - kept}:
        having = [row for row in filled if key in row]
        if all(is_whole(row[key]) for row in having):
            for row in having:
                row[key] = int(row[key])
    return filled


def records_of(frame: Any) -> list[dict[str, Any]]:
    """The rows of a DataFrame as Python's own values, with NaN in the cells that are empty."""
    if levels := [name for name in frame.index.names if name is not None]:
        frame = frame.reset_index(levels)
    if twice := list(frame.columns[frame.columns.duplicated()]):
        raise ValueError(f"design has two columns called {twice[0]!r}: leave one out")
    cells = zip(frame.to_dict("records"), frame.isna().to_dict("records"), strict=True)
    # `to_dict` gives None for every kind of missing value, so look for a real None in the frame.
    return [
        {key: nan if empty[key] and frame[key].iloc[at] is not None else row[key] for key in row}
        for at, (row, empty) in enumerate(cells)
    ]
