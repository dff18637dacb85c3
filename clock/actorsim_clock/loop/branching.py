"""Carrying a run on in a fork of the process, as a future of the real run.

The fork is made in the middle of a task's step, so the stack still holds whoever drives the real
run: a `Simulation`, `asyncio.Runner` or pytest. None of them may go on in the fork. So the clock
halts when that step ends, and `advance` calls the future's own driver, which never returns.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import ContextVar, copy_context
from random import Random
from typing import Any

from actorsim_clock import streams
from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.driving import SUCCESSORS
from actorsim_clock.engine.tasks import new_task
from actorsim_clock.foreign import anyio_threads, current
from actorsim_clock.loop.threads import Threads

IN_MEASURE = ContextVar("in_measure", default=False)


def finish_threads(clock: Clock, seconds: float) -> bool:
    return clock.loop.workers is None or clock.loop.workers.finish_jobs(seconds)


def branch(
    clock: Clock,
    task: object,
    driver: Callable[[BaseException | None], object],
    seed: str | None,
) -> None:
    # asyncio forgets both in a fork.
    current.set_running_loop(clock.loop)
    if asyncio.current_task() is None:
        current.step_back(task)
    SUCCESSORS[clock] = driver
    clock.halt()
    clock.observe(None)
    Threads.is_forked = True
    if clock.loop.workers is not None:
        clock.loop.workers.executor = None
    anyio_threads.dismiss_workers(clock.tasks.values())
    if seed is not None:
        streams.reseed(clock, seed)
        if clock.ready.shuffler is not None:
            clock.ready.shuffler = Random(f"{seed}/shuffle")


def start_measure(clock: Clock, coroutine: Coroutine[Any, Any, None]) -> None:
    if clock.ready.shuffler is not None:
        state, clock.ready.shuffler = clock.ready.shuffler.getstate(), MeasureLast(0)
        clock.ready.shuffler.setstate(state)
    context = copy_context()
    context.run(IN_MEASURE.set, True)
    task = new_task(clock, coroutine, context, None)
    task.live = True
    task.run_now()


class MeasureLast(Random):
    """Shuffles as it would without the measure's tasks, which the real run does not have."""

    def shuffle(self, entries: Any) -> None:
        measuring: list[Any] = []
        others: list[Any] = []
        for entry in entries:
            task = entry.resumes()
            (measuring if task and task.get_context().get(IN_MEASURE) else others).append(entry)
        super().shuffle(others)
        entries[:] = others + measuring
