"""Following a condition between events, when it is a function of time and no pattern."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from math import inf, nextafter
from typing import Any

from actorsim.core.base import curves
from actorsim.core.base.curves import Moment
from actorsim_clock import kernel


class Forecast:
    """`holds_at` takes a time, or the curve of time. `ring` is called when it may have changed."""

    def __init__(
        self, clock: kernel.Clock, holds_at: Callable[[Any], object], ring: Callable[[], object]
    ) -> None:
        self.clock = clock
        self.holds_at = holds_at
        self.ring = ring
        self.change = (inf, False)
        self.timer: kernel.Timer | None = None

    def holds(self, moment: Moment) -> bool:
        time = moment.time if moment.origin is None else moment.line(moment.origin, 1.0)
        return bool(self.holds_at(time))

    def holds_now(self) -> bool:
        now = self.clock.now
        truth = self.holds(Moment(now))
        if self.change == (now, not truth):
            # No float need be the time at which two sides touch.
            try:
                return self.holds(Moment(now, now))
            except curves.Unsolvable:
                pass
        return truth

    def cancel(self) -> None:
        if self.timer is not None:
            self.timer.cancel()
        self.change, self.timer = (inf, False), None

    def look_ahead(self, truth: bool, horizon: float = inf) -> None:
        """Ring at the next change from `truth`, or earlier, at a time to look further."""
        self.cancel()
        now, due = self.clock.now, inf
        future = islice(curves.changes(self.holds, now, truth), curves.LOOKAHEAD)
        try:
            for steps, (time, holds) in enumerate(future, 1):
                if holds is not truth:
                    self.change, due = (time, holds), time
                    break
                if time > horizon or steps == curves.LOOKAHEAD:
                    # Just before, as a touch at the very start of a search is not found.
                    due = nextafter(time, -inf)
                    break
        except (ArithmeticError, ValueError) as error:
            raise curves.Unsolvable(f"it would fail at a time to come ({error})") from error
        if due < inf:
            self.timer = kernel.Timer(self.clock, self.ring, lambda: False)
            self.timer.start(max(due, nextafter(now, inf)))
