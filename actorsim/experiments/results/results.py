"""`Results`: what an experiment found."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, Any, overload

from actorsim.core import FileKind, as_frame, import_extra, replacing
from actorsim.experiments.results import layout, report, rows
from actorsim.experiments.results.estimates import Estimate
from actorsim.experiments.results.record import Record
from actorsim.experiments.results.selection import Best, contenders
from actorsim.experiments.results.warmup import suggested_warmup

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Failure:
    """A replication that raised, or whose worker died. `error` is one line."""

    scenario: dict[str, Any]
    replication: int
    seed: int
    error: str
    traceback: str = field(repr=False)


class Results:
    """Name a scenario by its swept parameters, as in `estimate("wait.mean", servers=2)`.

    A named scenario is `scenario="more"`. Where several names are taken, `*` and `?` are wildcards.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self._plan = record.plan

    @property
    def scenarios(self) -> list[dict[str, Any]]:
        """The swept parameters of each scenario, and its name or else its row of the design."""
        return [self._plan.values_of(scenario) for scenario in self._plan.scenarios]

    @property
    def replications(self) -> int:
        """How many each scenario had, failures included; if interrupted, the most that any had."""
        return self._record.replications

    @property
    def metric_names(self) -> list[str]:
        return list(self._record.metrics)

    @property
    def series_names(self) -> list[str]:
        return list(self._record.series_names)

    @property
    def table_names(self) -> list[str]:
        return list(self._record.table_names)

    @property
    def warnings(self) -> dict[str, int]:
        """Each warning, and how many runs gave it."""
        return {each.text: each.runs for each in self._record.warnings}

    @property
    def failures(self) -> list[Failure]:
        return [
            Failure(
                self._plan.values_of(outcome.job.scenario),
                outcome.job.replication,
                outcome.job.seed,
                outcome.error,
                outcome.traceback,
            )
            for outcome in self._record.failed
        ]

    @property
    def gridlocked(self) -> list[tuple[dict[str, Any], int]]:
        """The scenario and the seed of each replication that ended with a gridlock."""
        jobs = [outcome.job for outcome in self._record.gridlocked]
        return [(self._plan.values_of(job.scenario), job.seed) for job in jobs]

    def estimate(self, metric: str, /, **scenario: Any) -> Estimate:
        """The mean of `metric` over the replications of one scenario."""
        self._record.check(metric, self._record.metrics)
        return self._record.estimate(metric, self._plan.find(scenario))

    def compare(
        self, metric: str, a: Mapping[str, Any] | str, b: Mapping[str, Any] | str, **within: Any
    ) -> Estimate:
        """The mean of a - b, over the seeds for which both scenarios gave `metric`.

        `within` has the swept parameters that the two have in common.
        """
        self._record.check(metric, self._record.metrics)
        sides = (self._plan.find(side, **within) for side in (a, b))
        return self._record.difference(metric, *sides)

    def best(self, metric: str, /, maximise: bool = False, **within: Any) -> Best:
        """The scenario with the least mean of `metric`, and the rivals that cannot be ruled out.

        With `maximise`, the greatest. `within` keeps to the scenarios that have those values.
        """
        record, plan = self._record, self._plan
        record.check(metric, record.metrics)
        first, *rivals = contenders(record, metric, maximise, plan.matching(within))
        estimate = record.estimate(metric, first)
        return Best(
            plan.arguments_of(first),
            list(map(plan.arguments_of, rivals)),
            estimate,
            plan.name_of(first),
            list(map(plan.name_of, rivals)),
        )

    def series(self, name: str, /, **scenario: Any) -> tuple[list[float], list[Estimate]]:
        """The sample times of `every`, and the estimate at each."""
        self._record.check_series(name)
        return self._record.series(name, self._plan.find(scenario))

    def suggest_warmup(self, series: str, /, **scenario: Any) -> float:
        """When the mean of `series` has settled, by MSER-5. A ValueError if it has not."""
        self._record.check_series(series)
        return suggested_warmup(self._record, series, self._plan.find(scenario))

    def table(self, name: str) -> pandas.DataFrame:
        """The rows of every run's `Table` of that name, with their scenario and replication."""
        self._record.check(name, self._record.table_names, "table")
        return as_frame(rows.joined_table(self._record, name))

    def estimates(self, *metrics: str) -> pandas.DataFrame:
        """A row for each scenario's estimate of each of `metrics`, or else of the main ones."""
        record, plan = self._record, self._plan
        found = [
            [metric, *plan.columns_of(each).values(), *astuple(record.estimate(metric, each))]
            for metric in record.select(metrics, record.metrics) or record.main_metrics
            for each in plan.scenarios
        ]
        taken = ["metric", *report.COLUMNS]
        swept = [f"param.{name}" if name in taken else name for name in plan.columns_of(0)]
        frames = import_extra("pandas", "frames")
        frame: pandas.DataFrame = frames.DataFrame(found, columns=["metric", *swept, *taken[1:]])
        return frame

    def summary(self, *metrics: str, compare: str | None = None) -> str:
        """Tables of estimates and of paired differences, for `metrics` or else the main ones.

        With `compare`, a swept parameter, the differences are within each level of the others.
        """
        self._plan.baseline_of(0, compare)
        names = self._record.select(metrics, self._record.metrics)
        parts = report.summary(self._record, names, compare)
        return layout.as_text([*parts, *self._warning_notes()])

    def plot(self, *names: str) -> Figure:
        """A matplotlib figure with a panel for each metric and series, or for those named."""
        import_extra("matplotlib", "plot")
        from actorsim.experiments.results.plots import draw

        return draw(self._record, names)

    def to_pandas(self) -> pandas.DataFrame:
        """One row for each replication of each scenario."""
        frames = import_extra("pandas", "frames")
        headings = rows.headings(self._record)
        frame: pandas.DataFrame = frames.DataFrame(rows.rows(self._record), columns=headings)
        return frame

    @overload
    def to_csv(self, path: None = None) -> str: ...
    @overload
    def to_csv(self, path: str | os.PathLike[str]) -> None: ...
    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write the rows of `to_pandas` to `path`, or else return them as text."""
        text = rows.as_csv(self._record)
        if path is None:
            return text
        with replacing(path, FileKind.ROWS) as draft:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
        return None

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return layout.as_html([*report.summary(self._record), *self._warning_notes()])

    def _warning_notes(self) -> list[str]:
        return [f"Warning: {each}" for each in self._record.warnings]
