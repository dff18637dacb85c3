"""One piece of work in another thread: how to tell that it is over, and to pass on its result."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextvars import ContextVar
from typing import Any

from actorsim_clock.engine.timeline import Entry
from actorsim_clock.foreign import anyio_threads, stock_tasks


class Ticket:
    """Goes with a job to its thread, so that the loop can tell which job a call is from."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.wants_to_read = False


# anyio runs a job in a copy of its task's context. An executor passes no context on.
ANYIO_TICKET: ContextVar[Ticket | None] = ContextVar("ticket", default=None)
WORKER = threading.local()


def work_with(ticket: Ticket, fn: Callable[..., Any], *args: Any) -> Any:
    WORKER.ticket = ticket
    try:
        return fn(*args)
    finally:
        del WORKER.ticket


def current_ticket() -> Ticket | None:
    return getattr(WORKER, "ticket", None) or ANYIO_TICKET.get()


def loop_of_job() -> asyncio.AbstractEventLoop | None:
    ticket = current_ticket()
    return None if ticket is None else ticket.loop


class ExecutorJob:
    """From `run_in_executor`, and so from `asyncio.to_thread`."""

    def __init__(self, future: asyncio.Future[Any], work: Future[Any]) -> None:
        self.future, self.work = future, work
        self.calls: deque[Any] = deque()
        future.add_done_callback(lambda _: work.cancel())

    def is_awaited(self) -> bool:
        return not self.future.cancelled()

    def is_queued(self) -> bool:
        return not (self.work.running() or self.work.done())

    def is_over(self) -> bool:
        return self.work.done()

    def hand_over(self) -> None:
        if self.work.cancelled():
            self.future.cancel()
        elif (error := self.work.exception()) is None:
            self.future.set_result(self.work.result())
        elif type(error) is CancelledError:
            self.future.set_exception(asyncio.CancelledError(*error.args))
        else:
            self.future.set_exception(error)


class AnyioJob:
    """From `anyio.to_thread`. Its thread sends a callback, which is kept until the job's turn."""

    def __init__(self, future: Any, task: Any) -> None:
        self.future, self.task = future, task
        self.calls: deque[Any] = deque()
        self.report: Entry | None = None

    def is_awaited(self) -> bool:
        awaited = stock_tasks.awaited_by(self.task)
        return anyio_threads.future_of_job(self.task, awaited) is self.future

    def is_queued(self) -> bool:
        return False

    def is_over(self) -> bool:
        return self.report is not None

    def hand_over(self) -> None:
        assert self.report is not None
        self.report.fire()
