// One record in full, and the records that led to it.

import { element, find } from "./dom.js";
import { brief, ownFields, summary } from "./format.js";

const CAUSES_SHOWN = 20;

/** Show `record`, or nothing if it is null. A click on a cause or on close calls `open`. */
export function showDetail(replay, record, open) {
  const pane = find("#detail");
  pane.hidden = !record;
  if (!record) return;
  const close = element("button", "close", "×");
  close.ariaLabel = "Close the record";
  close.onclick = () => open(null);
  const title = `Record ${record.seq}: ${record.actor ?? ""} ${record.event} at t = ${record.t}`;
  const fields = ownFields(record).map((key) => `${key}: ${brief(record[key], String)}`);
  pane.replaceChildren(close, element("h3", "", title), element("pre", "", fields.join("\n")));
  if ("cause" in record) pane.append(element("h3", "", "Because of"));

  let effect = record;
  for (let count = 0; count < CAUSES_SHOWN && "cause" in effect; count++) {
    const cause = replay.numbered(effect.cause);
    if (!cause) {
      pane.append(element("span", "muted", `record ${effect.cause}, which is not in this page`));
      break;
    }
    const time = element("span", "muted", `${replay.formatTime(cause.t)} `);
    const link = element("button", "link", time, summary(cause));
    link.onclick = () => open(cause);
    pane.append(link);
    effect = cause;
  }
  pane.scrollTop = 0;
}
