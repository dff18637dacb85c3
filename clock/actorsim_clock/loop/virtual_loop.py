"""The asyncio event loop around a clock."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextvars import Context
from random import Random
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from actorsim_clock.diagnosis.reports import blocked_tasks
from actorsim_clock.engine.clock import Clock, innermost, make_innermost
from actorsim_clock.engine.driving import Stop, advance, advance_without_raising, raise_failures
from actorsim_clock.engine.progress import Progress, TotalProgress
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import Deadlock, add_note
from actorsim_clock.foreign import current
from actorsim_clock.foreign.tasks import AsyncioTask
from actorsim_clock.isolation.copies import Copies
from actorsim_clock.loop.callbacks import Scheduling
from actorsim_clock.loop.collector import Collector
from actorsim_clock.loop.ending import drain, end_stock_tasks, unwind_set_aside
from actorsim_clock.loop.outside import NoRealWorld
from actorsim_clock.loop.process import Loan
from actorsim_clock.loop.threads import Threads
from actorsim_clock.loop.unretrieved import is_collecting, tell_handler
from actorsim_clock.streams import expect_branches

T = TypeVar("T")

# Reentrant, because asyncio's handler of Ctrl-C calls `call_soon_threadsafe`.
THREADS_LOCK = threading.RLock()


class VirtualLoop(Scheduling, NoRealWorld, asyncio.AbstractEventLoop):  # type: ignore[misc]
    """An asyncio event loop in simulated time, in which a second is one unit.

    `run` makes one for you. It also serves as the `loop_factory` of `asyncio.Runner`, or in the
    `backend_options` of `anyio.run`. Code written for asyncio or anyio runs unchanged.

    **Threads.** A job is work in `asyncio.to_thread`, `run_in_executor` or anyio's `to_thread`.

    - The clock waits for a job, so it takes no simulated time. Time passes only while it waits in
      `anyio.from_thread.run` or `run_coroutine_threadsafe(...).result()`. At most 32 of asyncio's
      jobs may wait so at once; past 40 of anyio's, its limiter holds up the next.
    - Calls and results arrive in the order that the jobs began, so a job must not wait for a later
      one. Jobs that share a file, a database or a list should take turns with a `Resource`.
    - A job may read actors, resources and measures, which waits for its turn, and use `actor.rng`
      and `actor.log`. A change raises `OutsideRun` unless it goes through the loop, as do `now`,
      `rng`, `stage` and samplers. Pass plain values to let slow jobs overlap.
    - Cancelling the await does not stop a job, and its result and log entries are dropped. From
      4.17, anyio lets its jobs finish first.
    - The clock waits for no other thread, so the run may time out or end before one answers. A call
      from one is a `RuntimeError`, unless a job is waiting for that new thread. In place of
      `asyncio.wrap_future`, write `await asyncio.to_thread(future.result)`.

    **Differences from asyncio's loop.**

    - Raw sockets, pipes, subprocesses and signal handlers raise `NotImplementedError`.
    - `time.monotonic` and `datetime.now` still read the wall clock. Debug mode does nothing.
    - Polling with `sleep(0)`, or swallowing a cancel scope's cancellation in a loop, is a
      `Livelock`. After a timer has re-armed itself 100 times in an instant, the clock moves on by a
      nanosecond.
    - `asyncio.wait` and `as_completed` order futures that are not tasks by memory address, and
      anyio does so with the tasks that wait on a stream which is closed. Such an order may differ
      between runs. Pass tasks, and give each task its own `clone()` of a stream.
    - A failed callback, or a dropped future whose exception was not retrieved, fails the run unless
      the loop has an exception handler. If the future is in a reference cycle, it is only logged.
      Cancelling a task that has already failed does not retrieve its exception.
    - `asyncio.all_tasks` leaves out tasks from `spawn` and `Actor.start`. A task made with
      `asyncio.Task(eager_start=True)` cannot begin with one of actorsim's waits.
    - `call_soon_threadsafe` runs its callback once nothing else is due in that instant, and
      `run_until_complete` may give other tasks one more step.

    Args:
        seed: The seed of the random streams, `random` and `numpy.random`, as for `run`.
        shuffle: Whether to break ties by the seed.
        livelock_limit: The most steps that one instant may take.
    """

    # The numbers of tasks that failed in this instant, while there was an exception handler.
    failed: list[int] | None = None
    # What `run_until_complete` stops for. A future clears it, to go on to its horizon.
    awaited: object = None

    def __new__(cls, *args: Any, **options: Any) -> Self:
        loop = super().__new__(cls)
        if cls is not VirtualLoop:
            # So that it is whole even if the subclass does not call `super().__init__()`.
            VirtualLoop.__init__(loop)
        return loop

    def __init__(
        self, *, seed: int | None = None, shuffle: bool = False, livelock_limit: int | None = None
    ) -> None:
        self.set_up(str(0 if seed is None else seed), None, Progress(livelock_limit))
        self.loan = Loan(self.clock, is_seeded=seed is not None)
        self.collector = Collector()
        if shuffle:
            self.clock.ready.shuffler = Random(f"{self.clock.seed}/shuffle")

    def set_up(self, seed: str, parent: Clock | None, progress: Progress) -> None:
        Scheduling.__init__(self, Clock(self, AsyncioTask, seed, parent, progress))
        self.outer: tuple[Any, ...] | None = None
        self.closed = False
        self.exception_handler: Any = None
        self.workers: Threads | None = None
        # The async generators that have begun, each with its owner.
        self.generators: WeakKeyDictionary[AsyncGenerator[Any, Any], Any] | None = None

    def child(self, seed: str, max_steps: int) -> VirtualLoop:
        """A loop that starts at this one's time, and works on private copies of its objects."""
        expect_branches()
        loop = Scheduling.__new__(VirtualLoop)
        loop.set_up(f"{self.clock.seed}/{seed}", self.clock, TotalProgress(max_steps))
        loop.clock.copies = Copies(loop.clock)
        return loop

    def check_can_run(self) -> None:
        if self.is_closed() or self.is_running():
            raise RuntimeError("this event loop is closed, or is running already")

    def __enter__(self) -> Clock:
        self.check_can_run()
        clock, outer_clock = self.clock, innermost()
        outer_loop = current.get_running_loop()
        self.outer = (outer_loop, current.step_aside(), outer_clock, sys.get_asyncgen_hooks())
        if outer_clock is not None:
            outer_clock.active = False
        if clock.parent is not None:
            clock.parent.child = clock
        else:
            self.collector.__enter__()
            self.loan.__enter__()
        make_innermost(clock)
        clock.active = True
        current.set_running_loop(self)
        sys.set_asyncgen_hooks(self.track_generator, self.finalise_generator)
        return clock

    def __exit__(self, *failure: object) -> None:
        assert self.outer is not None
        (outer_loop, outer_task, outer_clock, hooks), self.outer = self.outer, None
        current.step_aside()
        self.clock.entered = None
        sys.set_asyncgen_hooks(*hooks)
        current.set_running_loop(outer_loop)
        self.clock.active = False
        make_innermost(outer_clock)
        if self.clock.parent is not None:
            self.clock.parent.child = None
            self.clock.copies.restore_attributes()
        else:
            self.loan.__exit__()
            self.collector.__exit__()
        if outer_clock is not None:
            outer_clock.active = True
        current.step_back(outer_task)

    def run_forever(self) -> None:
        """Run until `stop()` is called, or nothing is scheduled."""
        with self as clock:
            advance(clock)

    def run_until_complete(self, future: Awaitable[T]) -> T:  # type: ignore[override]
        self.check_can_run()
        awaited = asyncio.ensure_future(future, loop=self)
        self.awaited = awaited

        def halt() -> None:
            if self.awaited is awaited:
                self.clock.halt()

        def halt_soon(_: object) -> None:
            # After its other done callbacks, as on the stock loop.
            self.call_soon(halt)

        awaited.add_done_callback(halt_soon)
        try:
            with self as clock:
                stop = advance_without_raising(clock)
        finally:
            self.awaited = None
            awaited.remove_done_callback(halt_soon)
        if self.clock.failures.errors and awaited.done() and not awaited.cancelled():
            # Its own failure, if it has one, belongs in the same report.
            self.clock.failures.errors.extend(filter(None, [awaited.exception()]))
        raise_failures(self.clock, run_is_over=False)
        if awaited.done():
            return awaited.result()
        if stop is Stop.HALTED:
            raise RuntimeError(
                f"the loop was stopped at t={self.clock.now:.10g}, before {awaited!r} had ended. "
                "Only sim.run() takes stop() as a normal end: elsewhere, return instead."
            )
        raise Deadlock(self.clock.now, blocked_tasks(self.clock))

    def stop(self) -> None:
        self.call_soon(self.clock.halt)

    def is_running(self) -> bool:
        return self.outer is not None

    def is_closed(self) -> bool:
        return self.closed

    def close(self) -> None:
        """Cancel and drain what is left, then raise any failure that nobody retrieved."""
        if not self.is_closed():
            with self:
                self.shut_down()
            raise_failures(self.clock, run_is_over=True)

    def shut_down(self) -> None:
        """From inside `with loop:`, end every task and generator, and close the loop."""
        clock = self.clock
        ended_at = clock.now
        try:
            drain(clock)
            if clock.parent is None and (stock_tasks := self.stock_tasks()):
                self.create_task(end_stock_tasks(stock_tasks))
                drain(clock, cancel_first=False)
            if self.generators:
                self.create_task(self.shutdown_asyncgens())
                drain(clock, cancel_first=False)
            # First, so that the async generators which this frees are not scheduled to close.
            self.closed = True
            unwind_set_aside(clock)
        finally:
            clock.now = ended_at
            clock.finished = self.closed = True
            if self.workers is not None:
                self.workers.close()

    def stock_tasks(self) -> list[asyncio.Task[Any]]:
        return [task for task in asyncio.all_tasks(self) if not isinstance(task, Task)]

    def unretrieved_errors(self) -> list[BaseException]:
        return self.stock.unretrieved_errors()

    def note_size(self, tasks: int) -> None:
        if self.clock.parent is None:
            self.collector.allow_for("tasks", tasks)

    def note_failure(self, number: int) -> None:
        """A task from `create_task` has failed. A handler is told if nobody can retrieve that."""
        if self.exception_handler is not None:
            if self.failed is None:
                self.failed = []
                self.clock.check_after_instants(self.tell_of_failures)
            self.failed.append(number)

    def tell_of_failures(self) -> None:
        if self.failed:
            numbers, self.failed = self.failed, []
            # From a callback, as the clock still holds the last task that it ran.
            self.call_soon(tell_handler, self.clock, numbers)

    def track_generator(self, generator: AsyncGenerator[Any, Any]) -> None:
        if self.generators is None:
            self.generators = WeakKeyDictionary()
        self.generators[generator] = self.owner()

    def finalise_generator(self, generator: AsyncGenerator[Any, Any]) -> None:
        if self.is_closed():
            return
        # The collector may call from another thread, or in the middle of a rehearsal.
        self.post(self.create_task, (generator.aclose(),), None, is_own=True)

    async def shutdown_asyncgens(self) -> None:
        owners, self.generators = dict(self.generators or {}), None
        closing = (one.aclose() for one, owner in owners.items() if not self.has_crashed(*owner))
        for result in await asyncio.gather(*closing, return_exceptions=True):
            if isinstance(result, Exception):
                message = "while closing an async generator"
                self.call_exception_handler({"message": message, "exception": result})

    def threads(self) -> Threads:
        with THREADS_LOCK:
            self.clock.threads = self.workers = self.workers or Threads(self.clock)
        return self.workers

    def call_soon_threadsafe(  # type: ignore[override]
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Any:
        if self.is_closed():
            raise RuntimeError("Event loop is closed")
        # A loop that has yet to run belongs to no thread.
        return self.post(callback, args, context, self.clock.thread in (0, threading.get_ident()))

    def record_from_job(self, event: str, actor: Any, fields: dict[str, Any]) -> None:
        if (observer := self.clock.observer) is not None:
            self.post(observer.record, (event, actor, fields), None, is_own=False, may_drop=True)

    def post(
        self, fn: Any, args: Any, context: Context | None, is_own: bool, may_drop: bool = False
    ) -> Any:
        """Schedule a callback from any thread. With `is_own`, it stems from the run itself."""
        if innermost() is self.clock:
            if self.workers is not None:
                # The caller may be a signal handler, while the clock waits for a thread.
                self.workers.inbox.put(None)
            return self.call_soon(fn, *args, context=context)
        # What the loop's thread happens to be doing has nothing to do with it.
        handle = self.callback_for(None, context, fn, *args)
        self.threads().post(handle, args, is_own, may_drop)
        return handle

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:  # type: ignore[override]
        if self.is_closed():
            raise RuntimeError("Event loop is closed")
        return self.threads().submit(executor, func, args)

    def set_default_executor(self, executor: Any) -> None:
        self.threads().executor = executor

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        """Nothing to wait for: the clock does not move while a job is out."""

    def set_debug(self, enabled: bool) -> None:
        """There is no debug mode: asyncio's measures the wall clock."""

    def get_exception_handler(self) -> Any:
        return self.exception_handler

    def set_exception_handler(self, handler: Any) -> None:
        self.exception_handler = handler

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        """End the run, where asyncio would only log."""
        error = context.get("exception")
        if isinstance(error, asyncio.CancelledError):
            # A `gather` or a done callback has met a cancelled task, which is no failure.
            return
        # The collector comes at no fixed time, so what it finds must not decide how a run ends.
        by_chance = "future" in context and is_collecting()
        if error is not None and not self.is_closed() and not by_chance:
            if not isinstance(context.get("task"), Task):
                add_note(error, context["message"])
            self.clock.fail(error)
        else:
            asyncio.log.logger.error(context["message"], exc_info=error)  # type: ignore[attr-defined]

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        if self.exception_handler is None:
            self.default_exception_handler(context)
        else:
            self.exception_handler(self, context)
