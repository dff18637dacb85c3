"""Output for a terminal, in which users' text stays text."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

import click
import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from actorsim.core import plain


def printable(text: str, keep: str = "") -> str:
    """`text` with its control characters, but for those in `keep`, spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def say(text: str, err: bool = False) -> None:
    click.echo(printable(text, keep="\n\t"), err=err)


def warn(text: str) -> None:
    say(f"Warning: {text}", err=True)


def number(value: float) -> str:
    """Six significant digits, or all of a whole number; a dash for NaN."""
    if math.isnan(value):
        return "-"
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """The first `labels` columns are set left, and the rest right."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        justify = "left" if index < labels else "right"
        table.add_column(Text(printable(heading)), justify=justify, no_wrap=True)  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    # A table that is too wide must not lose digits to fit.
    Console(width=100_000).print(table)


def print_json(value: object) -> None:
    """Infinities and NaN are strings, as in the log."""
    click.echo(msgspec.json.format(msgspec.json.encode(plain(value))))
