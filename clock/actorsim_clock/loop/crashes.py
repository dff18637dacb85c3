"""Ending all that an actor is doing, in one instant and with none of its code run.

Its tasks end as cancelled, but their coroutines are set aside unfinished until the run is over.
What it owns is taken back (see engine/ownership.py), and the callbacks that it made never run.
"""

from __future__ import annotations

import asyncio
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Generator
from itertools import takewhile
from typing import Any

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.futures import OrderedFuture
from actorsim_clock.engine.ownership import acting
from actorsim_clock.engine.stacks import has_clean_up
from actorsim_clock.engine.tasks import Task
from actorsim_clock.engine.waits import PARK, ForeignWait
from actorsim_clock.foreign import anyio_threads, stock_tasks

# In `clock.owned`, the key after which the entries are not yet indexed.
BOOKMARK = object()

NOT_AWAITED = (
    "{} crashed itself with a plain call inside a `try` or `with` block, or inside sim.first() or "
    "sim.all_of(). Python cannot stop there without running clean-up, which a crash must not do. "
    "Write `await sim.crash(actor)`; or in a callback, `loop.call_soon(sim.crash, actor)`."
)


class Crashes:
    """The tasks that crashes have set aside, and an index of what each actor would lose.

    The index is brought up to date at each crash, so that a run without crashes pays nothing.
    It may offer what has since ended, but misses nothing.
    """

    def __init__(self) -> None:
        self.set_aside: list[Any] = []
        self.by_actor: dict[int, list[Any]] = defaultdict(list)
        self.last_task = 0
        # How many more entries it takes before it is rebuilt without the stale ones.
        self.room = 0

    def belongings(self, clock: Clock, actor: Any) -> list[Any]:
        """The tasks of `actor` and then what it owns, each in the order that they began."""
        tasks, owned = clock.tasks, clock.owned
        if self.room <= 0:
            self.by_actor.clear()
            owned.pop(BOOKMARK, None)
            self.last_task, self.room = 0, 2 * (len(tasks) + len(owned)) + 64
        numbers = takewhile(lambda number: number > self.last_task, reversed(tasks))
        new = [(tasks[number], tasks[number].actor) for number in numbers]
        new += takewhile(lambda item: item[0] is not BOOKMARK, reversed(owned.items()))
        for thing, owner in reversed(new):
            self.by_actor[id(owner)].append(thing)
        self.last_task, self.room = clock.created, self.room - len(new)
        owned[BOOKMARK] = owned.pop(BOOKMARK, None)
        return self.by_actor.pop(id(actor), [])


def crash(clock: Clock, actor: Any) -> None:
    """None of the actor's code may be running."""
    loop, crashes = clock.loop, clock.part(Crashes)
    belongings = crashes.belongings(clock, actor)
    tasks = [task for task in belongings if isinstance(task, Task) and not task.done()]
    stock = loop.stock.tasks_of(actor)
    if loop.workers is not None:
        # The callback that would end anyio's threads may be one of this actor's.
        anyio_threads.dismiss_workers(clock.tasks.values())

    # First, so that no cancellation below is passed on to a task of somebody else's.
    for task in tasks:
        if (future := task.future) is not None:
            task.stop_awaiting()
            cancel_if_own(future, actor)
    for task in tasks:
        task.cancel()
    for task in stock:
        cancel_if_own(stock_tasks.awaited_by(task), actor)
        # The method of a future ends the task with no further step.
        loop.call_as(actor, asyncio.Future.cancel, task)
    loop.drop_callbacks_of(actor)

    for thing in reversed(belongings):
        if not isinstance(thing, Task) and clock.owned.get(thing) is actor:
            del clock.owned[thing]
            thing.take_back()
    for task in tasks:
        task.set_aside()
    crashes.set_aside += tasks + stock


def cancel_if_own(future: Any, actor: Any) -> None:
    """This tells a queue or a job that its waiter has gone."""
    if type(future) is ForeignWait or (type(future) is OrderedFuture and future.maker is actor):
        future.cancel()


def call_between_steps(clock: Clock, actor: Any, action: Callable[[], object]) -> Awaitable[None]:
    """Call `action`, which crashes `actor`, as soon as none of that actor's code is running.

    If the caller is such code, it must stop. An exception does that only where it meets no
    clean-up on its way out; elsewhere the caller has to await the result.
    """
    if acting(clock) is not actor:
        action()
        return Done()
    own_crash = OwnCrash(clock, actor, action)
    is_branch = clock.current is not None and clock.current.is_branch
    if is_branch or has_clean_up(sys._getframe(1)):
        return own_crash
    own_crash.schedule()
    raise asyncio.CancelledError


class Done:
    def __await__(self) -> Generator[Any, None, None]:
        yield from ()


class OwnCrash:
    """Awaiting it ends the caller's step for good. Dropping it fails the run."""

    def __init__(self, clock: Clock, actor: Any, action: Callable[[], object]) -> None:
        self.clock, self.actor = clock, actor
        self.callback = clock.loop.callback_for(None, None, action)
        self.callback.cause = clock.cause

    def schedule(self) -> None:
        self.clock.ready.put_first(self.callback)
        self.callback = None

    def __await__(self) -> Generator[Any, None, None]:
        self.schedule()
        if self.clock.current is None:
            yield from self.clock.loop.create_future()
        else:
            self.clock.current.sleeping = True
            yield from PARK.__await__()

    def __del__(self) -> None:
        if self.callback is not None:
            self.clock.fail(RuntimeError(NOT_AWAITED.format(self.actor.name)))
