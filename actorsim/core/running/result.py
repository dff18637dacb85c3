"""`Run`: what is known about a run that has ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Generic, TypeVar

from actorsim.core.log.reading import Log
from actorsim.core.measures.series import Series, sample_times
from actorsim.core.messaging.network import MessageCounts
from actorsim_clock import Blocked, Gridlock
from actorsim_clock.kernel import suggestion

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
    gridlocks: list[Gridlock] = field(default_factory=list)

    @property
    def series_names(self) -> list[str]:
        return [name for name, series in self._series.items() if series.times]

    def series(self, name: str) -> tuple[list[float], list[Any]]:
        """The times and values of something recorded: each change, or each sample of `every`."""
        if name not in self._series:
            raise KeyError(
                f"no series {name!r} was kept; one needs record=True. "
                + suggestion(name, self._series)
            )
        series = self._series[name]
        if self._every is not None:
            return series.sampled(takewhile(self.now.__ge__, sample_times(self._every)))
        if not series.times:
            raise KeyError(f"{name!r} is sampled only if the run is given every=")
        return series.changes(self.now)
