"""Failures that nobody asks about. asyncio finds them as it frees things, at no fixed time."""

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
    # Only a reference with a callback is cleared before the finalisers in every version.
    references = {n: weakref.ref(clock.unclaimed[n], id) for n in numbers if n in clock.unclaimed}
    if not references:
        return
    found: dict[int, Any] = {}
    for number in references:
        Holder(found, number, clock.unclaimed.pop(number))
    gc.collect()
    for number, reference in references.items():
        task = found[number]
        if reference() is not None:
            clock.unclaimed[number] = task
        else:
            message = "Task exception was never retrieved"
            context = {"message": message, "exception": task.error, "future": task}
            clock.loop.call_exception_handler(context)


class Holder:
    """Garbage from the start, which hands its task back as it is collected.

    By then the weak references to the task are dead, unless somebody else can reach it.
    """

    def __init__(self, found: dict[int, Any], number: int, task: object) -> None:
        self.found, self.number, self.task, self.cycle = found, number, task, self

    def __del__(self) -> None:
        self.found[self.number] = self.task
