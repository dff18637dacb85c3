// The box that shows the cursor's time, and takes a typed one.

import { find } from "./dom.js";
import { changeDetector } from "./focus.js";
import { clipped, rounded } from "./format.js";
import { countLeading } from "./track.js";

export function showClock(replay, focus) {
  const [box, complaint] = [find("#time"), find("#complaint")];
  box.style.width = `${replay.formatTime(replay.end).length + 4}ch`;

  function accept() {
    const text = box.value.trim();
    if (!text || !Number.isFinite(+text)) {
      const range = `from ${rounded(replay.start)} to ${rounded(replay.end)}`;
      complaint.textContent = `"${clipped(text, 20)}" is not a time. Type a number ${range}.`;
      return;
    }
    complaint.textContent = "";
    focus.seek(timeMeant(replay, text));
    box.blur();
  }

  function restore() {
    box.value = replay.formatTime(focus.time);
    complaint.textContent = "";
    box.blur();
  }

  box.onchange = accept;
  box.onkeydown = ({ key }) => ({ Enter: accept, Escape: restore })[key]?.();
  box.addEventListener("focus", () => box.select());
  box.onblur = () => focus.redraw();
  const hasMoved = changeDetector();
  focus.onDraw(box, () => {
    if (hasMoved(focus.time)) complaint.textContent = "";
    if (document.activeElement !== box) box.value = replay.formatTime(focus.time);
  });
}

/** Times are shown rounded, so one that is copied from a record must not land before it. */
function timeMeant({ records, formatTime }, text) {
  const decimalsOf = (number) => number.match(/\.(\d{1,20})/)?.[1].length ?? 0;
  const decimals = Math.max(decimalsOf(text), decimalsOf(formatTime(0)));
  const shown = (index) => +records[index].t.toFixed(decimals);
  const last = countLeading(records.length, (index) => shown(index) <= +text) - 1;
  return last >= 0 && shown(last) === +text ? Math.max(records[last].t, +text) : +text;
}
