"""Where a script stands, and what it does after an error."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum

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
class Status:
    """All that running a script changes in it. It refers to nothing of the run."""

    state: ScriptState = ScriptState.READY
    curr_instruction: int = 0
    expecting: list[str] = field(default_factory=list)
    logs: list[str] = field(default_factory=list)
    running: bool = False

    def __deepcopy__(self, memo: object) -> Status:
        """No task is running the copy."""
        return replace(self, expecting=list(self.expecting), logs=list(self.logs), running=False)

    def log(self, message: str) -> None:
        self.logs.append(message)
        del self.logs[:-LOGS_KEPT]
