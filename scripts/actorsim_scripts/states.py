"""Where a script stands, and what it does after an error."""

from enum import Enum


class ScriptState(Enum):
    """How far a script has got. A plain instruction may also return `BLOCKED`, to wait for tags.

    Attributes:
        READY: It has not begun, is between two instructions, or was interrupted.
        BLOCKED: An instruction or an error handler is waiting.
        DONE: It has followed its last line.
        FAILED: A handler aborted it, or an error had no handler.
    """

    READY = "ready"
    """It has not begun, is between two instructions, or was interrupted."""
    BLOCKED = "blocked"
    """An instruction or an error handler is waiting."""
    DONE = "done"
    FAILED = "failed"


class Recovery(Enum):
    """What an error handler tells its script to do.

    If the handler returns None, an instruction that waits for tags goes on waiting, and otherwise
    the next line starts. Errors that come while a handler runs are handled in turn, and the last
    decision stands, unless one was `ABORT`.

    Attributes:
        RETRY: The line starts again.
        SKIP: The next line starts.
        ABORT: The script's state becomes `FAILED`, and its `run` returns.
    """

    RETRY = "retry"
    SKIP = "skip"
    ABORT = "abort"
