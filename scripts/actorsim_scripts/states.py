"""Where a script stands, and what it does after an error."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum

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


@dataclass
class Status:
    """All that running a script changes in it. It refers to nothing of the run."""

    state: ScriptState = ScriptState.READY
    curr_instruction: int = 0
    expecting: list[str] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)
    running: bool = False
    place: list[Cursor] = field(default_factory=list)
    # While a line's instruction is under way: when it began, and which attempt that is.
    under_way: tuple[float, int] | None = None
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
        """Of a time that counts from the instruction's start, which a rehearsal may have missed."""
        began = now() if self.under_way is None else self.under_way[0]
        return duration if began == now() else max(began + duration - now(), 0)

    def log(self, message: str) -> None:
        self.logs.append(message)
        del self.logs[:-LOGS_KEPT]
