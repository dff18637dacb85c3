// The view state that all panels share, such as the time cursor and the selection, and redrawing.

import { momentOf } from "./records.js";
import { clamp } from "./util.js";

// How long an event lingers on the map, in seconds of playback, so that instant ones can be seen.
const FADE_SECONDS = 0.7;

export class Focus {
  selected = null;
  // The record that is shown in full, and the option of a decision that is pointed at.
  opened = null;
  highlighted = null;
  // Simulated time for each second of playback.
  speed = 1;
  // Rises when all that was drawn is out of date, as after a change of theme.
  themeVersion = 0;
  #openedAt = null;
  #painters = [];
  #isPending = false;

  constructor(replay) {
    this.replay = replay;
    // A page of some actors begins when the first of them is there.
    const first = replay.hasAllActors ? 0 : replay.actors[0]?.born ?? 0;
    this.time = clamp(first, replay.start, replay.end);
  }

  get fadeTime() {
    return FADE_SECONDS * this.speed;
  }

  seek(time) {
    this.time = clamp(time, this.replay.start, this.replay.end);
    this.redraw();
  }

  select(actor) {
    this.selected = actor ?? null;
    this.redraw();
  }

  open(record, time = record ? momentOf(record) : this.time) {
    this.opened = record ?? null;
    this.seek(time);
    this.#openedAt = record && this.time;
  }

  /** Whether the cursor is still where the opened record put it. */
  get isAtOpened() {
    return this.#openedAt === this.time;
  }

  highlight(option) {
    if (option !== this.highlighted) this.redraw();
    this.highlighted = option;
  }

  /** Call `paint` on each frame in which something has changed, while `panel` is shown. */
  onDraw(panel, paint) {
    this.#painters.push(() => panel.clientWidth && paint());
    new ResizeObserver(() => this.redraw()).observe(panel);
  }

  redraw() {
    if (this.#isPending) return;
    this.#isPending = true;
    requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.#isPending = false;
    for (const paint of this.#painters) paint();
  }
}

/** A function that says whether its arguments differ from those of the call before. */
export function changeDetector() {
  let last = null;
  return (...values) => {
    const hasChanged = !last || values.some((value, index) => value !== last[index]);
    last = values;
    return hasChanged;
  };
}
