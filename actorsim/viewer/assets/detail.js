// One record in full, and the records that led to it.

import { button, element, find } from "./dom.js";
import { brief, clipped, counted, ownFields, summary } from "./format.js";
import { isNumbered, isReference } from "./records.js";

const CAUSES_AT_ONCE = 200;

/** Show the opened record, if there is one. */
export function showDetail(replay, focus) {
  const [pane, record] = [find("#detail"), focus.opened];
  // The link that has the keyboard focus is about to be removed.
  if (pane.contains(document.activeElement)) find("#records .scroller").focus();
  pane.hidden = !record;
  if (!record) return;
  const close = button("close", () => focus.open(null), "×");
  close.ariaLabel = "Close the record";
  const number = isNumbered(record) ? `Record ${record.seq}: ` : "";
  const title = `${number}${record.actor ?? ""} ${record.event} at t = ${record.t}`;
  const fields = ownFields(record)
    .flatMap((key) => [`${key}: `, fieldValue(replay, focus, record, key), "\n"]);
  const own = element("div", "", element("h3", "", title), element("pre", "", ...fields));
  const causes = "cause" in record ? [causeList(replay, focus, record)] : [];
  pane.replaceChildren(own, ...causes, close);
}

function fieldValue(replay, focus, record, key) {
  const target = isReference(record, key) && replay.numbered(record[key]);
  if (!target) return inFull(record[key]);
  const gist = `t = ${replay.formatTime(target.t)}, ${clipped(summary(target), 120)}`;
  return button("reference", () => focus.open(target), `${target.seq} (${gist})`);
}

/** A value with no rounding, over several lines if it is a long text or a list of objects. */
function inFull(value) {
  if (typeof value === "string" && value.includes("\n")) return value.replaceAll("\n", "\n  ");
  const isObject = (item) => item?.constructor === Object;
  if (!Array.isArray(value) || !value.some(isObject)) return brief(value, String);
  return value.map((item) => `\n  ${brief(item, String)}`).join("");
}

function causeList(replay, focus, record) {
  const causes = [];
  let effect = record;
  // A cause comes earlier, except in a damaged log, where causes could go round in a circle.
  while (effect.cause < effect.seq && replay.numbered(effect.cause)) {
    causes.push((effect = replay.numbered(effect.cause)));
  }
  const list = element("div", "", element("h3", "", "Because of"));
  const link = (cause) => {
    const time = element("span", "muted", `${replay.formatTime(cause.t)} `);
    return button("link", () => focus.open(cause), time, clipped(summary(cause), 400));
  };
  const showFrom = (first) => {
    const next = first + CAUSES_AT_ONCE;
    list.append(...causes.slice(first, next).map(link));
    if (next < causes.length) {
      const more = button("reference", () => {
        more.remove();
        showFrom(next);
      }, `${counted(causes.length - next, "earlier cause")}…`);
      list.append(more);
    } else if ("cause" in effect) {
      list.append(element("span", "muted", `record ${effect.cause}, which is not in this page`));
    }
  };
  showFrom(0);
  return list;
}
