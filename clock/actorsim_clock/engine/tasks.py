"""A task: steps a coroutine, and can be cancelled or interrupted where it waits.

A task is in exactly one of these states:

    state      how to tell                what resumes it
    new        not `begun`                itself: it is due in this instant
    running    it is `clock.current`      -
    sleeping   `sleeping`                 itself, as an entry in the clock's timeline
    waiting    `wait` is one of our waits that wait, or its timeout
    awaiting   `future` and `waker`       the waker, which is that future's done callback
    due        `live`                     itself, after a bare yield or a broken wait
    finished   `finished`                 -

`resume` takes it from any suspended state to running. The coroutine's next await takes it to
sleeping, waiting, awaiting or due, and its end to finished.

Apart from its state, a task may be `disturbed`: something is yet to be raised in it. That is so
exactly when one of these holds:

    `must_cancel`   `cancel` was called. `uncancel` can still take this back.
    `cancel_due`    That cancellation has broken a wait of ours, so it is raised come what may.
    `interrupts`    Errors from `inject`, each to be raised at a wait of its own, after any
                    cancellation. A new task gets the first at its first wait.

Disturbing a task that sleeps or waits withdraws the wait at once, and makes the task due. One that
awaits a future passes a cancellation on to it, as in asyncio; for an interrupt it leaves the future
alone and becomes due. A running task is dealt with at its next await, which takes nothing.
"""

from __future__ import annotations

from asyncio import CancelledError, Future
from collections.abc import Callable, Coroutine
from contextvars import Context
from traceback import StackSummary, walk_tb
from types import CoroutineType
from typing import Any

from actorsim_clock.engine import library_calls, waits
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.descriptions import title
from actorsim_clock.engine.futures import OrderedFuture
from actorsim_clock.engine.outcomes import Outcome
from actorsim_clock.engine.stacks import frames
from actorsim_clock.engine.timeline import COMPILED, Entry
from actorsim_clock.errors import OWN_PACKAGES, Interrupted, package

PARKED_SIGNAL = waits.PARKED_SIGNAL
run_in: Any = Context.run
DEEPEST_CANCELLATION = 32
IS_COMPILED = COMPILED
# Speed trick: the .pxd has this in C. It sends None to a task's coroutine, in the task's context.
# In place of raising StopIteration, it sets the task's value and gives its second argument.
step: Callable[[Task, object], Any]
RETURNED = object()


