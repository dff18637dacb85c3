// The charts' panel. A chart is drawn when it comes into sight, and only its cursor moves after.

import { TimeAxis } from "./axis.js";
import { addDrag, element, find, legendEntry } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, rounded } from "./format.js";
import { hue, theme } from "./palette.js";
import { drawPlot } from "./plot.js";
import { listCharts } from "./series.js";
import { Track } from "./track.js";

const CHARTS_LISTED = 60;
// With more actors than this, a chart shows their mean over a faint sample of them.
const NAMED_LINES = 8;
const FAINT_LINES = 40;
const MEAN_SAMPLES = 200;

export function showCharts(replay, focus, colours) {
  const panel = find("#charts");
  const charts = listCharts(replay, colours);
  if (!charts.length) return panel.remove();
  const [scroller, filter] = [find(".scroller", panel), find("input", panel)];
  const axis = new TimeAxis(replay, focus, panel);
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

class Figure {
  needsLines = changeDetector();
  isStale = changeDetector();

  constructor(chart, axis, focus) {
    Object.assign(this, { chart, axis, focus });
    this.isCrowd = chart.isOfActors && chart.lines.length > NAMED_LINES;
    this.legend = element("div", "legend");
    this.canvas = element("canvas", "");
    this.cursor = element("div", "cursor");
    const caption = element("figcaption", "", element("strong", "", chart.title), this.legend);
    this.box = element("figure", "", caption, element("div", "plot", this.canvas, this.cursor));
    const seek = (event) => focus.seek(axis.timeAt(event.offsetX));
    addDrag(this.canvas, seek, seek);
    axis.addWheel(this.canvas);
    new ResizeObserver(() => focus.redraw()).observe(this.canvas);
  }

  draw() {
    const { axis, focus, canvas } = this;
    const view = [axis.from, axis.length, focus.selected, focus.edition];
    if (this.needsLines(...view)) this.chooseLines();
    for (const { readout, read } of this.readouts) {
      const value = read(focus.time);
      readout.textContent = value === undefined ? "–" : brief(value, (x) => rounded(x, 4));
    }
    Object.assign(axis, { left: 38, right: canvas.clientWidth - 2 });
    if (this.isStale(...view, canvas.clientWidth, canvas.clientHeight)) {
      drawPlot(canvas, this.lines, axis);
    }
    axis.placeCursor(this.cursor);
  }

  chooseLines() {
    const { lines } = this.chart;
    const chosen = lines.find(({ actor }) => actor && actor === this.focus.selected);
    if (this.isCrowd) {
      const stride = Math.ceil(lines.length / FAINT_LINES);
      const faint = lines.filter((_, index) => index % stride === 0);
      const style = { alpha: 0.2 };
      this.lines = faint.map(({ track }) => ({ track, colour: theme.muted, style }));
      this.lines.push(meanLine(lines, this.axis));
      if (chosen) this.lines.push({ ...chosen, colour: hue(1) });
    } else {
      const styleOf = (line) => (line === chosen ? { width: 2.2 } : { width: 1.2, alpha: 0.35 });
      this.lines = chosen ? lines.map((line) => ({ ...line, style: styleOf(line) })) : lines;
    }
    this.legend.replaceChildren();
    this.readouts = this.lines.filter((line) => "label" in line).map((line) => {
      const [entry, readout] = [legendEntry(line.colour, line.label), element("b", "")];
      entry.append(readout);
      this.legend.append(entry);
      return { readout, read: line.read ?? ((time) => line.track.at(time)) };
    });
  }
}

function meanLine(lines, axis) {
  const read = (time) => {
    const values = lines.map(({ track }) => track.at(time)).filter(Number.isFinite);
    return values.length ? values.reduce((sum, value) => sum + value) / values.length : undefined;
  };
  const track = new Track();
  for (let sample = 0; sample <= MEAN_SAMPLES; sample++) {
    const time = axis.from + (axis.length * sample) / MEAN_SAMPLES;
    const mean = read(time);
    if (mean === undefined || track.keys.at(-1)?.value === undefined) track.set(time, mean);
    else track.slideTo(time, mean);
  }
  return { label: "mean of all", colour: hue(0), track, read, style: { width: 2 } };
}
