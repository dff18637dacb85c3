"""`first` and `all_of`: several waits at once."""

from __future__ import annotations

from asyncio import iscoroutine, isfuture
from collections.abc import Awaitable
from contextvars import copy_context
from inspect import isawaitable
from types import CoroutineType
from typing import Any

from actorsim_clock.engine import clock as clocks
from actorsim_clock.engine import sleeping, tasks
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.descriptions import title, waiting_for
from actorsim_clock.engine.futures import awaiting
from actorsim_clock.engine.sleeping import CompiledSleep
from actorsim_clock.engine.stacks import location
from actorsim_clock.engine.tasks import Task
from actorsim_clock.engine.waits import Wait

MOST_NESTED_STEPS = 48
MOST_NESTED_IN_AN_INSTANT = 10_000
DESCRIBED_LEVELS = 8
WAIT_CODE, SLEEP_CODE = Wait.wait.__code__, sleeping.plain_sleep.__code__


class Join(Wait):
    """Waits for a future or a task, and leaves it running when withdrawn."""

    def __init__(self, clock: Clock, target: Any) -> None:
        self.prepare(clock)
        self.target = target

    def begin(self) -> None:
        if self.target.done():
            self.wake()
        else:
            self.target.add_done_callback(self.on_done)

    def on_done(self, target: object) -> None:
        self.wake()

    def commit(self) -> Any:
        return self.target.result()

    def withdraw(self) -> None:
        self.target.remove_done_callback(self.on_done)

    def awaited_tasks(self) -> list[Task]:
        return [self.target] if isinstance(self.target, Task) else []

    def is_blocked(self, known: Any) -> bool:
        return all(known[task] for task in self.awaited_tasks())

    def describe(self) -> str:
        return f"the task {title(self.target)}" if isinstance(self.target, Task) else "a future"


class Nesting:
    """Races may be nested deeper than any stack, so a clock keeps count of its recursion."""

    def __init__(self) -> None:
        # How many branches are running inside the steps of their callers.
        self.steps = 0
        # While a race resumes its caller: the races that are to resume theirs next.
        self.decided: list[Race] | None = None


class Race(Wait):
    """Runs each argument as a branch, until `needed` of them have returned or one has failed.

    A branch is a task of its own, so that timeouts and cancel scopes inside it work. The caller
    resumes in the step in which the deciding branch ends, so no result is ever left in transit.
    """

    def set_up(self, clock: Clock, arguments: tuple[Awaitable[Any], ...], needed: int) -> None:
        self.prepare(clock)
        self.nesting = clock.part(Nesting)
        self.arguments = arguments
        self.needed = needed
        self.has_losers = needed < len(arguments)
        self.branches: list[Task] = []
        self.decider: Task | None = None
        self.closed = False
        self.began = clock.now
        outer = None if clock.current is None else race_of(clock.current)
        # How many races that began in this instant it is within.
        self.depth: int = outer.depth + 1 if outer is not None and outer.began == clock.now else 0

    def begin(self) -> None:
        if not self.needed:
            self.wake()
        caller = self.clock.current
        actor = self.clock.actor if caller is None else caller.actor
        from_behaviour = caller is not None and caller.from_behaviour
        for argument in self.arguments:
            if self.closed:
                break
            branch = tasks.new_task(self.clock, self.coroutine(argument), copy_context(), actor)
            branch.supervised = branch.is_branch = True
            branch.from_behaviour = from_behaviour
            branch.watcher = self
            self.branches.append(branch)
            if self.nesting.steps < MOST_NESTED_STEPS:
                branch.live = True
                self.step(branch)
            else:
                self.clock.schedule(branch)

    def step(self, branch: Task) -> None:
        """Run a branch inside this step. Where the stack is deep, it waits its turn instead."""
        self.nesting.steps += 1
        try:
            branch.run_now()
        finally:
            self.nesting.steps -= 1

    def coroutine(self, argument: Any) -> Any:
        if isinstance(argument, CompiledSleep):
            sleep = argument
            return sleep.coroutine()
        if is_usual(argument):
            return argument
        if isinstance(argument, Task) or isfuture(argument):
            return Join(self.clock, argument).wait()
        return argument if iscoroutine(argument) else awaiting(argument)

    def __call__(self, branch: Task) -> None:
        self.hear_of_end(branch)

    def hear_of_end(self, branch: Task) -> None:
        self.needed -= 1
        if not self.closed and (not self.needed or branch.error is not None):
            self.decider = branch
            self.withdraw()
            self.resume_caller()

    def resume_caller(self) -> None:
        """Resume it before anything else runs."""
        nesting = self.nesting
        if not self.is_parked():
            self.wake()
        elif nesting.decided is not None:
            # The caller of another race has just ended, and the loop below goes on with this one.
            nesting.decided.append(self)
        else:
            nesting.decided = [self]
            try:
                while nesting.decided:
                    race = nesting.decided.pop()
                    race.fire()
            finally:
                nesting.decided = None

    def withdraw(self) -> None:
        if not self.closed:
            self.closed = True
            for branch in self.branches:
                branch.cancel()

    def unwind(self) -> None:
        """Let the losers clean up now. One that waits while doing so goes on by itself."""
        for branch in self.branches:
            branch.is_branch = False
            if branch.finished or self.clock.finished or self.nesting.steps >= MOST_NESTED_STEPS:
                continue
            code = getattr(branch.coroutine, "cr_code", None)
            if branch.begun and (code is WAIT_CODE or code is SLEEP_CODE):
                # Speed trick: a bare wait has been withdrawn, and nothing would see the exception.
                branch.must_cancel = branch.cancel_due = branch.disturbed = False
            self.step(branch)
        if len(self.branches) < len(self.arguments):
            close_all(self.arguments[len(self.branches) :])

    def results(self) -> list[Any]:
        return [branch.result() for branch in self.branches]

    def awaited_tasks(self) -> list[Task]:
        return [branch for branch in self.branches if not branch.done()]

    def is_blocked(self, known: Any) -> bool:
        return sum(not known[branch] for branch in self.awaited_tasks()) < self.needed

    def describe(self, levels: int = DESCRIBED_LEVELS) -> str:
        parts = []
        for branch in self.awaited_tasks():
            if isinstance(branch.wait, Race):
                what = branch.wait.describe(levels - 1) if levels else "further waits"
            else:
                what = waiting_for(branch)
            line = location(branch.get_coro())
            parts.append(f"{what} (at {line})" if line else what)
        return (" or " if self.needed == 1 else " and ").join(parts)


