"""The measures that users make: `Tally` for observations, and `Level` for a value over time."""

from __future__ import annotations

from collections.abc import Iterable
from math import nan

from actorsim.core.base import checks
from actorsim.core.base.handles import CheckedHandle
from actorsim.core.measures.readings import Readings
from actorsim.core.measures.statistics import Observations, Occupancy, checked_quantiles
from actorsim.core.measures.tables import RecordedObservations
from actorsim_clock.kernel import Handle, part, running


class Tally(CheckedHandle):
    """Statistics of separate observations, such as waits, from the end of the warm-up.

    Its metrics are `"<name>.mean"`, and likewise `std` (of a sample), `min`, `max` and `count`. It
    takes constant memory, unless it has `quantiles` or `record`.

    Args:
        name: The name of its metrics.
        quantiles: The quantiles to report, interpolated as numpy does. 0.9 gives `"<name>.p90"`.
        record: Whether to keep the observations, as a series and as a table of `t` and `value`.
    """

    __slots__ = ()

    def __init__(self, name: str, quantiles: Iterable[float] = (), *, record: bool = False) -> None:
        clock = running("Tally()")
        kind = RecordedObservations if record else Observations
        Handle.__init__(self, kind(clock, name, checked_quantiles(quantiles)))
        readings = part(clock, Readings)
        readings.register(name, self._state.report)
        readings.tallies.append(self._state)
        if record:
            self._state.start()

    def add(self, x: float) -> None:
        """Add the observation `x`, which must be a finite number."""
        self._state.for_write().add(checks.finite(x, "an observation"))

    @property
    def count(self) -> int:
        """How many observations there have been since the warm-up."""
        return int(self._state.for_read().count)

    @property
    def mean(self) -> float:
        """The mean of the observations since the warm-up, or NaN if there are none."""
        state = self._state.for_read()
        return float(state.mean) if state.count else nan


class Level(CheckedHandle):
    """Statistics of a value over time, such as a stock, from the end of the warm-up.

    It has the metrics of a `Tally`, weighted by time. Its `count` is of changes, and its `min` and
    `max` include values that lasted no time.

    Args:
        name: The name of its metrics.
        initial: The value that it starts with.
        record: Whether to keep the series of its values.
        quantiles: The quantiles to report, such as `[0.5, 0.9]`.
    """

    __slots__ = ()

    def __init__(
        self,
        name: str,
        initial: float = 0,
        record: bool = False,
        *,
        quantiles: Iterable[float] = (),
    ) -> None:
        clock = running("Level()")
        start = checks.finite(initial, "the initial value of a Level")
        Handle.__init__(self, Occupancy(clock, name, checked_quantiles(quantiles)))
        part(clock, Readings).register(name, self._state.report)
        self._state.start(start, record)

    def set(self, x: float) -> None:
        """Set the value from now on to `x`, which must be a finite number."""
        state = self._state.for_write()
        state.set(checks.finite(x, "the value of a Level"))
        if state.clock.sources:
            state.clock.announce(state)

    @property
    def value(self) -> float:
        """The value that was last set."""
        return float(self._state.for_read().value)
