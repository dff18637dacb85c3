"""The result of one run, for a reader or for a program."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

import actorsim as sim
from actorsim.cli.terminal import number, print_table, printable, say
from actorsim.core import main_metrics, matching, plain
from actorsim_clock.kernel import listing, suggestion

BLOCKED_SHOWN = 5
SERIES_SHOWN = 12
# Beyond this many named facilities, each gets one row.
FACILITIES_IN_FULL = 3

Rows = dict[str, dict[str, float]]


def choose_metrics(
    patterns: Sequence[str], known: Sequence[str]
) -> tuple[list[str], click.UsageError | None]:
    """The names that the patterns of `--metric` match, and any error to raise after the results.

    A misspelt pattern must not cost the results, so then no name is chosen, and all are shown.
    """
    found = {pattern: matching(pattern, known) for pattern in patterns}
    for pattern, names in found.items():
        if not names:
            problem = f"there is no metric {pattern!r}. {suggestion(pattern, known)}"
            return [], click.UsageError(printable(problem))
    return list(dict.fromkeys(name for names in found.values() for name in names)), None


def selected(known: Iterable[str], names: Sequence[str]) -> list[str]:
    """Those of `names` that are known; with no names, all."""
    present = dict.fromkeys(known)
    return [name for name in names or present if name in present]


def returned_by(run: sim.Run[Any]) -> dict[str, Any]:
    """The dict that the model returned, which is empty if it returned anything else."""
    items = run.value.items() if isinstance(run.value, dict) else ()
    return {str(name): value for name, value in items}


def names_in(run: sim.Run[Any]) -> list[str]:
    """All that `--metric` can choose."""
    return [*returned_by(run), *run.metrics, *run.series_names]


def as_data(run: sim.Run[Any], every: float | None, names: Sequence[str]) -> dict[str, Any]:
    data = {
        "now": run.now,
        "seed": run.seed,
        "value": run.value,
        "metrics": {name: run.metrics[name] for name in selected(run.metrics, names)},
        "messages": run.messages._asdict(),
        "blocked": [blocked._asdict() for blocked in run.blocked],
        "gridlocks": [
            {"since": since, "blocked": [task._asdict() for task in blocked]}
            for since, blocked in run.gridlocks
        ],
    }
    if every is not None:
        data["series"] = {
            name: dict(zip(("times", "values"), run.series(name), strict=True))
            for name in selected(run.series_names, names)
        }
    if run.table_names and not names:
        data["tables"] = {name: run.columns(name) for name in run.table_names}
    return data


def print_summary(run: sim.Run[Any], every: float | None, names: Sequence[str]) -> None:
    if every is not None and (series := selected(run.series_names, names)):
        print_series(run, series, len(names) or SERIES_SHOWN)
    say(f"Ended at t={run.now:.10g} (seed {run.seed}).")
    returned = returned_by(run)
    if run.value is not None and not returned:
        say(f"The model returned {printable(cell(run.value))}.")
    shown = selected(run.metrics, names)
    facilities = {} if names else by_facility(run.metrics)
    if len(facilities) > FACILITIES_IN_FULL:
        grouped = {f"{name}.{figure}" for name, row in facilities.items() for figure in row}
        shown = [metric for metric in shown if metric not in grouped]
    else:
        facilities = {}
    measures, singles = tabulate(run.metrics, shown)
    values = [(name, returned[name]) for name in selected(returned, names)]
    if rows := [(name, cell(value)) for name, value in (*values, *singles.items())]:
        print_table(("result", "value"), rows)
    if measures:
        if rows:
            say("")
        print_figures("measure", measures, figures_in(measures))
    if facilities:
        if rows or measures:
            say("")
        print_figures("facility", facilities, main_metrics(figures_in(facilities)))
        say("Each measure's .std, .min, .max and .count are shown when named with --metric.")
    if (messages := run.messages).addressed:
        parts = {"received": messages.received, "unread": messages.in_mailbox}
        parts["in flight"] = messages.in_flight
        parts |= {f"dropped ({reason})": count for reason, count in messages.dropped.items()}
        fates = ", ".join(f"{count} {fate}" for fate, count in parts.items() if count)
        say(f"Messages: {messages.addressed} addressed; {fates}.")
    if blocked := run.blocked:
        some = f", the first {BLOCKED_SHOWN} being" if len(blocked) > BLOCKED_SHOWN else ""
        say(f"Still waiting: {len(blocked)}{some}\n{listing(blocked[:BLOCKED_SHOWN])}")


def figures_in(rows: Rows) -> list[str]:
    return list(dict.fromkeys(figure for row in rows.values() for figure in row))


def print_figures(heading: str, rows: Rows, figures: Sequence[str]) -> None:
    cells = ([name, *(cell(row.get(each, "")) for each in figures)] for name, row in rows.items())
    print_table((heading, *figures), cells)


def by_facility(metrics: Mapping[str, float]) -> Rows:
    """The metrics of each named store, container or resource, which all count the unserved."""
    found: Rows = {}
    for metric, value in metrics.items():
        owner = metric.rpartition(".")[0]
        while owner and f"{owner}.unserved" not in metrics:
            owner = owner.rpartition(".")[0]
        if owner:
            found.setdefault(owner, {})[metric.removeprefix(f"{owner}.")] = value
    return found


def tabulate(metrics: Mapping[str, float], shown: Sequence[str]) -> tuple[Rows, dict[str, float]]:
    """The statistics of each tally or level, and the metrics that stand alone."""
    measures: Rows = {}
    singles = {}
    for metric in shown:
        value = metrics[metric]
        name, _, figure = metric.rpartition(".")
        if figure.isdigit():  # as in "wait.p99.9"
            name = name.rpartition(".")[0]
        if f"{name}.std" in metrics:
            measures.setdefault(name, {})[metric.removeprefix(f"{name}.")] = value
        else:
            singles[metric] = value
    return measures, singles


def print_series(run: sim.Run[Any], series: Sequence[str], limit: int) -> None:
    names = series[:limit]
    columns = [dict(zip(*run.series(name), strict=True)) for name in names]
    times = sorted({time for column in columns for time in column})
    rows = ([f"{t:.12g}", *(cell(column.get(t, "")) for column in columns)] for t in times)
    print_table(["t", *names], rows, labels=0)
    if more := len(series) - len(names):
        say(f"... and {more} more series: name them with --metric, or use --json.")
    say("")


def cell(value: object) -> str:
    return number(value) if isinstance(value, float) else str(plain(value))
