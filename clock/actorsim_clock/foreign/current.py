"""Telling asyncio which loop and which task are running."""

import asyncio
import sys
from collections.abc import Callable
from typing import Any

from actorsim_clock.foreign import require

get_running_loop: Callable[[], Any] = require(asyncio, "_get_running_loop")
set_running_loop: Callable[[Any], None] = require(asyncio, "_set_running_loop")
register_task: Callable[[Any], None] = require(asyncio, "_register_task")
enter_task: Callable[[Any, Any], None] = require(asyncio, "_enter_task")
leave_task: Callable[[Any, Any], None] = require(asyncio, "_leave_task")

# Speed trick: one step puts a task in the place of the last, which is left only when a callback
# is to run or the loop stops. Python 3.11 has no function for that, but has the dict.
swap_task: Any = None
TASK_BY_LOOP: Any = None
if sys.version_info >= (3, 12):
    swap_task = require(asyncio, "tasks._swap_current_task")
else:
    TASK_BY_LOOP = require(asyncio, "tasks._current_tasks")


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
