"""Telling an exception handler of the failed tasks that nobody can ask about any more.

asyncio does that when it frees a task, at no fixed time. We ask the collector at a fixed time.
"""

from __future__ import annotations

import gc
import weakref
from typing import Any

from actorsim_clock.engine.clock import Clock


def is_collecting() -> bool:
    """Whether the garbage collector is at work: asked to collect, it then finds nothing."""
    cycle: list[Any] = []
    cycle.append(cycle)
    del cycle
    return gc.collect(0) == 0


def tell_handler(clock: Clock, numbers: list[int]) -> None:
    """Of these failed tasks, give the loop's exception handler those that nobody can reach."""
    failed = clock.failures.unretrieved
    # Only a reference with a callback is cleared before the finalisers in every version.
    references = {n: weakref.ref(failed[n], id) for n in numbers if n in failed}
    if not references:
        return
    found: dict[int, Any] = {}
    for number in references:
        Resurrector(found, number, failed.pop(number))
    gc.collect()
    for number, reference in references.items():
        task = found[number]
        if reference() is not None:
            failed[number] = task
        else:
            message = "Task exception was never retrieved"
            context = {"message": message, "exception": task.error, "future": task}
            clock.loop.call_exception_handler(context)


class Resurrector:
    """An unreachable cycle that holds a task, and whose finaliser puts the task in `found`.

    The collector clears weak references to the task first, unless something else refers to it.
    """

    def __init__(self, found: dict[int, Any], number: int, task: object) -> None:
        self.found, self.number, self.task, self.cycle = found, number, task, self

    def __del__(self) -> None:
        self.found[self.number] = self.task
