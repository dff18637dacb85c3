"""Tasks that wait in a circle for what each other hold.

This builds a wait-for graph. Each blocked task needs some others to go on: enough of the holders of
what it wants, the task that it awaits, or a branch of its race. Whatever can go on is struck
out, and so is whatever needs only that. The circles among the rest are the gridlocks.

A reported gridlock must be real, so doubt counts as a way out: a wait that is not ours, a possible
preemption, and a possible cancellation by a deadline or by the end of a race.
"""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from actorsim_clock.diagnosis.outlooks import is_in
from actorsim_clock.diagnosis.reports import Known, as_blocked, awaited_tasks, is_blocked
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.racing import Join, Race
from actorsim_clock.engine.sleeping import Sleep
from actorsim_clock.engine.tasks import Task, Waker
from actorsim_clock.errors import Blocked, listing

# Stands for anything of which it is not known that it is stuck.
UNKNOWN = None


class Gridlock(NamedTuple):
    """A circle of tasks that wait, with no timeout, for holds or nodes that the others have.

    The circle can run through resources, traffic, awaited tasks, `first` and `all_of`. Any doubt
    counts as a way out, so these are never reported:

    - A circle through another wait, such as an event, a store, `asyncio.gather` or a task group.
    - A holder that a request or a shift could evict.
    - A task that may be cancelled, by a race or by a deadline of asyncio's or anyio's. While any
      such deadline is set, that includes every task in a `gather` or a task group.
    - A jam that would clear if every actor that can still move were to leave. An actor can move if
      the behaviour that last called its `go`, or once that has ended a later one, can still run.
      If none of its behaviours has moved it, any of them counts.
    - A jam that would clear if a closed lane opened, provided that the lane has been reopened
      before and the task that closed it can still run.

    Attributes:
        since: When the last of the tasks began to wait.
        blocked: The tasks of the circle. Those that only queue behind it are in `Run.blocked`.
    """

    since: float
    blocked: list[Blocked]

    def __str__(self) -> str:
        return f"A gridlock since t={self.since:.10g}:\n{listing(self.blocked)}"


class Needs(NamedTuple):
    """To go on, it needs some of the `others` to go on, whose weights add up to `enough`."""

    others: Counter[Any]
    enough: int


class Shortage(NamedTuple):
    """An amount that some holders must let go. Sharing this keeps a long queue cheap."""

    holders_id: int
    amount: int


def gridlocks(clock: Clock, preemptible: Iterable[Any]) -> list[Gridlock]:
    known = Known(clock)
    if not has_blocked_holder(clock, known):
        return []
    found = []
    rank = {task: number for number, task in enumerate(clock.tasks.values())}
    by_actor = defaultdict(list)
    for task in rank:
        if task.actor is not None and not task.is_branch:
            by_actor[task.actor].append(task)
    if not (needs := needs_of(list(rank), by_actor, known)):
        return []
    disturbed = [*preemptible, *under_deadlines(clock)]
    for circle in lasting_circles(list(rank), needs, disturbed, by_actor):
        if any(isinstance(member, Shortage) for member in circle):
            tasks = sorted((task for task in circle if task in rank), key=rank.__getitem__)
            since = max(max(t.since, t.wait.held_up_since() if t.wait else 0) for t in tasks)
            shown = [as_blocked(task) for task in tasks if not isinstance(task.wait, Race)]
            found.append((since, rank[tasks[0]], Gridlock(min(since, clock.now), shown)))
    return [gridlock for _, _, gridlock in sorted(found)]


def has_blocked_holder(clock: Clock, known: Known) -> bool:
    """Whether some task waits for a holder that may be unable to go on. Few runs end so."""
    waits = [task.wait for task in clock.tasks.values() if task.wait is not None]
    held = {id(holders): holders for wait in waits if (holders := wait.held_by())}
    tasks = [holder.task for holders in held.values() for holder in holders]
    return any(task is None or task.done() or is_blocked(task, known) for task in tasks)


def needs_of(tasks: list[Task], by_actor: dict[Any, list[Task]], known: Known) -> dict[Any, Needs]:
    needs: dict[Any, Needs] = {}
    shortages: dict[Shortage, Any] = {}
    for task in tasks:
        wait = task.wait
        if not is_blocked(task, known):
            continue
        if isinstance(wait, Race):
            # Even in `all_of`, one branch is enough, as it may fail.
            can_end = [one for one in wait.awaited_tasks() if not sleeps_for_ever(one)]
            needs[task] = Needs(Counter(can_end), 1)
        elif awaited := awaited_tasks(task):
            needs[task] = Needs(Counter(awaited), 1)
        elif wait is not None and (holders := wait.held_by()) is not None and wait.shortfall() > 0:
            shortage = Shortage(id(holders), wait.shortfall())
            shortages[shortage] = holders
            needs[task] = Needs(Counter([shortage]), 1)
    if not shortages:
        return {}
    for shortage, holders in shortages.items():
        others: Counter[Any] = Counter()
        for holder in holders:
            for other in able_to_let_go(holder, by_actor):
                others[other] += holder.wanted
        needs[shortage] = Needs(others, shortage.amount)
    return needs


