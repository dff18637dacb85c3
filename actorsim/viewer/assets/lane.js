// An actor's lane in the timeline: its spans of time, packed into rows so that none overlap.

import { countLeading, countUpTo } from "./track.js";

const SPAN_KINDS = [
  "behaviour", "state", "value", "line", "trip", "jam", "ride", "wait", "hold", "watch", "contact",
  "port", "attempt", "connection", "fault",
];
// A kind of span that follows on from another shares that kind's rows.
const SHARED_ROWS = { hold: "wait", connection: "attempt" };

export class Lane {
  groups = new Map();
  marks = [];
  #rows = null;

  /** Begin a span in the highest free row of its group. */
  open(kind, label, record, groupName = SHARED_ROWS[kind] ?? kind) {
    if (!this.groups.has(groupName)) this.groups.set(groupName, { kind, rows: [], free: [] });
    const group = this.groups.get(groupName);
    const row = group.free.pop() ?? group.rows.push([]) - 1;
    const span = { kind, label, record, group, row, t: record.t, end: Infinity, outcome: null };
    group.rows[row].push(span);
    return span;
  }

  /** The rows to show. They are cached, so read this only once every span has been added. */
  get rows() {
    const byKind = (a, b) => SPAN_KINDS.indexOf(a.kind) - SPAN_KINDS.indexOf(b.kind);
    // A SLAM agent's one behaviour has no name of its own, and its states say all there is.
    const isInformative = (row) => row.length > 1 || row[0].label !== "behaviour" || row[0].outcome;
    this.#rows ??= [...this.groups.values()].sort(byKind)
      .flatMap((group) => group.rows)
      .filter(isInformative);
    return this.#rows;
  }

  spansAt(time) {
    const begun = this.rows.map((row) => row[countUpTo(row, time) - 1]);
    return begun.filter((span) => span?.end > time);
  }
}

/** The median length of the spans that take any time, or Infinity if there are none. */
export function medianLength(spans, end) {
  const lengths = new Float64Array(spans.map((span) => Math.min(span.end, end) - span.t));
  const lasting = lengths.filter((length) => length > 0).sort();
  return lasting[lasting.length >> 1] ?? Infinity;
}

/** How much time to show at first: all of it, unless most spans would then be slivers. */
export function legibleLength(lanes, end, duration) {
  // Jams and attempts are brief beside their trip or their connection, and need not be read.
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
