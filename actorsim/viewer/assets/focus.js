// What all the panels share: the time cursor, the selected actor, and when to draw.

// In seconds of playback, so that what takes no simulated time can still be seen.
const AFTERGLOW = 0.7;

export class Focus {
  selected = null;
  // The record that is shown in full, and the option of a decision that is pointed at.
  opened = null;
  lit = null;
  // Simulated time for each second of playback.
  speed = 1;
  // Rises when all that was drawn is out of date, as after a change of theme.
  edition = 0;
  #painters = [];
  #isPending = false;

  constructor(replay) {
    this.replay = replay;
    this.time = replay.start;
  }

  get afterglow() {
    return AFTERGLOW * this.speed;
  }

  seek(time) {
    this.time = Math.min(Math.max(time, this.replay.start), this.replay.end);
    this.redraw();
  }

  select(actor) {
    this.selected = actor ?? null;
    this.redraw();
  }

  open(record) {
    this.opened = record ?? null;
    this.seek(record?.t ?? this.time);
  }

  light(option) {
    if (option !== this.lit) this.redraw();
    this.lit = option;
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
