"""The private half of asyncio's future protocol, and what anyio reads on a task."""

from __future__ import annotations

import asyncio
from collections.abc import Generator
from typing import Any

from actorsim_clock.foreign import require
from actorsim_clock.timeline import Entry


def our(name: str) -> Any:
    return property(lambda task: getattr(task, name))


class FutureProtocol(Entry):
    """Shows a task's own attributes under the names that stock tasks have."""

    __slots__ = ("_asyncio_future_blocking", "_log_destroy_pending")

    _asyncio_future_blocking: bool

    _loop = property(lambda task: task.clock.loop)
    _callbacks = our("callbacks")
    _cancel_message = our("cancel_message")
    _fut_waiter = our("future")
    _must_cancel = our("cancellation_is_pending")
    _make_cancelled_error = our("cancelled_error")

    def be_future(self) -> None:
        """Make `asyncio.isfuture` true of this object."""
        self._asyncio_future_blocking = False

    def __await__(self: Any) -> Generator[Any, None, Any]:
        if not self.done():
            self._asyncio_future_blocking = True
            yield self
        return self.result()


def accept_future(yielded: Any) -> bool:
    """Whether a coroutine yielded this by awaiting a future. It is then ready for the next time."""
    if not getattr(yielded, "_asyncio_future_blocking", False):
        return False
    yielded._asyncio_future_blocking = False
    return True


for private_name in vars(FutureProtocol):
    if private_name.startswith("_") and not private_name.startswith("__"):
        require(asyncio, f"Task.{private_name}")
