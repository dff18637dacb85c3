// The palette: the style sheet's theme, for use on canvases, and the categorical colours.

import { obtain } from "./util.js";

const HUES = [
  "#3b7ddd", "#ee8a2b", "#2ea56f", "#d9506b", "#8b68d6",
  "#1fa8bd", "#c9a21a", "#d468b8", "#8c6d55", "#7c9a2e",
];

export const GREY = "#8494ad";

/** The colours of the engine's own events, which are the same in every panel. */
export const COLOURS = {
  wait: "#f0a020",
  hold: HUES[2],
  trip: HUES[9],
  ride: HUES[8],
  watch: HUES[5],
  connection: HUES[0],
  message: "#a855f7",
  decision: "#e6399b",
  trouble: "#e23b3b",
};

export const theme = {};

export function readTheme() {
  const style = getComputedStyle(document.body);
  for (const name of ["panel", "ink", "muted", "line", "grid", "accent", "chosen", "bad", "wall"]) {
    theme[name] = style.getPropertyValue(`--${name}`).trim();
  }
  theme.font = `11px ${style.fontFamily}`;
}

export function hue(index) {
  return HUES[index % HUES.length];
}

/** A function that gives each new name the next colour, and a known name the same one again. */
export function colouring() {
  const given = new Map();
  return (name) => obtain(given, name, () => hue(given.size));
}
