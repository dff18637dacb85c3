"""Who waits for what, and at which line of the model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from actorsim_clock.engine.library_calls import is_in_finite_sleep
from actorsim_clock.engine.stacks import frames, location, package
from actorsim_clock.errors import Blocked

if TYPE_CHECKING:
    from actorsim_clock.engine.clock import Clock
    from actorsim_clock.engine.tasks import Task
    from actorsim_clock.engine.timeline import Entry


def actor_name(task: Task) -> str | None:
    return None if task.actor is None else str(task.actor.name)


def title(task: Task) -> str:
    actor = actor_name(task)
    return task.get_name() if actor is None else f"{actor} ({task.get_name()})"


def describe_step(entry: Entry) -> str:
    task = entry.resumes()
    if task is None:
        return str(entry)
    who = title(task) if task.doing is None else f"{title(task)} in {task.doing}"
    line = location(task.get_coro())
    return who if line is None else f"{who}, at {line}"


def waiting_for(task: Task) -> str:
    if task.wait is not None:
        what = str(task.wait.describe())
    elif isinstance(task.future, type(task)):
        what = f"the task {title(task.future)}"
    else:
        calls = [f for f in frames(task.get_coro()) if package(f) in ("asyncio", "anyio")]
        what = f"{package(calls[0])}'s {calls[0].f_code.co_qualname}" if calls else "a future"
    return what if task.doing is None else f"{what} in {task.doing}"


def is_blocked(task: Task, known: dict[Task, bool]) -> bool:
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
    return [task.future] if isinstance(task.future, type(task)) else []


def blocked_given(task: Task, known: dict[Task, bool]) -> bool:
    if task.wait is not None:
        return task.wait.is_blocked(known)
    if isinstance(task.future, type(task)):
        return known[task.future]
    if task.future is None or task.future.done():
        return False
    return not is_in_finite_sleep(task.get_coro())


def unbegun_tasks(clock: Clock) -> list[str]:
    return [title(task) for task in clock.tasks.values() if not task.begun]


def as_blocked(task: Task) -> Blocked:
    where = location(task.get_coro())
    return Blocked(task.get_name(), actor_name(task), waiting_for(task), task.since, where)


def blocked_tasks(clock: Clock) -> list[Blocked]:
    """The blocked tasks, in creation order. A branch of `first` is reported by its caller."""
    known: dict[Task, bool] = {}
    return [
        as_blocked(task)
        for task in clock.tasks.values()
        if not (task.is_branch or task.daemon) and is_blocked(task, known)
    ]
