"""Aggregates that are kept up to date, since a predicate reads them after every event."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from sortedcontainers import SortedList


class Total:
    """An aggregate to which each agent adds a share that changes only at its own events.

    `shares` has a function for each class of record, which gives None if the agent is no match.
    A reading costs only as much as the agents that are `stale`: those that had events since.
    """

    def __init__(
        self, name: str, is_real: bool, shares: Mapping[type, Callable[[Any], Any]]
    ) -> None:
        self.name = name
        self.is_real = is_real
        self.shares = shares
        self.stale: dict[object, None] = {}
        self.counted: dict[object, Any] = {}
        # Exact, so that it does not depend on the order of the changes.
        self.sum: int | Fraction = 0
        self.ordered: SortedList[float] | None = SortedList() if name in ("min", "max") else None

    def read(self, scan: Callable[[], Any]) -> Any:
        """`scan` works it out from all the agents, and decides what NaN or a failure means."""
        try:
            while self.stale:
                self.recount(next(reversed(self.stale)))
                self.stale.popitem()
            return self.value()
        except (ArithmeticError, ValueError):
            return scan()

    def recount(self, record: object) -> None:
        new, old = self.shares[type(record)](record), self.counted.get(record)
        if new == old:
            return
        # Fraction refuses NaN and infinities, before anything has changed.
        exact = Fraction if self.is_real else int
        self.sum += exact(new or 0) - exact(old or 0)
        if old is not None:
            del self.counted[record]
            if self.ordered is not None:
                self.ordered.remove(old)
        if new is not None:
            self.counted[record] = new
            if self.ordered is not None:
                self.ordered.add(new)

    def value(self) -> Any:
        if self.name == "exists":
            return bool(self.counted)
        if not self.counted and self.name not in ("count", "sum"):
            return math.nan
        if self.ordered is not None:
            return self.ordered[0 if self.name == "min" else -1]
        total = float(self.sum) if self.is_real else self.sum
        return total / len(self.counted) if self.name == "mean" else total
