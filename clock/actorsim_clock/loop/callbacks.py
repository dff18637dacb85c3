"""The part of asyncio's loop interface that schedules things."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable
from contextvars import Context, copy_context
from math import ulp
from typing import Any

from actorsim_clock.engine import spawning
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.stacks import frames_from
from actorsim_clock.engine.tasks import Task, Waker
from actorsim_clock.engine.timeline import COMPILED, Entry
from actorsim_clock.foreign import current, stock_tasks
from actorsim_clock.loop import anyio_retries
from actorsim_clock.loop.anyio_threads import TO_THREAD

leave_task = current.leave_task
STOCK_TASK = asyncio.Task
HAS_EAGER_TASKS = sys.version_info >= (3, 12)
LONGEST_STREAK = 100
MODULES = sys.modules
# A compiled function has no frame of its own.
CALLER = 0 if COMPILED else 1


class Callback(Entry):
    """A scheduled call. It serves as asyncio's `Handle` and `TimerHandle`."""

    __slots__ = ("actor", "call", "clock", "context", "era", "stock_task", "streak", "time")

    def __init__(
        self, clock: Clock, time: float, fn: Any, args: tuple[Any, ...], context: Context | None
    ) -> None:
        self.clock = clock
        self.time = time
        # The function and its arguments. Python frees even a long chain of tuples safely.
        self.call = (fn,) + args  # noqa: RUF005 (quicker once compiled)
        self.context = copy_context() if context is None else context
        self.live = False
        self.ticket = 0
        self.actor = spawning.acting(clock)
        self.era = clock.era
        # The stock task of which it is a step.
        self.stock_task: Any = None
        # 1 for a timer; one more for a timer that a timer set for a time that had come; else 0.
        self.streak = 0

    def __repr__(self) -> str:
        fn = self.function()
        return f"the callback {getattr(fn, '__qualname__', type(fn).__name__)}"

    def function(self) -> Any:
        return self.call[0] if self.call else None

    def cancel(self) -> None:
        if self.live or self.ticket:
            if self.clock.child is not None:
                self.clock.refuse_leak("cancel a timer")
            self.clock.discard(self)
        self.call = ()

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
        clock = self.clock
        if clock.entered is not None:
            leave_task(clock.loop, clock.entered)
            clock.entered = None
        actor = self.actor
        if self.era != clock.era:
            actor = clock.crashes.owner(actor, self.era)  # type: ignore[union-attr]
        if clock.crashes is not None:
            if self.streak == 1 and clock.is_ghost(actor):
                return
            clock.crashes.before_step(actor)
        clock.actor, clock.streak = actor, self.streak
        try:
            self.context.run(*self.call)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            message = f"in {self!r} at t={self.clock.now:.10g}"
            self.clock.loop.call_exception_handler({"message": message, "exception": error})
        finally:
            clock.actor, clock.streak = None, 0
        task = self.stock_task
        if task is not None and TO_THREAD in MODULES and frames_from(task.get_coro(), TO_THREAD):
            clock.loop.threads().notice_anyio_job(task, self.context, stock_tasks.awaited_by(task))


class OrderedFuture(asyncio.Future):  # type: ignore[type-arg]
    """Hashes by creation number, so that asyncio's sets of futures have a repeatable order."""

    __slots__ = ("maker", "number")

    # The actor for which it was made.
    maker: Any

    def __hash__(self) -> int:
        return self.number  # type: ignore[attr-defined,no-any-return]


