"""The engine's task, with the private half of asyncio's task protocol and what anyio reads."""

from __future__ import annotations

import asyncio
import sys
from types import CoroutineType
from typing import Any

from actorsim_clock.engine import stacks
from actorsim_clock.engine.tasks import Task
from actorsim_clock.foreign import anyio_threads, current

swap_task, TASK_BY_LOOP = current.swap_task, current.TASK_BY_LOOP
TO_THREAD, MODULES = anyio_threads.TO_THREAD, sys.modules
SLEEP = asyncio.sleep.__code__


def alias(name: str) -> Any:
    return property(lambda task: getattr(task, name))


def is_asleep(coroutine: Any) -> bool:
    """Speed trick: this finds `asyncio.sleep` without making any frames, which are costly."""
    while type(coroutine) is CoroutineType:
        if coroutine.cr_code is SLEEP:
            return True
        coroutine = coroutine.cr_await
    return False


class Pending:
    """Stands for the future that a task would await, when it is in one of our waits."""

    def done(self) -> bool:
        return False


PENDING = Pending()


class AsyncioTask(Task):
    """A coroutine on the clock. It does what an `asyncio.Task` does, and takes interrupts."""

    __slots__ = ("_log_destroy_pending",)

    _loop = property(lambda task: task.clock.loop)
    _callbacks = property(lambda task: [entry[:2] for entry in task.callbacks or ()])
    _source_traceback = None
    _cancel_message = alias("cancel_message")
    _fut_waiter = property(lambda task: task.future or (PENDING if task.is_parked() else None))
    _must_cancel = alias("cancellation_is_pending")
    _make_cancelled_error = alias("cancelled_error")
    _asyncio_awaited_by = property(lambda task: task.awaiters() or None)
    # For `isinstance`, by which anyio and asyncio's call graph tell a future.
    __class__ = asyncio.Task  # type: ignore[assignment]

    @property
    def _asyncio_future_blocking(self) -> bool:
        return self.is_awaited

    @_asyncio_future_blocking.setter
    def _asyncio_future_blocking(self, is_awaited: bool) -> None:
        self.is_awaited = is_awaited

    def enter(self) -> None:
        if TASK_BY_LOOP is not None:
            TASK_BY_LOOP[self.clock.loop] = self
        else:
            swap_task(self.clock.loop, self)

    def accepts(self, signal: Any) -> bool:
        if not getattr(signal, "_asyncio_future_blocking", False):
            return False
        signal._asyncio_future_blocking = False
        return True

    def after_awaiting(self) -> None:
        if TO_THREAD not in MODULES or (self.future is not None and is_asleep(self.coroutine)):
            return
        if stacks.frames_from(self.coroutine, TO_THREAD):
            self.get_loop().threads().notice_anyio_job(self, self.variables, self.future)

    def fire_nested(self, entry: Any) -> None:
        outer = current.step_aside()
        try:
            entry.fire()
        finally:
            current.step_aside()
            current.step_back(outer)