class Task(Outcome):
    """A running coroutine, from `spawn` or `Actor.start`.

    Await it for its result. It has `cancel`, `done`, `result` and the other methods of asyncio's
    tasks. Sleeping tasks that one step cancels wake in the order that they were created.

    Attributes:
        daemon: Set it to True to leave the task out of deadlock reports and `Run.blocked`, as for a
            server whose normal state is to wait.
    """

    __slots__ = (
        "actor",
        "begun",
        "cancel_due",
        "cancel_requests",
        "coroutine",
        "daemon",
        "doing",
        "from_behaviour",
        "future",
        "in_library",
        "interrupts",
        "is_branch",
        "must_cancel",
        "name",
        "record",
        "send",
        "sets_timers",
        "since",
        "supervised",
        "variables",
        "waker",
        "watcher",
    )

    def __init__(self) -> None:
        raise TypeError("a task is made by sim.spawn(), actor.start() or asyncio.create_task()")

    def set_up(
        self, clock: Clock, coroutine: Coroutine[Any, Any, Any], context: Context, actor: Any
    ) -> None:
        """The initialiser. Speed trick: `new_task` calls it, which costs less than `__init__`."""
        if not IS_COMPILED:
            self.clear()
            self.send: Any = type(coroutine).send
        clock.created += 1
        self.clock, self.number, self.since, self.record = clock, clock.created, clock.now, -1
        self.coroutine, self.variables, self.actor = coroutine, context, actor
        # Waiting is its normal state, so it is never reported as blocked.
        self.daemon = False
        if type(coroutine) is not CoroutineType:
            # A compiled coroutine forgets its name when it ends.
            self.name: str | None = self.get_name()
        clock.tasks[self.number] = self
        # The interval is a prime, because futures take numbers too.
        if self.number % 1021 == 0:
            clock.loop.note_size(len(clock.tasks))

    def clear(self) -> None:
        """Give the other fields the values that a compiled object begins with."""
        self.prepare()
        self.name = None
        # Shown after what it waits for, in a report: a script's line, say.
        self.doing: object = None
        self.begun = self.supervised = self.is_branch = self.sets_timers = False
        # Whether it is an actor's behaviour, or descends from one by any way but `spawn`.
        self.from_behaviour = False
        # Told of the end in the same step, unlike a done callback.
        self.watcher: Callable[[Task], object] | None = None
        self.live = self.disturbed = self.sleeping = False
        self.ticket = 0
        self.wait = self.held = None
        self.future: Any = None
        # Whether the wait that an interrupt breaks is asyncio's or anyio's, not one of ours.
        self.in_library = False
        self.waker: Waker | None = None
        self.must_cancel = self.cancel_due = False
        self.cancel_requests = 0
        self.interrupts: list[BaseException] | None = None

    def enter(self) -> None:
        """Tell asyncio that this is the current task."""
        raise NotImplementedError

    def accepts(self, signal: Any) -> bool:
        """Whether the coroutine yielded `signal` by awaiting a future."""
        raise NotImplementedError

    def after_awaiting(self) -> None:
        """Called when the coroutine has been suspended by anything but one of our waits."""

    def fire_nested(self, entry: Any) -> None:
        """Fire `entry` within a callback, or the step of a stock task."""
        raise NotImplementedError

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
        return self.variables

    def get_stack(self, *, limit: int | None = None) -> list[Any]:
        if not self.finished or self.cancelled():
            return list(frames(self.coroutine))[:limit]
        stack = [frame for frame, _ in walk_tb(self.traceback)]
        return [frame for frame in stack if package(frame) not in OWN_PACKAGES][:limit]

    def print_stack(self, *, limit: int | None = None, file: Any = None) -> None:
        lines = [(frame, frame.f_lineno) for frame in self.get_stack(limit=limit)]
        print(f"Stack for {self!r}:\n", *StackSummary.extract(lines).format(), sep="", file=file)

    @property
    def cancellation_is_pending(self) -> bool:
        return self.must_cancel or self.cancel_due

    def is_due(self) -> bool:
        """Whether it is to run in this instant."""
        by = self.waker if self.waker is not None else self.wait
        return self.live or (by is not None and by.live)

    def wake_up(self) -> Entry | None:
        """The entry that is scheduled to resume it, if there is one."""
        for entry in (self, self.waker, self.wait):
            if entry is not None and (entry.live or entry.ticket):
                return entry
        return None

    def is_parked(self) -> bool:
        return (self.sleeping or self.wait is not None) and not self.is_due()

    def awaiters(self) -> set[Task]:
        wakers = [entry[0] for entry in self.callbacks or () if type(entry[0]) is Waker]
        return {waker.resumes() for waker in wakers} - {None}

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
        self.cancel_message = msg
        self.must_cancel = self.disturbed = True
        if self.wait is None and self.waker is None:
            self.break_wait()
        else:
            spread_cancellation(self)
        return True

    def interrupt(self, cause: object = None) -> None:
        """Raise `Interrupted(cause)` where the task waits.

        A finished task is left alone, and one that has not begun gets it at its first wait. Several
        interrupts are raised in order, each at a wait of its own. If the task was awaiting another
        task, that one runs on.
        """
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
            self.stop_awaiting()
        if self.wait is not None or self.sleeping:
            wait, self.wait, self.sleeping = self.wait, None, False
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
                self.must_cancel = not self.future.cancel(msg=self.cancel_message)
                waker.cancelling = False
                self.disturbed = self.must_cancel or self.cancel_due or bool(self.interrupts)
            if self.interrupts and not self.live and not waker.live:
                self.clock.schedule(self)

    def stop_awaiting(self) -> None:
        """Stop waiting for a future, leaving it as it is, and wait to be disturbed."""
        if self.waker is not None:
            self.waker.task = None
        self.waker = self.future = None
        self.sleeping = True

    def cancel_at_end(self) -> None:
        """Cancel at the end of a run, once the clock has dropped the wake-ups that were due.

        An awaited task is not cancelled through this one: it has its own turn.
        """
        self.live = False
        if not self.finished and getattr(self.coroutine, "cr_frame", True) is None:
            # Ctrl-C struck between the end of the coroutine and the end of the task.
            self.finish(None, CancelledError())
        elif self.waker is None or self.future.done() or isinstance(self.future, Task):
            self.stop_awaiting()
        self.cancel()

    def set_aside(self) -> None:
        """After `cancel`, end as cancelled without resuming the coroutine."""
        self.clock.discard(self)
        self.finish(None, CancelledError())

    def fire(self) -> None:
        if not self.disturbed and self.waker is None:
            self.resume(None)
            return
        self.live = False
        if self.waker is not None:
            # A future that is done may have handed over a lock or an item: let the task have
            # it, and interrupt the next wait.
            if self.future.done() or self.is_retaking_lock():
                return
            self.future.remove_done_callback(self.waker)
            self.waker.task = None
        interrupted = self.interrupts and self.begun and not (self.must_cancel or self.cancel_due)
        if interrupted and self.in_library and self.waker is None and self.is_retaking_lock():
            interrupted = False
        error = self.interrupts.pop(0) if self.interrupts and interrupted else None
        if error is not None and self.in_library:
            library_calls.make_cancellation_too(error, self.coroutine, self.future)
        self.resume(error)

    def is_retaking_lock(self) -> bool:
        return library_calls.is_retaking_lock(self.coroutine)

    def resumes(self) -> Any:
        return self

    def run_now(self) -> None:
        """If the task is due to run, run it now, inside the caller's step."""
        due = self.waker if self.waker is not None and self.waker.live else self
        if not due.live:
            return
        clock = self.clock
        caller, entered = clock.current, clock.entered
        try:
            if entered is None:
                self.fire_nested(due)
            else:
                due.fire()
        finally:
            clock.current, clock.entered = caller, entered
            if entered is not None:
                entered.enter()

    def resume(self, error: BaseException | None) -> None:
        clock = self.clock
        if self.disturbed:
            if (self.must_cancel or self.cancel_due) and not isinstance(error, CancelledError):
                error = self.cancelled_error()
            self.must_cancel = self.cancel_due = False
            self.disturbed = bool(self.interrupts)
        self.live = self.sleeping = False
        self.begun = True
        self.wait = self.future = self.waker = None
        self.since = clock.now
        clock.current = clock.entered = self
        self.enter()
        try:
            if error is not None:
                signal = run_in(self.variables, self.coroutine.throw, error)
            elif IS_COMPILED:
                signal = step(self, RETURNED)  # noqa: F821
            else:
                signal = run_in(self.variables, self.send, self.coroutine, None)
        except StopIteration as end:
            signal, error = end.value, self.cancelled_error() if self.must_cancel else None
        except BaseException as failure:
            signal, error = None, failure
        else:
            if signal is not RETURNED:
                if signal is not PARKED_SIGNAL:
                    self.await_future(signal)
                    self.after_awaiting()
                if self.disturbed:
                    self.break_wait()
                return
            signal, error = self.value, self.cancelled_error() if self.must_cancel else None
        finally:
            clock.current = None
        # Outside the handlers, or whoever runs next would see this error as its context.
        self.finish(signal, error)

    def await_future(self, signal: Any) -> None:
        self.in_library = True
        if signal is None:
            self.clock.schedule(self)
            return
        other = signal if isinstance(signal, Task) else None
        try:
            if not self.accepts(signal):
                raise RuntimeError(f"{signal!r} cannot be awaited on an asyncio loop")
            if signal is self:
                raise RuntimeError("a task cannot await itself")
            if (signal.get_loop() if other is None else other.clock.loop) is not self.clock.loop:
                if self.clock.parent is not None:
                    self.clock.parent.refuse_leak("await a task or future")
                raise RuntimeError(f"{signal!r} belongs to another run or loop")
        except RuntimeError as mistake:
            self.inject(mistake)
            self.clock.schedule(self)
            return
        self.future = signal
        self.waker = Waker(self)
        if other is not None:
            other.call_when_done(self.waker, self.variables)
        elif type(signal) is OrderedFuture:
            # Speed trick: a waker needs no owner.
            Future.add_done_callback(signal, self.waker, context=self.variables)
        else:
            signal.add_done_callback(self.waker, context=self.variables)

    def finish(self, value: Any, error: BaseException | None) -> None:
        clock = self.clock
        del clock.tasks[self.number]
        awaited = False
        if error is not None:
            awaited = may_look_later(self.callbacks)
            library_calls.make_plain_interrupt(error)
            if clock.ending and not self.callbacks and isinstance(error, CancelledError):
                # Nobody waits to see these frames, and a large run has millions of them.
                error.__traceback__ = None
        if self.record >= 0 and clock.observer is not None:
            # First, so that its record is the cause of what the end wakes.
            self.error = error
            clock.cause = clock.observer.task_ended(self)
        self.settle(value, error)
        if error is not None and not isinstance(error, CancelledError):
            if isinstance(error, (KeyboardInterrupt, SystemExit)):
                raise error
            if not hasattr(error, "actorsim_origin"):
                error.__dict__["actorsim_origin"] = f"in {title(self)} at t={clock.now:.10g}"
            clock.failures.unretrieved[self.number] = self
            if not self.supervised:
                clock.loop.note_failure(self.number)
            elif not awaited:
                clock.failures.just_failed.append(self)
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


