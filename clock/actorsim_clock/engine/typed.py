"""`Task` as type checkers see it. The compiled class cannot be generic, or extend asyncio's."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import asyncio

    T = TypeVar("T", covariant=True)

    class Task(asyncio.Task[T]):
        daemon: bool

        def interrupt(self, cause: object = None) -> None: ...

else:
    from actorsim_clock.engine.tasks import Task

__all__ = ["Task"]
