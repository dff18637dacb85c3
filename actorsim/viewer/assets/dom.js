// Building the page's elements. Text always goes in as text, never as markup.

import { clipped } from "./format.js";

const ICONS = {
  "Zoom in": "M3 8h10M8 3v10",
  "Zoom out": "M3 8h10",
  "Show all": "M2 4v8M14 4v8M5 8h6",
  "Previous decision": "M10 3.5L5.5 8l4.5 4.5",
  "Next decision": "M6 3.5L10.5 8L6 12.5",
  "Enlarge or restore": "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4",
};

export function find(selector, within = document) {
  return within.querySelector(selector);
}

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Give a tooltip to something whose text may be cut off. */
export function titled(made, text) {
  return Object.assign(made, { title: clipped(text, 900) });
}

export function fact(label, value) {
  return element("span", "fact", element("span", "muted", label), value);
}

export function legendEntry(colour, label, shape = "block") {
  const swatch = element("i", `swatch ${shape}`);
  swatch.style.color = colour;
  return element("span", "", swatch, label);
}

export function button(className, action, ...children) {
  return Object.assign(element("button", className, ...children), { onclick: action });
}

export function addTool(panel, name, action) {
  const tool = button("tool", action);
  tool.innerHTML = `<svg viewBox="0 0 16 16"><path d="${ICONS[name]}"/></svg>`;
  tool.title = tool.ariaLabel = name;
  find(".bar", panel).append(tool);
}

export function addZoomTools(panel, zoom, showAll) {
  addTool(panel, "Zoom out", () => zoom(0.5));
  addTool(panel, "Zoom in", () => zoom(2));
  addTool(panel, "Show all", showAll);
}

/** Call `move` for each step of a drag, or `click` if the pointer stayed where it was. */
export function addDrag(target, move, click) {
  target.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    let last = down;
    target.setPointerCapture(down.pointerId);
    target.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last === down && Math.hypot(dx, dy) < 4) return;
      move(event, dx, dy);
      last = event;
    };
    target.onpointerup = (event) => last === down && click(event);
    target.onlostpointercapture = () => (target.onpointermove = target.onpointerup = null);
  });
}
