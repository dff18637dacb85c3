"""Tasks that wait in a circle for what each other hold.

Each blocked task needs some others to go on: enough of the holders of what it wants, the task that
it awaits, or the branches of its race. Whatever can go on is struck out, and so is whatever needs
only that. Each wait in a circle is then asked whether those who can go on might leave it a way
round. The circles among the rest are the gridlocks.
"""

from __future__ import annotations

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from actorsim_clock.diagnosis.reports import as_blocked, awaited_tasks, is_blocked
from actorsim_clock.diagnosis.task_owners import (
    gathered_by,
    group_members,
    in_wait,
    in_wait_for,
    made_by,
    with_deadlines,
)
from actorsim_clock.engine.racing import Join, Race
from actorsim_clock.engine.sleeping import Sleep
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import Blocked, listing
from actorsim_clock.loop.callbacks import Callback

if TYPE_CHECKING:
    from actorsim_clock.engine.clock import Clock

# Stands for anything of which it is not known that it is stuck.
UNKNOWN = None


class Gridlock(NamedTuple):
    """Tasks that wait, with no timeout, only for holds or nodes that each other have."""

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


def gridlocks(clock: Clock) -> list[Gridlock]:
    if not has_blocked_holder(clock):
        return []
    found = []
    rank = {task: number for number, task in enumerate(clock.tasks.values())}
    by_actor = defaultdict(list)
    for task in rank:
        if task.actor is not None and not task.is_branch:
            by_actor[task.actor].append(task)
    if not (needs := needs_of(list(rank), by_actor)):
        return []
    for task in under_deadlines(clock):
        needs.pop(task, None)
    for circle in lasting_circles(needs, by_actor):
        if any(isinstance(member, Shortage) for member in circle):
            tasks = sorted((task for task in circle if task in rank), key=rank.__getitem__)
            since = max(max(t.since, t.wait.held_up_since() if t.wait else 0) for t in tasks)
            shown = [as_blocked(task) for task in tasks if not isinstance(task.wait, Race)]
            found.append((since, rank[tasks[0]], Gridlock(min(since, clock.now), shown)))
    return [gridlock for _, _, gridlock in sorted(found)]


def has_blocked_holder(clock: Clock) -> bool:
    """Whether some task waits for a holder that may be unable to go on. Few runs end so."""
    waits = [task.wait for task in clock.tasks.values() if task.wait is not None]
    held = {id(holders): holders for wait in waits if (holders := wait.held_by())}
    tasks = [holder.task for holders in held.values() for holder in holders]
    known: dict[Task, bool] = {}
    return any(type(task) is not Task or task.done() or is_blocked(task, known) for task in tasks)


def needs_of(tasks: list[Task], by_actor: dict[Any, list[Task]]) -> dict[Any, Needs]:
    needs: dict[Any, Needs] = {}
    known: dict[Task, bool] = {}
    shortages: dict[Shortage, Any] = {}
    futures = made_by(asyncio.gather, tasks) | made_by(asyncio.shield, tasks)
    groups = group_members(tasks)
    for future, behind in futures.items():
        needs[future] = Needs(Counter(behind), len(behind))
    for task in tasks:
        wait = task.wait
        future = wait.target if isinstance(wait, Join) else task.future
        if not is_blocked(task, known):
            continue
        if isinstance(wait, Race):
            can_end = [one for one in wait.awaited_tasks() if not sleeps_for_ever(one)]
            needs[task] = Needs(Counter(can_end), wait.needed)
        elif awaited := awaited_tasks(task) or groups.get(task) or gathered_by(task):
            needs[task] = Needs(Counter(awaited), len(awaited))
        elif future in futures:
            needs[task] = Needs(Counter([future]), 1)
        elif (waited := in_wait(task))[0]:
            needs[task] = Needs(Counter(waited[0]), waited[1])
        elif wait is not None and (holders := wait.held_by()) is not None:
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


def under_deadlines(clock: Clock) -> Iterator[Task]:
    """The tasks whose waits will end at a set time, and those that they will then cancel."""
    known: dict[Task, bool] = {}
    tasks = list(clock.tasks.values())
    timers = [entry.function() for entry in clock.later_entries() if isinstance(entry, Callback)]
    timed = with_deadlines(timers, tasks)
    cancels, groups = defaultdict(list, made_by(asyncio.gather, tasks)), group_members(tasks)
    for task in tasks:
        timed += in_wait_for(task) if is_blocked(task, known) else [task]
        if not isinstance(task.wait, Join):
            cancels[task] = awaited_tasks(task) or groups.get(task) or gathered_by(task)
    seen: set[Any] = set()
    for task in timed:
        yield from depth_first(cancels, task, seen)


def lasting_circles(needs: dict[Any, Needs], by_actor: dict[Any, list[Task]]) -> list[list[Any]]:
    """The circles that are left, once each wait that may find a way round is struck out."""

    def can_go_on(holder: Any) -> bool:
        return any(other not in stuck for other in able_to_let_go(holder, by_actor))

    def has_way_round(member: Any) -> bool:
        wait = member.wait if type(member) is Task else None
        return wait is not None and wait.has_way_round(can_go_on)

    while True:
        stuck = still_stuck(needs)
        found = list(circles(stuck))
        count = len(needs)
        for circle in found:
            # One is enough to break a circle, and each question may cost a search.
            if (freed := next(filter(has_way_round, circle), None)) is not None:
                del needs[freed]
        if len(needs) == count:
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
