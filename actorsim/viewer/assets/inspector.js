// The strip that tells what the selected actor is doing at the cursor's time.

import { element, fact, find } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, clipped, rounded } from "./format.js";

const HINT = "Click an actor to follow it. Space plays, and the arrow keys step through events.";
const SPANS_LISTED = 12;
const SPAN_LABELS = {
  fault: "",
  behaviour: "running",
  state: "state",
  line: "line",
  trip: "",
  jam: "",
  ride: "rides",
  wait: "",
  hold: "holds",
  watch: "",
  contact: "",
  port: "listens on",
  attempt: "",
  connection: "connected to",
};

/** Pairs of a label and a text. */
export function describeActor(actor, time) {
  const pairs = actor.type ? [["type", actor.type]] : [];
  if (time < actor.born) return [...pairs, ["not created until", `t = ${rounded(actor.born)}`]];
  if (time >= actor.gone) return [...pairs, ["stopped at", `t = ${rounded(actor.gone)}`]];
  const position = actor.isLaidOut ? null : actor.positionAt(time)?.map((x) => rounded(x));
  if (actor.address) pairs.push(["address", actor.address]);
  if (position) pairs.push(["position", `(${position.join(", ")})`]);
  for (const [name, track] of actor.attributes) {
    const value = track.at(time);
    if (value !== undefined) pairs.push([name, clipped(brief(value), 200)]);
  }
  const spans = actor.lane.spansAt(time).filter((span) => span.kind in SPAN_LABELS);
  pairs.push(...spans.slice(0, SPANS_LISTED).map(({ kind, label }) => [SPAN_LABELS[kind], label]));
  if (spans.length > SPANS_LISTED) pairs.push(["and", `${spans.length - SPANS_LISTED} more`]);
  return pairs;
}

export function showInspector(focus) {
  const [deselect, readings] = [find("#deselect"), find("#readings")];
  deselect.onclick = () => focus.select(null);
  const isAnother = changeDetector();
  focus.onDraw(find("#inspector"), () => {
    const { selected, time } = focus;
    deselect.hidden = !selected;
    // For one actor the strip never shrinks, or the panels below would jump about during play.
    readings.style.minHeight = isAnother(selected, innerWidth) ? "" : `${readings.offsetHeight}px`;
    if (!selected) return readings.replaceChildren(element("span", "muted", HINT));
    if (deselect.textContent !== selected.name) deselect.textContent = selected.name;
    readings.replaceChildren(...describeActor(selected, time).map((pair) => fact(...pair)));
  });
}
