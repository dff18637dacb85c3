"""Which tasks a call of asyncio or anyio waits for, and which it will cancel at a deadline."""

from __future__ import annotations

import asyncio
from typing import Any

from actorsim_clock.foreign.library_calls import OWNERS_OF_TASKS
from actorsim_clock.stacks import frames, package


def gathered_by(task: Any) -> list[Any]:
    """All that must end before `task` can leave `gather` or a task group."""
    children = getattr(task.future, "_children", ())
    for frame in frames(task.get_coro()):
        if package(frame) in ("asyncio", "anyio") and frame.f_code.co_qualname in OWNERS_OF_TASKS:
            children = getattr(frame.f_locals.get("self"), "_tasks", ())
    return [child for child in children if not child.done()]


def in_wait(task: Any) -> tuple[list[Any], int]:
    """What `task` awaits in `asyncio.wait`, and how many of them must end."""
    for frame in frames(task.get_coro()):
        if frame.f_code is asyncio.wait.__code__ and frame.f_locals["timeout"] is None:
            waiting = [child for child in frame.f_locals["fs"] if not child.done()]
            is_race = frame.f_locals["return_when"] != asyncio.ALL_COMPLETED
            return waiting, 1 if is_race else len(waiting)
    return [], 0


def in_wait_for(task: Any) -> list[Any]:
    """In Python 3.11, `wait_for` runs its argument as another task."""
    calls = [f for f in frames(task.get_coro()) if f.f_code is asyncio.wait_for.__code__]
    return [call.f_locals["fut"] for call in calls if call.f_locals["timeout"] is not None]


def timed_out_by(callback: object) -> Any:
    """The task that `callback` cancels, if it is that of `asyncio.timeout` or a cancel scope."""
    scope = getattr(callback, "__self__", None)
    if isinstance(scope, asyncio.Timeout):
        return vars(scope)["_task"]
    if type(scope).__module__.startswith("anyio."):
        return getattr(scope, "_host_task", None)
    return None
