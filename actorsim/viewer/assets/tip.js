// The tooltip. It is written afresh on each frame, as what is under the pointer may move on.

import { find } from "./dom.js";
import { clipped } from "./format.js";

let pointed = null;

/** Show what `describe(x, y)` returns, if anything, beside the pointer. */
export function addTip(target, describe) {
  const point = (event) => {
    const { clientX, clientY, offsetX, offsetY } = event;
    const isOver = event.type !== "pointerleave" && !event.buttons;
    pointed = isOver ? { target, clientX, clientY, read: () => describe(offsetX, offsetY) } : null;
    drawTip();
  };
  for (const type of ["pointermove", "pointerleave"]) target.addEventListener(type, point);
}

export function drawTip() {
  const tip = find("#tip");
  const text = pointed?.target.clientWidth && pointed.read();
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = clipped(text, 900);
  tip.style.left = "0";
  tip.style.left = `${Math.min(pointed.clientX + 12, innerWidth - tip.offsetWidth - 6)}px`;
  tip.style.top = `${Math.min(pointed.clientY + 16, innerHeight - tip.offsetHeight - 6)}px`;
}
