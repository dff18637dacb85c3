// Drawing one chart.

import { fillBox, fillDisc, freshPen, strokeLines, writeText } from "./canvas.js";
import { rounded, ticks } from "./format.js";
import { theme } from "./palette.js";
import { countLeading, countUpTo } from "./track.js";

const [PLOT_TOP, PLOT_FOOT] = [8, 17];

/**
 * Each of `lines` has a track, a colour, and perhaps `isFilled`, `isDots` or a stroke's `style`.
 * Returns the margin that the labels need.
 */
export function drawPlot(canvas, lines, axis) {
  const { pen, height } = freshPen(canvas);
  const bottom = height - PLOT_FOOT;
  const end = Math.min(axis.to, axis.replay.end);
  const slices = lines.map(({ track, isDots }) =>
    isDots ? keysWithin(track.keys, axis.from, end) : track.slice(axis.from, end));
  const { low, high, isWhole } = rangeOf(slices);
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - PLOT_TOP);

  axis.drawTicks(pen, PLOT_TOP, bottom, height - 7);
  const gap = ((high - low) * 18) / (bottom - PLOT_TOP);
  const values = ticks(low, high, isWhole ? Math.max(gap, 1) : gap);
  for (const value of values) {
    fillBox(pen, axis.left, Math.round(y(value)), axis.right - axis.left, 1, theme.grid);
    writeText(pen, tickLabel(value), axis.left - 6, y(value), theme.muted, "right");
  }
  lines.forEach(({ colour, style, isFilled, isDots }, index) => {
    if (isDots) return drawDots(pen, slices[index], axis, y, colour);
    // At full width, a line that turns every pixel or two would be a solid block.
    const isDense = slices[index].length > (axis.right - axis.left) / 2;
    const stroke = { ...style, width: (style?.width ?? 1.6) / (isDense ? 2 : 1) };
    for (const piece of pieces(slices[index], (time) => axis.x(time), y)) {
      if (piece.length === 0) continue;
      strokeLines(pen, [thinned(piece)], colour, stroke);
      if (!isFilled) continue;
      for (const [x] of [piece.at(-1), piece[0]]) pen.lineTo(x, Math.min(y(0), bottom));
      pen.fillStyle = `${colour}30`;
      pen.fill();
    }
  });
  return Math.ceil(Math.max(...values.map((value) => pen.measureText(tickLabel(value)).width))) + 8;
}

function keysWithin(keys, from, to) {
  const first = countLeading(keys.length, (index) => keys[index].t < from);
  return keys.slice(first, countUpTo(keys, to));
}

/** Each pixel has at most one dot, as a tally may have a great many. */
function drawDots(pen, keys, axis, y, colour) {
  const radius = keys.length > axis.right - axis.left ? 1.2 : 2.4;
  const drawn = new Set();
  for (const { t, value } of keys) {
    const pixel = Math.round(axis.x(t)) * 1e4 + Math.round(y(value));
    if (!drawn.has(pixel)) fillDisc(pen, axis.x(t), y(value), radius, colour);
    drawn.add(pixel);
  }
}

function tickLabel(value) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential();
  if (size >= 1e6) return `${rounded(value / 1e6, 12)}M`;
  return size >= 1e4 ? `${rounded(value / 1e3, 12)}k` : rounded(value, 12);
}

function rangeOf(slices) {
  let [low, high, isWhole] = [Infinity, -Infinity, true];
  for (const keys of slices) {
    for (const { value, slides } of keys) {
      if (!Number.isFinite(value)) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
      isWhole &&= Number.isInteger(value) && !slides;
    }
  }
  if (low > high) [low, high] = [0, 1];
  // Zero belongs on the axis, unless it would flatten the line.
  if (low < high * 0.7 || low >= high) low = Math.min(low, 0);
  // What differs only by rounding is level.
  if (high - low < Math.abs(high) * 1e-11) [low, high] = [Math.min(low, 0), Math.max(high, 0)];
  return { low, high: high > low ? high : Math.max(low + 1, 0), isWhole };
}

/** The unbroken stretches of a line, as points. Whatever is not a number leaves a gap. */
function pieces(keys, x, y) {
  const found = [[]];
  for (const { t, value, slides } of keys) {
    const piece = found.at(-1);
    if (piece.length && !slides) piece.push([x(t), piece.at(-1)[1]]);
    if (Number.isFinite(value)) piece.push([x(t), y(value)]);
    else if (piece.length) found.push([]);
  }
  return found;
}

/** Of the points in each column of pixels, only the first, the extremes and the last can show. */
function thinned(points) {
  const kept = [];
  for (let first = 0, next = 0; first < points.length; first = next) {
    let [top, bottom] = [points[first], points[first]];
    for (; next < points.length && points[next][0] - points[first][0] < 1; next++) {
      if (points[next][1] < top[1]) top = points[next];
      if (points[next][1] > bottom[1]) bottom = points[next];
    }
    if (next - first > 4) kept.push(points[first], top, bottom, points[next - 1]);
    else kept.push(...points.slice(first, next));
  }
  return kept;
}
