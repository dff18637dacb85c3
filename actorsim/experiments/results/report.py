"""The summary of an experiment: its tables and its notes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import floor, inf, isfinite, log10

from actorsim.experiments.results.estimates import (
    SMALL,
    Estimate,
    figures,
    has_no_spread,
    is_clear,
    margin,
    percent,
)
from actorsim.experiments.results.layout import Table
from actorsim.experiments.results.record import Record

FAILURES_SHOWN = 5
NAMES_SHOWN = 3
COLUMNS = ["mean", "low", "high", "n", "missing"]
# Beyond this many estimates, each gets a cell and not a row.
MOST_ROWS = 12
PAGE_WIDTH = 120


def summary(
    record: Record, names: Sequence[str] = (), along: str | None = None
) -> list[Table | str]:
    """Tables and notes on the metrics in `names`, or the main ones. See `Plan.baseline_of`."""
    metrics = [name for name in names if name in record.metrics] if names else record.main_metrics
    scenarios = len(record.plan.scenarios)
    parts: list[Table | str] = []
    if scenarios > 1 and len(metrics) > 1 and len(metrics) * scenarios > MOST_ROWS:
        parts += overview(record, metrics, along)
    elif metrics:
        parts.append(estimates(record, metrics))
        if scenarios > 1:
            parts.append(differences(record, metrics, along))
    if not names and len(metrics) < len(record.metrics):
        parts.append("Each measure's .std, .min, .max and .count are shown when named.")
    return [*parts, *spread_notes(record, metrics, along), *notes(record)]


def heading(record: Record) -> str:
    plan, count = record.plan, record.replications
    title = f"{'Up to ' * record.interrupted}{count} replication{'s' * (count != 1)}"
    if len(plan.scenarios) > 1:
        title += f" of each of {len(plan.scenarios)} scenarios"
    intervals = f", with {percent(plan.confidence)} intervals" if count > 1 else ""
    return f"{title} (seed {plan.seed}){intervals}"


def baseline_title(record: Record, along: str | None) -> str:
    plan = record.plan
    others = [name for name in plan.sweep if name != along]
    if along is None or not others:
        return plan.title_of(0)
    return f"{plan.title_for({along: plan.labels[along][0]})} at the same {', '.join(others)}"


def mark(record: Record, change: Estimate) -> str:
    return "*" if is_clear(change, record.plan.confidence) else ""


def overview(record: Record, metrics: Sequence[str], along: str | None) -> list[Table | str]:
    """Metrics by scenario, with the more numerous down the page."""
    plan = record.plan

    def cell(metric: str, scenario: int) -> str:
        change = record.difference(metric, scenario, plan.baseline_of(scenario, along))
        return brief(record.estimate(metric, scenario)) + (mark(record, change) or " ")

    grid = [["metric", *map(plan.title_of, plan.scenarios)]]
    grid += [[metric, *(cell(metric, each) for each in plan.scenarios)] for metric in metrics]
    if len(plan.scenarios) > len(metrics):
        grid[0][0] = "scenario"
        grid = [list(column) for column in zip(*grid, strict=True)]
    return [
        *across_the_page(heading(record), grid),
        f"* The paired difference from {baseline_title(record, along)} excludes 0. "
        "Name one metric to see its differences.",
    ]


def across_the_page(title: str, grid: list[list[str]]) -> list[Table]:
    """Split a grid into tables that fit the page, each with the first column."""
    widths = [2 + max(map(len, column)) for column in zip(*grid, strict=True)]
    blocks: list[list[int]] = []
    for at in range(1, len(widths)):
        if not blocks or sum(widths[each] for each in [*blocks[-1], at]) > PAGE_WIDTH:
            blocks.append([0])
        blocks[-1].append(at)
    parts: list[Table] = []
    for block in blocks:
        headings, *rows = ([row[at] for at in block] for row in grid)
        parts.append(Table("(continued)" if parts else title, headings, rows, 1))
    return parts


def brief(estimate: Estimate) -> str:
    """The mean and its margin, to two digits of the margin, with `n` if some are missing."""
    text, reach = figures(estimate)[0], margin(estimate)
    if isfinite(reach) and not has_no_spread(estimate):
        style = f".{max(1 - floor(log10(reach)), 0)}f" if 1e-6 <= reach < 1e15 else ".3g"
        if max(reach, abs(estimate.mean)) < SMALL:
            style = ".3g"
        mean, low, high = estimate.mean, estimate.low, estimate.high
        # The interval of a probability reaches further on one side.
        is_even = abs((high - mean) - (mean - low)) < reach / 10
        spread = f"±{reach:{style}}" if is_even else f"({low:z{style}} to {high:z{style}})"
        text = f"{mean:z{style}} {spread}"
    return f"{text} (n={estimate.n})" if estimate.missing else text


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
    names = plan.labels_of(0)
    return Table(heading(record), ["metric", *names, *COLUMNS], rows, 1 + len(names))


def differences(record: Record, metrics: Sequence[str], along: str | None) -> Table:
    plan = record.plan
    rows = []
    for metric in metrics:
        for scenario in plan.scenarios:
            if (baseline := plan.baseline_of(scenario, along)) != scenario:
                change = record.difference(metric, scenario, baseline)
                texts = [*cells(change), mark(record, change)]
                rows.append([metric, *labels(record, scenario), *texts])
    title = f"Paired differences from {baseline_title(record, along)} (* the interval excludes 0)"
    names = plan.labels_of(0)
    return Table(title, ["metric", *names, *COLUMNS, ""], rows, 1 + len(names))


def series_table(record: Record, name: str) -> Table:
    plan = record.plan
    rows = [
        [*labels(record, scenario), f"{time:.12g}", *cells(estimate)]
        for scenario in plan.scenarios
        for time, estimate in zip(*record.series(name, scenario), strict=True)
    ]
    names = plan.labels_of(0)
    return Table(f"{name} over time", [*names, "t", *COLUMNS], rows, len(names))


def best_table(record: Record, metric: str, maximise: bool, found: Sequence[int]) -> Table:
    """`found` has the scenario of the best mean, and then its rivals."""
    plan = record.plan
    rows = [
        ["rival" if rank else "best", *labels(record, each), *cells(record.estimate(metric, each))]
        for rank, each in enumerate(found)
    ]
    verdict = "the true best is one of these" if found[1:] else "every other scenario is ruled out"
    title = f"{'Greatest' if maximise else 'Least'} {metric}: at {percent(plan.confidence)}, "
    names = plan.labels_of(0)
    return Table(title + verdict, ["", *names, *COLUMNS], rows, 1 + len(names))


def series_overview(record: Record, name: str) -> list[Table]:
    """A row for each time, and a column for each scenario."""
    plan = record.plan
    columns = [dict(zip(*record.series(name, each), strict=True)) for each in plan.scenarios]
    grid = [["t", *map(plan.title_of, plan.scenarios)]]
    for time in sorted(set().union(*columns)):
        texts = [brief(column[time]) if time in column else "-" for column in columns]
        grid.append([f"{time:.12g}", *texts])
    return across_the_page(f"{name} over time", grid)


def spread_notes(record: Record, metrics: Sequence[str], along: str | None) -> Iterator[str]:
    plan = record.plan
    flat, parallel = [], []
    for metric in metrics:
        pairs = ((each, plan.baseline_of(each, along)) for each in plan.scenarios)
        if any(has_no_spread(record.estimate(metric, each)) for each in plan.scenarios):
            flat.append(metric)
        elif any(has_no_spread(record.difference(metric, a, b)) for a, b in pairs if a != b):
            parallel.append(metric)
    of_estimates = " in a scenario" if len(plan.scenarios) > 1 else ""
    for names, where in (flat, of_estimates), (parallel, " in a difference"):
        if names:
            more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
            shown = ", ".join(names[:NAMES_SHOWN])
            yield f"No spread{where}, which does not rule out a rarer outcome: {shown}{more}."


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
    if failed := record.failed:
        yield f"{len(failed)} of {len(record.outcomes)} runs failed, and count as missing:"
        for outcome in failed[:FAILURES_SHOWN]:
            title = record.plan.title_of(outcome.job.scenario)
            yield f"  seed {outcome.job.seed}{title and ', '}{title}: {outcome.error}"
        if len(failed) > FAILURES_SHOWN:
            yield f"  ... and {len(failed) - FAILURES_SHOWN} more"


def precision_note(metric: str, share: float, widest: float, count: int) -> str:
    verdict = "reached" if widest <= share else "NOT reached"
    found = "in a scenario it has a mean of 0, no spread or too few values"
    if widest < inf:
        found = f"it is within {100 * widest:.3g}%"
    return f"Precision of {100 * share:g}% for {metric} {verdict} in {count} replications: {found}."
