// Keyboard shortcuts that belong to no single panel.

import { find } from "./dom.js";

export function addKeys(focus) {
  // A control that was used with the pointer gives up the keyboard focus, so that Space plays.
  let isPointing = false;
  addEventListener("pointerdown", () => (isPointing = true), true);
  addEventListener("keydown", () => (isPointing = false), true);
  addEventListener("click", ({ target }) => isPointing && target.closest("button")?.blur());
  addEventListener("change", ({ target }) => isPointing && target.closest("select")?.blur());

  addEventListener("keydown", ({ key, target }) => {
    // In a box with text, Esc is for the text.
    if (key !== "Escape" || (target.matches("[type=search], #time") && target.value)) return;
    if (find(".enlarged")) find(".enlarged").classList.remove("enlarged");
    else if (focus.opened) focus.open(null);
    else focus.select(null);
  });
}

/** Have the up and down arrows call `move` with -1 and 1, and Enter with 0. */
export function addListKeys(targets, move) {
  const steps = { ArrowUp: -1, ArrowDown: 1, Enter: 0 };
  for (const target of targets) {
    target.addEventListener("keydown", (event) => {
      if (!(event.key in steps)) return;
      event.preventDefault();
      move(steps[event.key]);
    });
  }
}
