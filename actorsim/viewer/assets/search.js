// Which records a search finds. A word may stand anywhere, but `name=value` must match exactly.
// A field can also be compared by `!=`, `<`, `<=`, `>` and `>=`.

import { brief, clipped, summary } from "./format.js";
import { engineEvent } from "./records.js";
import { largestOf } from "./util.js";

const TERM = /(?:[^\s"]|"[^"]*"?)+/g;
const SPACED_SIGN = /\s*([!<>=]?=|[<>](?=\s*[-+.\d]))\s*(?=(?:[^"]*"[^"]*")*[^"]*$)/g;
const COMPARISON = /^([^!<>="]+)([!<>=]?=|[<>])(.*)$/s;
const VALUES_HINTED = 8;
const summaries = new WeakMap();

/** For each term of `text`: whether a record `matches`, and a `hint` for when none does. */
export function searchTerms(text, replay) {
  const terms = text.toLowerCase().replace(SPACED_SIGN, "$1").match(TERM) ?? [];
  return terms.map((term) => {
    const [, name, sign, value] = term.match(COMPARISON) ?? [];
    if (name) return fieldTerm(replay, name, sign, value.replaceAll('"', ""));
    return wordTerm(term.replaceAll('"', ""));
  });
}

/** Why no record matches all of `terms`. */
export function searchHint(terms, records) {
  const barren = terms.find(({ matches }) => !records.some(matches));
  return barren?.hint() ?? "Each term matches some record, but no record matches them all.";
}

function wordTerm(word) {
  return {
    matches(record) {
      if (!summaries.has(record)) summaries.set(record, summary(record).toLowerCase());
      return summaries.get(record).includes(word);
    },
    hint: () => `No record has "${word}". Search for words, or as in event!=drop queue>3.`,
  };
}

function fieldTerm({ records, formatTime }, name, sign, wanted) {
  const isEqual = (value) =>
    isValue(value, wanted) || (name === "t" && +formatTime(asNumber(value)) === +wanted);
  const [isOrdering, bound] = [/[<>]/.test(sign), asNumber(wanted)];
  const passes = (value) => {
    if (!isOrdering) return isEqual(value);
    if (Array.isArray(value)) return value.some(passes);
    if (isEqual(value)) return sign.endsWith("=");
    return sign[0] === "<" ? asNumber(value) < bound : asNumber(value) > bound;
  };
  const valuesIn = (record) => fieldValues(withOwnName(record), name);
  return {
    matches(record) {
      const values = valuesIn(record);
      if (!values.length || !wanted) return values.length > 0;
      return values.some(passes) !== (sign === "!=");
    },
    hint() {
      const values = records.flatMap(valuesIn).flat();
      if (!values.length) return `No record has a field "${name}". To find text, put it in quotes.`;
      if (isOrdering && Number.isNaN(bound)) return `${sign} needs a number after it.`;
      return `No record has ${name}${sign}${wanted}. ${describeValues(name, values)}`;
    },
  };
}

function describeValues(name, values) {
  if (values.every(Number.isFinite)) {
    const [low, high] = [-1, 1].map((way) => way * largestOf(values, (x) => way * x, -Infinity));
    return `Here ${name} is from ${brief(low)} to ${brief(high)}.`;
  }
  const kinds = [...new Set(values.map((value) => clipped(brief(value), 40)))];
  const more = kinds.length > VALUES_HINTED ? ", …" : ".";
  return `Here ${name} is one of ${kinds.slice(0, VALUES_HINTED).join(", ")}${more}`;
}

/** The log writes an infinity as text. Whatever is no number compares with nothing. */
function asNumber(value) {
  const isReadable = ["number", "bigint", "string"].includes(typeof value);
  return isReadable ? Number(String(value).replace(/inf$/, "Infinity") || NaN) : NaN;
}

/** A record of the attribute `role` is found by `role=leader`, as a field of that name would be. */
function withOwnName(record) {
  const isNamed = ["attribute", "measure"].includes(engineEvent(record));
  return isNamed ? [record, { [record.name]: record.value }] : record;
}

/** The values of a field at any depth. `name` may be the end of a path, with dots. */
function fieldValues(holder, name, path = "", found = []) {
  if (holder === null || typeof holder !== "object") return found;
  if (Array.isArray(holder)) {
    for (const item of holder) fieldValues(item, name, path, found);
    return found;
  }
  for (const key of Object.keys(holder)) {
    const inner = `${path}.${key.toLowerCase()}`;
    if (inner.endsWith(`.${name}`)) found.push(holder[key]);
    fieldValues(holder[key], name, inner, found);
  }
  return found;
}

/** A number matches in full, or as the table rounds it. A list matches by any of its items. */
function isValue(value, wanted) {
  if (typeof value === "number") return value === +wanted || brief(value) === wanted;
  if (Array.isArray(value) && value.some((item) => isValue(item, wanted))) return true;
  const text = typeof value === "string" ? value : brief(value).replaceAll(" ", "");
  return text.toLowerCase() === wanted;
}
