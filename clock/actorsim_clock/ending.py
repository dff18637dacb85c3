"""The end of a run: what is left is cancelled, and no failure is lost."""

from __future__ import annotations

import asyncio
import math
import warnings
from contextlib import suppress
from typing import Any

from actorsim_clock.core import Clock, running
from actorsim_clock.errors import EndlessRehearsal, listing
from actorsim_clock.progress import TotalProgress
from actorsim_clock.reports import describe_step
from actorsim_clock.tasks import Task

ROUNDS = 8
STEPS_PER_ROUND = 10_000
STEPS_PER_TASK = 20


def drain(clock: Clock, cancel_first: bool = True) -> None:
    """Cancel the tasks in creation order, and let them clean up. It moves the clock."""
    clock.ending = True
    clock.after_instant.clear()
    clock.shuffler = None
    for round_number in range(ROUNDS):
        # Done callbacks count too: one of them stops anyio's worker threads.
        if not clock.tasks and (round_number or not clock.is_due()):
            return
        if round_number or cancel_first:
            clock.drop_wake_ups()
            for task in list(clock.tasks.values()):
                task.dismiss()
        run_out(clock, STEPS_PER_ROUND + STEPS_PER_TASK * len(clock.tasks))
    if stubborn := list(clock.tasks.values()):
        culprits = listing([describe_step(task) for task in stubborn])
        for task in stubborn:
            abandon(task)
        clock.tasks.clear()
        warnings.warn(
            f"these tasks were cancelled {ROUNDS} times at the end of the run, and went on:\n"
            f"{culprits}\nLet CancelledError through: catch Exception, not BaseException.",
            RuntimeWarning,
            stacklevel=1,
        )


async def end_stock_tasks(tasks: list[asyncio.Task[Any]]) -> None:
    """End the tasks that a library made with `asyncio.Task(...)`, unknown to the clock."""
    # Their names, Task-9 and Task-10, are the only record of their order.
    tasks.sort(key=lambda task: (len(task.get_name()), task.get_name()))
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    for task in tasks:
        if not task.cancelled() and (error := task.exception()) is not None:
            running("the end of a run").fail(error)


def run_out(clock: Clock, steps: int) -> None:
    """Advance until no task is left, nothing is scheduled, or the steps are spent."""

    def halt_when_empty() -> None:
        clock.halted = not clock.tasks

    clock.progress = TotalProgress(steps)
    clock.budget = steps
    clock.refills = False
    clock.after_instant.append(halt_when_empty)
    with suppress(EndlessRehearsal):
        clock.halted = True
        # A failure halts the clock too, and must not cut the others' clean-up short.
        while clock.halted and (clock.tasks or clock.is_due()):
            clock.halted = False
            clock.advance(math.inf)
    clock.after_instant.clear()


def abandon(task: Task) -> None:
    coroutine = task.get_coro()
    task.clock.current = task
    try:
        coroutine.close()
    except RuntimeError:
        # It swallows GeneratorExit too. Were it ever collected, with no clock to wait on, its
        # loop would spin for ever; so it is kept alive.
        import ctypes

        ctypes.pythonapi.Py_IncRef(ctypes.py_object(coroutine))
    finally:
        task.clock.current = None


def raise_failures(clock: Clock, run_is_over: bool) -> None:
    """Raise the first failure that nobody dealt with, with the others in its notes."""
    clock.report_failures()
    if run_is_over:
        clock.errors.extend([task.exception() for task in list(clock.unclaimed.values())])
    if not clock.errors:
        return
    first, *others = {id(error): error for error in clock.errors}.values()
    clock.errors.clear()
    clock.halted = False
    note_origin(first)
    if others:
        also = [f"{error!r} {getattr(error, 'actorsim_origin', '')}" for error in others]
        first.add_note(f"These failed too:\n{listing(also)}")
    raise first


def note_origin(error: BaseException) -> None:
    """Add the note that says in which task, and when, `error` first ended a task."""
    origin = getattr(error, "actorsim_origin", None)
    if origin is not None and origin not in getattr(error, "__notes__", ()):
        error.add_note(origin)
