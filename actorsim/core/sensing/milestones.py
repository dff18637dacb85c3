"""Milestones: whether a condition ever holds in a run, and its first-passage time."""

from __future__ import annotations

from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import Any

from actorsim.core.base import curves, varying
from actorsim.core.measures.readings import Readings
from actorsim.core.query.patterns import Query
from actorsim.core.sensing.forecasts import Forecast
from actorsim.core.sensing.tracking import tracker_of
from actorsim.core.sensing.truth import truth_of
from actorsim.core.sensing.watches import MatchWatcher, subject_of
from actorsim_clock import kernel


def metrics_of(name: str, time: float | None) -> dict[str, float]:
    if time is None:
        return {f"{name}.reached": 0.0}
    return {f"{name}.reached": 1.0, f"{name}.time": time}


class PatternMilestone(MatchWatcher):
    """The time of a pattern's first match. Waiting for it does not keep the run going."""

    is_awaited = False
    time: float | None = None

    def conclude(self) -> None:
        if self.failure is not None:
            self.clock.fail(self.failure)
        else:
            self.time = self.clock.now


class PolledMilestone:
    """A milestone whose function is tried after each instant with events.

    While the function reads a value that is changing, it is also tried at samples and at the end.
    """

    advice = (
        "For the exact time, give milestone() a pattern, such as Drone.where(it.fuel < 50) or "
        "Robot.where().within(5, of=dock)."
    )

    def __init__(self, name: str, holds: Callable[[], object]) -> None:
        self.clock = kernel.running("milestone()")
        self.name = name
        self.holds = holds
        self.time: float | None = None
        self.is_changing = self.has_warned = False
        readings: Readings = kernel.part(self.clock, Readings)
        readings.register(name, self.metrics)
        readings.at_samples.append(self.sample)
        self.clock.check_after_instants(self.check)

    def check(self) -> None:
        if self.time is not None:
            return
        varying.NOTICED[self.clock] = False
        try:
            if self.is_met():
                self.time = self.clock.now
        finally:
            self.is_changing = varying.NOTICED.pop(self.clock)
        if self.is_changing and self.time is None:
            self.warn()

    def is_met(self) -> bool:
        return truth_of(self.holds(), "milestone", self.name)

    def warn(self) -> None:
        if not self.has_warned:
            self.has_warned = True
            kernel.warn(
                f"{self.name!r} depends on values that change between events, but is tried only at "
                f"events, at samples and at the end, so it may miss a moment. {self.advice}"
            )

    def sample(self) -> None:
        if self.is_changing:
            self.check()

    def metrics(self) -> dict[str, float]:
        # The answer is not kept, so that a look at the metrics in mid-run changes nothing.
        holds_now = self.time is None and self.is_changing and self.is_met()
        return metrics_of(self.name, self.clock.now if holds_now else self.time)


class SolvedMilestone(PolledMilestone):
    """A milestone whose time is solved for between events, where its form allows.

    `holds_at` is as for a `Forecast`. `explaining()` is a context manager round each evaluation
    at the present time, which can say where an error came from.
    """

    def __init__(
        self, name: str, holds_at: Callable[[Any], object], explaining: Callable[[], Any]
    ) -> None:
        super().__init__(name, self.holds_now)
        self.explaining = explaining
        # The timer need do nothing: it makes an instant, after which `check` is called.
        self.forecast = Forecast(self.clock, holds_at, lambda: None)

    def holds_now(self) -> bool:
        with self.explaining():
            return self.forecast.holds_now()

    def check(self) -> None:
        if self.time is not None:
            return
        self.is_changing = False
        if self.holds_now():
            self.time = self.clock.now
            self.forecast.cancel()
            return
        try:
            self.forecast.look_ahead(False, self.clock.next_time())
        except curves.Unsolvable as error:
            self.is_changing, self.advice = True, f"It cannot be solved for, as {error}."
            self.warn()


def milestone(name: str, holds: Query | Callable[[], object]) -> None:
    """Give the metrics "<name>.reached" and "<name>.time".

    For a pattern, that is the exact time of its first match. A function is tried after each
    instant with events.
    """
    if isinstance(holds, Query):
        clock = kernel.running("milestone()")
        watcher = PatternMilestone(clock, subject_of(holds, "milestone()"), True)

        def metrics() -> dict[str, float]:
            tracker_of(clock).update()
            return metrics_of(name, watcher.time)

        kernel.part(clock, Readings).register(name, metrics)
        watcher.start("any")
    elif callable(holds) and not (isinstance(holds, type) or iscoroutinefunction(holds)):
        PolledMilestone(name, holds)
    else:
        raise TypeError(
            f"milestone() takes a pattern, such as Drone.where(it.fuel < 50), or a function "
            f"that is not async, not {holds!r}"
        )
