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
    """`value` is what the model returned, or None if `until` or `stop()` came first.

    `log` is None unless the run was logged.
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
        """The times and values of something recorded: each change, or each sample of `every`."""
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
        """The rows of a `Table`, or of a `Tally` that records, each with its time `t`."""
        return as_frame(self.columns(name))

    def columns(self, name: str) -> dict[str, list[Any]]:
        """As `table`, in plain lists."""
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
