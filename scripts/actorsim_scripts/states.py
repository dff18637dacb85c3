"""Where a script stands, and what it does after an error."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

from actorsim_clock import now, rehearsing

LOGS_KEPT = 1000


class ScriptState(Enum):
    READY = "ready"
    """It has not begun, is between two instructions, or was interrupted."""
    BLOCKED = "blocked"
    """An instruction or an error handler is waiting."""
    DONE = "done"
    FAILED = "failed"


class Recovery(Enum):
    """What an error handler can return, besides None."""

    RETRY = "retry"
    SKIP = "skip"
    ABORT = "abort"


@dataclass
class Cursor:
    """Which item of a block a script has reached; and if that is a loop, which round."""

    index: int = 0
    rounds_done: int = 0


class UnderWay(NamedTuple):
    """When the instruction that is running began, and which attempt at its line that is."""

    began: float
    attempt: int


@dataclass
class Status:
    """The part of a script that changes as it runs. It refers to no object of the run."""

    state: ScriptState = ScriptState.READY
    curr_instruction: int = 0
    expecting: list[str] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)
    running: bool = False
    place: list[Cursor] = field(default_factory=list)
    under_way: UnderWay | None = None
    in_handler: bool = False

    def __deepcopy__(self, memo: object) -> Status:
        """No task is running the copy."""
        expecting, logs, place = list(self.expecting), list(self.logs), [*map(replace, self.place)]
        twin = Status(self.state, self.curr_instruction, expecting, logs, False, place)
        # A rehearsal carries the line on. Any other copy would begin it again.
        if rehearsing():
            twin.under_way, twin.in_handler = self.under_way, self.in_handler
        return twin

    def time_left(self, duration: float) -> float:
        """What is left of a `duration` since the instruction began. A rehearsal may join late."""
        began = now() if self.under_way is None else self.under_way.began
        return duration if began == now() else max(began + duration - now(), 0)

    def log(self, message: str) -> None:
        self.logs.append(message)
        del self.logs[:-LOGS_KEPT]
