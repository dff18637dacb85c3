"""Where a script stands, and what it does after an error."""

from enum import Enum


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
