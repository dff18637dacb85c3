"""The part of a script that changes as it runs."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from typing import Any

from actorsim_clock import rehearsing
from actorsim_scripts.states import ScriptState

LOGS_KEPT = 1000
COPIED = ("state", "curr_instruction", "expecting", "logs", "unread")


@dataclass(slots=True)
class Cursor:
    """Which item of a block a script has reached; and if that is a loop, which round."""

    index: int = 0
    rounds_done: int = 0


class Status:
    """It refers to no object of the run."""

    def __init__(self) -> None:
        self.state = ScriptState.READY
        self.expecting: list[str] = []
        self.running = False
        self.rewind()

    def rewind(self) -> None:
        self.curr_instruction = 0
        self.place: list[Cursor] = []
        # When the instruction that is under way began, if one is; and which attempt that is.
        self.began: float | None = None
        self.attempt = 0
        self.in_handler = False
        # Speed trick: few logs are ever read. Until these are, times and their subjects alternate
        # in `unread`, and none is put into words.
        self.logs: list[str] | None = None
        self.unread: list[Any] = []

    def __reduce__(self) -> tuple[Any, ...]:
        names = (*COPIED, "running", "place", "began", "attempt", "in_handler")
        return Status, (), (None, {name: getattr(self, name) for name in names})

    def __deepcopy__(self, memo: object) -> Status:
        """No task is running the copy."""
        twin = Status()
        for name in COPIED:
            setattr(twin, name, copy(getattr(self, name)))
        twin.place = [Cursor(cursor.index, cursor.rounds_done) for cursor in self.place]
        # A rehearsal carries the line on. Any other copy would begin it again.
        if rehearsing():
            twin.began, twin.attempt, twin.in_handler = self.began, self.attempt, self.in_handler
        return twin

    def log(self, time: float, subject: Any) -> None:
        """`subject` is a line that begins at `time`, or else a whole message."""
        if self.logs is not None:
            self.logs.append(message_of(time, subject))
            del self.logs[:-LOGS_KEPT]
            return
        self.unread.append(time)
        self.unread.append(subject)
        if len(self.unread) > 2 * LOGS_KEPT + 100:
            del self.unread[: -2 * LOGS_KEPT]

    def read_logs(self) -> list[str]:
        """One list, which is kept up to date from now on."""
        if self.logs is None:
            self.logs = [*map(message_of, self.unread[::2], self.unread[1::2])][-LOGS_KEPT:]
            self.unread = []
        return self.logs


def message_of(time: float, subject: Any) -> str:
    if isinstance(subject, str):
        return subject
    return f"t={time:g} line {subject.number}: {subject.text}"