class Scheduling:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.task_factory: Any = None
        self.retries: anyio_retries.Retries | None = None

    def time(self) -> float:
        return self.clock.now

    def get_debug(self) -> bool:
        return False

    def check_open(self) -> None:
        if self.clock.finished:
            raise RuntimeError("Event loop is closed")

    def call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Any:
        if type(callback) is Waker:
            if self.clock.crashes is not None:
                self.clock.crashes.before_wake(callback.resumes())
            callback.notify()
            return callback
        return self.soon(self.new_callback(self.clock.now, callback, args, context), callback)

    def call_back(self, fn: Any, task: Any, context: Context, actor: Any, era: int) -> None:
        """Schedule a done callback of `task`, on behalf of whoever added it."""
        if type(fn) is Waker:
            fn.notify()
            return
        callback = self.new_callback(self.clock.now, fn, (task,), context)
        callback.actor, callback.era = actor, era
        self.soon(callback, fn)

    def callback_for(self, actor: Any, context: Context, fn: Any, *args: Any) -> Any:
        callback = Callback(self.clock, self.clock.now, fn, args, context)
        callback.actor = actor
        return callback

    def soon(self, callback: Callback, fn: Any) -> Callback:
        owner = getattr(fn, "__self__", None)
        if owner is None or type(owner) is Task:
            pass
        elif isinstance(owner, STOCK_TASK):
            callback.stock_task = owner
            callback.actor, callback.era = self.adopt(owner, callback.actor)
        elif type(owner).__name__ == "CancelScope" and anyio_retries.is_cancelled_scope(owner):
            self.retries = self.retries or anyio_retries.Retries(self.clock)
            if self.retries.put_aside(callback):
                return callback
        self.clock.schedule(callback)
        return callback

    def adopt(self, stock_task: Any, actor: Any) -> tuple[Any, int]:
        """Whose a stock task is, and since which era: `actor`'s, if it is new."""
        if self.clock.stock is None:
            self.clock.stock = stock_tasks.StockTasks()
        return self.clock.stock.owner(stock_task, actor, self.clock.era)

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
        return Callback(self.clock, when, fn, args, context)

    def timer(self, when: float, fn: Any, args: tuple[Any, ...], context: Context | None) -> Any:
        if when != when:
            raise ValueError("a delay or a deadline is NaN: check how it was worked out")
        clock = self.clock
        callback = self.new_callback(when, fn, args, context)
        if when > clock.now:
            callback.streak = 1
        elif clock.streak:
            callback.streak = clock.streak + 1
            if callback.streak == LONGEST_STREAK:
                # It is waiting to be strictly late, as on a real clock it soon would be.
                when = clock.now + max(1e-9, 4 * ulp(clock.now))
        clock.schedule_at(when, callback)
        return callback

    def create_future(self) -> Any:
        # Speed trick: a look at the caller is costly, and most runs have imported no executor.
        pools = "concurrent.futures.thread" in MODULES or "concurrent.futures.process" in MODULES
        if pools and sys._getframe(CALLER).f_code is asyncio.wrap_future.__code__:
            raise RuntimeError(
                "asyncio.wrap_future() takes a result from a thread that the clock is not waiting "
                "for, so the wall clock would decide when it arrives. Use "
                "loop.run_in_executor(executor, ...), or `await asyncio.to_thread(future.result)`."
            )
        future: Any = OrderedFuture(loop=self.clock.loop)
        self.clock.created += 1
        future.number = self.clock.created
        future.maker = spawning.acting(self.clock)
        if HAS_EAGER_TASKS:
            # An eager stock task begins with no callback, so this may be the first sign of it.
            task: Any = asyncio.current_task(self.clock.loop)
            if task is not None and type(task) is not Task:
                self.adopt(task, spawning.acting(self.clock))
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
        task = Task(self.clock, coro, context, spawning.acting(self.clock))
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
        clock = self.clock
        creator, outer = clock.current, clock.actor
        # An eager stock task runs at once, and must not be taken for its creator.
        clock.actor, clock.current = spawning.acting(clock), None
        try:
            task = self.task_factory(self, coro, **options)
            if type(task) is not Task and isinstance(task, STOCK_TASK):
                self.adopt(task, clock.actor)
        finally:
            clock.current, clock.actor = creator, outer
        if name is not None:
            task.set_name(name)
        return task

    def set_task_factory(self, factory: Any) -> None:
        self.task_factory = factory

    def get_task_factory(self) -> Any:
        return self.task_factory
