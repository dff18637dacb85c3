// The time axis of the timeline and the charts, which zooms, pans and keeps the cursor in sight.

import { fillBox, writeText } from "./canvas.js";
import { addZoomTools } from "./dom.js";
import { changeDetector } from "./focus.js";
import { rounded, ticks } from "./format.js";
import { theme } from "./palette.js";
import { clamp } from "./util.js";

export class TimeAxis {
  // The ends of the axis, in pixels.
  left = 0;
  right = 1;
  #hasMoved = changeDetector();

  constructor(replay, focus, panel, length = replay.duration) {
    Object.assign(this, { replay, focus });
    this.show(focus.time, length);
    addZoomTools(panel, (by) => this.zoom(by), () => this.zoom(0));
  }

  /** What a button zooms about: the cursor, or the middle if the cursor is out of sight. */
  get centre() {
    const { time } = this.focus;
    return time >= this.from && time <= this.to ? time : this.from + this.length / 2;
  }

  get to() {
    return this.from + this.length;
  }

  get perPixel() {
    return this.length / (this.right - this.left);
  }

  show(from, length) {
    const { start, duration } = this.replay;
    this.length = length;
    this.from = Math.max(Math.min(from, start + duration - length), start);
    this.focus.redraw();
  }

  zoom(factor, anchor = this.centre) {
    const { duration } = this.replay;
    const length = clamp(this.length / factor, duration * 1e-9, duration);
    this.show(anchor - ((anchor - this.from) * length) / this.length, length);
  }

  /** Scroll by most of a screen if the cursor has just left the visible range. */
  follow() {
    const { time } = this.focus;
    if (this.#hasMoved(time) && (time < this.from || time > this.to)) {
      this.show(time - this.length * (time < this.from ? 0.7 : 0.3), this.length);
    }
  }

  x(time) {
    return this.left + ((time - this.from) / this.length) * (this.right - this.left);
  }

  timeAt(x) {
    const share = (x - this.left) / (this.right - this.left);
    return this.from + clamp(share, 0, 1) * this.length;
  }

  /** Ctrl and the wheel, or a pinch, zooms; Shift and the wheel, or a sideways swipe, pans. */
  addWheel(target) {
    target.addEventListener("wheel", (event) => {
      const { deltaX, deltaY } = event;
      if (event.ctrlKey || event.metaKey) {
        this.zoom(Math.exp(-deltaY / 200), this.timeAt(event.offsetX));
      } else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) {
        const share = (deltaX || deltaY) / (this.right - this.left);
        this.show(this.from + share * this.length, this.length);
      } else return;
      event.preventDefault();
    }, { passive: false });
  }

  drawTicks(pen, top, bottom, labelY) {
    const densest = ticks(this.from, this.to, 64 * this.perPixel);
    const gap = Math.max(64, ...densest.map((time) => 7 * rounded(time, 12).length + 12));
    for (const time of ticks(this.from, this.to, gap * this.perPixel)) {
      const x = Math.round(this.x(time));
      fillBox(pen, x, top, 1, bottom - top, theme.grid);
      const align = x > this.right - 12 ? "right" : "center";
      if (labelY) writeText(pen, rounded(time, 12), x, labelY, theme.muted, align);
    }
  }

  placeCursor(cursor) {
    const x = this.x(this.focus.time);
    cursor.style.visibility = x < this.left - 1 || x > this.right + 1 ? "hidden" : "";
    cursor.style.transform = `translateX(${x}px)`;
  }
}
