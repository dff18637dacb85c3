"""The result of one run, for a reader or for a program."""

from __future__ import annotations

from typing import Any

import actorsim as sim
from actorsim.cli.terminal import number, print_table, printable, say
from actorsim.core import plain
from actorsim_clock.kernel import listing

BLOCKED_SHOWN = 5
SERIES_SHOWN = 12


def as_data(run: sim.Run[Any], every: float | None) -> dict[str, Any]:
    data = {
        "now": run.now,
        "seed": run.seed,
        "value": run.value,
        "metrics": run.metrics,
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
            for name in run.series_names
        }
    return data


def print_summary(run: sim.Run[Any], every: float | None) -> None:
    if every is not None and run.series_names:
        print_series(run)
    say(f"Ended at t={run.now:.10g} (seed {run.seed}).")
    returned = run.value if isinstance(run.value, dict) else {}
    if run.value is not None and not returned:
        say(f"The model returned {printable(cell(run.value))}.")
    measures, singles = tabulate(run.metrics)
    if rows := [(str(name), cell(value)) for name, value in (*returned.items(), *singles.items())]:
        print_table(("result", "value"), rows)
    if measures:
        if rows:
            say("")
        figures = list(dict.fromkeys(figure for row in measures.values() for figure in row))
        print_table(
            ("measure", *figures),
            ([name, *(cell(row.get(f, "")) for f in figures)] for name, row in measures.items()),
        )
    if (messages := run.messages).addressed:
        parts = {"received": messages.received, "unread": messages.in_mailbox}
        parts["in flight"] = messages.in_flight
        parts |= {f"dropped ({reason})": count for reason, count in messages.dropped.items()}
        fates = ", ".join(f"{count} {fate}" for fate, count in parts.items() if count)
        say(f"Messages: {messages.addressed} addressed; {fates}.")
    if blocked := run.blocked:
        some = f", the first {BLOCKED_SHOWN} being" if len(blocked) > BLOCKED_SHOWN else ""
        say(f"Still waiting: {len(blocked)}{some}\n{listing(blocked[:BLOCKED_SHOWN])}")


def tabulate(metrics: dict[str, float]) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """The statistics of each tally or level, and the metrics that stand alone."""
    measures: dict[str, dict[str, float]] = {}
    singles = {}
    for metric, value in metrics.items():
        name, _, figure = metric.rpartition(".")
        if figure.isdigit():  # as in "wait.p99.9"
            name = name.rpartition(".")[0]
        if f"{name}.std" in metrics:
            measures.setdefault(name, {})[metric.removeprefix(f"{name}.")] = value
        else:
            singles[metric] = value
    return measures, singles


def print_series(run: sim.Run[Any]) -> None:
    names = run.series_names[:SERIES_SHOWN]
    columns = [dict(zip(*run.series(name), strict=True)) for name in names]
    times = sorted({time for column in columns for time in column})
    rows = ([f"{t:.12g}", *(cell(column.get(t, "")) for column in columns)] for t in times)
    print_table(["t", *names], rows, labels=0)
    if more := len(run.series_names) - len(names):
        say(f"... and {more} more series: --json gives them all.")
    say("")


def cell(value: object) -> str:
    return number(value) if isinstance(value, float) else str(plain(value))
