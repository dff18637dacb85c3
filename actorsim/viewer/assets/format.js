// Formatting numbers, values and records as text, and choosing the ticks of an axis.

import { clamp } from "./util.js";

const HEAD = new Set(["t", "seq", "event", "actor", "cause"]);
// A row is cut short, so the most informative fields come first, and the long ones last.
const RANKS = new Map([["line", -1], ["text", -1], ["script", -1], ["motion", 1], ["error", 1]]);
const WORD = /^[\p{L}_][\p{L}\p{N}_.:/#-]*$/u;

export function rounded(value, digits = 6) {
  if (Number.isInteger(value)) return String(value);
  return Math.abs(value) >= 10 ** digits ? value.toFixed(0) : String(+value.toPrecision(digits));
}

/** How many digits tell each of `values` from the next, unless they differ only by rounding. */
export function digitsToTell(values, least = 6) {
  return values.reduce((digits, value, index) => {
    const share = Math.abs(value - values[index - 1]) / Math.abs(value);
    return share > 1e-12 ? Math.max(digits, Math.ceil(-Math.log10(share)) + 1) : digits;
  }, least);
}

export function clipped(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function brief(value, number = rounded) {
  if (typeof value === "number") return number(value);
  if (typeof value === "string") return WORD.test(value) ? value : JSON.stringify(value);
  if (value === null || typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => brief(item, number)).join(", ")}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${key}: ${brief(item, number)}`);
  return `{${pairs.join(", ")}}`;
}

export function ownFields(record) {
  const rank = (key) => RANKS.get(key) ?? 0;
  return Object.keys(record).filter((key) => !HEAD.has(key)).sort((a, b) => rank(a) - rank(b));
}

export function details(record) {
  return ownFields(record).map((key) => `${key}=${brief(record[key])}`).join("  ");
}

export function summary(record) {
  return `${record.actor ?? ""} ${record.event} ${details(record)}`.trim();
}

/** A function that writes times with as many decimals as suit a run of this length. */
export function timeFormat(duration) {
  const decimals = clamp(4 - Math.floor(Math.log10(duration)), 0, 20);
  return (time) => time.toFixed(decimals);
}

/** The first of 1, 2, 5, 10, 20 and so on, at any scale, that is no less than `least`. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least * (1 - 1e-9));
}

/** Round numbers from `low` to `high`, at least `gap` apart. */
export function ticks(low, high, gap) {
  if (!(gap > 0 && Number.isFinite(gap))) return [];
  const step = roundStep(gap);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(14));
}

/** An attribute's value as a span shows it. The value comes first, as a short span is cut. */
export function valueLabel(name, value) {
  return `${brief(value)} (${name})`;
}
