// Which records a search finds. A word may stand anywhere, but `name=value` must match exactly.

import { brief, summary } from "./format.js";
import { engineEvent } from "./records.js";

const TERM = /(?:[^\s"]|"[^"]*"?)+/g;
const summaries = new WeakMap();

/** A test for each term of `text`. */
export function searchTerms(text) {
  const terms = text.toLowerCase().replace(/\s*=\s*(?=(?:[^"]*"[^"]*")*[^"]*$)/g, "=").match(TERM);
  return (terms ?? []).map((term) => {
    const [, name, value] = term.match(/^([^="]+)=(.+)$/s) ?? [];
    if (name) return (record) => hasField(withOwnName(record), name, value.replaceAll('"', ""));
    const word = term.replaceAll('"', "");
    return (record) => {
      if (!summaries.has(record)) summaries.set(record, summary(record).toLowerCase());
      return summaries.get(record).includes(word);
    };
  });
}

/** A record of the attribute `role` is found by `role=leader`, as a field of that name would be. */
function withOwnName(record) {
  const isNamed = ["attribute", "measure"].includes(engineEvent(record));
  return isNamed ? [record, { [record.name]: record.value }] : record;
}

/** Whether a field at any depth has the value. `name` may be the end of a path, with dots. */
function hasField(holder, name, wanted, path = "") {
  if (holder === null || typeof holder !== "object") return false;
  if (Array.isArray(holder)) return holder.some((item) => hasField(item, name, wanted, path));
  return Object.keys(holder).some((key) => {
    const [value, inner] = [holder[key], `${path}.${key.toLowerCase()}`];
    if (inner.endsWith(`.${name}`) && isValue(value, wanted)) return true;
    return hasField(value, name, wanted, inner);
  });
}

/** A number matches in full, or as the table rounds it. A list matches by any of its items. */
function isValue(value, wanted) {
  if (typeof value === "number") return value === +wanted || brief(value) === wanted;
  if (Array.isArray(value) && value.some((item) => isValue(item, wanted))) return true;
  const text = typeof value === "string" ? value : brief(value).replaceAll(" ", "");
  return text.toLowerCase() === wanted;
}
