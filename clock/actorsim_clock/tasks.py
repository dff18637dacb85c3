"""A task: steps a coroutine, and can be cancelled or interrupted where it waits."""

from __future__ import annotations

from asyncio import CancelledError, Future, tasks
from collections.abc import Callable, Coroutine
from contextvars import Context
from traceback import StackSummary
from types import CoroutineType
from typing import Any

from actorsim_clock import waits
from actorsim_clock.core import Clock
from actorsim_clock.errors import Interrupted
from actorsim_clock.libraries import disguise, must_finish_wait, unmask
from actorsim_clock.outcomes import Outcome
from actorsim_clock.reports import frames, title
from actorsim_clock.threads import watch_for_thread
from actorsim_clock.timeline import Entry

PARKED_SIGNAL = waits.PARKED_SIGNAL
# Speed trick: one call puts a task in the place of the last, which is left only when a callback
# is to run or the loop stops. Python 3.11 has no function for that, but has the dict.
swap_current: Any = vars(tasks).get("_swap_current_task")
CURRENT: Any = vars(tasks).get("_current_tasks")
run_in: Any = Context.run


class Task(Outcome):
    """A coroutine on the clock. It does what an `asyncio.Task` does, and takes interrupts."""

    __slots__ = (
        "actor",
        "begun",
        "cancel_due",
        "cancel_requests",
        "context",
        "coroutine",
        "daemon",
        "doing",
        "future",
        "in_library",
        "interrupts",
        "is_branch",
        "must_cancel",
        "name",
        "record",
        "send",
        "since",
        "supervised",
        "waker",
        "watcher",
    )

    def __init__(
        self, clock: Clock, coroutine: Coroutine[Any, Any, Any], context: Context, actor: Any
    ) -> None:
        self.prepare(clock)
        self.coroutine = coroutine
        self.send: Any = type(coroutine).send
        self.context = context
        self.actor = actor
        self.name: str | None = None
        if type(coroutine) is not CoroutineType:
            # A compiled coroutine forgets its name when it ends.
            self.name = self.get_name()
        # Shown after what it waits for, in a report: a script's line, say.
        self.doing: str | None = None
        self.since = clock.now
        self.record = -1
        self.begun = self.supervised = self.is_branch = False
        # Waiting is its normal state, so it is never reported as blocked.
        self.daemon = False
        # Told of the end in the same step, unlike a done callback.
        self.watcher: Callable[[Task], object] | None = None

        self.live = self.disturbed = self.napping = False
        self.ticket = 0
        self.wait = None
        self.future: Any = None
        # Whether the wait that an interrupt breaks is asyncio's or anyio's, not one of ours.
        self.in_library = False
        self.waker: Waker | None = None
        self.must_cancel = self.cancel_due = False
        self.cancel_requests = 0
        self.interrupts: list[BaseException] | None = None
        clock.tasks[self.number] = self

    def __repr__(self) -> str:
        state = "cancelled" if self.cancelled() else "done" if self.finished else "pending"
        return f"<Task {title(self)} {state}>"

    def get_name(self) -> str:
        if self.name is None:
            return str(getattr(self.coroutine, "__name__", "task"))
        return self.name

    def set_name(self, name: object) -> None:
        self.name = str(name)

    def get_coro(self) -> Coroutine[Any, Any, Any]:
        return self.coroutine

    def get_context(self) -> Context:
        return self.context

    def get_stack(self, *, limit: int | None = None) -> list[Any]:
        return list(frames(self.coroutine))[:limit]

    def print_stack(self, *, limit: int | None = None, file: Any = None) -> None:
        lines = [(frame, frame.f_lineno) for frame in self.get_stack(limit=limit)]
        print(f"Stack for {self!r}:\n", *StackSummary.extract(lines).format(), sep="", file=file)

    @property
    def _fut_waiter(self) -> Any:
        return self.future

    @property
    def _must_cancel(self) -> bool:
        return self.must_cancel or self.cancel_due

    def cancelling(self) -> int:
        return self.cancel_requests

    def uncancel(self) -> int:
        if self.cancel_requests > 0:
            self.cancel_requests -= 1
            if self.cancel_requests == 0:
                self.must_cancel = False
                self.disturbed = self.cancel_due or bool(self.interrupts)
        return self.cancel_requests

    def cancel(self, msg: Any = None) -> bool:
        if self.finished:
            return False
        if self.clock.child is not None:
            self.clock.refuse_leak("cancel a task")
        self.cancel_requests += 1
        self._cancel_message = msg
        self.must_cancel = self.disturbed = True
        self.break_wait()
        return True

    def interrupt(self, cause: object = None) -> None:
        """Raise `Interrupted(cause)` where the task waits. A finished task is left alone."""
        self.inject(Interrupted(cause))

    def inject(self, error: BaseException) -> None:
        """Raise `error` where the task waits; each of several is raised at a wait of its own."""
        if self.finished:
            return
        if self.clock.child is not None:
            self.clock.refuse_leak("interrupt a task")
        self.interrupts = [*(self.interrupts or ()), error]
        self.disturbed = True
        self.break_wait()

    def retract(self, error: BaseException) -> None:
        """From within the task: take back an injected error that has not been raised."""
        self.interrupts = [other for other in self.interrupts or () if other is not error]
        self.disturbed = self.must_cancel or bool(self.interrupts)

    def break_wait(self) -> None:
        """End the present wait, if there is one, so that what disturbs the task can be raised."""
        if self.waker is not None and self.waker.cancelling:
            # The cancellation has come round a circle of tasks that await each other.
            self.let_go()
        if self.wait is not None or self.napping:
            wait, self.wait, self.napping = self.wait, None, False
            self.cancel_due = self.must_cancel
            self.in_library = False
            if not self.live:
                self.clock.discard(self)
                if self.must_cancel:
                    self.clock.schedule_cancelled(self.number, self)
                else:
                    self.clock.schedule(self)
            if wait is not None:
                wait.abandon()
        elif self.waker is not None:
            waker = self.waker
            if self.must_cancel:
                waker.cancelling = True
                self.must_cancel = not self.future.cancel(msg=self._cancel_message)
                waker.cancelling = False
                self.disturbed = self.must_cancel or self.cancel_due or bool(self.interrupts)
            if self.interrupts and not self.live and not waker.live:
                self.clock.schedule(self)

    def let_go(self) -> None:
        """Stop waiting for a future, leaving it as it is, and wait to be disturbed."""
        if self.waker is not None:
            self.waker.task = None
        self.waker = self.future = None
        self.napping = True

    def dismiss(self) -> None:
        """Cancel at the end of a run, once the clock has dropped the wake-ups that were due.

        An awaited task is not cancelled through this one: it has its own turn.
        """
        self.live = False
        if not self.finished and getattr(self.coroutine, "cr_frame", True) is None:
            # Ctrl-C struck between the end of the coroutine and the end of the task.
            self.finish(None, CancelledError())
        elif self.waker is None or self.future.done() or isinstance(self.future, Task):
            self.let_go()
        self.cancel()

    def fire(self) -> None:
        if not self.disturbed and self.waker is None:
            self.resume(None)
            return
        self.live = False
        if self.waker is not None:
            # A future that is done may have handed over a lock or an item: let the task have
            # it, and interrupt the next wait.
            if self.future.done() or must_finish_wait(self):
                return
            self.future.remove_done_callback(self.waker)
            self.waker.task = None
        interrupted = self.interrupts and self.begun and not (self.must_cancel or self.cancel_due)
        if interrupted and self.in_library and self.waker is None and must_finish_wait(self):
            interrupted = False
        error = self.interrupts.pop(0) if self.interrupts and interrupted else None
        if error is not None and self.in_library:
            disguise(error, self)
        self.resume(error)

    def resumes(self) -> Any:
        return self

    def hurry(self) -> None:
        """If the task is due to run, run it now, inside the caller's step."""
        due = self.waker if self.waker is not None and self.waker.live else self
        if not due.live:
            return
        clock = self.clock
        caller, entered = clock.current, clock.entered
        outer = clock.loop.step_aside()
        try:
            due.fire()
        finally:
            clock.current, clock.entered = caller, entered
            clock.loop.step_aside()
            clock.loop.step_back(outer)

    def resume(self, error: BaseException | None) -> None:
        clock = self.clock
        if self.disturbed:
            if (self.must_cancel or self.cancel_due) and not isinstance(error, CancelledError):
                error = self._make_cancelled_error()
            self.must_cancel = self.cancel_due = False
            self.disturbed = bool(self.interrupts)
        self.live = self.napping = False
        self.begun = True
        self.wait = self.future = self.waker = None
        self.since = clock.now
        clock.current = clock.entered = self
        if swap_current is None:
            CURRENT[clock.loop] = self
        else:
            swap_current(clock.loop, self)
        try:
            if error is None:
                signal = run_in(self.context, self.send, self.coroutine, None)
            else:
                signal = run_in(self.context, self.coroutine.throw, error)
        except StopIteration as end:
            signal, error = end.value, self._make_cancelled_error() if self.must_cancel else None
        except BaseException as failure:
            signal, error = None, failure
        else:
            if signal is not PARKED_SIGNAL:
                self.await_future(signal)
            if self.disturbed:
                self.break_wait()
            return
        finally:
            clock.current = None
        # Outside the handlers, or whoever runs next would see this error as its context.
        self.finish(signal, error)

    def await_future(self, signal: Any) -> None:
        self.in_library = True
        if signal is None:
            self.clock.schedule(self)
            return
        try:
            if not getattr(signal, "_asyncio_future_blocking", False):
                raise RuntimeError(f"{signal!r} cannot be awaited on an asyncio loop")
            signal._asyncio_future_blocking = False
            if signal is self:
                raise RuntimeError("a task cannot await itself")
            if signal.get_loop() is not self.clock.loop:
                if self.clock.parent is not None:
                    self.clock.parent.refuse_leak("await a task or future")
                raise RuntimeError(f"{signal!r} belongs to another run or loop")
        except RuntimeError as mistake:
            self.inject(mistake)
            self.clock.schedule(self)
            return
        self.future = signal
        self.waker = Waker(self)
        if type(signal) is not Future or not watch_for_thread(self, self.waker):
            signal.add_done_callback(self.waker, context=self.context)

    def finish(self, value: Any, error: BaseException | None) -> None:
        clock = self.clock
        del clock.tasks[self.number]
        awaited = False
        if error is not None:
            awaited = may_look_later(self._callbacks)
            unmask(error)
            if clock.ending and not self._callbacks and isinstance(error, CancelledError):
                # Nobody waits to see these frames, and a large run has millions of them.
                error.__traceback__ = None
        if self.record >= 0 and clock.observer is not None:
            # First, so that its record is the cause of what the end wakes.
            self.error = error
            clock.observer.task_ended(self)
        self.settle(value, error)
        if error is not None and not isinstance(error, CancelledError):
            if isinstance(error, (KeyboardInterrupt, SystemExit)):
                raise error
            if not hasattr(error, "actorsim_origin"):
                error.__dict__["actorsim_origin"] = f"in {title(self)} at t={clock.now:.10g}"
            clock.unclaimed[self.number] = self
            if self.supervised and not awaited:
                clock.just_failed.append(self)
        if self.watcher is not None:
            watcher, self.watcher = self.watcher, None
            watcher(self)


