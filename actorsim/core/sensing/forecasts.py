"""Timers for conditions that are given as functions of time, as SLAM's predicates are.

A watch knows which attributes its pattern reads. A forecast does not, so its owner must call
`look_ahead` again after any event that may matter.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from math import inf, nextafter
from typing import Any

from actorsim.core.base import curves
from actorsim.core.base.curves import Moment
from actorsim_clock import kernel

# How many steps of `curves.changes` to take at once, as there may be no end to them.
LOOKAHEAD = 64


class Forecast:
    """Calls `on_change` when the answer of `holds_at` may have changed.

    `holds_at` is given a time, either as a number or as a `Curve`.
    """

    def __init__(
        self,
        clock: kernel.Clock,
        holds_at: Callable[[Any], object],
        on_change: Callable[[], object],
    ) -> None:
        self.clock = clock
        self.holds_at = holds_at
        self.on_change = on_change
        # The time of the next change, and the answer from then on.
        self.change = (inf, False)
        self.timer: kernel.Timer | None = None

    def holds(self, moment: Moment) -> bool:
        time = moment.time if moment.origin is None else moment.line(moment.origin, 1.0)
        return bool(self.holds_at(time))

    def holds_now(self) -> bool:
        now = self.clock.now
        truth = self.holds(Moment(now))
        if self.change == (now, not truth):
            # Two sides may touch between two floats, so count a tie as equality.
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
        """Set the timer for the next change from `truth`, or for an earlier time to look again."""
        self.cancel()
        now, due = self.clock.now, inf
        future = islice(curves.changes(self.holds, now, truth), LOOKAHEAD)
        try:
            for steps, (time, holds) in enumerate(future, 1):
                if holds is not truth:
                    self.change, due = (time, holds), time
                    break
                if time > horizon or steps == LOOKAHEAD:
                    # Just before, as a touch at the very start of a search is not found.
                    due = nextafter(time, -inf)
                    break
        except (ArithmeticError, ValueError) as error:
            raise curves.Unsolvable(f"it would fail at a time to come ({error})") from error
        if due < inf:
            self.timer = kernel.Timer(self.clock, self.on_change, lambda: False)
            self.timer.start(max(due, nextafter(now, inf)))
