"""The half of a task that is a future: its result, and who is told of it."""

from __future__ import annotations

from asyncio import CancelledError, InvalidStateError
from collections.abc import Callable, Generator
from contextvars import Context, copy_context
from types import GenericAlias, TracebackType
from typing import Any

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.done_callbacks import DoneCallback, ManyCallbacks
from actorsim_clock.engine.timeline import COMPILED, Entry
from actorsim_clock.engine.waits import Waiter

# The .pxd binds this name to the C function behind `object.__setattr__`.
set_declared: Callable[[object, str, object], object]


class Outcome(Waiter):
    """asyncio's future protocol, by duck typing: `asyncio.Future` cannot be a compiled base."""

    __slots__ = (
        "__dict__",
        "__weakref__",
        "callbacks",
        "cancel_message",
        "clock",
        "error",
        "finished",
        "is_awaited",
        "number",
        "traceback",
        "value",
    )

    clock: Clock
    number: int
    extras: dict[str, Any] | None

    def prepare(self) -> None:
        self.finished = False
        self.value: Any = None
        self.error: BaseException | None = None
        self.traceback: TracebackType | None = None
        self.callbacks: list[DoneCallback] | ManyCallbacks | None = None
        self.cancel_message: Any = None
        # Whether a coroutine is yielding it to its own task, by awaiting it.
        self.is_awaited = False

    @classmethod
    def __class_getitem__(cls, item: Any) -> GenericAlias:
        return GenericAlias(cls, item)

    def __hash__(self) -> int:
        return self.number

    # Speed trick: a task takes any attribute, but a `__dict__` would slow every compiled call of
    # its methods. So that build keeps them in `extras`, and the pure one deletes these hooks.
    def __getattr__(self, name: str) -> Any:
        if name == "__dict__":
            self.extras = {} if self.extras is None else self.extras
            return self.extras
        if self.extras is None or name not in self.extras:
            raise AttributeError(f"'Task' object has no attribute {name!r}")
        return self.extras[name]

    def __setattr__(self, name: str, value: object) -> None:
        try:
            set_declared(self, name, value)  # noqa: F821
        except AttributeError:
            if hasattr(type(self), name):
                raise
            vars(self)[name] = value

    def __delattr__(self, name: str) -> None:
        if vars(self).pop(name, self) is self:
            raise AttributeError(name)

    def __await__(self) -> Generator[Any, None, Any]:
        if not self.finished:
            self.is_awaited = True
            yield self
        return self.result()

    def get_loop(self) -> Any:
        return self.clock.loop

    def done(self) -> bool:
        return self.finished

    def cancelled(self) -> bool:
        return isinstance(self.error, CancelledError)

    def exception(self) -> BaseException | None:
        if not self.finished:
            raise InvalidStateError("the task has not finished: await it first")
        if self.cancelled():
            raise self.cancelled_error()
        # A rehearsal that looks at a real failure has not dealt with it.
        if self.error is not None and self.clock.child is None:
            self.clock.failures.unretrieved.pop(self.number, None)
        return self.error

    def result(self) -> Any:
        error = self.exception()
        if error is not None:
            raise error.with_traceback(self.traceback)
        # A rehearsal gets its own copy of a real result.
        value, clock = self.value, self.clock.child
        while clock is not None:
            value, clock = clock.copies.of_value(value, "the result of a task"), clock.child
        return value

    def cancelled_error(self) -> BaseException:
        if isinstance(self.error, CancelledError):
            return self.error.with_traceback(self.traceback)
        message = self.cancel_message
        return CancelledError() if message is None else CancelledError(message)

    def add_done_callback(
        self, callback: Callable[[Any], object], /, *, context: Context | None = None
    ) -> None:
        self.call_when_done(callback, copy_context() if context is None else context)

    def call_when_done(self, callback: Callable[[Any], object], context: Context) -> None:
        if self.clock.child is not None:
            self.clock.refuse_leak("wait for a task")
        owner = None if isinstance(callback, Entry) else self.clock.loop.owner()
        adder = 0 if owner is None or self.clock.current is None else self.clock.current.number
        if self.finished:
            self.clock.loop.call_back(callback, self, context, owner)
        elif self.callbacks is None:
            self.callbacks = [(callback, context, owner, adder)]
        else:
            self.callbacks.append((callback, context, owner, adder))

    def remove_done_callback(self, callback: Callable[[Any], object], /) -> int:
        before = self.callbacks or []
        count = len(before)
        if count <= 8:
            self.callbacks = [entry for entry in before if entry[0] != callback]
        else:
            self.callbacks = before if isinstance(before, ManyCallbacks) else ManyCallbacks(before)
            self.callbacks.discard(callback)
        return count - len(self.callbacks)

    def settle(self, value: Any, error: BaseException | None) -> None:
        self.finished = True
        self.value = value
        if error is not None:
            self.error = error
            self.traceback = error.__traceback__
        if self.callbacks:
            for callback, context, owner, _ in self.callbacks:
                self.clock.loop.call_back(callback, self, context, owner)
            self.callbacks = None


if not COMPILED:
    del Outcome.__getattr__, Outcome.__setattr__, Outcome.__delattr__
