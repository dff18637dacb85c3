// Names on the map, each put where it covers no other.

import { fitted, writeText } from "./canvas.js";
import { theme } from "./palette.js";

const LINE = 13;

export class Labels {
  taken = [];

  constructor(pen, width) {
    Object.assign(this, { pen, width });
  }

  avoid([x, y], radius) {
    this.taken.push({ left: x - radius, right: x + radius, y });
  }

  /** Write `name` beside a point, or leave it out if there is no room. */
  add(name, [x, y], colour, { isBelow = false, isBold = false } = {}) {
    const { pen } = this;
    pen.font = isBold ? `600 ${theme.font}` : theme.font;
    const text = fitted(pen, name, 220, 12);
    const { width } = pen.measureText(text);
    const beside = [0, -LINE, LINE].flatMap((dy) => [[11, dy], [-11 - width, dy]]);
    const spot = (isBelow ? [[-width / 2, 18], [-width / 2, -18], ...beside] : beside)
      .map(([dx, dy]) => ({ left: x + dx, right: x + dx + width, y: y + dy }))
      .find((box) => box.left > 0 && box.right < this.width && this.isFree(box));
    if (!spot) return;
    this.taken.push(spot);
    Object.assign(pen, { strokeStyle: theme.panel, lineWidth: 3, textAlign: "left" });
    pen.strokeText(text, spot.left, spot.y);
    writeText(pen, text, spot.left, spot.y, colour);
  }

  isFree({ left, right, y }) {
    const isClear = (box) => box.left > right || box.right < left || Math.abs(box.y - y) > LINE - 1;
    return this.taken.every(isClear);
  }
}
