// Drawing one row of the timeline, and finding what is under the pointer in it.

import { fillBox, fitted, writeText } from "./canvas.js";
import { GREY, hue, theme } from "./palette.js";
import { engineEvent } from "./replay.js";
import { MESSAGE_COLOUR } from "./scene.js";
import { countUpTo } from "./track.js";

export const ROW_HEIGHT = 17;
export const SPAN_COLOURS = {
  behaviour: GREY,
  line: hue(0),
  wait: "#f0a020",
  hold: hue(2),
};
const BAD_OUTCOMES = new Set(["failed", "timed out", "preempted"]);
const BAD_EVENTS = new Set(["drop", "line_error", "timeout"]);

/** Whether a record tells of something that went wrong. */
export function isTrouble(record) {
  if ("level" in record) return ["warning", "error", "critical"].includes(record.level);
  return BAD_EVENTS.has(record.event) || record.outcome === "failed";
}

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
    if (BAD_OUTCOMES.has(span.outcome) && span.end <= axis.to) {
      fillBox(pen, left + width - 2, y, 3, ROW_HEIGHT - 2, theme.bad);
    }
    if (width > 24) writeText(pen, fitted(pen, span.label, width - 7), left + 5, y + 8, theme.ink);
  });
}

export function markKind(record) {
  if (isTrouble(record)) return "trouble";
  return ["send", "deliver"].includes(engineEvent(record)) ? "message" : "event";
}

/** In the order of drawing, so that trouble is never hidden. */
export const MARK_COLOURS = { event: GREY, message: MESSAGE_COLOUR, trouble: "#e23b3b" };

/** `marks` maps each kind to its records. */
export function drawMarks(pen, marks, y, axis) {
  for (const [kind, colour] of Object.entries(MARK_COLOURS)) {
    eachInSight(marks.get(kind) ?? [], axis, ({ t }) => {
      fillBox(pen, Math.round(axis.x(t)) - 1, y, 2, 7, colour);
    });
  }
}

/** The span or the mark of a row that is at `x`, or within a few pixels of it. */
export function itemAt(row, x, axis) {
  const count = countUpTo(row, axis.timeAt(x));
  const gap = (item) => Math.max(axis.x(item.t) - x, x - axis.x(item.end ?? item.t), 0);
  const near = [row[count - 1], row[count]].filter((item) => item && gap(item) < 5);
  return near.sort((a, b) => gap(a) - gap(b))[0];
}
