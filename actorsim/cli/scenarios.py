"""Reading `--scenarios FILE.csv`: a row for each scenario, and a column for each parameter."""

from __future__ import annotations

import csv
import re
from io import StringIO
from pathlib import Path
from typing import Any

from actorsim.cli.settings import convert
from actorsim.core import ModelError, check_parameters, parameters_of

MAX_BYTES = 20_000_000
NAME_HEADINGS = ("scenario", "name")
NOTE_HEADINGS = ("note", "notes", "comment", "comments", "remarks", "description")
# This stands in place of a parameter's name for a column of notes.
NOTES = ""
# What a spreadsheet writes for 1.5 in some countries, or for 1500 in others.
NUMBER_WITH_COMMA = re.compile(r"[-+]?\d+,\d+")
GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")

Texts = dict[str, dict[str, str]]


def read_scenarios(model: Any, path: Path) -> tuple[Texts, dict[str, dict[str, Any]]]:
    """The parameters of each scenario: as they were typed, and converted."""
    texts: Texts = {}
    values: dict[str, dict[str, Any]] = {}
    line = 1
    try:
        text = read_text(path)
        delimiter, rows = split_rows(text)
        quotes_are_closed = text.count('"') % 2 == 0
        if len(rows) < 2:
            raise ValueError("it needs a row of headings, and a row for each scenario")
        line, headings = rows[0]
        names_at, columns = read_headings(model, headings)
        for line, row in rows[1:]:  # noqa: B007 (for the message)
            cells = {at: cell for at, cell in enumerate(row) if cell}
            # A spreadsheet closes the quotes of a note that has several lines.
            for at, cell in cells.items():
                is_note = columns.get(at) == NOTES and quotes_are_closed
                if re.search("[\r\n]", cell) and not is_note:
                    raise ValueError("a cell has several lines, or a quote that is not closed")
            name = cells.pop(names_at, "")
            if not name or name in texts:
                raise ValueError(f"each scenario needs a name of its own, not {name!r}")
            if stray := [cell for at, cell in cells.items() if at not in columns]:
                raise ValueError(f"{stray[0]!r} is in a column that has no heading")
            texts[name] = {columns[at]: cell for at, cell in cells.items() if columns[at]}
            values[name] = {
                key: cell_value(model, key, cell, delimiter) for key, cell in texts[name].items()
            }
    except (ValueError, ModelError, csv.Error) as error:
        raise ValueError(f"{path}, line {line}: {error}") from None
    return texts, values


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_BYTES:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text: save it as CSV UTF-8") from None


def split_rows(text: str) -> tuple[str, list[tuple[int, list[str]]]]:
    """The delimiter, and each row that is not blank, with its line."""
    # No heading has one of these in it, so the first that appears is the delimiter.
    delimiter = found[0] if (found := re.search("[,;\t]", text)) else ","
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return delimiter, [(line, row) for line, row in rows if any(row)]


def read_headings(model: Any, headings: list[str]) -> tuple[int, dict[int, str]]:
    """Which column has the names, and the parameter in each of the others, or NOTES."""
    parameters = parameters_of(model)
    normal = [normalised(heading) for heading in headings]
    names_at = next((normal.index(word) for word in NAME_HEADINGS if word in normal), None)
    if names_at is None:
        raise ValueError("the headings must come first, with the names' column headed 'scenario'")
    columns: dict[int, str] = {}
    for at, heading in enumerate(headings):
        if heading and at != names_at:
            alike = [name for name in parameters if normalised(name) == normal[at]]
            name = alike[0] if len(alike) == 1 else heading
            if not alike and normal[at] in NOTE_HEADINGS:
                name = NOTES
            elif name in columns.values():
                raise ValueError(f"{name!r} has two columns: leave one out")
            columns[at] = name
    check_parameters(model, dict.fromkeys([*filter(None, columns.values()), *parameters]))
    return names_at, columns


def normalised(heading: str) -> str:
    return "_".join(heading.casefold().split())


def cell_value(model: Any, name: str, text: str, delimiter: str) -> Any:
    """Convert a cell as `--set` would, but refuse a number that countries read differently."""
    value = convert(model, name, text)
    parameter = parameters_of(model).get(name)
    is_untyped = parameter is None or parameter.annotation is parameter.empty
    if NUMBER_WITH_COMMA.fullmatch(text) and is_untyped and isinstance(value, tuple):
        raise ValueError(
            f"{text!r} could be one number or two: write a number with a point and no commas, and "
            "a pair in brackets"
        )
    if delimiter == ";" and GROUPED_BY_POINTS.fullmatch(text) and isinstance(value, int | float):
        raise ValueError(
            f"where cells are parted by ';', {text!r} may mean {text.replace('.', '')}: write "
            f"that, or else {text}0"
        )
    return value
