// Drawing one row of the timeline, and finding what is under the pointer in it.

import { fillBox, fillDisc, fitted, writeText } from "./canvas.js";
import { theme } from "./palette.js";
import { engineEvent } from "./replay.js";
import { MESSAGE_COLOUR } from "./scene.js";
import { countUpTo } from "./track.js";

export const ROW_HEIGHT = 17;
export const SPAN_COLOURS = {
  behaviour: "#8494ad",
  line: "#3b7ddd",
  wait: "#f0a020",
  hold: "#2ea56f",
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

export function drawMarks(pen, marks, y, axis) {
  eachInSight(marks, axis, (record) => {
    const event = engineEvent(record);
    const isMail = event === "send" || event === "deliver";
    const colour = isTrouble(record) ? theme.bad : isMail ? MESSAGE_COLOUR : theme.muted;
    fillDisc(pen, axis.x(record.t), y + 4, 2.8, colour);
    if (event === "deliver" || event === "rehearsal") {
      fillDisc(pen, axis.x(record.t), y + 4, 1.6, theme.panel);
    }
  });
}

/** The span or the mark of a row that is at `x`, or within a few pixels of it. */
export function itemAt(row, x, axis) {
  const count = countUpTo(row, axis.timeAt(x));
  const gap = (item) => Math.max(axis.x(item.t) - x, x - axis.x(item.end ?? item.t), 0);
  const near = [row[count - 1], row[count]].filter((item) => item && gap(item) < 5);
  return near.sort((a, b) => gap(a) - gap(b))[0];
}
