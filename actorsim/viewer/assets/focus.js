// What all the panels share: the time cursor, the selected actor, and when to draw.

export class Focus {
  selected = null;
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

  seek(time) {
    this.time = Math.min(Math.max(time, this.replay.start), this.replay.end);
    this.redraw();
  }

  select(actor) {
    this.selected = actor ?? null;
    this.redraw();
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
