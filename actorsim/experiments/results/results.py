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
    """What an experiment found. It prints as its `summary`, and shows as tables in a notebook.

    Choose a scenario by its parameters, as in `estimate("wait.mean", servers=2)`, by its name, as
    in `scenario="more"`, or by its row in a design, as in `scenario=3`. A choice that does not fit
    exactly one scenario raises `ValueError`, and an unknown metric raises `KeyError`.

    Methods that take several names accept the wildcards `*` and `?`. With no names they give the
    main metrics, which leave out each measure's `.std`, `.min`, `.max` and `.count`.

    Frames need the `frames` extra. They have a column for each parameter that varies, with the
    prefix `param.` if its name is taken.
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
        """The runs of each scenario, failures included. After Ctrl-C, the most that any had."""
        return self._record.replications

    @property
    def metric_names(self) -> list[str]:
        """The name of every metric that any replication gave."""
        return list(self._record.metrics)

    @property
    def series_names(self) -> list[str]:
        """The names that `series` takes. There are none unless `every` was given."""
        return list(self._record.series_names)

    @property
    def table_names(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._record.table_names)

    @property
    def warnings(self) -> dict[str, int]:
        """Each warning, and how many runs gave it. Those that differ only in numbers are one."""
        return {each.text: each.runs for each in self._record.warnings}

    @property
    def failures(self) -> list[Failure]:
        """The replications that raised, or whose worker died.

        Each has `scenario`, `replication`, `seed`, `error` and `traceback`. To repeat one, give
        `run` its seed and the same settings. For a task group, `error` is the first inside it.
        """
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
        """The scenario and seed of each run that ended in a gridlock. Estimates include them."""
        jobs = [outcome.job for outcome in self._record.gridlocked]
        return [(self._plan.values_of(job.scenario), job.seed) for job in jobs]

    def estimate(self, metric: str, /, **scenario: Any) -> Estimate:
        """Estimate the mean of a metric in one scenario.

        For a milestone, `NAME.reached` is the probability of reaching it, and `NAME.time` is over
        the replications that did.

        Args:
            metric: The metric's name.
            **scenario: The values that choose the scenario.
        """
        self._record.check(metric, self._record.metrics)
        return self._record.estimate(metric, self._plan.find(scenario))

    def compare(
        self, metric: str, a: Mapping[str, Any] | str, b: Mapping[str, Any] | str, **within: Any
    ) -> Estimate:
        """Estimate a - b, from the differences for each seed at which both gave the metric.

        Args:
            metric: The metric's name.
            a: A scenario's name, or a dict of the values that choose it.
            b: The scenario to subtract, given likewise.
            **within: The values that the two have in common.
        """
        self._record.check(metric, self._record.metrics)
        sides = (self._plan.find(side, **within) for side in (a, b))
        return self._record.difference(metric, *sides)

    def best(self, metric: str, /, maximise: bool = False, **within: Any) -> Best:
        """Find the scenario with the least mean of a metric, and the rivals not ruled out.

        The method is subset selection on paired samples (Nelson and others, 2001). Of k scenarios
        at 95%, one is ruled out if another beats it in a one-sided test at 5% / (k - 1). A
        scenario in which the metric is ever missing can neither be the best nor be ruled out.

        Args:
            metric: The metric's name.
            maximise: Whether to look for the greatest mean instead.
            **within: Only the scenarios with these values take part.

        Raises:
            ValueError: No scenario has the metric in every replication.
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
        """Give the sample times of `every`, and an estimate of a series at each.

        A replication that has ended is missing from later times, so set `until`.

        Args:
            name: A recorded series of numbers, a gauge or a SLAM measure. For a milestone,
                `NAME.reached` is the probability of having reached it by each time.
            **scenario: The values that choose the scenario.
        """
        self._record.check_series(name)
        return self._record.series(name, self._plan.find(scenario))

    def suggest_warmup(self, series: str, /, **scenario: Any) -> float:
        """Give the time by which a series has settled, to pass as `warmup`.

        The method is MSER-5 on the mean over replications: of the batches of five samples, it
        drops as many of the first half as leave the least standard error. For a model with a daily
        cycle, make `every` a whole day, or a fifth of one.

        What remains must have settled. Its two halves must not differ at 99%, nor at 95% the two
        sides of any better cut. Each replication's own trend line may explain, over them all, a
        fifth of the variance. With fewer than ten replications, these tests miss much.

        Args:
            series: One of `series_names`. A resource has series only with `record=True`.
            **scenario: The values that choose the scenario.

        Raises:
            ValueError: The series has fewer than 50 samples, or has not settled.
        """
        self._record.check_series(series)
        return suggested_warmup(self._record, series, self._plan.find(scenario))

    def table(self, name: str) -> pandas.DataFrame:
        """Give the rows of every run's `Table` called `name`, with scenario and replication."""
        self._record.check(name, self._record.table_names, "table")
        return as_frame(rows.joined_table(self._record, name))

    def estimates(self, *metrics: str) -> pandas.DataFrame:
        """Give a row for each scenario's estimate of each of `metrics`, or of the main ones.

        The columns are `metric`, the scenario's, `mean`, `low`, `high`, `n` and `missing`. Each
        metric's rows are in the order of the scenarios, and so of a design's rows.
        """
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
        """Give tables of the estimates, and of their paired differences from the first scenario.

        A `*` marks a difference whose interval excludes 0. One that never varied must also pass
        the sign test, which at 95% takes six replications. More than 12 estimates, of several
        metrics and scenarios, make one table of means and margins.

        Args:
            *metrics: The metrics to show, or else the main ones.
            compare: A swept parameter along which to take the differences, within each level of
                the others.
        """
        self._plan.baseline_of(0, compare)
        names = self._record.select(metrics, self._record.metrics)
        parts = report.summary(self._record, names, compare)
        return layout.as_text([*parts, *self._warning_notes()])

    def plot(self, *names: str) -> Figure:
        """Draw a panel for each of the metrics and series in `names`, or for the main ones.

        This needs the `plot` extra. The figure's `savefig` replaces only an empty file or an
        earlier plot, and otherwise raises `FileExistsError`. It knows a plot by its metadata,
        which PGF and raw pixels lack.
        """
        import_extra("matplotlib", "plot")
        from actorsim.experiments.results.plots import draw

        return draw(self._record, names)

    def to_pandas(self) -> pandas.DataFrame:
        """Give a row for each run, with its replication, seed, scenario, metrics and error."""
        frames = import_extra("pandas", "frames")
        headings = rows.headings(self._record)
        frame: pandas.DataFrame = frames.DataFrame(rows.rows(self._record), columns=headings)
        return frame

    @overload
    def to_csv(self, path: None = None) -> str: ...
    @overload
    def to_csv(self, path: str | os.PathLike[str]) -> None: ...
    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write the rows of `to_pandas` to `path`, or with no path return them as text.

        Text that starts with `=`, `+`, `-` or `@` gets an apostrophe in front, so that a
        spreadsheet does not run it. Control characters other than tabs and line feeds are escaped.

        Raises:
            FileExistsError: The file holds something other than an experiment's rows.
        """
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
