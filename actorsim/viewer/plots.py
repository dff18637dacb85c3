"""A figure of one run's series, in the style of an experiment's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil, isfinite, nan
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from actorsim.core import Series, plain
from actorsim.experiments.results import plots

WIDTH, PANEL_HEIGHT = 8, 2.1
STYLES: dict[str, dict[str, Any]] = {
    "changes": {},
    "tally": {"linestyle": "", "marker": "o", "markersize": 3.5},
    "samples": {"marker": ".", "linewidth": 0.8},
}
LEGEND: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}

# The times and the values of each series, by its name.
Lines = dict[str, tuple[list[float], list[Any]]]


def draw(matches: Mapping[str, Mapping[str, Series]], end: float, left_out: int) -> Figure:
    """`matches` has the series that each pattern stands for."""
    panels = [panel for pattern, found in matches.items() for panel in split(pattern, found, end)]
    size = (WIDTH, PANEL_HEIGHT * len(panels) + 0.5)
    figure = plots.Plot(figsize=size, dpi=120, layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    palette = palette_of([lines for _, kind, lines in panels if kind == "text"])
    for axes, (title, kind, lines) in zip(column, panels, strict=True):
        plots.style(axes)
        count = f" ({len(lines)} series)" if len(lines) > plots.DISTINCT_COLOURS else ""
        axes.set_title(plots.literal(title) + count, fontsize="medium")
        if kind == "text":
            draw_bands(axes, lines, palette[attribute_of(next(iter(lines)))])
        else:
            draw_lines(axes, lines, STYLES[kind])
    column[-1].set_xlabel("time")
    column[-1].update_datalim([(0, 0), (end, 0)], updatey=False)
    if left_out:
        figure.suptitle(f"{left_out} more not drawn: name those that you want", fontsize="medium")
    return figure


def split(
    pattern: str, found: Mapping[str, Series], end: float
) -> Iterator[tuple[str, str, Lines]]:
    """The title, kind and lines of each panel. Only series of one attribute and kind share one."""
    panels: dict[tuple[str, str], Lines] = defaultdict(dict)
    for name, series in found.items():
        points = series.outline(end) if series.kind == "changes" else (series.times, series.values)
        kind: str = series.kind if all(map(is_number_or_none, points[1])) else "text"
        panels[attribute_of(name), kind][name] = points
    for (attribute, kind), lines in panels.items():
        shared = f"{pattern}: {attribute or kind}" if len(panels) > 1 else pattern
        yield shared if len(lines) > 1 else next(iter(lines)), kind, lines


def attribute_of(name: str) -> str:
    return name.rpartition(".")[2] if "." in name else ""


def palette_of(panels: list[Lines]) -> dict[str, dict[str, Any]]:
    """For each attribute, the colour that each of its values has in every panel."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, (_, values) in (line for lines in panels for line in lines.items()):
        found[attribute_of(name)] |= {str(plain(one)): None for one in values if one is not None}
    return {
        attribute: dict(zip(texts, plots.colours(len(texts)), strict=True))
        for attribute, texts in found.items()
    }


def is_number_or_none(value: Any) -> bool:
    return value is None or (hasattr(type(value), "__float__") and not getattr(value, "shape", ()))


def draw_lines(axes: Axes, lines: Lines, style: dict[str, Any]) -> None:
    are_whole = True
    for (times, values), colour in zip(lines.values(), plots.colours(len(lines)), strict=True):
        heights = [
            nan if value is None or not isfinite(value) else float(value) for value in values
        ]
        are_whole &= all(height.is_integer() for height in filter(isfinite, heights))
        axes.plot(times, heights, color=colour, **style)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=are_whole, steps=plots.ROUND_STEPS))
    if 1 < len(lines) <= plots.DISTINCT_COLOURS:
        axes.legend(axes.lines, list(map(plots.literal, lines)), **LEGEND)


def draw_bands(axes: Axes, lines: Lines, palette: dict[str, Any]) -> None:
    """Draw a band for each series, in which each value has a colour."""
    spans: dict[str, dict[int, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for row, (times, values) in enumerate(lines.values()):
        for time, until, value in zip(times, times[1:], values, strict=False):
            if value is not None and time < until:
                spans[str(plain(value))][row].append((time, until - time))
    colours = [palette[text] for text in spans]
    for rows, colour in zip(spans.values(), colours, strict=True):
        for row, ranges in rows.items():
            axes.broken_barh(ranges, (row - 0.4, 0.8), facecolor=colour, zorder=2)
    axes.set_ylim(len(lines) - 0.5, -0.5)
    axes.set_yticks(thinned(range(len(lines))), labels(list(lines)))
    patches = [Patch(color=colour) for colour in thinned(colours)]
    note = f"{len(patches)} of {len(spans)} values" if len(patches) < len(spans) else None
    axes.legend(patches, labels(list(spans)), title=note, fontsize="small", **LEGEND)


def thinned(items: Sequence[Any]) -> Sequence[Any]:
    """As many of `items` as a panel has room to name, evenly spread."""
    return items[:: ceil(len(items) / plots.DISTINCT_COLOURS) or 1]


def labels(texts: list[str]) -> list[str]:
    return list(map(plots.literal, thinned(plots.shortened(texts))))
