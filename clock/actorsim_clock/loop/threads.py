"""Work in other threads. It takes no simulated time, and what it sends arrives in a fixed order.

The clock is held while a job is out. Jobs have their turns in the order that they began: the calls
of one are run, and then its result is handed over. One that waits for the run lets the next go
first. When all of them wait, time may move. A job reads the run's objects only in its turn, when
nothing else can change them.

A call from a thread that the clock is not waiting for would arrive when the wall clock chose, so
it fails the run.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import sys
import threading
import time
import warnings
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from functools import partial
from queue import Empty, SimpleQueue
from traceback import walk_stack
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

from actorsim_clock.foreign import UnsupportedVersion, anyio_threads
from actorsim_clock.loop.jobs import (
    ANYIO_TICKET,
    AnyioJob,
    ExecutorJob,
    Ticket,
    current_ticket,
    work_with,
)

if TYPE_CHECKING:
    from actorsim_clock.engine.clock import Clock
    from actorsim_clock.engine.tasks import Task
    from actorsim_clock.engine.timeline import Entry

SECONDS_BEFORE_WARNING = 60
SECONDS_TO_START = 5
SECONDS_BETWEEN_LOOKS = 0.001
SECONDS_TO_NOTICE_END = 0.05
# The most that asyncio would use. A run must not depend on the number of cores.
DEFAULT_THREADS = 32

NOT_AWAITED = (
    "the thread {!r} sent {!r} to the run, but the clock was not waiting for that thread, so the "
    "wall clock would decide when it arrives. Make that work a job, with asyncio.to_thread(), "
    "loop.run_in_executor() or anyio.to_thread.run_sync(), and call the run from the job itself."
)
WAS_CANCELLED = (
    "a job whose await was cancelled sent {!r} to the run, but the clock was not waiting for that "
    "thread any longer, so the wall clock would decide when it arrives. To end a job early, have "
    "it call the run with anyio.from_thread, and cancel it with one of anyio's scopes."
)
POOL_IS_FULL = (
    "a job cannot start, because every thread of its executor is waiting for simulated time. Give "
    "the executor more threads, as with loop.set_default_executor(ThreadPoolExecutor(100)), or use "
    "anyio.to_thread.run_sync(), where time passes while a job waits for a thread."
)
STILL_HELD = (
    "the clock is held at t={:.10g} by a job in a thread. A job takes no simulated time, so it "
    "must not wait for a later job, or for a lock that one holds, and can wait for the run only in "
    "anyio.from_thread.run() or in asyncio.run_coroutine_threadsafe().result()."
)


class Call(NamedTuple):
    """From `call_soon_threadsafe`. `thread` is None if the call is the run's own."""

    callback: Entry
    args: tuple[Any, ...]
    thread: threading.Thread | None
    ticket: Ticket | None
    # A log entry or a request to read is dropped if its job is cancelled, as its result is.
    may_drop: bool


