"""Records as lines of text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from rich.cells import cell_len

from actorsim.cli.terminal import number, printable

COLUMNS = ("seq", "t", "actor", "event")
# One long name must not push every later line off the screen.
WIDEST_COLUMN = 32
LONGEST_LIST = 60

is_word = re.compile(r"[^\W\d][\w.:/#-]*").fullmatch


class Columns:
    """Sets records in columns, which widen as needed and never narrow again."""

    def __init__(self) -> None:
        self.widths = [len(cell) for cell in ("seq", "t", "", "actor", "event")]

    def heading(self) -> str:
        return self.join(("seq", "t", "", "actor", "event", "details"))

    def lines(self, records: Iterable[Mapping[str, Any]]) -> list[str]:
        rows = [cells(record) for record in records]
        for index, width in enumerate(self.widths):
            widest = max(map(cell_len, {row[index] for row in rows}), default=0)
            self.widths[index] = max(width, min(widest, WIDEST_COLUMN))
        return [self.join(row) for row in rows]

    def join(self, row: tuple[str, ...]) -> str:
        seq, whole, fraction, actor, event, details = row
        widths = self.widths
        time = whole.rjust(widths[1]) + fraction.ljust(widths[2])
        names = f"{padded(actor, widths[3])}  {padded(event, widths[4])}"
        return f"{seq.rjust(widths[0])}  {time}  {names}  {details}".rstrip()


def padded(text: str, width: int) -> str:
    return text.ljust(width) if text.isascii() else text + " " * (width - cell_len(text))


def cells(record: Mapping[str, Any]) -> tuple[str, ...]:
    whole, point, fraction = f"{record['t']:.10g}".partition(".")
    details = [
        f"{key}={brief(value)}"
        for key, value in record.items()
        if key not in COLUMNS and key != "cause"
    ]
    if "cause" in record:
        details.append(f"cause={record['cause']}")
    texts = (record.get("actor", "-"), record["event"], " ".join(details))
    return (str(record["seq"]), whole, point + fraction, *map(printable, texts))


def brief(value: Any) -> str:
    """`value` with its numbers rounded, and no quotes around a single word."""
    kind = type(value)
    if kind is float:
        return number(value)
    if kind is int or (kind is str and is_word(value)):
        return str(value)
    if kind is list:
        return f"[{shortened(map(brief, value))}]"
    if kind is dict:
        return f"{{{shortened(f'{brief(key)}: {brief(item)}' for key, item in value.items())}}}"
    return exact(value)


def shortened(items: Iterable[str]) -> str:
    text = ""
    for item in items:
        if len(text) > LONGEST_LIST:
            return f"{text}..."
        text += f"{item}, "
    return text.removesuffix(", ")


def exact(value: Any) -> str:
    """`value` as JSON that is safe in a terminal: JSON itself lets some control characters by."""
    text = msgspec.json.encode(value).decode()
    return text if text.isprintable() else json.dumps(value, separators=(",", ":"))
