"""The futures that `loop.create_future()` makes."""

from __future__ import annotations

from asyncio import Future
from collections.abc import Callable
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
        loop: Any = self.get_loop()
        Future.add_done_callback(self, OwnedCall(fn, loop.owner()), context=context)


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
