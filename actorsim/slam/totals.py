"""Incremental aggregates. A predicate is read after every event, so a scan would be too slow."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from sortedcontainers import SortedList

from actorsim.core import Forecast, Unsolvable, dismiss
from actorsim_clock import now


class Total:
    """An aggregate to which each agent's contribution changes only at that agent's events.

    `contributions` has a function for each class of record, which gives None if the agent does not
    match. A reading recounts only the `stale` agents, which have had events since the last reading.
    """

    def __init__(
        self, name: str, is_real: bool, contributions: Mapping[type, Callable[[Any], Any]]
    ) -> None:
        self.name = name
        self.is_real = is_real
        self.contributions = contributions
        self.stale: dict[object, None] = {}
        self.counted: dict[object, Any] = {}
        # The sum is exact, so that it does not depend on the order of the changes.
        self.sum: int | Fraction = 0
        self.ordered: SortedList[float] | None = SortedList() if name in ("min", "max") else None

    def read(self, scan: Callable[[], Any]) -> Any:
        """The aggregate's value. On NaN, infinity or a failure, `scan` computes it afresh."""
        try:
            while self.stale:
                record = self.stale.popitem()[0]
                try:
                    self.recount(record)
                except BaseException:
                    self.stale[record] = None
                    raise
            return self.value()
        except (ArithmeticError, ValueError, Unsolvable) as error:
            dismiss(error)
            return scan()

    def contribution_of(self, record: object) -> Any:
        return self.contributions[type(record)](record)

    def recount(self, record: object) -> None:
        new, old = self.contribution_of(record), self.counted.get(record)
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


class TimedTotal(Total):
    """A total that agents also join and leave between events, at times that are solved for.

    Each of `conditions` takes a record and a time. Only an agent that meets its condition
    contributes.
    """

    def __init__(self, name: str, is_real: bool, contributions: Any, conditions: Any) -> None:
        super().__init__(name, is_real, contributions)
        self.conditions: Mapping[type, Callable[[Any, Any], Any]] = conditions
        self.forecasts: dict[object, Forecast] = {}

    def contribution_of(self, record: object) -> Any:
        forecast = self.forecasts.get(record)
        if forecast is None:
            condition = self.conditions[type(record)]
            mark_stale = partial(self.stale.setdefault, record)
            forecast = Forecast(lambda: condition(record, now()), mark_stale)
            self.forecasts[record] = forecast
        matches = forecast.update()
        return super().contribution_of(record) if matches else None
