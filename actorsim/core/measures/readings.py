"""The registry of a run's measures, gauges and series, from which its metrics come."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET

from actorsim.core.base.checks import not_async
from actorsim.core.log import records
from actorsim.core.log.values import plain, text
from actorsim.core.measures.series import Series
from actorsim_clock.kernel import Clock, State, add_note, part, running

# The note on an error of any other class that must end an experiment too.
UNFAIR_TO_OMIT = "An experiment ends at this error, as leaving the run out would bias its estimate."


class BadMeasure(ValueError):
    """A measure cannot work as it is set up. This ends an experiment, and not only one run."""


class Readings(State):
    def __init__(self, clock: Clock) -> None:
        super().__init__(clock)
        self.warmup = 0.0
        self.reporters: dict[str, Callable[[], Mapping[str, float]]] = {}
        self.tallies: list[Any] = []
        self.series: dict[str, Series] = {}
        # The run's step between samples, and callbacks for its end.
        self.every: float | None = None
        self.before_end: list[Callable[[], None]] = []
        self.gauges: dict[str, Callable[[], float]] = {}
        # For each measured attribute, those of its latest metrics that are shares of time.
        self.shares: dict[str, list[str]] = {}
        # The metrics of `rare`, which need an interval of their own.
        self.skewed: list[str] = []

    def fork(self, clock: Clock) -> Readings:
        """A rehearsal reports no metrics, so it never calls a real gauge."""
        return Readings(clock)

    def register(self, name: Any, report: Callable[[], Mapping[str, float]]) -> None:
        """Have `report` give metrics, by their full names, when the run ends."""
        if not isinstance(name, str) or not name:
            raise TypeError(f"a measure needs a name, such as 'wait', not {name!r}")
        if name in self.reporters:
            raise ValueError(
                f"this run already measures something called {name!r}. Create it once and pass "
                "it around, or give this one another name."
            )
        self.reporters[name] = report

    def series_of(self, name: str) -> Series:
        if name not in self.series:
            self.series[name] = Series()
        return self.series[name]

    def record(self, name: str, value: Any) -> None:
        series = self.series_of(name)
        series.add(self.clock.now, value)
        if self.clock.observer is not None:
            tally = series.kind == "tally" or UNSET
            self.clock.observer.add(records.Measure, None, (text(name), plain(value), tally))

    def sample(self) -> None:
        """Take the sample that `every=` asks for: read each gauge, and log the values."""
        clock = self.clock
        values = {name: reading(name, read, True) for name, read in self.gauges.items()}
        for name, value in values.items():
            self.series_of(name).add(clock.now, value)
        if values and clock.observer is not None:
            # A sample has no cause: the last event did not lead to it.
            cause = clock.cause
            clock.set_cause(-1)
            clock.observer.aside(records.Sample, None, (plain(values),))
            clock.set_cause(cause)

    def metrics(self) -> dict[str, float]:
        metrics: dict[str, float] = {}
        for report in list(self.reporters.values()):
            for name, value in report().items():
                if name in metrics:
                    raise ValueError(f"two measures both give the metric {name!r}: rename one")
                metrics[name] = float(value)
        return metrics


def end_warmup(clock: Clock) -> None:
    """Have tallies count from now on. They are the only measures whose figures a model can read."""
    readings: Readings = part(clock, Readings)
    readings.warmup = min(readings.warmup, clock.now)
    for tally in readings.tallies:
        tally.warmup = readings.warmup


def reading(name: str, read: Callable[[], Any], may_be_none: bool) -> Any:
    try:
        value = read()
    except Exception as error:
        add_note(error, f"in the gauge {name!r}")
        raise
    is_number = hasattr(value, "__float__") and not getattr(value, "shape", ())
    if not (is_number or (value is None and may_be_none)):
        raise TypeError(
            f"the gauge {name!r} must give one number, not a {type(value).__name__}. Give math.nan "
            "for no value, make a gauge for each number, or keep rows in a sim.Table."
        )
    return value


def gauge(name: str, read: Callable[[], float]) -> None:
    """Report a function's value at the end of the run as a metric.

    Args:
        name: The name of the metric, and of its series if the run has `every`.
        read: A function of no arguments that returns a number. At a sample it may return None.
    """
    readings: Readings = part(running("gauge()"), Readings)
    if not callable(not_async(read, f"the gauge {name!r}")):
        raise TypeError(f"the gauge {name!r} needs a function, as in lambda: ..., not {read!r}")
    readings.register(name, lambda: {name: reading(name, read, False)})
    readings.gauges[name] = read
    readings.series_of(name).kind = "samples"
