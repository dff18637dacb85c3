"""A facility is forked on first touch, so it replays the time since the rehearsal began."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

from actorsim_clock.kernel import Clock, State, Timer


class CatchingUp(State):
    """One for all facilities, since a fork may bring in others, whose timers mix with its own."""

    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        # During a replay: a heap of the timers, which are not yet on the clock.
        self.missed: list[tuple[float, float, int, Timer]] | None = None
        self.ties = count()

    def fork(self, clock: Clock) -> CatchingUp:
        return CatchingUp(clock)

    def start(self, timer: Timer, time: float) -> None:
        if self.missed is None:
            timer.start(time)
        else:
            heappush(self.missed, (max(time, self.clock.now), timer.set_at, next(self.ties), timer))

    def replay(self, take_over: Callable[[], object]) -> None:
        clock = self.clock
        assert clock.parent is not None
        began, outer = clock.parent.now, self.missed
        missed: list[tuple[float, float, int, Timer]] = []
        self.missed = missed
        try:
            clock.call_as_of(began, take_over)
            while missed and began < clock.now and missed[0][0] <= clock.now:
                time, _, _, timer = heappop(missed)
                clock.call_as_of(time, timer.fire)
        finally:
            self.missed = outer
        for time, _, _, timer in sorted(missed):
            self.start(timer, time)
