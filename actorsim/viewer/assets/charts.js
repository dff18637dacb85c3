// The charts' panel. A chart is drawn when it comes into sight, and only its cursor moves after.

import { TimeAxis } from "./axis.js";
import { addDrag, element, find, legendEntry } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, digitsToTell, rounded } from "./format.js";
import { meanTrack } from "./mean.js";
import { hue, theme } from "./palette.js";
import { drawPlot } from "./plot.js";
import { listCharts } from "./series.js";
import { addTip } from "./tip.js";
import { countLeading, countUpTo } from "./track.js";

const CHARTS_LISTED = 60;
// About how many charts, and how many rows of the timeline, fit in a column beside the records.
const [CHARTS_IN_SIGHT, ROWS_IN_SIGHT] = [3, 18];
const FAINT_LINES = 40;
const OBSERVATIONS_LISTED = 6;

export function showCharts(replay, focus, colours) {
  const panel = find("#charts");
  const charts = listCharts(replay, colours);
  if (!charts.length) return panel.remove();
  if (charts.length > CHARTS_IN_SIGHT) takeColumn(panel, replay);
  const [scroller, filter] = [find(".scroller", panel), find("input", panel)];
  const axis = new TimeAxis(replay, focus, panel);
  axis.left = 38;
  let figures = [];

  filter.hidden = charts.length < 6;
  filter.oninput = () => {
    const wanted = filter.value.trim().toLowerCase();
    const found = charts.filter(({ title }) => title.toLowerCase().includes(wanted));
    figures = found.slice(0, CHARTS_LISTED).map((chart) => new Figure(chart, axis, focus));
    scroller.replaceChildren(...figures.map((figure) => figure.box));
    const isAll = figures.length === charts.length;
    find(".legend", panel).textContent = isAll ? "" : `${figures.length} of ${charts.length}`;
    focus.redraw();
  };
  filter.oninput();
  scroller.onscroll = () => focus.redraw();

  focus.onDraw(scroller, () => {
    axis.follow();
    const { scrollTop, clientHeight } = scroller;
    const isInSight = ({ box }) =>
      box.offsetTop < scrollTop + clientHeight && box.offsetTop + box.offsetHeight > scrollTop;
    for (const figure of figures.filter(isInSight)) figure.draw();
  });
}

/** If a short timeline has a column to itself, the panels that are with the charts go below it. */
function takeColumn(panel, { actors, model }) {
  const rows = [...actors, model].reduce((sum, { lane }) => sum + lane.rows.length + 1, 0);
  const others = [...panel.parentNode.children].filter((other) => other !== panel);
  if (rows <= ROWS_IN_SIGHT) find("#timeline:only-child")?.after(...others);
}

class Figure {
  needsLines = changeDetector();
  isStale = changeDetector();
  readouts = [];

  constructor(chart, axis, focus) {
    Object.assign(this, { chart, axis, focus });
    this.legend = element("div", "legend");
    this.canvas = element("canvas", "");
    this.cursor = element("div", "cursor");
    const caption = element("figcaption", "", element("strong", "", chart.title), this.legend);
    this.box = element("figure", "", caption, element("div", "plot", this.canvas, this.cursor));
    const seek = (event) => focus.seek(axis.timeAt(event.offsetX));
    addDrag(this.canvas, seek, seek);
    addTip(this.canvas, (x) => {
      const time = axis.timeAt(x);
      const values = this.readouts.map(({ line }) => `${line.label} ${reading(line, time)}`.trim());
      return [`t = ${rounded(time)}`, ...values].join("\n");
    });
    axis.addWheel(this.canvas);
    new ResizeObserver(() => focus.redraw()).observe(this.canvas);
  }

