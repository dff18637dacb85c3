"""Recognising calls of asyncio and its libraries on a task's stack.

Those libraries expect a task to be cancelled but never interrupted, and the stack is the only sign
of which of their waits an interrupt is about to break.
"""

from __future__ import annotations

import asyncio
from itertools import pairwise
from typing import Any

from actorsim_clock.engine.stacks import frames
from actorsim_clock.errors import ASYNC_LIBRARIES, Interrupted, package

# How the names begin of asyncio's waits that any other exception would leave with orphaned tasks.
OWNERS_OF_TASKS = ("TaskGroup.", "wait_for")


class InterruptedInLibrary(Interrupted, asyncio.CancelledError):
    """An interrupt that a task group or a lock cleans up after, as it does when cancelled."""


def library_calls(coroutine: Any) -> list[tuple[str, str]]:
    """The library and the name of each call below the user's own code, outermost first."""
    calls: list[tuple[str, str]] = []
    for frame in frames(coroutine):
        if package(frame) in ASYNC_LIBRARIES:
            calls.append((package(frame), frame.f_code.co_qualname))
        else:
            calls.clear()
    return calls


def is_retaking_lock(coroutine: Any) -> bool:
    """Whether a condition is taking its lock back: the block around it will release that lock."""
    return any(
        outer == "Condition.wait" and inner.endswith(".acquire")
        for (_, outer), (_, inner) in pairwise(library_calls(coroutine))
    )


def shrugs_off_cancellation(coroutine: Any) -> bool:
    """Whether asyncio takes a further cancellation where it waits, and waits again."""
    calls = library_calls(coroutine)
    in_group = bool(calls) and calls[-1][0] == "asyncio" and calls[-1][1].startswith("TaskGroup.")
    return in_group or is_retaking_lock(coroutine)


def make_cancellation_too(error: BaseException, coroutine: Any, awaited: object) -> None:
    """Make an interrupt pass for a cancellation too, if the wait of `coroutine` needs that."""
    calls = library_calls(coroutine)
    if type(error) is not Interrupted or not calls:
        return
    in_other = any(library != "asyncio" and "sleep" not in name for library, name in calls)
    if in_other or calls[-1][1].startswith(OWNERS_OF_TASKS):
        # In place, since whoever injected the error may look for that very object.
        error.__class__ = InterruptedInLibrary
    if calls[-1][0] != "asyncio" and isinstance(awaited, asyncio.Future):
        # The future is the library's own, and tells it that this waiter has gone.
        awaited.cancel()


def make_plain_interrupt(error: BaseException) -> None:
    """An interrupt that ends a task is a failure, and must not pass for a cancellation."""
    if type(error) is InterruptedInLibrary:
        error.__class__ = Interrupted  # type: ignore[assignment]
