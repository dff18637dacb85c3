"""The end of a run: what is left is cancelled, and no failure is lost."""

from __future__ import annotations

import asyncio
import logging
import warnings
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from actorsim_clock.engine.clock import Clock, running
from actorsim_clock.engine.descriptions import describe_step
from actorsim_clock.engine.driving import Stop, advance_without_raising
from actorsim_clock.engine.progress import TotalProgress
from actorsim_clock.engine.tasks import Task
from actorsim_clock.errors import EndlessRehearsal, listing
from actorsim_clock.foreign import current
from actorsim_clock.loop.crashes import Crashes

ROUNDS = 8
STEPS_PER_ROUND = 10_000
STEPS_PER_TASK = 20
MOST_THROWS = 100


class RunOver(BaseException):
    """Unwinds a coroutine that will not be resumed. Unlike a cancellation, no library awaits it."""


def drain(clock: Clock, cancel_first: bool = True) -> None:
    """Cancel the tasks in creation order, and let them clean up. It moves the clock."""
    clock.ending = True
    clock.checks.clear()
    clock.ready.shuffler = None
    for round_number in range(ROUNDS):
        # Done callbacks count too: one of them stops anyio's worker threads.
        if not clock.tasks and (round_number or not clock.is_due()):
            return
        if round_number or cancel_first:
            clock.ready.drop_wake_ups()
            for task in list(clock.tasks.values()):
                task.cancel_at_end()
        run_out(clock, STEPS_PER_ROUND + STEPS_PER_TASK * len(clock.tasks))
    if stubborn := list(clock.tasks.values()):
        culprits = listing([describe_step(task) for task in stubborn])
        clock.part(Crashes).set_aside += stubborn
        for task in stubborn:
            task.stop_awaiting()
            task.cancel()
        for task in stubborn:
            task.set_aside()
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
    clock.progress.budget = steps
    clock.checks.append(halt_when_empty)
    with suppress(EndlessRehearsal):
        clock.halted = False
        # A failure halts the clock too, and must not cut the others' clean-up short.
        while (clock.tasks or clock.is_due()) and advance_without_raising(clock) is Stop.HALTED:
            pass
    clock.checks.clear()


def unwind_set_aside(clock: Clock) -> None:
    """Python runs the clean-up of any coroutine that it frees, so do that here and not later.

    No task or callback runs again, and a failure of this clean-up is of no interest.
    """
    if Crashes not in clock.parts:
        return
    tasks = clock.parts.pop(Crashes).set_aside
    # Servers such as uvicorn would log an error for each request that a crash cut short.
    disabled = logging.root.manager.disable
    logging.disable()
    try:
        while tasks:
            for task in tasks:
                current.step_aside()
                current.step_back(task)
                clock.current = task if isinstance(task, Task) else None
                copy_context().run(unwind, task.get_coro())
            # The clean-up may have made tasks, which must not be reported as never awaited.
            tasks = list(clock.tasks.values())
            clock.tasks.clear()
    finally:
        clock.current = None
        logging.disable(disabled)


def unwind(coroutine: Any) -> None:
    for _ in range(MOST_THROWS):
        try:
            coroutine.throw(RunOver())
        except KeyboardInterrupt:
            raise
        except BaseException:
            return
    # It catches everything. If it were ever freed, with no clock to wait on, its loop would spin
    # for ever; so it is kept alive.
    import ctypes

    ctypes.pythonapi.Py_IncRef(ctypes.py_object(coroutine))
