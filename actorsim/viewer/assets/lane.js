// What one actor did, as rows of spans that do not overlap.

import { countLeading, countUpTo } from "./track.js";

const SPAN_KINDS = [
  "behaviour", "state", "value", "line", "trip", "jam", "ride", "wait", "hold", "watch", "contact",
  "port", "connection", "fault",
];

export class Lane {
  groups = new Map();
  marks = [];
  #rows = null;

  /** Begin a span in the highest free row of its group. A hold goes on from its wait. */
  open(kind, label, record, groupName = kind === "hold" ? "wait" : kind) {
    if (!this.groups.has(groupName)) this.groups.set(groupName, { kind, rows: [], free: [] });
    const group = this.groups.get(groupName);
    const row = group.free.pop() ?? group.rows.push([]) - 1;
    const span = { kind, label, record, group, row, t: record.t, end: Infinity, outcome: null };
    group.rows[row].push(span);
    return span;
  }

  /** For use once every span is in. */
  get rows() {
    const byKind = (a, b) => SPAN_KINDS.indexOf(a.kind) - SPAN_KINDS.indexOf(b.kind);
    // A SLAM agent's one behaviour has no name of its own, and its states say all there is.
    const isTelling = (row) => row.length > 1 || row[0].label !== "behaviour" || row[0].outcome;
    this.#rows ??= [...this.groups.values()].sort(byKind).flatMap((g) => g.rows).filter(isTelling);
    return this.#rows;
  }

  spansAt(time) {
    const begun = this.rows.map((row) => row[countUpTo(row, time) - 1]);
    return begun.filter((span) => span?.end > time);
  }
}

/** How much time to show at first: all of it, unless most spans would then be slivers. */
export function legibleLength(lanes, end, duration) {
  // A stop in traffic is brief beside its trip, and need not be read.
  const spans = lanes.flatMap(({ rows }) => rows.flat()).filter(({ kind }) => kind !== "jam");
  const lengths = new Float64Array(spans.map((span) => Math.min(span.end, end) - span.t));
  const lasting = lengths.filter((length) => length > 0).sort();
  const median = lasting[lasting.length >> 1];
  return duration > 70 * median ? 14 * median : duration;
}

export function closeSpan(span, time, outcome = null) {
  if (span?.end !== Infinity) return;
  Object.assign(span, { end: time, outcome });
  const { free } = span.group;
  free.splice(countLeading(free.length, (index) => free[index] > span.row), 0, span.row);
}
