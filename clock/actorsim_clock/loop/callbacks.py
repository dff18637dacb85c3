"""The part of asyncio's loop interface that schedules things."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable
from contextvars import Context, copy_context
from math import ulp
from typing import Any

from actorsim_clock.engine import ownership, stacks, tasks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.futures import OrderedFuture, OwnedCall
from actorsim_clock.engine.tasks import Task, Waker
from actorsim_clock.engine.timeline import Entry
from actorsim_clock.foreign import current, stock_tasks
from actorsim_clock.foreign.anyio_threads import TO_THREAD
from actorsim_clock.loop import anyio_retries

leave_task = current.leave_task
STOCK_TASK = asyncio.Task
HAS_EAGER_TASKS = sys.version_info >= (3, 12)
LONGEST_STREAK = 100
MODULES = sys.modules


class Callback(Entry):
    """A scheduled call. It serves as asyncio's `Handle` and `TimerHandle`."""

    __slots__ = ("actor", "call", "context", "crashes", "held", "loop", "streak", "task", "time")

    # For a timer, the innermost hold of its task when it was set.
    held: Any

    def __init__(
        self, loop: Scheduling, time: float, fn: Any, args: tuple[Any, ...], context: Context | None
    ) -> None:
        self.loop = loop
        self.time = time
        # The function and its arguments. Python frees even a long chain of tuples safely.
        self.call = (fn,) + args  # noqa: RUF005 (quicker once compiled)
        self.context = copy_context() if context is None else context
        self.live = False
        self.ticket = 0
        # Its owner: an actor, and how many crashes there had been when that actor made it.
        self.actor = ownership.acting(self.loop.clock)
        self.crashes = self.loop.crashes
        # For a timer, the task of ours that set it. Otherwise the stock task that it steps.
        self.task: Any = None
        # 1 for a timer; one more for a timer that a timer set for a time that had come; else 0.
        self.streak = 0

    def __repr__(self) -> str:
        fn = self.call[0] if self.call else None
        return f"the callback {getattr(fn, '__qualname__', type(fn).__name__)}"

    def arguments(self) -> tuple[Any, ...]:
        return self.call[1:]

    def owner(self) -> Any:
        """The object whose method it calls, if any."""
        return getattr(self.call[0], "__self__", None) if self.call else None

    def cancel(self) -> None:
        clock = self.loop.clock
        if self.live or self.ticket:
            if clock.child is not None:
                clock.refuse_leak("cancel a timer")
            clock.discard(self)
            ownership.disown(clock, self)
        self.call, self.task = (), None

    def take_back(self) -> None:
        self.cancel()

    def cancelled(self) -> bool:
        return not self.call

    def when(self) -> float:
        return self.time

    def get_context(self) -> Context:
        return self.context

    def fire(self) -> None:
        self.live = False
        if not self.call:
            return
        loop = self.loop
        clock = loop.clock
        if clock.entered is not None:
            leave_task(loop, clock.entered)
            clock.entered = None
        if self.crashes != loop.crashes and loop.has_crashed(self.actor, self.crashes):
            return
        if self.streak == 1:
            ownership.disown(clock, self)
            self.task = None
        task = self.task
        clock.actor, loop.streak = self.actor, self.streak
        try:
            self.context.run(*self.call)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            message = f"in {self!r} at t={clock.now:.10g}"
            clock.loop.call_exception_handler({"message": message, "exception": error})
        finally:
            clock.actor, loop.streak = None, 0
        if task is None or TO_THREAD not in MODULES:
            return
        if stacks.frames_from(task.get_coro(), TO_THREAD):
            clock.loop.threads().notice_anyio_job(task, self.context, stock_tasks.awaited_by(task))


