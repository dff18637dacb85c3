"""Who waits for what, and at which line of the model."""

from __future__ import annotations

from functools import cached_property

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.descriptions import actor_name, title, waiting_for
from actorsim_clock.engine.stacks import location
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import Blocked


class Known(dict[Task, bool]):
    """Whether each task that has been looked at is blocked, for one report on `clock`."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock

    @cached_property
    def timed(self) -> set[int]:
        """The ids of what the pending timers will pass on, such as the future of asyncio.sleep."""
        return {id(arg) for timer in self.clock.loop.pending_timers() for arg in timer.arguments()}


def is_blocked(task: Task, known: Known) -> bool:
    """Whether `task` waits with no time set for it to go on. `known` keeps the answers."""
    if not awaited_tasks(task):
        return blocked_given(task, known)
    stack = [(task, False)]
    while stack:
        top, others_are_known = stack.pop()
        if others_are_known:
            known[top] = blocked_given(top, known)
        elif top not in known:
            known[top] = True  # which stands if it is part of a circle
            stack.append((top, True))
            stack += [(other, False) for other in awaited_tasks(top)]
    return known[task]


def awaited_tasks(task: Task) -> list[Task]:
    if task.wait is not None:
        return task.wait.awaited_tasks()
    return [task.future] if isinstance(task.future, Task) else []


def blocked_given(task: Task, known: Known) -> bool:
    if task.wait is not None:
        return bool(task.wait.is_blocked(known))
    if isinstance(task.future, Task):
        return known[task.future]
    if task.future is None or task.future.done():
        return False
    return id(task.future) not in known.timed


def unbegun_tasks(clock: Clock) -> list[str]:
    return [title(task) for task in clock.tasks.values() if not task.begun]


def as_blocked(task: Task) -> Blocked:
    where = location(task.get_coro())
    return Blocked(task.get_name(), actor_name(task), waiting_for(task), task.since, where)


def blocked_tasks(clock: Clock) -> list[Blocked]:
    """The blocked tasks, in creation order. A branch of `first` is reported by its caller."""
    known = Known(clock)
    return [
        as_blocked(task)
        for task in clock.tasks.values()
        if not (task.is_branch or task.daemon) and is_blocked(task, known)
    ]
