"""The results of an experiment, for a reader or for a program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from actorsim.cli.summary import selected
from actorsim.cli.terminal import say
from actorsim.experiments.results import layout, report
from actorsim.experiments.results.record import Record

SERIES_SHOWN = 6
# Beyond this, a series that was not asked for has its scenarios side by side.
MOST_SERIES_ROWS = 40


class View(NamedTuple):
    """What to show: `--metric`, `--compare`, `--best`, `--maximise` and `--json`."""

    metrics: Sequence[str]
    along: str | None
    best: str | None
    maximise: bool
    as_json: bool


def print_summary(record: Record, view: View, found: Sequence[int]) -> None:
    """`found` has the best scenario and its rivals, which stand in for the tables of them all."""
    names, along = view.metrics, view.along
    best = (
        [report.best_table(record, view.best, view.maximise, found)] if view.best and found else []
    )
    if best and not (names or along):
        say(layout.as_text([*best, f"{report.heading(record)}.", *report.notes(record)]))
        return
    series = selected(record.series_names, names)
    limit = len(names) or SERIES_SHOWN
    parts: list[layout.Table | str] = []
    for name in series[:limit]:
        table = report.series_table(record, name)
        is_long = len(table.rows) > MOST_SERIES_ROWS and len(record.plan.scenarios) > 1
        parts += report.series_overview(record, name) if is_long and not names else [table]
    if more := len(series[limit:]):
        parts.append(f"There are {more} more series: name them with --metric, or use --json.")
    say(layout.as_text([*parts, *report.summary(record, names, along), *best]))


def as_data(record: Record, view: View, found: Sequence[int]) -> dict[str, Any]:
    plan, names, along = record.plan, view.metrics, view.along
    best: dict[str, Any] = {}
    if found:
        first, *rivals = map(plan.columns_of, found)
        best["best"] = {"metric": view.best, "scenario": first, "rivals": rivals}
    return best | {
        "seed": plan.seed,
        "replications": record.replications,
        "confidence": plan.confidence,
        "warnings": {each.text: each.runs for each in record.warnings},
        "interrupted": record.interrupted,
        "scenarios": [scenario_data(record, each, names, along) for each in plan.scenarios],
        "precision": {
            metric: {"target": share, "reached": record.widest(metric) <= share}
            for metric, share in plan.precision.items()
        },
        "gridlocked": [
            {"scenario": plan.labels_of(outcome.job.scenario), "seed": outcome.job.seed}
            for outcome in record.gridlocked
        ],
        "failures": [
            {
                "scenario": plan.labels_of(outcome.job.scenario),
                "replication": outcome.job.replication,
                "seed": outcome.job.seed,
                "error": outcome.error,
                "traceback": outcome.traceback,
            }
            for outcome in record.failed
        ],
    }


def scenario_data(
    record: Record, scenario: int, names: Sequence[str], along: str | None
) -> dict[str, Any]:
    metrics = selected(record.metrics, names)
    data: dict[str, Any] = {
        "params": record.plan.columns_of(scenario),
        "estimates": {metric: record.estimate(metric, scenario) for metric in metrics},
    }
    if (baseline := record.plan.baseline_of(scenario, along)) != scenario:
        data["differences"] = {
            metric: record.difference(metric, scenario, baseline) for metric in metrics
        }
    if record.plan.every is not None:
        data["series"] = {
            name: dict(zip(("times", "estimates"), record.series(name, scenario), strict=True))
            for name in selected(record.series_names, names)
        }
    return data
