"""Interrupting a task inside asyncio or anyio, which expect only cancellation."""

from __future__ import annotations

from asyncio import CancelledError, Future
from itertools import pairwise
from typing import TYPE_CHECKING

from actorsim_clock.errors import Interrupted
from actorsim_clock.reports import frames, package

if TYPE_CHECKING:
    from actorsim_clock.tasks import Task

# The waits of asyncio that any other exception would leave with orphaned tasks.
OWNERS_OF_TASKS = ("TaskGroup.__aexit__", "TaskGroup._aexit", "wait_for")


class InterruptedInLibrary(Interrupted, CancelledError):
    """An interrupt that a task group or a lock cleans up after, as it does when cancelled."""


def library_calls(task: Task) -> list[tuple[str, str]]:
    """The library and the name of each call below the task's own code, outermost first."""
    calls: list[tuple[str, str]] = []
    for frame in frames(task.get_coro()):
        if package(frame) in ("asyncio", "anyio"):
            calls.append((package(frame), frame.f_code.co_qualname))
        else:
            calls.clear()
    return calls


def must_finish_wait(task: Task) -> bool:
    """Whether a condition is taking its lock back: the block around it will release that lock."""
    return any(
        outer == "Condition.wait" and inner.endswith(".acquire")
        for (_, outer), (_, inner) in pairwise(library_calls(task))
    )


def disguise(error: BaseException, task: Task) -> None:
    """Make an interrupt pass for a cancellation too, if the wait of `task` needs that."""
    calls = library_calls(task)
    if type(error) is not Interrupted or not calls:
        return
    in_anyio = any(library == "anyio" and "sleep" not in name for library, name in calls)
    if in_anyio or calls[-1][1] in OWNERS_OF_TASKS:
        # In place, since whoever injected the error may look for that very object.
        error.__class__ = InterruptedInLibrary
    if calls[-1][0] == "anyio" and isinstance(task.future, Future):
        # The future is anyio's own, and tells it whether the waiter was given the lock.
        task.future.cancel()


def unmask(error: BaseException) -> None:
    """An interrupt that ends a task is a failure, and must not pass for a cancellation."""
    if type(error) is InterruptedInLibrary:
        error.__class__ = Interrupted  # type: ignore[assignment]
