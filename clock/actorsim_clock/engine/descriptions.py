"""How messages name a task, its place in the model, and what it waits for."""

from __future__ import annotations

from typing import Any

from actorsim_clock.engine.stacks import frames, location
from actorsim_clock.errors import package


def actor_name(task: Any) -> str | None:
    return None if task.actor is None else str(task.actor.name)


def title(task: Any) -> str:
    actor = actor_name(task)
    return str(task.get_name()) if actor is None else f"{actor} ({task.get_name()})"


def describe_step(entry: Any) -> str:
    task = entry.resumes()
    if task is None:
        return str(entry)
    who = title(task) if task.doing is None else f"{title(task)} in {task.doing}"
    line = location(task.get_coro())
    return who if line is None else f"{who}, at {line}"


def waiting_for(task: Any) -> str:
    if task.wait is not None:
        what = str(task.wait.describe())
    elif isinstance(task.future, type(task)):
        what = f"the task {title(task.future)}"
    else:
        calls = [f for f in frames(task.get_coro()) if package(f) in ("asyncio", "anyio")]
        what = f"{package(calls[0])}'s {calls[0].f_code.co_qualname}" if calls else "a future"
    return what if task.doing is None else f"{what} in {task.doing}"
