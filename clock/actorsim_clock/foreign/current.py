"""Telling asyncio which loop and which task are running."""

import asyncio
import sys
from collections.abc import Callable
from typing import Any

from actorsim_clock.foreign import UnsupportedVersion


def hook(name: str) -> Any:
    """One of asyncio's hooks for other loops and tasks. If it is gone, a call of it says so."""

    def refuse(*args: object) -> None:
        raise UnsupportedVersion("Python", f"asyncio.{name}")

    return getattr(asyncio, name, refuse)


get_running_loop: Callable[[], Any] = hook("_get_running_loop")
set_running_loop: Callable[[Any], None] = hook("_set_running_loop")
register_task: Callable[[Any], None] = hook("_register_task")
enter_task: Callable[[Any, Any], None] = hook("_enter_task")
leave_task: Callable[[Any, Any], None] = hook("_leave_task")


def leave_and_enter(loop: Any, task: Any) -> None:
    step_aside()
    enter_task(loop, task)


# Speed trick: one step puts a task in the place of the last, which is left only when a callback
# is to run or the loop stops. Python 3.11 has no function for that, but has the dict.
TASK_BY_LOOP: Any = None
if sys.version_info < (3, 12):
    TASK_BY_LOOP = getattr(asyncio.tasks, "_current_tasks", None)
swap_task: Any = getattr(asyncio.tasks, "_swap_current_task", leave_and_enter)


def step_aside() -> Any:
    """Leave the running task and give it, so that another can be stepped."""
    loop = get_running_loop()
    task = None if loop is None else asyncio.current_task(loop)
    if task is not None:
        leave_task(task.get_loop(), task)
    return task


def step_back(task: Any) -> None:
    """Undo `step_aside`."""
    if task is not None:
        enter_task(task.get_loop(), task)


def call_as_task(task: Any, question: Callable[[], Any]) -> Any:
    """Ask a library about a suspended task, where it answers only about the current one."""
    outer, loop = step_aside(), get_running_loop()
    enter_task(loop, task)
    try:
        return question()
    finally:
        leave_task(loop, task)
        step_back(outer)
