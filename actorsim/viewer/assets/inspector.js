// The strip that tells what the selected actor is doing at the cursor's time.

import { element, fact, find } from "./dom.js";
import { brief, rounded } from "./format.js";

const HINT = "Click an actor to follow it. Space plays, and the arrow keys step through events.";
const SPAN_LABELS = { behaviour: "running", state: "state", line: "line", wait: "", hold: "holds" };

/** Pairs of a label and a text. */
export function describeActor(actor, time) {
  const pairs = actor.type ? [["type", actor.type]] : [];
  if (time < actor.born) return [...pairs, ["not created until", `t = ${rounded(actor.born)}`]];
  if (time >= actor.gone) return [...pairs, ["stopped at", `t = ${rounded(actor.gone)}`]];
  const position = actor.positionAt(time);
  if (position) pairs.push(["position", `(${position.map((x) => rounded(x)).join(", ")})`]);
  for (const [name, track] of actor.attributes) {
    const value = track.at(time);
    if (value !== undefined) pairs.push([name, brief(value)]);
  }
  const spans = actor.lane.spansAt(time).filter((span) => span.kind in SPAN_LABELS);
  return [...pairs, ...spans.slice(0, 12).map((span) => [SPAN_LABELS[span.kind], span.label])];
}

export function showInspector(focus) {
  const [deselect, readings] = [find("#deselect"), find("#readings")];
  deselect.onclick = () => focus.select(null);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.target.matches("[type=search]")) focus.select(null);
  });
  focus.onDraw(find("#inspector"), () => {
    const { selected, time } = focus;
    deselect.hidden = !selected;
    if (!selected) return readings.replaceChildren(element("span", "muted", HINT));
    if (deselect.textContent !== selected.name) deselect.textContent = selected.name;
    readings.replaceChildren(...describeActor(selected, time).map((pair) => fact(...pair)));
  });
}
