"""A timer that keeps the run going only while it matters, such as the next change of shift."""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from actorsim_clock.engine.clock import Clock
from actorsim_clock.engine.timeline import Entry


class Timer(Entry):
    """Calls `action` once, if the run lasts that long.

    When nothing else is scheduled, the run is idle unless `is_needed()`. The timeline therefore
    counts a timer among its dead entries, and the clock asks the timers before it gives up.
    """

    # Whether it fires before everything else in its instant, even under `shuffle`.
    goes_first = False

    def __init__(
        self, clock: Clock, action: Callable[[], object], is_needed: Callable[[], object]
    ) -> None:
        Entry.__init__(self)
        self.clock = clock
        self.action = action
        self.is_needed = is_needed
        self.is_cancelled = False

    def __repr__(self) -> str:
        return f"a timer of {getattr(self.is_needed, '__self__', 'the run')}"

    def start(self, time: float) -> None:
        if not self.is_cancelled:
            self.clock.schedule_at(time, self)
            if self.clock.now < time < inf:
                self.clock.timeline.timers[self] = None
                self.clock.timeline.dead += 1

    def cancel(self) -> None:
        self.is_cancelled = True
        if self in self.clock.timeline.timers:
            del self.clock.timeline.timers[self]
            self.clock.timeline.dead -= 1
        self.clock.discard(self)

    def fire(self) -> None:
        if not self.is_cancelled:
            self.cancel()
            self.action()
