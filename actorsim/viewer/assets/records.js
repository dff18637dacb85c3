// What a record is, whichever panel shows it.

// These use up no number: each has that of the record after it.
const ASIDES = new Set(["rehearsal", "foresight", "resource", "sample"]);
const BAD_EVENTS = new Set(["drop", "line_error", "timeout", "crash", "stall", "violation"]);
const BAD_OUTCOMES = new Set(["failed", "no_route"]);
const GOOD_ENDINGS = new Set([undefined, "closed"]);
// The fields that hold the number of another record.
const REFERENCES = new Set(["start", "send", "wait", "grant", "watch", "go", "connection"]);

export function obtain(map, key, make) {
  return map.get(key) ?? map.set(key, make()).get(key);
}

/** The record's event, or null for a user's record, which may have any name. */
export function engineEvent(record) {
  return "level" in record ? null : record.event;
}

export function isNumbered(record) {
  return !ASIDES.has(engineEvent(record));
}

export function isReference(record, field) {
  return engineEvent(record) !== null && REFERENCES.has(field);
}

/** Whether a record tells of something that went wrong. */
export function isTrouble(record) {
  const { event, level, outcome, reason } = record;
  if ("level" in record) return ["warning", "error", "critical"].includes(level);
  if (event === "disconnect" || event === "datagram") return !GOOD_ENDINGS.has(reason);
  return BAD_EVENTS.has(event) || BAD_OUTCOMES.has(outcome);
}

/** Text and truth values name a condition, but for the texts that stand for numbers. */
export function isCategory(value) {
  return typeof value === "boolean" || (typeof value === "string" && !/^(nan|-?inf)$/.test(value));
}
