"""What the clock raises, and the wording that all messages share."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import NamedTuple

OWN_PACKAGES = frozenset({"actorsim", "actorsim_clock", "actorsim_scripts"})
ASYNC_LIBRARIES = frozenset({"aiohttp", "anyio", "asyncio", "websockets"})
LIBRARIES = OWN_PACKAGES | ASYNC_LIBRARIES | {"contextlib"}
LISTED = 20


class Blocked(NamedTuple):
    """A task that waits for something that nothing scheduled will bring.

    Attributes:
        task: The task's name.
        actor: The name of its actor, or None.
        waiting_for: A description of the wait.
        since: The time at which the wait began.
        where: The file and line of the wait, or None if they are not known.
    """

    task: str
    actor: str | None
    waiting_for: str
    since: float
    where: str | None

    def __str__(self) -> str:
        who = self.task if self.actor is None else f"{self.actor} ({self.task})"
        place = "" if self.where is None else f", at {self.where}"
        return f"{who} waits for {self.waiting_for} since t={self.since:.10g}{place}"


class Interrupted(Exception):
    """Raised where a task waits, by `Task.interrupt` or by preemption.

    If it is not caught, it is a failure like any other. Inside anyio, aiohttp or websockets, at the
    end of a task group, or in `wait_for` on Python 3.11, it is also a `CancelledError`, so that the
    library cleans up: catch `Interrupted` first. Any other library may not clean up, so call that
    in a task of its own and cancel the task. From the body of a task group, it comes out in an
    `ExceptionGroup`.

    Attributes:
        cause: The argument of `interrupt`, or a `Preempted`.
    """

    def __init__(self, cause: object = None) -> None:
        super().__init__(cause)
        self.cause = cause


class Deadlock(RuntimeError):
    """Raised when the model waits and nothing is scheduled.

    Attributes:
        now: The time at which that happened.
        blocked: A `Blocked` for each task that waits, oldest first.
    """

    def __init__(self, now: float, blocked: Sequence[Blocked]) -> None:
        super().__init__(now, blocked)
        self.now = now
        self.blocked = list(blocked)

    def __str__(self) -> str:
        advice = "Give a wait a timeout, or pass until= to end the run at a set time."
        if any(task.waiting_for.startswith(("a future", "asyncio")) for task in self.blocked):
            advice += (
                "\nIf a thread is to end a wait, the clock is not waiting for that thread, and a "
                "timeout would not help: do the work in asyncio.to_thread()."
            )
        return (
            f"at t={self.now:.10g} the model waits and nothing is scheduled:\n"
            f"{listing(self.blocked)}\n{advice}"
        )


class Livelock(RuntimeError):
    """Raised when tasks take more steps in one instant than the run's `livelock_limit`.

    It names those tasks. A loop that never awaits cannot be caught, but Ctrl-C shows where it is.
    """


class EndlessRehearsal(RuntimeError):
    """Raised when a rehearsal uses up its `max_steps`, or rehearsals nest more than 50 deep."""


class RehearsalLeak(RuntimeError):
    """Raised when a rehearsal reaches something that cannot be kept apart from the real run.

    - A value cannot be copied, such as a running generator or an object with a `__del__` of yours,
      or its copy differs from it. Mark it `shared`, or use `itertools.count` or a list.
    - The rehearsal is left waiting for its copy of an asyncio or anyio queue, lock or event, which
      real tasks would never fill or release. Use a `Store`, a `Resource` or an `Event`.
    - It uses a real server or connection of the run, or wakes, cancels or awaits a real task.
    - It comes to an open `Watch` only later, as through another actor. Pass it as an argument.
    """


class OutsideRun(RuntimeError):
    """Raised when something that belongs to a run is used outside it.

    That includes use in another run, and a change from a thread or between a `Simulation`'s steps.
    """


def package(frame: FrameType) -> str:
    """The top-level package whose code the frame runs."""
    if (module := frame.f_globals.get("__name__")) is not None:
        return str(module).partition(".")[0]
    # The frame of a compiled coroutine has no globals, and a path from where it was built.
    folder = frame.f_code.co_filename.replace("\\", "/").partition("/")[0]
    return folder if folder in ASYNC_LIBRARIES else "actorsim"


def warn(message: str) -> None:
    """Give a `RuntimeWarning` at the nearest line of the user's own."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and package(frame) in LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RuntimeWarning, stacklevel=level)


def add_note(error: BaseException, note: str) -> None:
    """As `error.add_note`, which an exception that is a frozen dataclass refuses."""
    vars(error).setdefault("__notes__", []).append(note)


def listing(items: Sequence[object]) -> str:
    """The first of `items`, one to an indented line."""
    lines = [f"  {item}" for item in items[:LISTED]]
    if len(items) > LISTED:
        lines.append(f"  ... and {len(items) - LISTED} more")
    return "\n".join(lines)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the name probably meant, or else the choices."""
    from difflib import get_close_matches

    choices = list(known)
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    if not choices:
        return "There are none."
    more = ", ..." if len(choices) > LISTED else "."
    return f"Choose from: {', '.join(choices[:LISTED])}{more}"