  draw() {
    const { axis, focus, canvas } = this;
    const view = [focus.selected, focus.themeVersion];
    if (this.needsLines(...view)) this.chooseLines();
    for (const { readout, line } of this.readouts) {
      readout.textContent = reading(line, focus.time);
      // The readout never narrows, or the legend would wrap and unwrap during play.
      const width = Math.max(readout.textContent.length, parseInt(readout.style.minWidth) || 0);
      readout.style.minWidth = `${width}ch`;
    }
    axis.right = canvas.clientWidth - 2;
    if (this.isStale(...view, axis.from, axis.length, axis.left, axis.right, canvas.clientHeight)) {
      // The charts share one margin, which grows to fit the longest label.
      const margin = drawPlot(canvas, this.lines, axis);
      if (margin > axis.left) focus.redraw();
      axis.left = Math.max(axis.left, margin);
    }
    axis.placeCursor(this.cursor);
  }

  chooseLines() {
    const { lines, isCrowd, hasMean } = this.chart;
    const chosen = lines.find(({ actor }) => actor && actor === this.focus.selected);
    const mean = hasMean ? [(this.mean ??= meanLine(lines, this.focus.replay))] : [];
    if (isCrowd) {
      this.faint ??= faintSample(lines);
      this.lines = [
        ...this.faint.map((line) => ({ ...line, colour: theme.muted })),
        ...mean.map((line) => ({ ...line, colour: hue(0) })),
        ...(chosen ? [{ ...chosen, colour: hue(1) }] : []),
      ];
    } else {
      const styleOf = (line) => (line === chosen ? { width: 2.2 } : { width: 1.2, alpha: 0.35 });
      this.lines = [
        ...lines.map((line) => (chosen ? { ...line, style: styleOf(line) } : line)),
        ...mean.map((line) => ({ ...line, colour: theme.ink })),
      ];
    }
    this.legend.replaceChildren();
    this.readouts = this.lines.filter((line) => "label" in line).map((line) => {
      const [entry, readout] = [legendEntry(line.colour, line.label), element("b", "")];
      entry.append(readout);
      this.legend.append(entry);
      return { readout, line: { ...line, digits: digitsFor(line) } };
    });
  }
}

/** A reading shows every step of its line, however small beside the value. */
function digitsFor({ track, members }) {
  const steps = members ? [] : track.keys.filter(({ slides }) => !slides);
  return digitsToTell(steps.map(({ value }) => value).filter(Number.isFinite), 5);
}

function reading({ track, digits, isDots, members = [] }, time) {
  const [value, number] = [track.at(time), (x) => rounded(x, digits)];
  if (value === undefined) return "–";
  if (isDots) return lastObserved(track.keys, time, number);
  const values = members.map((member) => member.at(time));
  const odd = values.filter((one) => one !== undefined && !Number.isFinite(one)).length;
  return brief(value, number) + (odd ? ` (without ${odd} not finite)` : "");
}

/** The observations of the last instant that had any. */
function lastObserved(keys, time, number) {
  const last = countUpTo(keys, time);
  const first = countLeading(last, (index) => keys[index].t < keys[last - 1].t);
  const listed = keys.slice(first, Math.min(last, first + OBSERVATIONS_LISTED));
  const more = last - first - listed.length;
  return listed.map(({ value }) => number(value)).join(", ") + (more ? ` and ${more} more` : "");
}

function meanLine(lines, { hasAllActors }) {
  const members = lines.map(({ track }) => track);
  const label = hasAllActors ? "mean of all" : `mean of ${lines.length} shown`;
  return { label, track: meanTrack(members), members, style: { width: 2 } };
}

/** An even sample of `lines`, drawn faintly, and the highest and the lowest, drawn less so. */
function faintSample(lines) {
  const stride = Math.ceil(lines.length / FAINT_LINES);
  const furthest = (sign) => {
    let [most, holder] = [-Infinity, lines[0]];
    for (const line of lines) {
      for (const { value } of line.track.keys) {
        if (Number.isFinite(value) && sign * value > most) [most, holder] = [sign * value, line];
      }
    }
    return holder;
  };
  const spread = lines.filter((_, index) => index % stride === 0);
  const extremes = [furthest(1), furthest(-1)];
  return [...new Set([...spread, ...extremes])].map((line) =>
    ({ track: line.track, style: { width: 1, alpha: extremes.includes(line) ? 0.7 : 0.25 } }));
}
