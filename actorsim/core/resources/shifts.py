"""A resource's capacity, as a function of time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate, pairwise
from math import inf
from typing import Any

from actorsim.core.base.checks import finite, not_negative, whole

EXAMPLE = "as in schedule([(0, 3), (480, 1)], period=1440)"


class Shifts:
    """The changes are numbered from 0 on, through every period. It never changes."""

    def __init__(self, given: Any, period: float | None, preempt: bool) -> None:
        pairs = list(given.items() if isinstance(given, Mapping) else as_pairs(given))
        if not pairs:
            raise ValueError(f"schedule() needs at least one shift, {EXAMPLE}")
        self.starts = [
            finite(not_negative(t, "a shift's start"), "a shift's start") for t, _ in pairs
        ]
        self.capacities = [whole(capacity, "a shift's capacity") for _, capacity in pairs]
        # The least and the most capacity from each change on, and none after the last.
        self.least = [*accumulate(reversed(self.capacities), min, initial=inf)][::-1]
        self.most = [*accumulate(reversed(self.capacities), max, initial=0)][::-1]
        self.period = None if period is None else finite(period, "period")
        self.preempt = preempt
        if any(later <= earlier for earlier, later in pairwise(self.starts)):
            raise ValueError(
                f"each shift must start later than the last, not at {self.starts}. "
                f"Give times and not durations, {EXAMPLE}."
            )
        if self.period is not None and self.period <= self.starts[-1]:
            raise ValueError(
                f"the period of {self.period:g} must be longer than the last shift's start, "
                f"{self.starts[-1]:g}. Each shift lasts until the next, {EXAMPLE}."
            )

    def time_of(self, change: int) -> float:
        rounds, place = divmod(change, len(self.starts))
        if self.period is None:
            return inf if rounds else self.starts[place]
        # In decimal, so that the third period of 0.1 ends at 0.3 and not a hair after it.
        return float(rounds * Fraction(repr(self.period)) + Fraction(repr(self.starts[place])))

    def capacity_of(self, change: int) -> Any:
        return self.capacities[change % len(self.capacities)]

    def next_after(self, time: float) -> int:
        """The number of the first change that is later than `time`."""
        rounds = 1 if self.period is None else int(time // self.period) + 2
        return bisect_right(range(rounds * len(self.starts)), time, key=self.time_of)

    def least_from(self, change: int) -> Any:
        return self.least[change if self.period is None else 0]

    def most_from(self, change: int) -> Any:
        return self.most[change if self.period is None else 0]


def as_pairs(given: Any) -> list[tuple[Any, Any]]:
    try:
        if isinstance(given, Iterable) and not isinstance(given, str):
            return [(start, capacity) for start, capacity in given]
    except (TypeError, ValueError):
        pass
    raise TypeError(f"schedule() takes pairs of a time and a capacity, {EXAMPLE}, not {given!r}")
