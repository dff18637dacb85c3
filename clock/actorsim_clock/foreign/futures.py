"""The private half of asyncio's future protocol, and what anyio reads on a task."""

from __future__ import annotations

import asyncio
from collections.abc import Generator
from typing import Any

from actorsim_clock.engine.timeline import Entry


def our(name: str) -> Any:
    return property(lambda task: getattr(task, name))


class Pending:
    """Stands for the future that a task would await, when it is in one of our waits."""

    def done(self) -> bool:
        return False


PENDING = Pending()


class FutureProtocol(Entry):
    """Shows a task's own attributes under the names that stock tasks have."""

    __slots__ = ("_asyncio_future_blocking", "_log_destroy_pending")

    _asyncio_future_blocking: bool

    _loop = property(lambda task: task.clock.loop)
    _callbacks = property(lambda task: [entry[:2] for entry in task.callbacks or ()])
    _source_traceback = None
    _cancel_message = our("cancel_message")
    _fut_waiter = property(lambda task: task.future or (PENDING if task.is_parked() else None))
    _must_cancel = our("cancellation_is_pending")
    _make_cancelled_error = our("cancelled_error")

    _asyncio_awaited_by = property(lambda task: task.awaiters() or None)
    # For `isinstance`, by which anyio and asyncio's call graph tell a future.
    __class__ = asyncio.Task  # type: ignore[assignment]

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
