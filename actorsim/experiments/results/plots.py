"""Figures of an experiment: a panel for each metric and each series."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Callable, Sequence
from io import BytesIO
from math import ceil, isclose, isfinite
from typing import Any, NamedTuple

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import ExifTags, Image

from actorsim.core import PLOT_MARK, FileKind, replacing
from actorsim.experiments.design import SCENARIO
from actorsim.experiments.plan import Plan, chosen
from actorsim.experiments.results.estimates import percent
from actorsim.experiments.results.layout import visible
from actorsim.experiments.results.record import Record

PANELS_OF_A_KIND = 9
PANEL_WIDTH, PANEL_HEIGHT = 4.2, 3.1
ROUND_STEPS = [1, 2, 5, 10]
DISTINCT_COLOURS = 10
# How many characters fit across a panel, and how many upright labels.
PANEL_CHARACTERS = 36
MOST_TICKS = 18
BITMAPS = ("png", "jpg", "jpeg", "tif", "tiff", "webp", "gif", "avif")
VECTORS = ("pdf", "svg", "svgz", "eps", "ps")


class Plot(Figure):
    """A figure that pyplot does not know, so it needs no display and is freed like any object."""

    def savefig(self, fname: Any, **options: Any) -> None:
        """A figure that fails to be drawn or written leaves the previous file as it was."""
        if not isinstance(fname, str | os.PathLike):
            return super().savefig(fname, **options)
        path = os.fspath(fname)
        ending = options.get("format") or os.path.splitext(path)[1][1:]
        if not ending:
            # Matplotlib would name the file in the same way.
            ending = self.canvas.get_default_filetype()
            path = f"{path.rstrip('.')}.{ending}"
        if ending.lower() in BITMAPS:
            exif = Image.Exif()
            exif[ExifTags.Base.Software] = PLOT_MARK
            # A GIF has a comment in place of Exif.
            mark = {"exif": exif.tobytes(), "comment": PLOT_MARK}
            options["pil_kwargs"] = mark | (options.get("pil_kwargs") or {})
        elif ending.lower() in VECTORS:
            options["metadata"] = {"Creator": PLOT_MARK} | (options.get("metadata") or {})
        with replacing(path, FileKind.PLOT) as draft:
            return super().savefig(draft, **options)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def draw(record: Record, names: Sequence[str]) -> Figure:
    metrics, series = record.metrics, record.series_names
    names = record.select(names, [*metrics, *series], "metric or series")
    if names:
        metrics = [name for name in names if name in metrics]
        series = [name for name in names if name in series]
    else:
        metrics = record.main_metrics
    limit = len(names) or PANELS_OF_A_KIND
    plan = record.plan
    if plan.sweep:
        ticks = plan.labels[across(plan)]
        room = 0 if is_scale(ticks) or fit_across(ticks) else 0.08 * max(map(len, shortened(ticks)))
        of_metrics = Section(draw_sweep, metrics[:limit], list(lines_of(plan)), room)
    else:
        of_metrics = Section(draw_spread, metrics[:limit], [])
    of_series = Section(draw_series, series[:limit], list(map(plan.title_of, plan.scenarios)))
    sections = [section for section in (of_metrics, of_series) if section.names]
    if not sections:
        raise ValueError("there is nothing to plot: no replication gave a number")

    most = max(len(section.names) for section in sections)
    columns = 2 if most == 4 else min(most, 3)
    heights = [section.inches(columns) for section in sections]
    size = (max(columns, 1.5) * PANEL_WIDTH, sum(heights) + 0.5)
    figure = Plot(figsize=size, dpi=120, layout=ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1))
    parts = figure.subfigures(len(sections), height_ratios=heights, squeeze=False)
    for section, (part,) in zip(sections, parts, strict=True):
        section.fill(part, record, columns)
    count = record.replications
    title = f"Means of {count} replications, with {percent(plan.confidence)} intervals"
    title = title if count > 1 else "One replication"
    if left_out := len(metrics[limit:]) + len(series[limit:]):
        title += f" ({left_out} more not drawn: name those that you want)"
    figure.suptitle(title, wrap=True)
    return figure


class Section(NamedTuple):
    """Panels in which the colours mean the same. `draw_panel` gives the end of a panel's title."""

    draw_panel: Callable[[Axes, Record, str], str]
    names: list[str]
    lines: list[str]
    label_inches: float = 0

    def legend_columns(self, columns: int) -> int:
        longest = max(map(len, self.lines), default=0) + 8
        return max(1, int(max(columns, 1.5) * PANEL_CHARACTERS) // longest)

    def inches(self, columns: int) -> float:
        legend_rows = ceil(min(len(self.lines), DISTINCT_COLOURS) / self.legend_columns(columns))
        rows = ceil(len(self.names) / columns)
        return rows * (PANEL_HEIGHT + self.label_inches) + 0.25 * legend_rows

    def fill(self, part: SubFigure, record: Record, columns: int) -> None:
        grid = ceil(len(self.names) / columns), min(columns, len(self.names))
        for number, name in enumerate(self.names, 1):
            axes = part.add_subplot(*grid, number)
            style(axes)
            title = visible(name) + self.draw_panel(axes, record, name)
            lines = map(literal, textwrap.wrap(title, PANEL_CHARACTERS))
            axes.set_title("\n".join(lines), fontsize="medium")
        if len(self.lines) > 1:
            # Of many lines, whose colours run in order, it names a few.
            step = ceil(len(self.lines) / DISTINCT_COLOURS)
            keys = [Line2D([], [], color=colour) for colour in colours(len(self.lines))[::step]]
            labels = [literal(line) for line in self.lines[::step]]
            count = self.legend_columns(columns)
            part.legend(keys, labels, loc="outside lower center", ncols=count, frameon=False)


def style(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)


def literal(text: object) -> str:
    """matplotlib reads what is between dollar signs as mathematics."""
    return visible(str(text)).replace("$", r"\$")


def colours(count: int) -> list[Any]:
    if count <= DISTINCT_COLOURS:
        return [f"C{number}" for number in range(count)]
    return [colormaps["viridis"](number / (count - 1)) for number in range(count)]


def missing_note(missing: int, of: int) -> str:
    return f" (missing in {missing} of {of} runs)" if missing else ""


def is_scale(labels: list[Any]) -> bool:
    return all(type(label) in (int, float) and isfinite(label) for label in labels)


def fit_across(ticks: list[Any]) -> bool:
    return len(ticks) * (1 + max(map(len, shortened(ticks)))) <= PANEL_CHARACTERS


def shortened(ticks: list[Any]) -> list[str]:
    """Long names that are alike tend to differ at one end or the other."""
    half = PANEL_CHARACTERS // 2
    texts = [visible(str(tick)) for tick in ticks]
    return [f"{text[:half]}…{text[-half:]}" if len(text) > 2 * half + 1 else text for text in texts]


def across(plan: Plan) -> str:
    """The swept parameter for the horizontal axis: the one of most values, numbers preferred."""
    return max(plan.labels, key=lambda name: (len(plan.labels[name]), is_scale(plan.labels[name])))


def lines_of(plan: Plan) -> dict[str, list[int]]:
    """The scenarios that differ only along the horizontal axis, by what they share."""
    parameter = across(plan)
    lines: dict[str, list[int]] = {}
    for scenario in plan.scenarios:
        labels = chosen(plan.labels, plan.choices[scenario])
        title = plan.title_for({name: label for name, label in labels.items() if name != parameter})
        lines.setdefault(title, []).append(scenario)
    return lines


def draw_sweep(axes: Axes, record: Record, metric: str) -> str:
    parameter = across(record.plan)
    ticks = record.plan.labels[parameter]
    is_row = record.plan.is_design and parameter == SCENARIO
    if is_row and len(record.plan.row_labels) == 1:
        # The rows of a design of one parameter lie along that parameter.
        [(parameter, ticks)], is_row = record.plan.row_labels.items(), False
    on_scale = is_scale(ticks)
    places = ticks if on_scale else list(range(len(ticks)))
    lines = list(lines_of(record.plan).values())
    # Each line is set a little aside, so that one interval does not hide another.
    room = 0.03 * (max(places) - min(places)) if on_scale else 0.5
    missing = 0
    for number, (scenarios, colour) in enumerate(zip(lines, colours(len(lines)), strict=True)):
        points = sorted(zip(places, scenarios, strict=True))
        xs = [place + room * ((number + 0.5) / len(lines) - 0.5) for place, _ in points]
        estimates = [record.estimate(metric, scenario) for _, scenario in points]
        axes.plot(
            xs,
            [each.mean for each in estimates],
            "o-" if on_scale and not is_row else "o",
            color=colour,
        )
        lows, highs = [each.low for each in estimates], [each.high for each in estimates]
        axes.vlines(xs, lows, highs, color=colour)
        axes.plot(xs * 2, lows + highs, "_", color=colour)
        missing += sum(each.missing for each in estimates)
    if on_scale:
        # A value with no estimate keeps its place on the axis.
        axes.update_datalim([(place, 0) for place in places], updatey=False)
        are_whole = all(isinstance(tick, int) for tick in ticks)
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=are_whole, steps=ROUND_STEPS))
    else:
        step = ceil(len(ticks) / MOST_TICKS)
        texts = map(literal, shortened(ticks)[::step])
        axes.set_xticks(places[::step], texts, rotation=0 if fit_across(ticks) else 90)
        axes.set_xlim(-0.5, len(ticks) - 0.5)
    axes.set_xlabel(literal(parameter))
    return missing_note(missing, len(record.outcomes))


