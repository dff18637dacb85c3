"""The part of asyncio's loop interface that schedules things."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextvars import Context, copy_context
from typing import Any

from actorsim_clock import spawning
from actorsim_clock.core import Clock
from actorsim_clock.foreign import current
from actorsim_clock.tasks import Task, Waker
from actorsim_clock.timeline import Entry

leave_task = current.leave_task


class Callback(Entry):
    """A scheduled call. It serves as asyncio's `Handle` and `TimerHandle`."""

    __slots__ = ("call", "clock", "context", "time")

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
            task, clock.entered = clock.entered, None
            leave_task(clock.loop, task)
        try:
            self.context.run(*self.call)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:
            message = f"in {self!r} at t={self.clock.now:.10g}"
            self.clock.loop.call_exception_handler({"message": message, "exception": error})


class OrderedFuture(asyncio.Future):  # type: ignore[type-arg]
    """Hashes by creation number, so that asyncio's sets of futures have a repeatable order."""

    __slots__ = ("number",)

    def __hash__(self) -> int:
        return self.number  # type: ignore[attr-defined,no-any-return]


class Scheduling:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.task_factory: Any = None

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
            callback.notify()
            return callback
        return self.call(self.clock.now, callback, args, context)

    def call_later(
        self,
        delay: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> Any:
        return self.call(self.clock.now + float(delay), callback, args, context)

    def call_at(
        self,
        when: float,
        callback: Callable[..., object],
        *args: Any,
        context: Context | None = None,
    ) -> Any:
        return self.call(float(when), callback, args, context)

    def call(self, when: float, fn: Any, args: tuple[Any, ...], context: Context | None) -> Any:
        if self.clock.finished:
            self.check_open()
        if when != when:
            raise ValueError("a delay or a deadline is NaN: check how it was worked out")
        callback = Callback(self.clock, when, fn, args, context)
        self.clock.schedule_at(when, callback)
        return callback

    def create_future(self) -> Any:
        future: Any = OrderedFuture(loop=self.clock.loop)
        self.clock.created += 1
        future.number = self.clock.created
        return future

    def create_task(self, coro: Any, **options: Any) -> Any:
        self.check_open()
        if self.task_factory is not None:
            # An eager stock task runs at once, and must not be taken for its creator.
            creator, self.clock.current = self.clock.current, None
            try:
                return self.task_factory(self, coro, **options)
            finally:
                self.clock.current = creator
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

    def set_task_factory(self, factory: Any) -> None:
        self.task_factory = factory

    def get_task_factory(self) -> Any:
        return self.task_factory
