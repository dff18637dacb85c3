"""`Run`: what is known about a run that has ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from actorsim.core.log.reading import Log
from actorsim.core.measures.selection import matching
from actorsim.core.measures.series import Series, sample_times
from actorsim.core.measures.tables import Columns, as_frame
from actorsim.core.messaging.network import MessageCounts
from actorsim_clock import Blocked, Gridlock
from actorsim_clock.kernel import suggestion

if TYPE_CHECKING:
    import pandas

T = TypeVar("T", covariant=True)


@dataclass(frozen=True, eq=False)
class Run(Generic[T]):
    """The results of a run that has ended. In a notebook, a logged run shows its replay.

    Attributes:
        value: What the model returned, or None if the run ended first.
        now: The time at which the run ended.
        seed: The seed of its random streams.
        metrics: The figures of every measure by name, with NaN where there is no data.
        blocked: The tasks that were waiting for something that nothing scheduled would bring. It
            may also list one in `asyncio.gather`, a task group or an asyncio timeout that would
            have gone on after `until`.
        gridlocks: The circles of tasks that were waiting for each other.
        messages: The count of every copy of every message. Its `addressed` is the sum of
            `received`, `in_mailbox`, `in_flight` and `dropped`, which is a dict by reason.
        log: The run's `Log`, or None if it was not logged.
    """

    value: T
    now: float
    seed: int
    metrics: dict[str, float]
    blocked: list[Blocked]
    messages: MessageCounts
    log: Log | None = field(repr=False)
    _series: dict[str, Series] = field(repr=False)
    _every: float | None = field(repr=False)
    gridlocks: list[Gridlock]
    _tables: dict[str, Columns] = field(repr=False)
    _shares: dict[str, list[str]] = field(repr=False)
    _skewed: list[str] = field(repr=False)

    @property
    def series_names(self) -> list[str]:
        """The names of the series that have values."""
        return [name for name, series in self._series.items() if series.times]

    def series(self, name: str) -> tuple[list[float], list[Any]]:
        """Return the times and values of a recorded series, warm-up included.

        There is a point for each change, and for a linear attribute one for each change of rate, so
        that straight lines join them. If the run had `every`, the points are its samples instead.

        Args:
            name: One of `series_names`, such as `"till.queue"` or `"Robot-1.charge"`.

        Raises:
            KeyError: No such series was kept.
        """
        series = self._kept(name)
        if self._every is not None:
            return series.sampled(takewhile(self.now.__ge__, sample_times(self._every)))
        return series.changes(self.now)

    def _kept(self, name: str) -> Series:
        if name not in self._series:
            raise KeyError(
                f"no series {name!r} was kept; one needs record=True. "
                + suggestion(name, self._series)
            )
        series = self._series[name]
        if series.kind == "samples" and self._every is None:
            raise KeyError(f"{name!r} is sampled only if the run is given every=")
        return series

    def _matching(self, pattern: str) -> dict[str, Series]:
        if not isinstance(pattern, str):
            raise TypeError(
                f"a series is named by text, as in plot('desk.queue', '*.fuel'), not by {pattern!r}"
            )
        names = [] if pattern in self._series else matching(pattern, self.series_names)
        return {name: self._kept(name) for name in names or [pattern]}

    @property
    def table_names(self) -> list[str]:
        """The names that `table` and `columns` take."""
        return list(self._tables)

    def table(self, name: str) -> pandas.DataFrame:
        """Return a table's rows as a pandas DataFrame, which needs the `frames` extra.

        Args:
            name: The name of a `Table`, or of a `Tally` with `record=True`.

        Raises:
            KeyError: No such table was kept.
        """
        return as_frame(self.columns(name))

    def columns(self, name: str) -> dict[str, list[Any]]:
        """Return the table `name` as a dict of lists, with None where a row had no such column."""
        if name not in self._tables:
            raise KeyError(
                f"no table {name!r} was kept; one needs a Table, or a Tally with record=True. "
                + suggestion(name, self._tables)
            )
        return {column: list(values) for column, values in self._tables[name].items()}


def shares_in(run: Run[Any]) -> dict[str, list[str]]:
    """For each measured attribute, its metrics that are shares. Any other value's share was 0."""
    return run._shares


def skewed_in(run: Run[Any]) -> tuple[str, ...]:
    """The metrics that are weighted estimates of a small chance."""
    return tuple(run._skewed)
