"""Work in other threads. It takes no simulated time, and its results arrive in a fixed order."""

from __future__ import annotations

import asyncio
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

    from actorsim_clock.core import Clock
    from actorsim_clock.tasks import Task
    from actorsim_clock.timeline import Entry

SECONDS_BEFORE_WARNING = 60


class Threads:
    """Holds the clock still while jobs are out, and ends them in the order that they began."""

    # A fork has no other threads, so any executor from before it would wait for ever.
    is_forked = False

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.inbox: SimpleQueue[Entry | None] = SimpleQueue()
        # Each job is a test of whether it is over, and what to do then.
        self.jobs: deque[tuple[Callable[[], bool], Callable[[], object]]] = deque()
        # Tasks that a thread started and is presumably waiting for: they need time to pass.
        self.guests: list[Task] = []
        self.executor: Executor | None = None
        # Those of the jobs that went to an executor. The rest are anyio's.
        self.submitted: set[Future[Any]] = set()

    def submit(self, executor: Executor | None, fn: Callable[..., Any], args: Any) -> Any:
        if executor is None or self.is_forked:
            from concurrent.futures import ThreadPoolExecutor

            executor = self.executor = self.executor or ThreadPoolExecutor()
        job = executor.submit(fn, *args)
        self.submitted.add(job)
        job.add_done_callback(lambda _: self.inbox.put(None))
        future = self.clock.loop.create_future()
        future.add_done_callback(lambda _: job.cancel())

        def hand_over() -> None:
            self.submitted.remove(job)
            if future.cancelled() or job.cancelled():
                future.cancel()
            elif (error := job.exception()) is not None:
                is_cancellation = type(error) is CancelledError
                future.set_exception(
                    asyncio.CancelledError(*error.args) if is_cancellation else error
                )
            else:
                future.set_result(job.result())

        self.jobs.append((lambda: job.done() or future.cancelled(), hand_over))
        return future

    def finish_jobs(self, seconds: float) -> bool:
        """Wait for every job to end, and hand none over. False if one needs the loop for that."""
        from concurrent.futures import wait

        if len(self.jobs) > len(self.submitted) or not all(task.done() for task in self.guests):
            return False
        wait(self.submitted, seconds)
        # Asking takes each job's lock, so no thread still holds one.
        return all(job.done() for job in self.submitted)

    def deliver(self) -> bool:
        """Pass on one thing from a thread, waiting if need be. False if time may move."""
        if self.jobs and self.jobs[0][0]():
            self.jobs.popleft()[1]()
            return True
        if self.inbox.empty():
            self.guests = [task for task in self.guests if not task.done()]
            if not self.jobs:
                return False
            over = [job for job in self.jobs if job[0]()]
            if len(self.jobs) - len(over) <= len(self.guests) and self.clock.has_work():
                # Every thread at work waits for time to pass: the others' results must not.
                if over:
                    self.jobs.remove(over[0])
                    over[0][1]()
                return bool(over)
        self.receive()
        return True

    def receive(self) -> None:
        try:
            callback: Any = self.inbox.get(timeout=SECONDS_BEFORE_WARNING)
        except Empty:
            warnings.warn(
                f"the clock is held at t={self.clock.now:.10g} by work in a thread. Such work "
                "takes no simulated time, so it must not wait for the run to go on.",
                RuntimeWarning,
                stacklevel=1,
            )
            return
        if callback is not None:
            before = self.clock.created
            callback.fire()
            started = (self.clock.tasks.get(n) for n in range(before + 1, self.clock.created + 1))
            self.guests.extend(task for task in started if task is not None)
