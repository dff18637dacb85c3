// Classifying the log's records, in the same way for every panel.

// These events have no sequence number of their own: each has that of the record after it.
const ASIDES = new Set(["rehearsal", "as_rehearsed", "foresight", "resource", "sample"]);
const BAD_EVENTS = new Set(["drop", "line_error", "timeout", "crash", "stall", "violation"]);
const BAD_OUTCOMES = new Set(["failed", "no_route"]);
const GOOD_ENDINGS = new Set([undefined, "closed"]);
// The fields that hold the number of another record.
const REFERENCES = new Set(["start", "send", "wait", "grant", "watch", "go", "connection"]);

/** The events that the timeline marks as messages or as decisions. */
export const MARK_KINDS = new Map([
  ...["send", "deliver", "data", "datagram"].map((event) => [event, "message"]),
  ...["rehearsal", "foresight"].map((event) => [event, "decision"]),
]);

/** The record's event, or null for a user's record, which may have any name. */
export function engineEvent(record) {
  return "level" in record ? null : record.event;
}

export function isNumbered(record) {
  return !ASIDES.has(engineEvent(record));
}

/** The time of what a record describes, which for a script's error is before it was logged. */
export function momentOf(record) {
  return (engineEvent(record) === "line_error" ? record.failed_at : null) ?? record.t;
}

export function isReference(record, field) {
  return engineEvent(record) !== null && REFERENCES.has(field);
}

/** Whether a record describes something that went wrong. */
export function isTrouble(record) {
  const { event, level, outcome, reason } = record;
  if ("level" in record) return ["warning", "error", "critical"].includes(level);
  if (event === "disconnect" || event === "datagram") return !GOOD_ENDINGS.has(reason);
  return BAD_EVENTS.has(event) || BAD_OUTCOMES.has(outcome);
}

/** Whether a value is categorical: a truth value, or text other than "nan" and "inf". */
export function isCategory(value) {
  return typeof value === "boolean" || (typeof value === "string" && !/^(nan|-?inf)$/.test(value));
}
