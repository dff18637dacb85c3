// Drawing one row of the timeline, and finding what is under the pointer in it.

import { fillBox, fillRings, fitted, writeText } from "./canvas.js";
import { COLOURS, GREY, hue, theme } from "./palette.js";
import { MARK_KINDS, engineEvent, isTrouble } from "./records.js";
import { countUpTo } from "./track.js";

export const ROW_HEIGHT = 17;
export const SPAN_COLOURS = {
  behaviour: GREY,
  line: hue(0),
  trip: COLOURS.trip,
  wait: COLOURS.wait,
  jam: COLOURS.wait,
  hold: COLOURS.hold,
  ride: COLOURS.ride,
  watch: COLOURS.watch,
  contact: COLOURS.watch,
  port: COLOURS.connection,
  attempt: COLOURS.connection,
  connection: COLOURS.connection,
  fault: COLOURS.trouble,
};
const BAD_ENDINGS = new Set([
  "failed", "timed out", "timeout", "preempted", "no_route", "refused", "reset",
]);

/** Visit the items of a row that are in sight, but only about one for each pixel. */
function eachInSight(row, axis, visit) {
  let index = Math.max(countUpTo(row, axis.from - axis.length * 1e-9) - 1, 0);
  while (row[index]?.t <= axis.to) {
    const item = row[index];
    if ((item.end ?? item.t) >= axis.from) visit(item);
    index = Math.max(index + 1, countUpTo(row, axis.timeAt(axis.x(item.t) + 1)) - 1);
  }
}

export function drawSpans(pen, row, y, axis, colours) {
  eachInSight(row, axis, (span) => {
    const left = Math.max(axis.x(span.t), axis.left);
    const width = Math.max(axis.x(Math.min(span.end, axis.to)) - left - 1, 1.5);
    const colour = SPAN_COLOURS[span.kind] ?? colours.ofState(span.label);
    pen.globalAlpha = width < 4 ? 0.8 : span.kind in SPAN_COLOURS ? 0.28 : 0.5;
    fillBox(pen, left, y, width, ROW_HEIGHT - 2, colour);
    pen.globalAlpha = 1;
    if (span.t >= axis.from && width >= 4) fillBox(pen, left, y, 2, ROW_HEIGHT - 2, colour);
    if (BAD_ENDINGS.has(span.outcome) && span.end <= axis.to) {
      fillBox(pen, left + width - 2, y, 3, ROW_HEIGHT - 2, theme.bad);
    }
    if (width > 24) writeText(pen, fitted(pen, span.label, width - 7), left + 5, y + 8, theme.ink);
  });
}

export function markKind(record) {
  return isTrouble(record) ? "trouble" : MARK_KINDS.get(engineEvent(record)) ?? "event";
}

/** In the order of drawing, so that trouble is never hidden. A decision is wider, and shows too. */
export const MARK_COLOURS = {
  event: GREY,
  message: COLOURS.message,
  decision: COLOURS.decision,
  trouble: COLOURS.trouble,
};

/** `marks` maps each kind to its records. */
export function drawMarks(pen, marks, y, axis) {
  for (const [kind, colour] of Object.entries(MARK_COLOURS)) {
    eachInSight(marks.get(kind) ?? [], axis, ({ t }) => {
      const x = Math.round(axis.x(t));
      if (kind !== "decision") fillBox(pen, x - 1, y, 2, 7, colour);
      else fillRings(pen, [[[x, y - 1], [x + 5, y + 4], [x, y + 9], [x - 5, y + 4]]], colour);
    });
  }
}

/** The marks within a few pixels of `x`, those that are drawn on top first. */
export function marksAt(marks, x, axis) {
  const [from, to] = [x - 5, x + 5].map((edge) => axis.from + (edge - axis.left) * axis.perPixel);
  return Object.keys(MARK_COLOURS).reverse().flatMap((kind) => {
    const row = marks.get(kind) ?? [];
    return row.slice(countUpTo(row, from), countUpTo(row, to));
  });
}

/** The span of a row that is at `x`, or within a few pixels of it. */
export function spanAt(row, x, axis) {
  const count = countUpTo(row, axis.timeAt(x));
  const gap = (item) => Math.max(axis.x(item.t) - x, x - axis.x(item.end), 0);
  const near = [row[count - 1], row[count]].filter((item) => item && gap(item) < 5);
  return near.sort((a, b) => gap(a) - gap(b))[0];
}
