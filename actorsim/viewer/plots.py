"""A figure of one run's series, in the style of an experiment's."""

from __future__ import annotations

from collections.abc import Mapping
from math import ceil, isfinite, nan
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actorsim.core import Series, plain
from actorsim.experiments.results import plots

WIDTH, PANEL_HEIGHT = 8, 2.1
STYLES: dict[str, dict[str, Any]] = {
    "changes": {},
    "tally": {"linestyle": "", "marker": "o", "markersize": 3.5},
    "samples": {"marker": ".", "linewidth": 0.8},
}


def draw(panels: Mapping[str, Mapping[str, Series]], end: float, left_out: int) -> Figure:
    """`panels` has the series of each panel, by its title."""
    size = (WIDTH, PANEL_HEIGHT * len(panels) + 0.5)
    figure = plots.Plot(figsize=size, dpi=120, layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, (title, lines) in zip(column, panels.items(), strict=True):
        draw_panel(axes, title, lines, end)
    column[-1].set_xlabel("time")
    column[-1].update_datalim([(0, 0), (end, 0)], updatey=False)
    if left_out:
        figure.suptitle(f"{left_out} more not drawn: name those that you want", fontsize="medium")
    return figure


def is_number(value: Any) -> bool:
    return hasattr(type(value), "__float__") and not getattr(value, "shape", ())


def draw_panel(axes: Axes, title: str, lines: Mapping[str, Series], end: float) -> None:
    points = [
        series.outline(end) if series.kind == "changes" else (series.times, series.values)
        for series in lines.values()
    ]
    found = [value for _, values in points for value in values if value is not None]
    are_numbers = all(map(is_number, found))
    # Text has a row for each value, in order of first appearance.
    rows: dict[str, int] = {}

    def height(value: Any) -> float:
        if value is None:
            return nan
        if are_numbers:
            return float(value) if isfinite(value) else nan
        return rows.setdefault(str(plain(value)), len(rows))

    colours = plots.colours(len(lines))
    for series, (times, values), colour in zip(lines.values(), points, colours, strict=True):
        heights = list(map(height, values))
        axes.plot(times, heights, color=colour, **STYLES[series.kind])
    plots.style(axes)
    if rows:
        step = ceil(len(rows) / plots.DISTINCT_COLOURS)
        texts = map(plots.literal, plots.shortened(list(rows))[::step])
        axes.set_yticks(range(0, len(rows), step), texts)
    else:
        are_whole = all(float(value).is_integer() for value in found)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=are_whole, steps=plots.ROUND_STEPS))
    count = f" ({len(lines)} series)" if len(lines) > plots.DISTINCT_COLOURS else ""
    name = next(iter(lines)) if len(lines) == 1 else title
    axes.set_title(plots.literal(name) + count, fontsize="medium")
    if len(lines) > 1 and not count:
        labels = list(map(plots.literal, lines))
        axes.legend(axes.lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