def sleeps_for_ever(task: Task) -> bool:
    return isinstance(task.wait, Sleep) and task.wait.is_blocked({})


def able_to_let_go(holder: Any, by_actor: dict[Any, list[Task]]) -> list[Any]:
    if holder.task is not None and not holder.task.done():
        return [holder.task]
    if holder.owner is None:
        return [UNKNOWN]
    behaviours = by_actor[holder.owner]
    if getattr(holder, "has_heirs", False):
        # Tasks hash by the order of their creation.
        return [task for task in behaviours if hash(task) > hash(holder.task)] or behaviours
    return behaviours


def under_deadlines(clock: Clock) -> list[Any]:
    """The tasks that a pending timer may cancel, as that of `asyncio.timeout` does.

    They are the task that set it, and any task that a library may pass a cancellation on to.
    """
    setters = [timer.task for timer in clock.loop.pending_timers() if not ends_a_sleep(timer)]
    return setters and setters + [task for task in clock.tasks.values() if is_in_library(task)]


def ends_a_sleep(timer: Any) -> bool:
    task = timer.task
    if task is None or not any(arg is task.future for arg in timer.arguments()):
        return False
    return is_in(task, asyncio.sleep)


def is_in_library(task: Task) -> bool:
    """Whether something that is not ours, such as `gather` or a task group, waits for it."""
    waiters = [getattr(callback, "__self__", callback) for callback, *_ in task.callbacks or ()]
    return not all(isinstance(waiter, Waker | Join) for waiter in waiters)


def lasting_circles(
    tasks: list[Task], needs: dict[Any, Needs], disturbed: list[Any], by_actor: dict[Any, Any]
) -> list[list[Any]]:
    """The circles that are left, once all that may be disturbed or find a way round is struck."""

    def can_go_on(holder: Any) -> bool:
        return any(other not in stuck for other in able_to_let_go(holder, by_actor))

    def has_way_round(member: Any) -> bool:
        wait = member.wait if isinstance(member, Task) else None
        return wait is not None and wait.has_way_round(can_go_on)

    # A cancellation spreads to branches and to awaited tasks. A task that loses a race runs on.
    spreads = {task: awaited_tasks(task) for task in tasks if not isinstance(task.wait, Join)}
    graph, seen = defaultdict(list, spreads), set[Any]()
    races = [task for task in tasks if isinstance(task.wait, Race)]
    while True:
        for start in disturbed:
            for task in depth_first(graph, start, seen):
                needs.pop(task, None)
        stuck = still_stuck(needs)
        disturbed = [task for task in races if task not in stuck and task not in seen]
        if not disturbed:
            found = list(circles(stuck))
            # One is enough to break a circle, and each question may cost a search.
            disturbed = [one for c in found if (one := next(filter(has_way_round, c), None))]
            if not disturbed:
                return found


def still_stuck(needs: dict[Any, Needs]) -> dict[Any, list[Any]]:
    """Each that can never go on, with the others of that kind that it needs."""
    needed_by = defaultdict(list)
    for node, (others, _) in needs.items():
        for other, weight in others.items():
            needed_by[other].append((node, weight))
    lacking = {node: enough for node, (_, enough) in needs.items()}
    free = [node for node in needed_by if node not in needs]
    while free:
        for node, weight in needed_by[free.pop()]:
            if 0 < lacking[node] <= weight:
                free.append(node)
            lacking[node] -= weight
    stuck = dict.fromkeys(node for node in needs if lacking[node] > 0)
    return {node: [other for other in needs[node].others if other in stuck] for node in stuck}


def circles(graph: dict[Any, list[Any]]) -> Iterator[list[Any]]:
    """The strongly connected components with more than one node, by Kosaraju's method."""
    reverse: dict[Any, list[Any]] = {node: [] for node in graph}
    for node, others in graph.items():
        for other in others:
            reverse[other].append(node)
    seen: set[Any] = set()
    finished = [node for start in graph for node in depth_first(graph, start, seen)]
    seen = set()
    for start in reversed(finished):
        if len(component := list(depth_first(reverse, start, seen))) > 1:
            yield component


def depth_first(graph: dict[Any, list[Any]], start: Any, seen: set[Any]) -> Iterator[Any]:
    """The new nodes that `start` leads to, each after those beyond it. A chain may be long."""
    stack = [] if start in seen else [(start, iter(graph[start]))]
    seen.add(start)
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(graph[node])))
                break
        else:
            yield stack.pop()[0]
