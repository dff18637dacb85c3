"""Ending all that an actor is doing, in one instant.

Python cannot end a coroutine without running its clean-up. So at a crash the actor's tasks and
callbacks pass to its ghost, a stand-in that the upper layers allow to do nothing. Whatever they
start is the ghost's too. Its timers never fire, its failures do not count, and its tasks are
cancelled at each wait until they have ended. What they change in the actor is undone before the
next step of anybody else.

Each crash begins a new `clock.era`. A callback knows the era in which it was made, and so
finds out whose it is when it fires.
"""

from __future__ import annotations

from asyncio import Task as AnyTask
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from actorsim_clock.diagnosis.reports import describe_step, title
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.spawning import acting
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import listing, warn
from actorsim_clock.loop.callbacks import OrderedFuture
from actorsim_clock.loop.ending import abandon

ROUNDS = 100
Undo: TypeAlias = list[Callable[[], object]]


class Crashes:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        # By the actor's id: the era that its last crash began, its ghost, and the actor itself.
        self.latest: dict[int, tuple[int, Any, Any]] = {}
        # By the ghost's id: what saves its actor's attributes.
        self.ghosts: dict[int, Callable[[], Undo]] = {}
        # The ghost that took the last step, if one did, and what is to be undone after it.
        self.cleaning: Any = None
        self.undo: Undo = []
        self.warned: set[int] = set()
        self.dying: list[Any] = []
        self.rounds = 0
        self.ghost: Any = None
        # The tasks up to the number `filed`, by their actor's id.
        self.by_actor: dict[int, list[Task]] = {}
        self.filed = clock.created
        self.refile()
        # First, so that no other check sees what a clean-up has changed.
        clock.checks.insert(0, self.before_step)

    def is_ghost(self, actor: object) -> bool:
        return id(actor) in self.ghosts

    def before_step(self, actor: object = None) -> None:
        if actor is self.cleaning:
            return
        while self.undo:
            self.undo.pop()()
        self.cleaning = None
        if id(actor) in self.ghosts:
            self.cleaning, self.undo = actor, self.ghosts[id(actor)]()

    def before_wake(self, task: Task | None) -> None:
        """An asyncio future wakes `task`. We cannot keep a ghost from completing one."""
        ghost = self.cleaning
        if ghost is None or task is None or self.is_ghost(task.actor):
            return
        if not isinstance(task.future, AnyTask) and id(ghost) not in self.warned:
            self.warned.add(id(ghost))
            warn(
                f"the clean-up after the crash of {ghost.name} woke {title(task)} at "
                f"t={self.clock.now:.10g}, through an asyncio event, queue, lock or future. A real "
                "crash runs no clean-up. Between actors, use sim.Event, sim.Store or sim.Resource; "
                "make the others in the behaviour that uses them."
            )

    def spares(self, task: Task) -> bool:
        """Whether a ghost is trying to disturb a task of the living."""
        return self.is_ghost(acting(self.clock)) and not self.is_ghost(task.actor)

    def owner(self, actor: Any, era: int) -> Any:
        """Who has what `actor` began in that era."""
        crash = self.latest.get(id(actor))
        return actor if crash is None or crash[0] <= era else crash[1]

    def crash(
        self, actor: Any, ghost: Any, save: Callable[[], Undo], then: Callable[[], object]
    ) -> None:
        clock = self.clock
        self.file_new_tasks()
        ghost = self.latest[id(actor)][1] if id(actor) in self.latest else ghost
        self.ghosts[id(ghost)] = save
        clock.era += 1
        self.latest[id(actor)] = (clock.era, ghost, actor)
        if clock.actor is actor:
            clock.actor = ghost
        tasks = [task for task in self.by_actor.pop(id(actor), ()) if not task.done()]
        for task in tasks:
            task.actor = ghost
        self.dying += tasks
        self.rounds = 1
        with self.acting_as(ghost):
            self.cancel([*tasks, *self.stock_tasks()])
            then()
        if self.reap not in clock.checks:
            clock.check_after_instants(self.reap)
        if acting(clock) is ghost:
            self.before_step(ghost)

    def refile(self) -> None:
        self.by_actor = {}
        self.room = 2 * len(self.clock.tasks) + 64
        for task in self.clock.tasks.values():
            self.by_actor.setdefault(id(task.actor), []).append(task)

    def file_new_tasks(self) -> None:
        clock = self.clock
        new = map(clock.tasks.get, range(self.filed + 1, clock.created + 1))
        self.filed = clock.created
        for task in filter(None, new):
            self.room -= 1
            self.by_actor.setdefault(id(task.actor), []).append(task)
            if self.is_ghost(task.actor):
                self.dying.append(task)
        if self.room < 0:
            self.refile()

    def stock_tasks(self) -> list[Any]:
        """Those of ghosts."""
        owners = {} if self.clock.stock is None else self.clock.stock.owners
        return [t for t, o in owners.items() if not t.done() and self.is_ghost(self.owner(*o))]

    @contextmanager
    def acting_as(self, ghost: Any) -> Iterator[None]:
        """So that the callbacks of whatever is cancelled or closed are a ghost's too."""
        clock = self.clock
        caller, actor = clock.current, clock.actor
        clock.current, clock.actor = None, ghost
        self.ghost = ghost
        try:
            yield
        finally:
            clock.current, clock.actor = caller, actor

    def cancel(self, tasks: list[Any]) -> None:
        for task in tasks:
            if type(task) is Task and self.is_anothers(task.future, task.actor):
                task.stop_awaiting()
            task.cancel()
            if type(task) is Task and task.future is not None and task.cancellation_is_pending:
                # What it awaits could not be cancelled, as it is somebody else's.
                task.stop_awaiting()
                task.cancel()

    def is_anothers(self, future: Any, ghost: Any) -> bool:
        """Whether somebody else made `future`, so that it must outlive this waiter."""
        return type(future) is OrderedFuture and self.owner(future.maker, 0) is not ghost

    def reap(self) -> None:
        self.file_new_tasks()
        self.dying = [task for task in self.dying if not task.done()]
        # Finding these takes a search, so it is made only while a crash is going on.
        stock = self.stock_tasks() if self.dying or self.rounds else []
        if not (self.dying or stock):
            self.rounds = 0
        elif self.rounds < ROUNDS:
            self.rounds += 1
            with self.acting_as(self.ghost):
                self.cancel([*self.dying, *stock])
        else:
            self.give_up(stock)

    def give_up(self, stock: list[Any]) -> None:
        culprits = listing([*map(describe_step, self.dying), *stock])
        for task in self.dying:
            abandon(task)
            task.cancel_without_coroutine()
        self.dying, self.rounds = [], 0
        warn(
            f"these tasks were cancelled {ROUNDS} times by a crash, and went on:\n{culprits}\n"
            "Let CancelledError through: catch Exception, not BaseException."
        )


def crash(
    clock: Clock, actor: Any, ghost: Any, save: Callable[[], Undo], then: Callable[[], object]
) -> None:
    if clock.crashes is None:
        clock.crashes = Crashes(clock)
    clock.crashes.crash(actor, ghost, save, then)


def undone_after_clean_up(clock: Clock) -> Undo | None:
    crashes = clock.crashes
    return None if crashes is None or crashes.cleaning is None else crashes.undo
