"""Interrupting a task inside asyncio or anyio, which expect only cancellation."""

from __future__ import annotations

from asyncio import CancelledError, Future
from typing import TYPE_CHECKING

from actorsim_clock.errors import Interrupted
from actorsim_clock.reports import frames, package

if TYPE_CHECKING:
    from actorsim_clock.tasks import Task

# The waits of asyncio that any other exception would leave with orphaned tasks.
OWNERS_OF_TASKS = ("__aexit__", "wait_for")


class InterruptedInLibrary(Interrupted, CancelledError):
    """An interrupt that a task group or a lock cleans up after, as it does when cancelled."""


def disguise(error: BaseException, task: Task) -> None:
    """Make an interrupt pass for a cancellation too, if the wait of `task` needs that."""
    calls = list(frames(task.get_coro()))
    if type(error) is not Interrupted or not calls:
        return
    library, function = package(calls[-1]), calls[-1].f_code.co_name
    if library == "anyio" or (library == "asyncio" and function in OWNERS_OF_TASKS):
        # In place, since whoever injected the error may look for that very object.
        error.__class__ = InterruptedInLibrary
    if library == "anyio" and isinstance(task.future, Future):
        # The future is anyio's own, and tells it whether the waiter was given the lock.
        task.future.cancel()


def unmask(error: BaseException) -> None:
    """An interrupt that ends a task is a failure, and must not pass for a cancellation."""
    if type(error) is InterruptedInLibrary:
        error.__class__ = Interrupted  # type: ignore[assignment]