class Threads:
    # A fork has no other threads, so any executor from before it would wait for ever.
    is_forked = False

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.executor: concurrent.futures.Executor | None = None
        # None only wakes the loop's thread.
        self.inbox: SimpleQueue[Call | None] = SimpleQueue()
        self.jobs: OrderedDict[Any, ExecutorJob | AnyioJob] = OrderedDict()
        # The tickets of anyio's jobs by their futures, and those of jobs that nobody awaits.
        self.tickets: WeakKeyDictionary[Any, Ticket] = WeakKeyDictionary()
        self.abandoned: WeakSet[Ticket] = WeakSet()
        # From the start of a job until time may move with none out.
        self.is_held = False
        # The threads that were alive when the clock last went on from being held.
        self.left_behind: set[threading.Thread] = set()
        # The tasks that calls have started meanwhile.
        self.started: dict[Task, Call] = {}
        # The job for which the run stands still, so that it may read.
        self.reader: Ticket | None = None

    def submit(self, executor: Any, fn: Callable[..., Any], args: Any) -> Any:
        if executor is None or self.is_forked:
            self.executor = self.executor or concurrent.futures.ThreadPoolExecutor(DEFAULT_THREADS)
            executor = self.executor
        ticket = Ticket(self.clock.loop)
        if shares_memory(executor):
            fn = partial(work_with, ticket, fn)
        work = executor.submit(fn, *args)
        work.add_done_callback(lambda _: self.inbox.put(None))
        future = self.clock.loop.create_future()
        self.jobs[ticket], self.is_held = ExecutorJob(future, work), True
        return future

    def notice_anyio_job(self, task: Any, context: Context, awaited: Any) -> None:
        """`task` has just been suspended in `anyio.to_thread`, before or during its job."""
        future = anyio_threads.future_of_job(task, awaited)
        if future is None:
            context.run(ANYIO_TICKET.set, Ticket(self.clock.loop))
        elif future not in self.tickets:
            ticket = self.tickets[future] = context.run(ANYIO_TICKET.get) or Ticket(self.clock.loop)
            context.run(ANYIO_TICKET.set, None)
            self.jobs[ticket], self.is_held = AnyioJob(future, task), True

    def post(self, callback: Entry, args: tuple[Any, ...], is_own: bool, may_drop: bool) -> None:
        """Send a callback to the loop, from any thread."""
        thread, ticket = (None, None) if is_own else (threading.current_thread(), current_ticket())
        if ticket is self.reader:
            self.reader = None
        self.inbox.put(Call(callback, args, thread, ticket, may_drop))

    def wait_for_turn(self) -> None:
        """In a job's thread, block until the job may read, or until the run no longer needs it."""
        loop, ticket = self.clock.loop, current_ticket()
        if ticket is None or ticket.loop != loop or ticket is self.reader:
            return
        if ticket in self.abandoned or not loop.is_running():
            return
        granted = threading.Event()

        def grant() -> None:
            self.reader, ticket.wants_to_read = ticket, False
            granted.set()

        ticket.wants_to_read = True
        loop.post(grant, (), None, is_own=False, may_drop=True)
        while not granted.wait(SECONDS_TO_NOTICE_END):
            if ticket in self.abandoned or not loop.is_running():
                return

    def finish_jobs(self, seconds: float) -> bool:
        """Wait for every job to end, and hand none over. False if one needs the loop for that."""
        work = [job.work for job in self.jobs.values() if isinstance(job, ExecutorJob)]
        if len(work) < len(self.jobs) or self.waiting():
            return False
        deadline = time.monotonic() + seconds
        while concurrent.futures.wait(work, SECONDS_TO_NOTICE_END).not_done:
            if time.monotonic() > deadline or any(ticket.wants_to_read for ticket in self.jobs):
                return False
        # Asking takes each job's lock, so no thread still holds one.
        return all(each.done() for each in work)

    def deliver(self) -> bool:
        """Pass on one thing from a thread, waiting if need be. False if time may move."""
        if not self.is_held and self.inbox.empty():
            return False
        began = time.monotonic()
        while (seconds := time.monotonic() - began) < SECONDS_BEFORE_WARNING:
            waiting = self.waiting()
            ticket = self.whose_turn(waiting)
            if ticket is not self.reader:
                self.reader = None
            job = self.jobs.get(ticket)
            is_over = job is not None and job.is_over()
            # The inbox is read last, so that all that a job sent before it stopped is seen.
            if self.inbox.empty():
                if job is None:
                    self.let_time_pass(waiting)
                    return False
                if self.take_turn(ticket, is_over):
                    return True
                if waiting and job.is_queued() and seconds > SECONDS_TO_START:
                    self.clock.fail(RuntimeError(POOL_IS_FULL))
                    return True
            with suppress(Empty):
                pause = SECONDS_BETWEEN_LOOKS if self.started else SECONDS_BEFORE_WARNING
                if (call := self.inbox.get(timeout=pause)) and not self.keep(call):
                    self.check_sender(call)
                    # Even after a failure, as the thread may be waiting for an answer.
                    self.run(call)
                    return True
        warnings.warn(STILL_HELD.format(self.clock.now), RuntimeWarning, stacklevel=1)
        return True

    def waiting(self) -> list[Call]:
        """A call of each thread that waits for a task of its own, and so needs time to pass."""
        self.started = {task: call for task, call in self.started.items() if not task.done()}
        stacks: dict[Any, FrameType] = sys._current_frames() if self.started else {}
        # A thread outlasts its job, and so may the tasks that the job started.
        current = (c for c in self.started.values() if not c.ticket or c.ticket in self.jobs)
        calls = {call.thread: call for call in current}
        return [call for thread, call in calls.items() if thread and awaits_result(stacks, thread)]

    def whose_turn(self, waiting: list[Call]) -> Any:
        """The ticket of the first job that does not wait for the run, if there is one."""
        tickets = {call.ticket for call in waiting}
        # A waiting thread that has no job is presumably one for which a job is waiting.
        joined = sum(call.ticket is None for call in waiting)
        for ticket, job in self.jobs.items():
            if job.calls or job.is_over() or not job.is_awaited():
                return ticket
            if ticket not in tickets and (joined := joined - 1) < 0:
                return ticket
        return None

    def take_turn(self, ticket: Ticket, is_over: bool) -> bool:
        """Do the next thing for this job. False if its thread has yet to get there."""
        job = self.jobs[ticket]
        if not job.is_awaited():
            self.abandon(ticket)
        elif job.calls:
            self.run(job.calls.popleft())
        elif is_over:
            self.jobs.pop(ticket).hand_over()
        else:
            return False
        return True

    def abandon(self, ticket: Ticket) -> None:
        job = self.jobs.pop(ticket)
        self.abandoned.add(ticket)
        self.check_result_was_kept(job)
        if isinstance(job, AnyioJob):
            # Or else its token and its thread would come free when the wall clock chose.
            job.future.cancel()
            anyio_threads.dismiss_workers(self.clock.tasks.values())
        for call in job.calls:
            if not call.may_drop:
                self.check_sender(call)
                self.run(call)

    def let_time_pass(self, waiting: list[Call]) -> None:
        if not self.clock.ending:
            if not self.jobs:
                self.is_held, self.started, waiting = False, {}, []
            self.left_behind = set(threading.enumerate()) - {call.thread for call in waiting}

    def keep(self, call: Call) -> bool:
        """Keep a job's call or result for its turn. False if it must be dealt with now."""
        for future in filter(asyncio.isfuture, call.args):
            if future in self.tickets:
                if isinstance(job := self.jobs.get(self.tickets[future]), AnyioJob):
                    job.report = call.callback
                return True
        if call.ticket in self.jobs:
            self.jobs[call.ticket].calls.append(call)
        return call.ticket in self.jobs or (call.may_drop and call.ticket in self.abandoned)

    def run(self, call: Call) -> None:
        before = self.clock.created
        call.callback.fire()
        for number in range(before + 1, self.clock.created + 1):
            if number in self.clock.tasks:
                self.started[self.clock.tasks[number]] = call

    def check_sender(self, call: Call) -> None:
        if call.ticket in self.abandoned:
            # The end of a run cuts jobs short, and their calls can then change no result.
            if not self.clock.ending:
                self.clock.fail(RuntimeError(WAS_CANCELLED.format(call.callback)))
        elif call.thread and (not self.is_held or call.thread in self.left_behind):
            self.clock.fail(RuntimeError(NOT_AWAITED.format(call.thread.name, call.callback)))

    def check_result_was_kept(self, job: ExecutorJob | AnyioJob) -> None:
        if job.future.done() and not job.future.cancelled():
            self.clock.fail(UnsupportedVersion("anyio", "a future for each job in a thread"))

    def close(self) -> None:
        """What is still in the inbox may be a result that the run went on without."""
        for job in self.jobs.values():
            self.check_result_was_kept(job)
        for _ in range(self.inbox.qsize()):
            if (call := self.inbox.get()) and not self.keep(call):
                self.check_sender(call)
        if self.executor is not None:
            self.executor.shutdown(wait=False, cancel_futures=True)


def shares_memory(executor: object) -> bool:
    """Whether its jobs run in this interpreter, and so can reach the loop."""
    is_separate = isinstance(executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ()))
    return isinstance(executor, concurrent.futures.ThreadPoolExecutor) and not is_separate


def awaits_result(stacks: dict[Any, FrameType], thread: threading.Thread) -> bool:
    """Whether the thread is blocked in the `result()` of a concurrent future."""
    for frame, _ in walk_stack(stacks[thread.ident]) if thread.ident in stacks else ():
        if frame.f_code is concurrent.futures.Future.result.__code__:
            future = frame.f_locals["self"]
            return future is not None and not future.done()
    return False
