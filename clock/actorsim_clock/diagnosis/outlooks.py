"""What is set to end the present wait of a task: a time, a deadline, or the end of other tasks."""

from __future__ import annotations

import asyncio
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from math import inf
from types import FrameType
from typing import Any, Literal, NamedTuple

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.racing import Join, Race, race_of
from actorsim_clock.engine.stacks import awaits_again, frames
from actorsim_clock.engine.tasks import Task, Waker
from actorsim_clock.engine.timeline import Entry
from actorsim_clock.errors import ASYNC_LIBRARIES
from actorsim_clock.foreign import current

How = Literal["race", "join", "await", "wait_for", "sleep", "other"]


class Outlook(NamedTuple):
    """kernel.pyi explains the fields."""

    how: How
    awaited: list[Task]
    needed: int
    wake_up: Entry | None
    timeout: Entry | None
    alarm: Entry | None
    deadlines: list[Any]
    is_cancelled: bool
    is_interrupted: bool


class Outlooks:
    """Reads the tasks of a clock that stands still, as it does during a rehearsal."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.deadlines: dict[Task, list[Any]] = {}

    @cached_property
    def timers(self) -> dict[Task | None, list[Any]]:
        """By the task that set them. Finding them is costly, so ask only if there may be some."""
        found = defaultdict(list)
        for timer in self.clock.loop.pending_timers():
            found[timer.task].append(timer)
        return found

    @cached_property
    def waits_for(self) -> dict[Task, Task]:
        """Until Python 3.12, `wait_for` makes a task. This gives the caller of each."""
        tasks = self.clock.tasks.values()
        callers = {task.future: task for task in tasks if task.sets_timers and task.future}
        pairs = {}
        for task in tasks:
            for future in futures_told_by(task):
                caller = callers.get(future)
                if caller is not None and is_in(caller, asyncio.wait_for):
                    pairs[task] = caller
        return pairs

    @cached_property
    def waited_for(self) -> dict[Task, Task]:
        return {caller: task for task, caller in self.waits_for.items()}

    def of(self, task: Task) -> Outlook:
        wait, future = task.wait, task.future
        how: How = "sleep" if task.sleeping else "other"
        awaited, needed, alarm = [] if wait is None else wait.awaited_tasks(), 1, None
        if isinstance(wait, Race):
            how, needed = "race", wait.needed
        elif isinstance(wait, Join) and awaited:
            how = "join"
        elif isinstance(future, Task):
            how, awaited = "await", [future]
        elif future is not None and task.sets_timers:
            if is_in(task, asyncio.wait_for) and sys.version_info < (3, 12):
                how, awaited = (
                    "wait_for",
                    [self.waited_for[task]] if task in self.waited_for else [],
                )
            if how == "wait_for" or is_in(task, asyncio.sleep):
                alarms = [t for t in self.timers[task] if any(a is future for a in t.arguments())]
                alarm = next(iter(alarms), None)
        return Outlook(
            how,
            [other for other in awaited if not other.done()],
            needed,
            task.wake_up() if task.begun else None,
            None if wait is None else wait.expiry,
            alarm,
            self.deadlines_of(task),
            task.cancellation_is_pending or (future is not None and task.cancelling() > 0),
            bool(task.interrupts),
        )

    def deadlines_of(self, task: Task) -> list[Any]:
        if task not in self.deadlines:
            own = self.timers[task] if task.sets_timers else []
            found = [timer for timer in own if isinstance(timer.owner(), asyncio.Timeout)]
            if "anyio" in sys.modules and (own or task.callbacks):
                found += self.anyio_deadlines(task, own)
            self.deadlines[task] = found
            for host in self.hosts_of(task):
                found += self.deadlines_of(host)
                if sys.version_info < (3, 12) and is_in(host, asyncio.wait_for):
                    found += [timer for timer in self.timers[host] if timer not in found]
        return self.deadlines[task]

    def hosts_of(self, task: Task) -> Iterator[Task]:
        """Those that would pass a cancellation on to `task`, from `gather` or a task group."""
        for callback, _, _, adder in task.callbacks or ():
            host = self.clock.tasks.get(adder)
            if host is None or not str(getattr(callback, "__module__", "")).startswith("asyncio."):
                continue
            maker = getattr(callback, "__qualname__", "").partition(".")[0]
            # The class of the future that `gather` gives is defined beside it.
            in_gather = type(host.future).__module__ == asyncio.gather.__module__
            if (maker == "gather" and (in_gather or is_in(host, asyncio.wait_for))) or (
                maker == "TaskGroup" and is_in(host, asyncio.TaskGroup.__aexit__)
            ):
                yield host

    def anyio_deadlines(self, task: Task, own: list[Any]) -> list[Any]:
        anyio = sys.modules["anyio"]
        scopes = [timer for timer in own if isinstance(timer.owner(), anyio.CancelScope)]
        if not scopes and "anyio" not in libraries_told_by(task):
            return []
        # Only anyio knows which scopes are shielded, and which lie round a task group.
        earliest = current.call_as_task(task, anyio.current_effective_deadline)
        if abs(earliest) < inf and all(timer.when() != earliest for timer in scopes):
            timers = [timer for timers in self.timers.values() for timer in timers]
            due = [timer for timer in timers if timer.when() == earliest]
            scopes += [timer for timer in due if isinstance(timer.owner(), anyio.CancelScope)]
        return [timer for timer in scopes if timer.when() >= earliest]

    def waiters_of(self, task: Task) -> list[Task]:
        race = race_of(task)
        found: list[Any] = [] if race is None else [race.task]
        for callback, *_ in task.callbacks or ():
            if type(callback) is Waker:
                found.append(callback.resumes())
            elif isinstance(join := getattr(callback, "__self__", None), Join):
                found.append(join.task)
        if futures_told_by(task):
            found.append(self.waits_for.get(task))
        return [waiter for waiter in found if waiter is not None]

    def may_give_up(self, task: Task) -> bool:
        seen, todo = {task}, [task]
        for one in todo:
            if isinstance(one.wait, Race) and one.wait.has_losers:
                return True
            if one.cancelling() or self.deadlines_of(one):
                return True
            if one.sets_timers and is_in(one, asyncio.wait_for):
                return True
            todo += [waiter for waiter in self.waiters_of(one) if waiter not in seen]
            seen.update(todo[len(seen) :])
        return False

    def ends_after_wait(self, task: Task, apart_from: str) -> tuple[bool, bool]:
        known = ("asyncio.", "actorsim_clock.", apart_from)
        stack = [one for one in frames(task.get_coro()) if not module_of(one).startswith(known)]
        places = [(frame.f_code, frame.f_lasti) for frame in stack]
        returning = [awaits_again(*place, False) for place in places]
        raising = [awaits_again(*place, True) for place in places]
        # Each frame but the innermost may be returned to, by one that has caught the error.
        return not any(returning), not any(raising + returning[:-1])

    def is_in_behaviour(self, task: Task) -> bool:
        top = self.outermost(task)
        if self.clock.current is not None and top is self.outermost(self.clock.current):
            return True
        return top.from_behaviour and (top.supervised or bool(libraries_told_by(top)))

    def outermost(self, task: Task) -> Task:
        """The task of which `task` is a part, by way of races and of asyncio's tasks."""
        seen = set()
        while task not in seen and (task.is_branch or not task.supervised):
            seen.add(task)
            waiters = self.waiters_of(task)
            task = next((one for one in waiters if not isinstance(one.wait, Join)), task)
        return task


def module_of(frame: FrameType) -> str:
    """The frame of a compiled coroutine has no globals, and a path from where it was built."""
    path = frame.f_code.co_filename.replace("\\", "/").removeprefix("clock/")
    return frame.f_globals.get("__name__") or path.replace("/", ".")


def is_in(task: Task, function: Any) -> bool:
    stack = frames(task.get_coro(), False) if task.future is not None else []
    return any(frame.f_code is function.__code__ for frame in stack)


def futures_told_by(task: Task) -> list[Any]:
    """The futures that the end of `task` is passed on to, in the way of `wait_for`."""
    calls = [callback for callback, *_ in task.callbacks or () if type(callback) is partial]
    return [arg for call in calls for arg in call.args if isinstance(arg, asyncio.Future)]


def libraries_told_by(task: Task) -> set[str]:
    """Those that wait for `task`, as `gather` and task groups do."""
    modules = [getattr(callback, "__module__", None) for callback, *_ in task.callbacks or ()]
    return {str(module).partition(".")[0] for module in modules} & ASYNC_LIBRARIES
