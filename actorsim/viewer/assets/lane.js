// What one actor did, as rows of spans that do not overlap.

import { countLeading, countUpTo } from "./track.js";

export const SPAN_KINDS = ["behaviour", "state", "value", "line", "wait", "hold"];

export class Lane {
  groups = new Map();
  marks = [];

  /** Begin a span in the highest free row of its group. It is open until it is closed. */
  open(kind, label, record, groupName = kind) {
    if (!this.groups.has(groupName)) this.groups.set(groupName, { kind, rows: [], free: [] });
    const group = this.groups.get(groupName);
    const row = group.free.pop() ?? group.rows.push([]) - 1;
    const span = { kind, label, record, group, row, t: record.t, end: Infinity, outcome: null };
    group.rows[row].push(span);
    return span;
  }

  get rows() {
    const groups = [...this.groups.values()];
    const rank = (group) => SPAN_KINDS.indexOf(group.kind);
    return groups.sort((a, b) => rank(a) - rank(b)).flatMap((group) => group.rows);
  }

  spansAt(time) {
    const begun = this.rows.map((row) => row[countUpTo(row, time) - 1]);
    return begun.filter((span) => span?.end > time);
  }
}

export function closeSpan(span, time, outcome = null) {
  if (span?.end !== Infinity) return;
  Object.assign(span, { end: time, outcome });
  const { free } = span.group;
  free.splice(countLeading(free.length, (index) => free[index] > span.row), 0, span.row);
}