def race_of(branch: Task) -> Race | None:
    return branch.watcher if branch.is_branch and isinstance(branch.watcher, Race) else None


def is_usual(argument: object) -> bool:
    """Speed trick: this tells most coroutines, for far less than asyncio's and inspect's tests."""
    kind = type(argument)
    return kind is CoroutineType or kind is OWN_COROUTINE or kind is CompiledSleep


def close_all(arguments: tuple[Any, ...]) -> None:
    for argument in arguments:
        if is_usual(argument) or iscoroutine(argument):
            argument.close()


def new_race(caller: str, arguments: tuple[Awaitable[Any], ...], needed: int) -> Race:
    for argument in arguments:
        if not (is_usual(argument) or isinstance(argument, Task) or isawaitable(argument)):
            close_all(arguments)
            raise TypeError(
                f"{caller[:-2]} takes things to await, such as sim.sleep(1), store.get() or a "
                f"task, not {argument!r}. Call each function, and spread a list: "
                f"{caller[:-2]}(*waits)."
            )
    race = Race.__new__(Race)
    race.set_up(clocks.running(caller), arguments, needed)
    if race.depth >= MOST_NESTED_IN_AN_INSTANT:
        close_all(arguments)
        raise RecursionError(
            f"{caller} is nested {race.depth:,} deep in one instant. "
            "Look for a function that passes it a call of itself, with no end."
        )
    return race


async def first(*waits: Awaitable[Any]) -> tuple[int, Any]:
    """Wait for the first of the `waits`, and return its index and its value.

    They start from left to right. The others are withdrawn in the winner's step, so
    `first(a.get(), b.get())` takes from only one `Store`. A losing coroutine is cancelled and keeps
    its earlier effects, and a losing task runs on. As with any cancellation, a losing anyio stream
    loses an item that it was given in that instant.

    If one fails, the rest are withdrawn and its exception is raised.
    """
    if not waits:
        raise ValueError("first() of nothing would wait for ever: give it at least one wait")
    race = new_race("first()", waits, 1)
    try:
        await race.wait()
    finally:
        race.unwind()
    assert race.decider is not None
    return race.branches.index(race.decider), race.decider.result()


async def all_of(*waits: Awaitable[Any]) -> list[Any]:
    """Wait for all of the `waits`, and return a list of their values in the order given.

    They start from left to right. If one fails, the rest are withdrawn and its exception is raised.
    Those that had finished keep their effects.
    """
    race = new_race("all_of()", waits, len(waits))
    try:
        await race.wait()
    finally:
        race.unwind()
    if race.decider is not None:
        race.decider.result()
    return race.results()


# Cython has a type of its own for coroutines.
SAMPLE = first()
OWN_COROUTINE = type(SAMPLE)
SAMPLE.close()
