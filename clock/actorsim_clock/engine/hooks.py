"""What the engine asks of the folders beside it, which register their objects on the clock."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextvars import Context
from typing import Any, Protocol


class Loop(Protocol):
    """The event loop around a clock."""

    def owner(self) -> Any:
        """To whom a callback belongs that is made now."""

    def call_back(self, fn: Callable[..., object], task: Any, context: Context, owner: Any) -> None:
        """Schedule a done callback of `task`."""

    def note_failure(self, number: int) -> None:
        """The task of this number, which nobody supervises, has failed."""

    def note_size(self, tasks: int) -> None:
        """Called now and then, with the number of unfinished tasks."""

    def unretrieved_errors(self) -> list[BaseException]:
        """Take the failures of the tasks that the engine does not step."""


class Threads(Protocol):
    """Work in other threads, for which the clock waits."""

    def deliver(self) -> bool:
        """Pass on one thing from a thread, waiting if need be. False if time may move."""

    def wait_for_turn(self) -> None:
        """In the thread of a job, block until the run stands still for it."""


class Observer(Protocol):
    """The writer of the log. Each method gives the number of its record, to be a later cause."""

    def behaviour_called(self, actor: Any, fn: Any, args: Any, keywords: Any) -> None:
        """Log it if `actor` has rehearsed this call. That record uses up no number."""

    def task_started(self, task: Any) -> int: ...

    def task_ended(self, task: Any) -> int: ...

    def record(self, event: str, actor: object, fields: Mapping[str, object]) -> int:
        """Any event, with any values."""

    def add(self, kind: Any, actor: str | None, fields: tuple[object, ...]) -> int:
        """A record of a fixed class, whose fields are JSON data already."""

    def aside(self, kind: Any, actor: str | None, fields: tuple[object, ...]) -> int:
        """As `add`, but the next record gets the same number."""


class Probe(Protocol):
    """Watches the evaluation of a condition, which may be for a time to come."""

    def now(self) -> float:
        """The time for which the condition is evaluated."""

    def note_state(self, state: object) -> None:
        """The condition reads `state`."""


class Source(Protocol):
    """The conditions that have read one state."""

    def changed(self) -> None:
        """Have them evaluated again."""

    def is_awaited(self) -> bool:
        """Whether a task waits for one of them."""
