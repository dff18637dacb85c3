"""Running statistics of observations, and of a value over time."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from itertools import accumulate
from math import inf, nan, sqrt
from typing import Any, Self

from actorsim.core.measures.readings import Readings
from actorsim_clock import kernel


def checked_quantiles(quantiles: Any) -> tuple[float, ...]:
    shares = tuple(quantiles) if isinstance(quantiles, Iterable) else (quantiles,)
    for share in shares:
        if not isinstance(share, int | float) or not 0 <= share <= 1:
            raise ValueError(
                f"a quantile is a number from 0 to 1, not {share!r}: for the median and the "
                "90th percentile, pass quantiles=(0.5, 0.9)"
            )
    return shares


class Moments(kernel.State):
    """A weighted mean and variance by Welford's update, which loses no digits to a large mean."""

    def __init__(self, clock: kernel.Clock, name: str, quantiles: tuple[float, ...]) -> None:
        kernel.State.__init__(self, clock)
        self.name = name
        self.quantiles = quantiles
        self.warmup: float = kernel.part(clock, Readings).warmup
        self.count = 0
        self.weight = self.mean = self.squares = 0.0
        self.low, self.high = inf, -inf

    def describe(self) -> str:
        return f"the measure {self.name!r}"

    def fork(self, clock: kernel.Clock) -> Self:
        """A fork keeps no history, so that a long run makes no rehearsal slower."""
        twin = type(self)(clock, self.name, ())
        twin.warmup, twin.count, twin.weight = self.warmup, self.count, self.weight
        twin.mean, twin.squares, twin.low, twin.high = self.mean, self.squares, self.low, self.high
        twin.handle = self.handle
        return twin

    def frozen(self, freezing: kernel.Freezing) -> Self:
        return self.fork(self.clock)

    def weigh_in(self, value: float, weight: float) -> None:
        self.weight += weight
        step = value - self.mean
        self.mean += step * (weight / self.weight)
        self.squares += weight * step * (value - self.mean)

    def extend_range(self, value: float) -> None:
        if value < self.low:
            self.low = value
        if value > self.high:
            self.high = value

    def quantile(self, share: float) -> float:
        raise NotImplementedError

    def summary(self, degrees: float) -> dict[str, float]:
        seen = self.low <= self.high
        figures = {
            "mean": self.mean if self.weight else nan,
            "std": sqrt(max(self.squares, 0.0) / degrees) if degrees > 0 else nan,
            "min": self.low if seen else nan,
            "max": self.high if seen else nan,
            "count": self.count,
        }
        for share in self.quantiles:
            figures[f"p{100 * share:.10g}"] = self.quantile(share) if self.weight else nan
        return {f"{self.name}.{figure}": value for figure, value in figures.items()}


class Observations(Moments):
    """Observations of equal weight. They are kept only if quantiles are wanted."""

    def __init__(self, clock: kernel.Clock, name: str, quantiles: tuple[float, ...]) -> None:
        Moments.__init__(self, clock, name, quantiles)
        self.kept: Any = array("d") if quantiles else ()

    def add(self, value: float) -> None:
        if self.clock.now >= self.warmup:
            self.count += 1
            self.weigh_in(value, 1.0)
            self.extend_range(value)
            if self.quantiles:
                self.kept.append(value)

    def quantile(self, share: float) -> float:
        """Interpolated between the two nearest observations, as numpy does by default."""
        place = share * (self.count - 1)
        below, above = self.kept[int(place)], self.kept[min(int(place) + 1, self.count - 1)]
        return float(below + (above - below) * (place - int(place)))

    def report(self) -> dict[str, float]:
        if self.quantiles:
            self.kept = array("d", sorted(self.kept))
        return self.summary(self.count - 1)


class Occupancy(Moments):
    """Time-weighted statistics of a value that holds until it is next set."""

    announces_changes = True

    def __init__(self, clock: kernel.Clock, name: str, quantiles: tuple[float, ...]) -> None:
        Moments.__init__(self, clock, name, quantiles)
        self.value = 0.0
        self.since = clock.now
        self.time_at: dict[float, float] = {}
        self.recorded: Readings | None = None

    def start(self, value: float, record: bool) -> Self:
        self.value = float(value)
        if record:
            self.recorded = readings = kernel.part(self.clock, Readings)
            readings.record(self.name, value)
        return self

    def fork(self, clock: kernel.Clock) -> Self:
        twin = Moments.fork(self, clock)
        twin.value, twin.since = self.value, self.since
        return twin

    def count_time(self) -> None:
        now = self.clock.now
        held = now - max(self.since, self.warmup)
        if held > 0:
            self.weigh_in(self.value, held)
            if self.quantiles:
                self.time_at[self.value] = self.time_at.get(self.value, 0.0) + held
        if held > 0 or self.since >= self.warmup:
            self.extend_range(self.value)
        self.since = now

    def set(self, value: float) -> None:
        number = float(value)
        if number == self.value:
            return
        self.count_time()
        self.value = number
        self.count += self.clock.now >= self.warmup
        if self.recorded is not None:
            self.recorded.record(self.name, value)

    def up_to_now(self) -> Self:
        """A copy that counts the time until now. Counting it here would change later rounding."""
        twin = self.fork(self.clock)
        twin.quantiles, twin.time_at = self.quantiles, dict(self.time_at)
        twin.count_time()
        return twin

    def area(self) -> float:
        """The integral of the value over time, since the warm-up."""
        total = self.up_to_now()
        return total.mean * total.weight

    def quantile(self, share: float) -> float:
        """The least value that was not exceeded for that share of the time."""
        levels = sorted(self.time_at)
        totals = list(accumulate([self.time_at[level] for level in levels]))
        return levels[sum([total < share * totals[-1] for total in totals])]

    def report(self) -> dict[str, float]:
        total = self.up_to_now()
        return total.summary(total.weight)
