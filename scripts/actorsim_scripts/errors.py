"""The failure of one instruction, and the failure of a whole script."""

from __future__ import annotations

from typing import Any, NamedTuple


class InstructionError(Exception):
    """The error that an instruction raises to fail, and that its handler gets.

    Attributes:
        tag: The name that selects the handler. It is the first argument.
        payload: Any further value for the handler. It is the optional second argument.
        line: The number of the line, from 1.
        text: The text of the line.
        attempt: The number of this attempt at the line, from 1.
    """

    def __init__(self, tag: str, payload: Any = None) -> None:
        super().__init__(checked_tag(tag, "InstructionError(tag, payload)"), payload)
        self.tag = tag
        self.payload = payload
        self.line = self.attempt = 0
        self.text = ""

    def __str__(self) -> str:
        return self.tag if self.payload is None else f"{self.tag}: {self.payload}"


class Fault(NamedTuple):
    """One thing that is wrong. `line` is None if it concerns the whole script."""

    file: str | None
    line: int | None
    cause: str

    def __str__(self) -> str:
        line = None if self.line is None else f"line {self.line}"
        place = ", ".join(filter(None, (self.file, line)))
        return f"{place}: {self.cause}" if place else self.cause


class ScriptError(Exception):
    """Raised when a script has faulty lines, or cannot go on.

    Attributes:
        faults: Each fault, with its `file`, `line` and `cause`.
    """

    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = list(faults)

    @property
    def line(self) -> int | None:
        """The number of the first faulty line, from 1."""
        return self.faults[0].line

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


def checked_tag(tag: object, usage: str) -> str:
    if not isinstance(tag, str):
        raise TypeError(f'a tag is text, such as "Charged", not {tag!r}: write {usage}')
    return tag
