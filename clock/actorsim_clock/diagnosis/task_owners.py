"""Which tasks a call of asyncio or anyio waits for, and which it will cancel at a deadline."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from math import inf
from typing import Any

from actorsim_clock.engine.library_calls import is_cancel_scope
from actorsim_clock.engine.stacks import frames, package
from actorsim_clock.foreign import current


def made_by(function: Any, tasks: Iterable[Any]) -> dict[Any, list[Any]]:
    """The futures that `gather` or `shield` has returned, each with the tasks that it awaits."""
    futures = defaultdict(list)
    for task in tasks:
        for callback, *_ in task.callbacks or ():
            if getattr(callback, "__code__", callback) in function.__code__.co_consts:
                for value in known_to(callback):
                    if type(value) is not type(task) and asyncio.isfuture(value):
                        futures[value].append(task)
    return futures


def gathered_by(task: Any) -> list[Any]:
    """All that must end before `task` can leave `gather`, whose future has a list of them."""
    lists = [value for value in attributes(task.future) if type(value) is list]
    return [one for each in lists for one in each if asyncio.isfuture(one) and not one.done()]


def attributes(value: object) -> Iterable[Any]:
    """Their values. asyncio's names for them are private, so callers go by type."""
    state = object.__getstate__(value)
    return state.values() if isinstance(state, dict) else ()


def group_members(tasks: Iterable[Any]) -> dict[Any, list[Any]]:
    """For each task that is waiting to leave a task group, the tasks that are still in it."""
    hosts = {}
    members = defaultdict(list)
    for task in tasks:
        for frame in frames(task.get_coro()):
            is_exit = frame.f_code.co_qualname == "TaskGroup.__aexit__"
            if is_exit and package(frame) in ("asyncio", "anyio"):
                hosts[task] = id(frame.f_locals.get("self"))
        for callback, *_ in task.callbacks or ():
            for value in known_to(callback):
                members[id(value)].append(task)
    return {host: members[group] for host, group in hosts.items()}


def known_to(callback: Any) -> list[Any]:
    """What a done callback is bound to or has in its closure, and so may be there to inform."""
    values = [callback.__self__] if hasattr(callback, "__self__") else []
    for cell in getattr(callback, "__closure__", None) or ():
        with suppress(ValueError):
            values.append(cell.cell_contents)
    return values


def in_wait(task: Any) -> tuple[list[Any], int]:
    """What `task` awaits in `asyncio.wait`, and how many of them must end."""
    for frame in frames(task.get_coro()):
        if frame.f_code is asyncio.wait.__code__ and frame.f_locals["timeout"] is None:
            waiting = [child for child in frame.f_locals["fs"] if not child.done()]
            is_race = frame.f_locals["return_when"] != asyncio.ALL_COMPLETED
            return waiting, 1 if is_race else len(waiting)
    return [], 0


def in_wait_for(task: Any) -> list[Any]:
    """In Python 3.11, `wait_for` runs its argument as another task."""
    calls = [f for f in frames(task.get_coro()) if f.f_code is asyncio.wait_for.__code__]
    return [call.f_locals["fut"] for call in calls if call.f_locals["timeout"] is not None]


def with_deadlines(timers: Iterable[Any], tasks: Iterable[Any]) -> list[Any]:
    """The tasks that these callbacks will cancel, for `asyncio.timeout` or a cancel scope."""
    scopes = [getattr(callback, "__self__", None) for callback in timers]
    timeouts = [attributes(scope) for scope in scopes if isinstance(scope, asyncio.Timeout)]
    found = [value for values in timeouts for value in values if asyncio.isfuture(value)]
    if any(map(is_cancel_scope, scopes)):
        from anyio import current_effective_deadline

        for task in tasks:
            with current.as_current(task):
                if current_effective_deadline() < inf:
                    found.append(task)
    return found
