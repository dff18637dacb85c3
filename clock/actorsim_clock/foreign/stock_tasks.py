"""Tasks that a library or a task factory made with `asyncio.Task(...)`.

The clock sees such a task only as callbacks, so this keeps what it knows of its own tasks.
"""

from __future__ import annotations

from typing import Any

from actorsim_clock.foreign import UnsupportedVersion


class StockTasks:
    def __init__(self) -> None:
        # In creation order, each task with its owner: an actor, and the crashes until then.
        self.owners: dict[Any, tuple[Any, int]] = {}
        self.prune_at = 64

    def adopt(self, task: Any, owner: tuple[Any, int]) -> tuple[Any, int]:
        """Whose it is: `owner`'s, if it is new."""
        if task not in self.owners and len(self.owners) >= self.prune_at:
            kept = self.owners.items()
            self.owners = {t: o for t, o in kept if not t.done() or is_unretrieved(t)}
            self.prune_at = 2 * len(self.owners) + 64
        return self.owners.setdefault(task, owner)

    def tasks_of(self, actor: Any) -> list[Any]:
        return [task for task, (who, _) in self.owners.items() if who is actor and not task.done()]

    def unretrieved_errors(self) -> list[BaseException]:
        return [task.exception() for task in self.owners if task.done() and is_unretrieved(task)]


def is_unretrieved(task: Any) -> bool:
    """Whether it has failed, and nobody has asked how."""
    return bool(read(task, "_log_traceback"))


def awaited_by(task: Any) -> Any:
    return read(task, "_fut_waiter")


def read(task: Any, name: str) -> Any:
    try:
        return getattr(task, name)
    except AttributeError:
        raise UnsupportedVersion("Python", f"asyncio.Task.{name}") from None