def draw_spread(axes: Axes, record: Record, metric: str) -> str:
    """With one scenario: how its replications fell, behind their mean."""
    values = [value for value in record.values(metric, 0).values() if isfinite(value)]
    estimate = record.estimate(metric, 0)
    if values and all(isinstance(value, bool) for value in values):
        axes.bar([0, 1], [values.count(False), values.count(True)], width=0.15, color="0.8")
    # Values that differ only by rounding cannot be cut into bins.
    elif values and not isclose(min(values), max(values)):
        axes.hist(values, bins="sturges", color="0.8", edgecolor="white")
    if isfinite(estimate.mean):
        axes.axvline(estimate.mean, color="C0")
    if isfinite(estimate.low):
        axes.axvspan(estimate.low, estimate.high, color="C0", alpha=0.25, linewidth=0)
    axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=ROUND_STEPS))
    axes.set_ylabel("replications", color="0.4")
    return missing_note(estimate.missing, len(record.outcomes))


def draw_series(axes: Axes, record: Record, name: str) -> str:
    scenarios = record.plan.scenarios
    shade = 0.2 if len(scenarios) <= 3 else 0.1
    most_missing = 0
    for scenario, colour in zip(scenarios, colours(len(scenarios)), strict=True):
        times, estimates = record.series(name, scenario)
        lows, highs = [each.low for each in estimates], [each.high for each in estimates]
        axes.plot(times, [each.mean for each in estimates], color=colour)
        axes.fill_between(times, lows, highs, color=colour, alpha=shade, linewidth=0)
        most_missing = max([most_missing, *(each.missing for each in estimates)])
    axes.set_xlabel("time")
    return " over time" + (f" (up to {most_missing} runs missing)" if most_missing else "")