class Waker(Entry):
    """The done callback of an awaited future. The loop schedules it as it is, with no handle."""

    __slots__ = ("cancelling", "task")

    def __init__(self, task: Task) -> None:
        self.task: Task | None = task
        self.live = self.cancelling = False
        self.ticket = 0

    def __call__(self, future: object = None) -> None:
        self.notify()

    def notify(self) -> None:
        task = self.task
        if task is None:
            return
        if self.cancelling:
            task.clock.schedule_cancelled(task.number, self)
        else:
            task.clock.schedule(self)

    def fire(self) -> None:
        task, self.task = self.task, None
        self.live = False
        if task is not None:
            task.resume(cancellation_of(task.future) if task.must_cancel else None)

    def resumes(self) -> Any:
        return self.task


def may_look_later(callbacks: Any) -> bool:
    """Whether a task's failure may be retrieved after this instant, as `asyncio.wait` allows.

    A task that waits for it directly takes it in this instant, or has stopped waiting.
    """
    for callback, _ in callbacks or ():
        if not isinstance(getattr(callback, "__self__", callback), Entry):
            return True
    return False


def cancellation_of(future: Any) -> BaseException | None:
    """The error of a cancelled future, whose message tells anyio which scope cancelled it."""
    if future.cancelled():
        try:
            future.result()
        except CancelledError as error:
            return error
    elif not isinstance(future, Task):
        # As in asyncio, the cancellation supersedes an error that was meant for this waiter.
        future.exception()
    return None