class CancellationChain:
    """Passes a cancellation down a chain of awaited tasks, which may be longer than any stack."""

    def __init__(self) -> None:
        # The tasks through which the cancellation has come.
        self.path: list[Task] = []
        # The tasks that were too deep for recursion, each with the wakers on the way to it.
        self.later: list[tuple[Task | None, list[Waker]]] = []

    def follow(self, task: Task) -> None:
        """Break the task's wait, which may cancel other tasks. Deep in a chain, put that off."""
        closes_circle = task.waker is not None and task.waker.cancelling
        if len(self.path) >= DEEPEST_CANCELLATION and not closes_circle:
            self.later.append((task, [link.waker for link in self.path if link.waker is not None]))
            return
        self.path.append(task)
        try:
            task.break_wait()
        finally:
            self.path.pop()

    def finish(self) -> None:
        """Go on, depth first, where cancellations were put off."""
        stack: list[tuple[Task | None, list[Waker]]] = []
        while self.later or stack:
            stack.extend(reversed(self.later))
            del self.later[:]
            task, wakers = stack.pop()
            # The way here is marked while the task has its turn, so that a circle is seen.
            for waker in wakers:
                waker.cancelling = task is not None
            if task is not None:
                stack.append((None, wakers))
                self.follow(task)


def spread_cancellation(task: Task) -> None:
    chain = task.clock.part(CancellationChain)
    chain.follow(task)
    if chain.later and not chain.path:
        chain.finish()


def new_task(clock: Clock, coroutine: Any, context: Context, actor: Any) -> Task:
    kind = clock.task_class
    task: Task = kind.__new__(kind)
    task.set_up(clock, coroutine, context, actor)
    return task


def may_look_later(callbacks: Any) -> bool:
    """Whether a task's failure may be retrieved after this instant, as `asyncio.wait` allows.

    A task that waits for it directly takes it in this instant, or has stopped waiting.
    """
    for callback, *_ in callbacks or ():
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
