// The map's viewport: panning, zooming, and converting between the space and the screen.

import { clamp } from "./util.js";

const MARGIN = 40;

export class Camera {
  width = 0;
  height = 0;

  /** `yDirection` is 1 if y points up the screen, and -1 if it points down. */
  constructor(space, points, yDirection) {
    Object.assign(this, { space, yDirection });
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const [x, y] of points) {
      left = Math.min(left, x);
      right = Math.max(right, x);
      bottom = Math.min(bottom, y);
      top = Math.max(top, y);
    }
    this.middle = [(left + right) / 2, (bottom + top) / 2];
    this.extent = right > left || top > bottom ? [right - left, top - bottom] : [10, 10];
    this.showAll();
  }

  showAll() {
    this.centre = [...this.middle];
    this.magnification = 1;
    this.resize(this.width, this.height);
  }

  resize(width, height) {
    const room = (size) => Math.max(size - 2 * MARGIN, 1);
    const fitting = Math.min(room(width) / this.extent[0], room(height) / this.extent[1]);
    Object.assign(this, { width, height, scale: fitting * this.magnification });
  }

  toScreen(point) {
    return this.fromFlat(this.space.flat(point));
  }

  /** The way through some points of the space, as lines on the screen. */
  lines(points) {
    const { space } = this;
    const copies = space.copies(space.trace(points));
    return copies.map((line) => line.map((point) => this.fromFlat(point)));
  }

  /** The left, top, right and bottom of the part of the screen that the space covers. */
  get frame() {
    const { space: { edges }, width, height } = this;
    if (!edges) return [0, 0, width, height];
    const corners = edges.map((corner) => this.fromFlat(corner));
    const [[left, right], [top, bottom]] = [width, height].map((size, axis) =>
      corners.map((at) => clamp(at[axis], -2, size + 2)).sort((a, b) => a - b));
    return [left, top, right, bottom];
  }

  /** Have `pen` draw only within the frame while `draw` runs. */
  clipped(pen, draw) {
    const [left, top, right, bottom] = this.frame;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    draw();
    pen.restore();
  }

  fromFlat([x, y]) {
    const { centre, scale, yDirection, width, height } = this;
    return [width / 2 + (x - centre[0]) * scale, height / 2 - (y - centre[1]) * scale * yDirection];
  }

  toWorld([x, y]) {
    const { centre, scale, yDirection, width, height } = this;
    const [across, down] = [(x - width / 2) / scale, (y - height / 2) / scale];
    return [centre[0] + across, centre[1] - down * yDirection];
  }

  pan(dx, dy) {
    this.centre = this.toWorld([this.width / 2 - dx, this.height / 2 - dy]);
  }

  /** Pan no more than it takes to have a point of the space well in sight. */
  keepInSight(point) {
    const shift = (at, size) => {
      const margin = this.magnification > 1 ? size / 4 : MARGIN / 2;
      return clamp(at, margin, size - margin) - at;
    };
    const [x, y] = this.toScreen(point);
    const [dx, dy] = [shift(x, this.width), shift(y, this.height)];
    if (dx || dy) this.pan(dx, dy);
  }

  /** Zoom so that what is under the screen point `anchor` stays there. */
  zoom(factor, anchor = [this.width / 2, this.height / 2]) {
    const held = this.toWorld(anchor);
    this.magnification = clamp(this.magnification * factor, 0.1, 1e6);
    this.resize(this.width, this.height);
    const moved = this.fromFlat(held);
    this.pan(anchor[0] - moved[0], anchor[1] - moved[1]);
  }
}
