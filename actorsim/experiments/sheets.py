"""Reading a CSV file of scenarios: a row for each scenario, and a column for each parameter."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from io import StringIO
from itertools import pairwise
from math import isclose
from pathlib import Path
from typing import Any

from actorsim.conversion import convert, type_of
from actorsim.core import ModelError, check_parameters, parameters_of

MAX_BYTES = 20_000_000
MOST_TITLES = 10
NAME_HEADINGS = ("scenario", "name")
NOTE_HEADINGS = ("note", "notes", "comment", "comments", "remarks", "description")
# This stands in place of a parameter's name for a column of notes.
NOTES = ""
# What a spreadsheet writes for a number: 1,5 or 1,250.50 or 1 250 or $12 or 15%.
FORMATTED_NUMBER = re.compile(r"[-+]?[$€£¥]?\s?\d+(?:[,.'\u2019\s]\d+)*\s?[$€£¥%]?")
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Two cells, a line each, that an unquoted 1,250 would make.
SPLIT_NUMBER = re.compile(r"^-?\d{1,3}\n\d{3}(\.\d+)?$", re.MULTILINE)
GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
TOTAL = re.compile(
    r"\b((grand |sub-?)?total[es]?|totaal|sum|summe|gesamt|suma|somme)\b", re.IGNORECASE
)
AVERAGE = re.compile(r"average|avg\.?|mean", re.IGNORECASE)

# By the scenario's name, or else by the position of its row.
Rows = dict[Any, dict[str, Any]]
# Each row that is not blank, with its line.
Lines = list[tuple[int, list[str]]]


def read_scenarios(model: Any, path: Path) -> tuple[Rows, Rows]:
    """The parameters of each scenario: as they were typed, and converted."""
    texts: Rows = {}
    values: Rows = {}
    line = 1
    try:
        text = read_text(path)
        delimiter, rows, start = find_table(text, parameters_of(model))
        quotes_are_closed = text.count('"') % 2 == 0
        if len(rows) < start + 2:
            raise ValueError("it needs a row of headings, and a row for each scenario")
        for line, row in rows[:start]:  # noqa: B007 (for the message)
            if any(row[1:]) and normalised(row[0]) in map(normalised, parameters_of(model)):
                raise ValueError(f"{row[0]!r} is above the headings, and is no title: delete it")
        line, headings = rows[start]
        names_at, columns = read_headings(model, headings)
        sums: Counter[str] = Counter()
        for (before, _), (line, row) in pairwise(rows[start:]):
            cells = {at: cell for at, cell in enumerate(row) if cell}
            # A spreadsheet closes the quotes of a note that has several lines.
            for at, cell in cells.items():
                is_note = columns.get(at) == NOTES and quotes_are_closed
                if re.search("[\r\n]", cell) and not is_note:
                    raise ValueError("a cell has several lines, or a quote that is not closed")
            name = len(texts) if names_at is None else cells.pop(names_at, "")
            if name == "" or name in texts:
                raise ValueError(f"each scenario needs a name of its own, not {name!r}")
            if stray := [cell for at, cell in cells.items() if at not in columns]:
                raise ValueError(f"{stray[0]!r} is in a column that has no heading")
            if len(row) > len(headings) and (split := SPLIT_NUMBER.search("\n".join(row))):
                raise ValueError(
                    f"this row has more cells than the headings, so {','.join(split[0].split())} "
                    "may be one number: write numbers with no commas"
                )
            own = {columns[at]: cell for at, cell in cells.items() if columns[at]}
            is_last = line == rows[-1][0]
            label = name if isinstance(name, str) else cells.get(min(columns), "")
            check_not_total(label, own, sums, len(texts), is_last)
            if not own and (":" in label or label[:1] in "*#" or (is_last and line > before + 1)):
                raise ValueError(
                    f"{label!r} sets nothing, and may be a note: delete it, or if it is a "
                    "scenario, give it a value"
                )
            texts[name] = own
            values[name] = {key: cell_value(model, key, own[key], delimiter) for key in own}
    except (ValueError, ModelError, csv.Error) as error:
        raise ValueError(f"{path}, line {line}: {error}") from None
    return texts, values


def check_not_total(
    label: str, own: dict[str, str], sums: Counter[str], above: int, is_last: bool
) -> None:
    """Refuse a row that seems to sum up those `above`. Otherwise add its numbers to `sums`."""
    numbers: Any = {key: float(cell) for key, cell in own.items() if NUMBER.fullmatch(cell)}
    is_average = AVERAGE.fullmatch(label.rstrip(":"))
    count = above if is_average else 1
    # A sheet rounds what it shows.
    matches = [isclose(each * count, sums[key], rel_tol=0.02) for key, each in numbers.items()]
    adds_up = above > 1 and any(numbers.values()) and all(matches)
    # Small whole numbers add up by chance, as in the last row of a factorial design.
    is_unlikely = above > 2 and len(numbers) > 1 and min(map(abs, numbers.values())) >= above
    is_called_so = above and TOTAL.fullmatch(label.rstrip(":")) and label not in own.values()
    if is_called_so or (
        adds_up and (TOTAL.search(label) or (is_last and (is_average or is_unlikely)))
    ):
        raise ValueError(
            f"the row {label!r} seems to sum up those above it: delete it, or if it is a scenario, "
            "make it the first"
        )
    sums.update(numbers)


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_BYTES:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text: save it as CSV UTF-8") from None


def find_table(text: str, parameters: Iterable[str]) -> tuple[str, Lines, int]:
    """The delimiter, the rows, and which of them has the headings: any before it are titles."""
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)
    known = {*NAME_HEADINGS, *map(normalised, parameters)}
    # A title may have a comma in it, so take the reading and the row with most known headings.
    best: tuple[int, str, Lines, int] = (-1, ",", [], 0)
    for delimiter in sorted(",;\t", key=lambda each: (text + each).index(each) - (each == ",")):
        with suppress(csv.Error) if best[2] else nullcontext():
            source = StringIO(text, newline="")
            reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
            rows = [(line, row) for line, row in rows if any(row)]
            for start, (_, row) in enumerate(rows[: MOST_TITLES + 1]):
                if (score := len(known.intersection(map(normalised, row)))) > best[0]:
                    best = score, delimiter, rows, start
    return best[1:]


def read_headings(
    model: Any, headings: list[str], naming: Iterable[str] = NAME_HEADINGS
) -> tuple[int | None, dict[int, str]]:
    """Which column has the names, if any, and the parameter in each of the others, or NOTES."""
    parameters = parameters_of(model)
    normal = [normalised(heading) for heading in headings]
    names_at = next((normal.index(word) for word in naming if word in normal), None)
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
    if (
        FORMATTED_NUMBER.fullmatch(text)
        and isinstance(value, tuple | str)
        and type_of(model, name) in (Any, object)
    ):
        raise ValueError(
            f"{text!r} could be one number, several, or text: write a number with a point and "
            "nothing else, a pair in brackets, and text in quotes"
        )
    if delimiter == ";" and GROUPED_BY_POINTS.fullmatch(text) and isinstance(value, int | float):
        raise ValueError(
            f"where cells are parted by ';', {text!r} may mean {text.replace('.', '')}: write "
            f"that, or else {text}0"
        )
    return value
