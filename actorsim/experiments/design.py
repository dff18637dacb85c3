"""Reading `scenarios=` and `design=`: the parameters that each scenario sets."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable, Mapping, Set
from typing import Any

SCENARIO = "scenario"

# By the scenario's name, or else by the position of its row.
Rows = dict[Any, dict[str, Any]]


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


def design_rows(design: Any, parameters: Container[str]) -> Rows:
    """A column called "scenario" names the rows, unless it is one of the model's `parameters`."""
    if isinstance(design, getattr(sys.modules.get("pandas"), "DataFrame", ())):
        design = records_of(design)
    is_listed = isinstance(design, Iterable) and not isinstance(design, str | Set | Mapping)
    rows = list(design) if is_listed else [design]
    if not is_listed or not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(
            "design takes a pandas DataFrame or a list of dicts, with a row for each scenario, not "
            f"this {type(design).__name__}. For an array, pass DataFrame(array, columns=names)."
        )
    if not rows:
        raise ValueError("design has no rows: give it one or more, or leave it out")
    if SCENARIO in parameters or not any(SCENARIO in row for row in rows):
        return dict(enumerate(map(dict, rows)))
    named = {}
    for row in map(dict, rows):
        if (name := row.pop(SCENARIO, None)) in named:
            raise ValueError(f"design has two scenarios called {name!r}: rename one")
        named[name] = row
    return named_rows(named)


def records_of(frame: Any) -> list[dict[str, Any]]:
    """The rows of a DataFrame as Python's own values, without the cells that are empty."""
    if levels := [name for name in frame.index.names if name is not None]:
        frame = frame.reset_index(levels)
    if twice := list(frame.columns[frame.columns.duplicated()]):
        raise ValueError(f"design has two columns called {twice[0]!r}: leave one out")
    cells = zip(frame.to_dict("records"), frame.isna().to_dict("records"), strict=True)
    # `to_dict` gives None for every kind of missing value, so look for a real None in the frame.
    return [
        {key: value for key, value in row.items() if not empty[key] or frame[key].iloc[at] is None}
        for at, (row, empty) in enumerate(cells)
    ]