class Scheduling:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.task_factory: Any = None
        self.retries: anyio_retries.Retries | None = None
        self.stock = stock_tasks.StockTasks()
        # The `streak` of the callback that is running.
        self.streak = 0
        self.crashes = 0
        # By id, each actor that has crashed, with the count of crashes just after its last.
        self.crashed: dict[int, tuple[Any, int]] = {}

    def owner(self) -> tuple[Any, int]:
        return ownership.acting(self.clock), self.crashes

    def drop_callbacks_of(self, actor: Any) -> None:
        """No callback will run that `actor` has made until now, wherever it is kept."""
        self.crashes += 1
        self.crashed[id(actor)] = actor, self.crashes

    def has_crashed(self, actor: Any, since: int) -> bool:
        return id(actor) in self.crashed and self.crashed[id(actor)][1] > since

    def call_as(self, actor: Any, fn: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        """Call `fn` on behalf of `actor`, and not as part of the running task."""
        clock = self.clock
        task, outer = clock.current, clock.actor
        clock.current, clock.actor = None, actor
        try:
            return fn(*args, **options)
        finally:
            clock.current, clock.actor = task, outer

    def time(self) -> float:
        clock = self.clock
        return clock.now if clock.probe is None else clock.probe.now()

    def get_debug(self) -> bool:
        return False

    def check_open(self) -> None:
        if self.clock.finished:
            raise RuntimeError("Event loop is closed")

    def call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Any:
        if type(callback) is Waker:
            callback.notify()
            return callback
        if type(callback) is OwnedCall:
            return self.call_back(callback.fn, args[0], context, callback.owner)
        return self.soon(self.new_callback(self.clock.now, callback, args, context), callback)

    def call_back(self, fn: Any, task: Any, context: Context | None, owner: Any) -> Any:
        """Schedule a done callback of a task or a future, on behalf of whoever added it."""
        if type(fn) is Waker:
            return fn.notify()
        callback = self.new_callback(self.clock.now, fn, (task,), context)
        callback.actor, callback.crashes = owner
        return self.soon(callback, fn)

    def callback_for(self, actor: Any, context: Context | None, fn: Any, *args: Any) -> Any:
        callback = Callback(self, self.clock.now, fn, args, context)
        callback.actor = actor
        return callback

    def soon(self, callback: Callback, fn: Any) -> Callback:
        bound = getattr(fn, "__self__", None)
        if bound is None or isinstance(bound, Task):
            pass
        elif isinstance(bound, STOCK_TASK):
            callback.task = bound
            owner = self.stock.adopt(bound, (callback.actor, callback.crashes))
            callback.actor, callback.crashes = owner
        elif type(bound).__name__ == "CancelScope" and anyio_retries.is_cancelled_scope(bound):
            self.retries = self.retries or anyio_retries.Retries(self.clock)
            if self.retries.put_aside(callback):
                return callback
        self.clock.schedule(callback)
        return callback

    def pending_timers(self) -> list[Callback]:
        due = [entry for entry in self.clock.ready.in_order() if entry.live]
        entries = due + self.clock.timeline.entries()
        return [entry for entry in entries if type(entry) is Callback and entry.streak]

    def call_later(
        self,
        delay: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> Any:
        return self.timer(self.clock.now + float(delay), callback, args, context)

    def call_at(
        self,
        when: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> Any:
        return self.timer(float(when), callback, args, context)

    def new_callback(self, when: float, fn: Any, args: tuple[Any, ...], context: Any) -> Callback:
        if self.clock.finished:
            self.check_open()
        return Callback(self, when, fn, args, context)

    def timer(self, when: float, fn: Any, args: tuple[Any, ...], context: Context | None) -> Any:
        if when != when:
            raise ValueError("a delay or a deadline is NaN: check how it was worked out")
        clock = self.clock
        callback = self.new_callback(when, fn, args, context)
        if when > clock.now:
            callback.streak = 1
        elif self.streak:
            callback.streak = self.streak + 1
            if callback.streak == LONGEST_STREAK:
                # It is waiting to be strictly late, as on a real clock it soon would be.
                when = clock.now + max(1e-9, 4 * ulp(clock.now))
        clock.schedule_at(when, callback)
        if callback.streak == 1 and callback.ticket:
            # The timer of an actor that has crashed must not keep the run going.
            ownership.own(clock, callback, callback.actor)
            callback.task = task = clock.current
            if task is not None:
                callback.held, task.sets_timers = task.held, True
        return callback

    def create_future(self) -> Any:
        future: Any = OrderedFuture(loop=self.clock.loop)
        self.clock.created += 1
        future.number = self.clock.created
        future.maker = ownership.acting(self.clock)
        if HAS_EAGER_TASKS:
            # An eager stock task begins with no callback, so this may be the first sign of it.
            task: Any = asyncio.current_task(self.clock.loop)
            if task is not None and not isinstance(task, Task):
                self.stock.adopt(task, self.owner())
        return future

    def create_task(self, coro: Any, **options: Any) -> Any:
        self.check_open()
        if self.task_factory is not None:
            return self.task_from_factory(coro, options)
        if not asyncio.iscoroutine(coro):
            raise TypeError(f"a coroutine was expected, got {coro!r}")
        context = options.get("context")
        if context is None:
            context = copy_context()
        task = tasks.new_task(self.clock, coro, context, ownership.acting(self.clock))
        task.from_behaviour = self.clock.current is not None and self.clock.current.from_behaviour
        if options.get("name") is not None:
            task.set_name(options["name"])
        current.register_task(task)
        if options.get("eager_start"):
            task.live = True
            task.run_now()
        else:
            self.clock.schedule(task)
        return task

    def task_from_factory(self, coro: Any, options: dict[str, Any]) -> Any:
        name = None
        if sys.version_info < (3, 14):
            # A factory is given only what the stock loop of this version would give it.
            name = options.pop("name", None)
            options = {key: value for key, value in options.items() if value is not None}
        owner = self.owner()
        # An eager stock task runs at once, and must not be taken for its creator.
        task = self.call_as(owner[0], self.task_factory, self, coro, **options)
        if isinstance(task, STOCK_TASK) and not isinstance(task, Task):
            self.stock.adopt(task, owner)
        if name is not None:
            task.set_name(name)
        return task

    def set_task_factory(self, factory: Any) -> None:
        self.task_factory = factory

    def get_task_factory(self) -> Any:
        return self.task_factory
