// One record in full, the records that led to it, and who kept a wait waiting.

import { button, element, find, titled } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, clipped, counted, ownFields, rounded, summary } from "./format.js";
import { engineEvent, isNumbered, isReference } from "./records.js";
import { holdsDuring } from "./resources.js";

const LINKS_AT_ONCE = 200;

export function showDetail(replay, focus) {
  const wasOpened = changeDetector();
  focus.onDraw(document.body, () => wasOpened(focus.opened) && fillDetail(replay, focus));
}

function fillDetail(replay, focus) {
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
  const lists = [...holderList(replay, focus, record), ...causeList(replay, focus, record)];
  pane.replaceChildren(own, ...(lists.length ? [element("div", "", ...lists)] : []), close);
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

/** For any record of a wait for a resource: who held the resource meanwhile. */
function holderList(replay, focus, record) {
  const isOfWait = engineEvent(record) !== null && record.action === "hold";
  const wait = isOfWait && replay.spans.get(record.event === "wait" ? record.seq : record.wait);
  if (!wait) return [];
  const holds = holdsDuring(replay, wait);
  const link = ({ record: grant, t, end }) => {
    const times = `from t = ${rounded(t)} ${end === Infinity ? "on" : `to ${rounded(end)}`}`;
    const name = grant.actor ?? replay.model.name;
    return recordLink(focus, grant, name, element("span", "muted", ` ${times}`));
  };
  const isPartial = !replay.hasAllActors || wait.t < replay.start;
  const note = isPartial ? "This page may lack some holders." : !holds.length && "nobody";
  const heading = element("h3", "", `Meanwhile ${record.resource} was held by`);
  return [heading, longList(holds, link, "more holder", note)];
}

function causeList(replay, focus, record) {
  if (!("cause" in record)) return [];
  const causes = [];
  let effect = record;
  // A cause comes earlier, except in a damaged log, where causes could go round in a circle.
  while (effect.cause < effect.seq && replay.numbered(effect.cause)) {
    causes.push((effect = replay.numbered(effect.cause)));
  }
  const link = (cause) => {
    const time = element("span", "muted", `${replay.formatTime(cause.t)} `);
    return recordLink(focus, cause, time, clipped(summary(cause), 400));
  };
  const note = "cause" in effect && `record ${effect.cause}, which is not in this page`;
  return [element("h3", "", "Because of"), longList(causes, link, "earlier cause", note)];
}

function recordLink(focus, record, ...children) {
  return titled(button("link", () => focus.open(record), ...children), summary(record));
}

/** A `link` for each item, some at a time, and then any `note`. */
function longList(items, link, noun, note) {
  const list = element("div", "links");
  const showFrom = (first) => {
    const next = first + LINKS_AT_ONCE;
    list.append(...items.slice(first, next).map(link));
    if (next < items.length) {
      const more = button("reference", () => {
        more.remove();
        showFrom(next);
      }, `${counted(items.length - next, noun)}…`);
      list.append(more);
    } else if (note) list.append(element("span", "muted", note));
  };
  showFrom(0);
  return list;
}
