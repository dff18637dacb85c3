"""Recognising the work that anyio gives to its own threads, of which it tells the loop nothing.

A task has a job out while it is in `anyio.to_thread` and past the capacity limiter. It then waits
for one future, which the thread passes to `call_soon_threadsafe` along with the result.
"""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Iterable
from threading import Thread
from typing import Any

from actorsim_clock.engine.stacks import frames_from

TO_THREAD = "anyio.to_thread"


def future_of_job(task: Any, awaited: Any) -> Any:
    """The future of the job that `task` has out, if it has one. It is suspended on `awaited`."""
    calls = frames_from(task.get_coro(), TO_THREAD)
    if not calls or any(call.f_code.co_name.startswith("acquire") for call in calls):
        return None
    for call in calls:
        if call.f_code is asyncio.wait.__code__:
            return next(iter(call.f_locals["fs"]))
    return awaited


def dismiss_workers(tasks: Iterable[Any]) -> None:
    """Have anyio start new threads for its next jobs.

    Before 4.17 it keeps each thread until some task ends, so we run that done callback early.
    """
    if TO_THREAD in sys.modules:
        for task in tasks:
            for callback, *_ in list(task.callbacks or ()):
                owner = getattr(callback, "__self__", None)
                if isinstance(owner, Thread) and type(owner).__module__.startswith("anyio."):
                    task.remove_done_callback(callback)
                    callback(task)
