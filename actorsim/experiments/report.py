"""The summary of an experiment, as text or as HTML."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from math import inf
from typing import NamedTuple

from actorsim.experiments.estimates import Estimate, figures
from actorsim.experiments.record import Record

FAILURES_SHOWN = 5
COLUMNS = ["mean", "low", "high", "n", "missing"]


class Table(NamedTuple):
    """The first `labels` columns are set left, and the rest right."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    labels: int


def summary(record: Record, names: Sequence[str] = ()) -> list[Table | str]:
    """Of the metrics among `names`, or of the main ones if there are no names."""
    metrics = [name for name in names if name in record.metrics] if names else record.main_metrics
    parts: list[Table | str] = []
    if metrics:
        parts.append(estimates(record, metrics))
        if len(record.plan.scenarios) > 1:
            parts.append(differences(record, metrics))
    if not names and len(metrics) < len(record.metrics):
        parts.append("Each measure's .std, .min, .max and .count are shown when named.")
    return [*parts, *notes(record)]


def cells(estimate: Estimate) -> list[str]:
    return [*figures(estimate), str(estimate.n), str(estimate.missing)]


def labels(record: Record, scenario: int) -> list[str]:
    return [str(label) for label in record.plan.labels_of(scenario).values()]


def estimates(record: Record, metrics: Sequence[str]) -> Table:
    plan = record.plan
    rows = [
        [metric, *labels(record, scenario), *cells(record.estimate(metric, scenario))]
        for metric in metrics
        for scenario in plan.scenarios
    ]
    count = record.replications
    title = f"{count} replication{'s' * (count != 1)}"
    if record.interrupted:
        title = f"Up to {title}"
    if len(plan.scenarios) > 1:
        title += f" of each of {len(plan.scenarios)} scenarios"
    title += f" (seed {plan.seed})" + (", with 95% intervals" if count > 1 else "")
    return Table(title, ["metric", *plan.sweep, *COLUMNS], rows, 1 + len(plan.sweep))


def differences(record: Record, metrics: Sequence[str]) -> Table:
    plan = record.plan
    rows = []
    for metric in metrics:
        for scenario in plan.scenarios[1:]:
            change = record.difference(metric, scenario, 0)
            mark = "*" if change.low > 0 or change.high < 0 else ""
            rows.append([metric, *labels(record, scenario), *cells(change), mark])
    title = f"Paired differences from {plan.title_of(0)} (* the interval excludes 0)"
    return Table(title, ["metric", *plan.sweep, *COLUMNS, ""], rows, 1 + len(plan.sweep))


def series_table(record: Record, name: str) -> Table:
    plan = record.plan
    rows = [
        [*labels(record, scenario), f"{time:.12g}", *cells(estimate)]
        for scenario in plan.scenarios
        for time, estimate in zip(*record.series(name, scenario), strict=True)
    ]
    return Table(f"{name} over time", [*plan.sweep, "t", *COLUMNS], rows, len(plan.sweep))


def notes(record: Record) -> Iterator[str]:
    count = record.replications
    if record.interrupted:
        yield f"Interrupted after {len(record.outcomes)} runs. Long runs may be under-represented."
    if record.metrics and count == 1:
        yield "One replication gives a mean, but there is no interval: that takes two or more."
    if not record.metrics and len(record.failed) < len(record.outcomes):
        yield (
            "Nothing was measured. Return a dict of numbers before the run ends, or use a Tally, "
            "a Level or a named Resource."
        )
    for metric, share in record.plan.precision.items():
        if metric in record.metrics:
            yield precision_note(metric, share, record.widest(metric), count)
    if record.gridlocked:
        yield gridlock_note(record)
    if failed := record.failed:
        yield f"{len(failed)} of {len(record.outcomes)} runs failed, and count as missing:"
        for outcome in failed[:FAILURES_SHOWN]:
            title = record.plan.title_of(outcome.job.scenario)
            yield f"  seed {outcome.job.seed}{title and ', '}{title}: {outcome.error}"
        if len(failed) > FAILURES_SHOWN:
            yield f"  ... and {len(failed) - FAILURES_SHOWN} more"


def gridlock_note(record: Record) -> str:
    first = record.gridlocked[0].job
    title = record.plan.title_of(first.scenario)
    return (
        f"{len(record.gridlocked)} of {len(record.outcomes)} runs ended with a gridlock, and their "
        f"results leave out work that never finished. To see one, run seed {first.seed}"
        f"{title and ' with '}{title}."
    )


def precision_note(metric: str, share: float, widest: float, count: int) -> str:
    verdict = "reached" if widest <= share else "NOT reached"
    found = "a scenario has a mean of 0, or no interval"
    if widest < inf:
        found = f"it is within {100 * widest:.3g}%"
    return f"Precision of {100 * share:g}% for {metric} {verdict} in {count} replications: {found}."


def visible(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def as_text(parts: Sequence[Table | str]) -> str:
    blocks = ["\n".join(table_lines(part)) for part in parts if isinstance(part, Table)]
    blocks.append("\n".join(visible(part) for part in parts if isinstance(part, str)))
    return "\n\n".join(filter(None, blocks))


def table_lines(table: Table) -> Iterator[str]:
    from rich.cells import cell_len

    rows = [list(map(visible, row)) for row in (table.headings, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    yield visible(table.title)
    for row in rows:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        padded = [
            text + gaps[at] if at < table.labels else gaps[at] + text for at, text in enumerate(row)
        ]
        yield "  ".join(padded).rstrip()


def as_html(parts: Sequence[Table | str]) -> str:
    # The classes keep a notebook from reading text between dollar signs as mathematics.
    body = "".join(
        table_html(part) if isinstance(part, Table) else f"<p>{escape(part)}</p>" for part in parts
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def table_html(table: Table) -> str:
    def row(tag: str, texts: list[str]) -> str:
        sides = ["left" if at < table.labels else "right" for at in range(len(texts))]
        items = (
            f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>'
            for side, text in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(items)}</tr>"

    body = "".join(row("td", texts) for texts in table.rows)
    head = row("th", table.headings)
    return f"<p>{escape(table.title)}</p><table><thead>{head}</thead><tbody>{body}</tbody></table>"
