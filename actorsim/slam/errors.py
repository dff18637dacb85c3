"""Diagnostics: the errors and warnings of a SLAM text, with their locations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

SHOWN_WIDTH = 120


class Location(NamedTuple):
    """A line and a column of the text. Both count from 1, and a tab is one column."""

    line: int
    column: int


START = Location(1, 1)


@dataclass(frozen=True, order=True)
class Fault:
    """One error or warning. `source` is the text of its line."""

    file: str
    line: int
    column: int
    severity: str
    message: str
    source: str

    def __str__(self) -> str:
        start = max(0, self.column - SHOWN_WIDTH + 20) if len(self.source) > SHOWN_WIDTH else 0
        shown = "".join(c if c.isprintable() else " " for c in self.source[start:][:SHOWN_WIDTH])
        return (
            f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}\n"
            f"  {shown.rstrip()}\n  {' ' * (self.column - 1 - start)}^"
        )


class SlamError(Exception):
    """A SLAM model has faults, or failed as it ran, as by a division by zero.

    A failure in a run names the line, the agent and the time.

    Attributes:
        faults: The errors and warnings, each with `file`, `line`, `column`, `severity`, `message`
            and `source`, which is the text of its line.
    """

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = sorted(set(faults))
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class Source:
    """A text whose lines end in a line feed, and the name of its file."""

    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def fault(self, at: Location, message: str, severity: str = "error") -> Fault:
        return Fault(self.file, at.line, at.column, severity, message, self.lines[at.line - 1])
