"""The results of an experiment, for a reader or for a program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from actorsim.cli.terminal import say
from actorsim.experiments import report
from actorsim.experiments.record import Record

SERIES_SHOWN = 6


def selected(known: list[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if name in known] if names else known


def print_summary(record: Record, names: Sequence[str]) -> None:
    series = selected(record.series_names, names)
    limit = len(names) or SERIES_SHOWN
    parts: list[report.Table | str] = [report.series_table(record, name) for name in series[:limit]]
    if more := len(series) - len(parts):
        parts.append(f"There are {more} more series: name them with --metric, or use --json.")
    say(report.as_text([*parts, *report.summary(record, names)]))


def as_data(record: Record, names: Sequence[str]) -> dict[str, Any]:
    plan = record.plan
    return {
        "seed": plan.seed,
        "replications": record.replications,
        "interrupted": record.interrupted,
        "scenarios": [scenario_data(record, scenario, names) for scenario in plan.scenarios],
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


def scenario_data(record: Record, scenario: int, names: Sequence[str]) -> dict[str, Any]:
    metrics = selected(record.metrics, names)
    data: dict[str, Any] = {
        "params": record.plan.labels_of(scenario),
        "estimates": {metric: record.estimate(metric, scenario) for metric in metrics},
    }
    if scenario > 0:
        data["differences"] = {metric: record.difference(metric, scenario, 0) for metric in metrics}
    if record.plan.every is not None:
        data["series"] = {
            name: dict(zip(("times", "estimates"), record.series(name, scenario), strict=True))
            for name in selected(record.series_names, names)
        }
    return data
