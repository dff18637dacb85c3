"""The futures that `loop.create_future()` makes, and a coroutine for any other awaitable."""

from __future__ import annotations

import sys
from asyncio import Future, wrap_future
from collections.abc import Awaitable, Callable
from contextvars import Context
from typing import Any


class OrderedFuture(Future):  # type: ignore[type-arg]
    """Hashes by creation number, so that asyncio's sets of futures have a repeatable order."""

    __slots__ = ("maker", "number")

    # The actor for which it was made.
    maker: Any
    number: int

    def __hash__(self) -> int:
        return self.number

    def add_done_callback(
        self, fn: Callable[[Any], object], /, *, context: Context | None = None
    ) -> None:
        # Speed trick: a look at the callers is costly, and most runs have imported no executor.
        if (
            "concurrent.futures.thread" in sys.modules
            or "concurrent.futures.process" in sys.modules
        ):
            refuse_wrap_future()
        loop: Any = self.get_loop()
        Future.add_done_callback(self, OwnedCall(fn, loop.owner()), context=context)


def refuse_wrap_future() -> None:
    """`wrap_future` has one function between it and the `add_done_callback` that calls this."""
    caller = sys._getframe(1).f_back
    if caller and caller.f_back and caller.f_back.f_code is wrap_future.__code__:
        raise RuntimeError(
            "asyncio.wrap_future() takes a result from a thread that the clock is not waiting "
            "for, so the wall clock would decide when it arrives. Use "
            "loop.run_in_executor(executor, ...), or `await asyncio.to_thread(future.result)`."
        )


class OwnedCall:
    """A done callback with the owner that added it. `call_soon` unpacks the two."""

    __slots__ = ("fn", "owner")

    def __init__(self, fn: Callable[[Any], object], owner: Any) -> None:
        self.fn = fn
        self.owner = owner

    def __call__(self, future: object) -> object:
        return self.fn(future)

    def __eq__(self, other: object) -> bool:
        """`remove_done_callback` is given the bare function."""
        return self.fn == other


async def awaiting(argument: Awaitable[object]) -> object:
    """It is not compiled, as Cython would hide an error that `__await__` raises."""
    return await argument
