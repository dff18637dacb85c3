"""Letting time pass while an anyio cancel scope tries in vain to cancel its tasks.

A cancelled scope cancels its tasks again on each turn of the loop until they have left it. An
asyncio condition that is taking its lock back, or a task group that is waiting for its tasks,
shrugs that off. On a real loop time passes meanwhile; here the retry has to be put aside.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from actorsim_clock.engine import library_calls
from actorsim_clock.foreign import stock_tasks

if TYPE_CHECKING:
    from actorsim_clock.engine.clock import Clock
    from actorsim_clock.engine.timeline import Entry

TRIES = 50


def is_cancelled_scope(owner: Any) -> bool:
    """A method of such a scope that is scheduled with `call_soon` is its retry."""
    anyio = sys.modules.get("anyio")
    return anyio is not None and isinstance(owner, anyio.CancelScope) and owner.cancel_called


class Retries:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.instant = clock.now
        self.tries = 0
        self.aside: list[Entry] = []
        self.last_renewed: float | None = None

    def put_aside(self, retry: Entry) -> bool:
        """Keep `retry` back if it is in vain, and say whether it was."""
        clock = self.clock
        if self.instant != clock.now:
            self.instant, self.tries = clock.now, 0
        self.tries += 1
        # A look costs as much as there are tasks, so it is rare.
        if self.tries < TRIES + len(clock.tasks) // TRIES:
            return False
        if not all(map(library_calls.shrugs_off_cancellation, self.due_coroutines())):
            self.tries = 0
            return False
        self.aside.append(retry)
        if self.renew not in clock.checks:
            clock.check_after_instants(self.renew)
        return True

    def due_coroutines(self) -> list[Any]:
        due: list[Any] = [task for task in self.clock.tasks.values() if task.is_due()]
        for task in self.clock.loop.stock_tasks():
            if (future := stock_tasks.awaited_by(task)) is None or future.done():
                due.append(task)
        return [task.get_coro() for task in due]

    def renew(self) -> None:
        """Once in each instant, as a task may have moved on to a wait that can be cancelled."""
        if self.last_renewed != self.clock.now:
            self.last_renewed = self.clock.now
            self.tries = 0
            retries, self.aside = self.aside, []
            for retry in retries:
                self.clock.schedule(retry)
