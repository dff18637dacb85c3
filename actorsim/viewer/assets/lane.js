// What one actor did, as rows of spans that do not overlap.

import { countLeading, countUpTo } from "./track.js";

const SPAN_KINDS = [
  "behaviour", "state", "value", "line", "trip", "jam", "ride", "wait", "hold", "watch", "contact",
  "port", "attempt", "connection", "fault",
];
// A kind that goes on from another shares its rows.
const FORERUNNERS = { hold: "wait", connection: "attempt" };

export class Lane {
  groups = new Map();
  marks = [];
  #rows = null;

  /** Begin a span in the highest free row of its group. */
  open(kind, label, record, groupName = FORERUNNERS[kind] ?? kind) {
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

/** Of those of `spans` that take any time. It is infinite if there are none. */
export function medianLength(spans, end) {
  const lengths = new Float64Array(spans.map((span) => Math.min(span.end, end) - span.t));
  const lasting = lengths.filter((length) => length > 0).sort();
  return lasting[lasting.length >> 1] ?? Infinity;
}

/** How much time to show at first: all of it, unless most spans would then be slivers. */
export function legibleLength(lanes, end, duration) {
  // These are brief beside their trip or their connection, and need not be read.
  const isMain = ({ kind }) => kind !== "jam" && kind !== "attempt";
  const median = medianLength(lanes.flatMap(({ rows }) => rows.flat()).filter(isMain), end);
  return duration > 70 * median ? 14 * median : duration;
}

export function closeSpan(span, time, outcome = null) {
  if (span?.end !== Infinity) return;
  Object.assign(span, { end: time, outcome });
  const { free } = span.group;
  free.splice(countLeading(free.length, (index) => free[index] > span.row), 0, span.row);
}
