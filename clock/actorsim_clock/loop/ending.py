"""The end of a run: what is left is cancelled, and no failure is lost."""

from __future__ import annotations

import asyncio
import warnings
from contextlib import suppress
from typing import Any

from actorsim_clock.diagnosis.reports import describe_step
from actorsim_clock.engine.clock import Clock, running
from actorsim_clock.engine.driving import Stop, advance_without_raising
from actorsim_clock.engine.progress import TotalProgress
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import EndlessRehearsal, listing

ROUNDS = 8
STEPS_PER_ROUND = 10_000
STEPS_PER_TASK = 20


def drain(clock: Clock, cancel_first: bool = True) -> None:
    """Cancel the tasks in creation order, and let them clean up. It moves the clock."""
    clock.ending = True
    clock.checks.clear()
    clock.shuffler = None
    for round_number in range(ROUNDS):
        # Done callbacks count too: one of them stops anyio's worker threads.
        if not clock.tasks and (round_number or not clock.is_due()):
            return
        if round_number or cancel_first:
            clock.drop_wake_ups()
            for task in list(clock.tasks.values()):
                task.cancel_at_end()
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
    clock.checks.append(halt_when_empty)
    with suppress(EndlessRehearsal):
        clock.halted = False
        # A failure halts the clock too, and must not cut the others' clean-up short.
        while (clock.tasks or clock.is_due()) and advance_without_raising(clock) is Stop.HALTED:
            pass
    clock.checks.clear()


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
