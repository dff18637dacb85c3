"""Figures of an experiment: a panel for each metric and each series."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from io import BytesIO
from math import ceil, isfinite
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from actorsim.experiments.plan import Plan
from actorsim.experiments.record import Record
from actorsim.experiments.report import visible

PANELS_OF_A_KIND = 9
PANEL_INCHES = (4.2, 3.1)
DISTINCT_COLOURS = 10


class Plot(Figure):
    """Unknown to pyplot, so it needs no display and is freed like any object."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def draw(record: Record, names: Sequence[str]) -> Figure:
    metrics, series = record.metrics, record.series_names
    for name in names:
        record.check(name, [*metrics, *series], "metric or series")
    if names:
        metrics = [name for name in names if name in metrics]
        series = [name for name in names if name in series]
    else:
        metrics = record.main_metrics
    limit = len(names) or PANELS_OF_A_KIND
    draw_metric: Callable[..., str] = draw_sweep if record.plan.sweep else draw_spread
    panels = [(draw_metric, name) for name in metrics[:limit]]
    panels += [(draw_series, name) for name in series[:limit]]
    if not panels:
        raise ValueError("there is nothing to plot: no replication gave a number")

    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = ceil(len(panels) / columns)
    size = (max(columns, 1.5) * PANEL_INCHES[0], rows * PANEL_INCHES[1] + 0.5)
    figure = Plot(figsize=size, dpi=120, layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1))
    for number, (draw_panel, name) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
        axes.set_axisbelow(True)
        missing = draw_panel(axes, record, name)
        axes.set_title(literal(name) + missing, fontsize="medium")
    count = record.replications
    title = f"Means of {count} replications, with 95% intervals" if count > 1 else "One replication"
    if left_out := len(metrics) + len(series) - len(panels):
        title += f" ({left_out} more not drawn: name those that you want)"
    figure.suptitle(title)
    return figure


def literal(text: object) -> str:
    """matplotlib reads what is between dollar signs as mathematics."""
    return visible(str(text)).replace("$", r"\$")


def colours(count: int) -> list[Any]:
    if count <= DISTINCT_COLOURS:
        return [f"C{number}" for number in range(count)]
    return [colormaps["viridis"](number / (count - 1)) for number in range(count)]


def add_legend(axes: Axes, labels: list[str]) -> None:
    """Of many lines, whose colours run in order, it names a few."""
    if len(labels) > 1:
        step = ceil(len(labels) / DISTINCT_COLOURS)
        keys = [Line2D([], [], color=colour) for colour in colours(len(labels))]
        axes.legend(keys[::step], map(literal, labels[::step]), fontsize="small", framealpha=0.6)


def missing_note(missing: int, of: int) -> str:
    return f" (missing in {missing} of {of} runs)" if missing else ""


def is_scale(labels: list[Any]) -> bool:
    return all(type(label) in (int, float) and isfinite(label) for label in labels)


def across(plan: Plan) -> str:
    """The swept parameter for the horizontal axis: the one of most values, numbers preferred."""
    return max(plan.labels, key=lambda name: (len(plan.labels[name]), is_scale(plan.labels[name])))


def draw_sweep(axes: Axes, record: Record, metric: str) -> str:
    plan = record.plan
    parameter = across(plan)
    ticks = plan.labels[parameter]
    on_scale = is_scale(ticks)
    lines: dict[str, list[Any]] = {}
    for scenario in plan.scenarios:
        labels = plan.labels_of(scenario)
        tick = labels.pop(parameter)
        title = ", ".join(f"{name}={label}" for name, label in labels.items())
        place = tick if on_scale else ticks.index(tick)
        lines.setdefault(title, []).append((place, record.estimate(metric, scenario)))
    for number, (points, colour) in enumerate(
        zip(lines.values(), colours(len(lines)), strict=True)
    ):
        places, estimates = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        aside = 0 if on_scale else 0.5 * ((number + 0.5) / len(lines) - 0.5)
        xs = [place + aside for place in places]
        axes.plot(xs, [each.mean for each in estimates], "o-" if on_scale else "o", color=colour)
        lows, highs = [each.low for each in estimates], [each.high for each in estimates]
        axes.vlines(xs, lows, highs, color=colour)
        axes.plot(xs * 2, lows + highs, "_", color=colour)
    if not on_scale:
        slant = 30 if sum(len(str(tick)) for tick in ticks) > 36 else 0
        side = "right" if slant else "center"
        axes.set_xticks(range(len(ticks)), map(literal, ticks), rotation=slant, ha=side)
        axes.set_xlim(-0.5, len(ticks) - 0.5)
    elif all(isinstance(tick, int) for tick in ticks):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel(literal(parameter))
    add_legend(axes, list(lines))
    missing = sum(each.missing for points in lines.values() for _, each in points)
    return missing_note(missing, len(record.outcomes))


def draw_spread(axes: Axes, record: Record, metric: str) -> str:
    """With one scenario: how its replications fell, behind their mean."""
    values = [value for value in record.values(metric, 0).values() if isfinite(value)]
    estimate = record.estimate(metric, 0)
    if values and all(isinstance(value, bool) for value in values):
        axes.bar([0, 1], [values.count(False), values.count(True)], width=0.15, color="0.8")
    elif values:
        axes.hist(values, bins="sturges", color="0.8", edgecolor="white")
    if isfinite(estimate.mean):
        axes.axvline(estimate.mean, color="C0")
    if isfinite(estimate.low):
        axes.axvspan(estimate.low, estimate.high, color="C0", alpha=0.25, linewidth=0)
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.set_ylabel("replications")
    return missing_note(estimate.missing, len(record.outcomes))


def draw_series(axes: Axes, record: Record, name: str) -> str:
    scenarios = record.plan.scenarios
    most_missing = 0
    for scenario, colour in zip(scenarios, colours(len(scenarios)), strict=True):
        times, estimates = record.series(name, scenario)
        lows, highs = [each.low for each in estimates], [each.high for each in estimates]
        axes.plot(times, [each.mean for each in estimates], color=colour)
        axes.fill_between(times, lows, highs, color=colour, alpha=0.2, linewidth=0)
        most_missing = max([most_missing, *(each.missing for each in estimates)])
    axes.set_xlabel("time")
    add_legend(axes, [record.plan.title_of(scenario) for scenario in scenarios])
    return " over time" + (f" (up to {most_missing} runs missing)" if most_missing else "")
