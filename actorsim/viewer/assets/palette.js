// The palette: the style sheet's theme, for use on canvases, categorical colours, and scales.

import { clamp, obtain } from "./util.js";

export const HUES = [
  "#3b7ddd", "#ee8a2b", "#2ea56f", "#d9506b", "#8b68d6",
  "#1fa8bd", "#c9a21a", "#d468b8", "#8c6d55", "#7c9a2e",
];

export const GREY = "#8494ad";

// Each ramp grows steadily darker. Layers and actors have different ones, as both may be shown.
export const HEAT = ["#fdf3c4", "#f9b04a", "#e2503c", "#8c2369", "#2a1250"];
export const MEASURE = ["#e3cf1d", "#5ec962", "#21918c", "#3b62a8", "#6a2c91"];
const SHADES = 128;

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

/** Colours for numbers, from the least to the greatest that it has been given to `include`. */
export class Scale {
  low = Infinity;
  high = -Infinity;

  constructor(stops) {
    const partsOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
    const shades = Array.from({ length: SHADES }, (_, shade) => {
      const place = (shade / (SHADES - 1)) * (stops.length - 1);
      const [from, to] = [Math.floor(place), Math.ceil(place)].map((at) => partsOf(stops[at]));
      return from.map((part, at) => Math.round(part + (to[at] - part) * (place % 1)));
    });
    // The last shade is for whatever is no number.
    shades.push(partsOf(GREY));
    const bytes = new Uint8Array(shades.flatMap((parts) => [...parts, 255]));
    const names = shades.map((parts) => `rgb(${parts})`);
    Object.assign(this, { stops, names, pixels: new Uint32Array(bytes.buffer) });
  }

  include(value) {
    if (!Number.isFinite(value)) return;
    if (value < this.low) this.low = value;
    if (value > this.high) this.high = value;
  }

  shade(value) {
    if (typeof value !== "number" || Number.isNaN(value)) return SHADES;
    const share = (value - this.low) / (this.high - this.low) || 0;
    return Math.round(clamp(share, 0, 1) * (SHADES - 1));
  }

  colour(value) {
    return this.names[this.shade(value)];
  }

  /** The colour as the four bytes of an image. */
  pixel(value) {
    return this.pixels[this.shade(value)];
  }
}
