"""`arrivals`: a non-homogeneous Poisson process with a piecewise-constant, repeating rate."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from math import inf
from random import Random
from typing import Self

from actorsim.core.base.checks import finite, in_order, not_negative
from actorsim_clock import rng, sleep_until
from actorsim_clock.kernel import Clock, Handle, State, running


class Process(State):
    """Draws by inversion: arrivals have rate 1 on the scale of the count `expected` since t=0."""

    def __init__(
        self, clock: Clock, rates: tuple[float, ...], every: float, stream: Random
    ) -> None:
        State.__init__(self, clock)
        self.rates, self.every, self.stream = rates, every, stream
        self.expected_by = tuple(accumulate([rate * every for rate in rates], initial=0.0))
        steps, within = divmod(clock.now, every)
        cycles, step = divmod(int(steps), len(rates))
        self.expected = cycles * self.expected_by[-1] + self.expected_by[step]
        self.expected += rates[step] * within
        self.last = clock.now
        self.due: float | None = None

    def describe(self) -> str:
        return "arrivals()"

    def next_time(self) -> float:
        if self.due is None:
            self.expected += self.stream.expovariate(1)
            self.due = max(self.time_of(self.expected), self.last)
        return self.due

    def time_of(self, expected: float) -> float:
        rates, expected_by = self.rates, self.expected_by
        if not expected_by[-1]:
            return inf
        cycles, rest = divmod(expected, expected_by[-1])
        step = bisect_right(expected_by, rest) - 1
        return (cycles * len(rates) + step) * self.every + (rest - expected_by[step]) / rates[step]


class Arrivals(Handle):
    __slots__ = ()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> float:
        process: Process = self._state.for_write()
        # Another task that shares this iterator may take the arrival first.
        while (due := process.next_time()) > process.clock.now:
            await sleep_until(due)
        if due < process.clock.now:
            raise RuntimeError(
                f"the arrival at t={due:.10g} was missed, as the loop over arrivals() was waiting "
                "for something else. Start each arrival's work with sim.spawn(), and do not await "
                "it. To begin later, call arrivals() later."
            )
        process.last, process.due = due, None
        return due


def arrivals(rates: float | Iterable[float], every: float = 60, name: str = "arrivals") -> Arrivals:
    """Return an async iterator that waits for each arrival of a Poisson process.

    It gives the time of each. Spawn the work of each arrival, since the loop must be ready for the
    next.

    Args:
        rates: The mean number of arrivals per unit of time, or a list of such rates, which follow
            each other from t=0 and then repeat.
        every: How long each rate of the list lasts.
        name: The name of the `rng` stream that it draws from.

    Raises:
        RuntimeError: The loop's body was still waiting when the next arrival was due.
    """
    given = in_order(rates, "the rates") if isinstance(rates, Iterable) else [rates]
    profile = tuple([not_negative(finite(rate, "a rate"), "a rate") for rate in given])
    if finite(every, "every") <= 0:
        raise ValueError(f"every is how long each rate lasts, and must be above 0, not {every!r}")
    return Arrivals(Process(running("arrivals()"), profile, float(every), rng(name)))
