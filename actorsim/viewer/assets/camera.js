// Which part of the plane the map shows. Both axes have one scale, and y points up.

const MARGIN = 40;

export class Camera {
  width = 0;
  height = 0;

  constructor(points) {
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
    const fitting = Math.min(room(width - MARGIN) / this.extent[0], room(height) / this.extent[1]);
    Object.assign(this, { width, height, scale: fitting * this.magnification });
  }

  toScreen([x, y]) {
    const { centre, scale, width, height } = this;
    return [width / 2 + (x - centre[0]) * scale, height / 2 - (y - centre[1]) * scale];
  }

  toWorld([x, y]) {
    const { centre, scale, width, height } = this;
    return [centre[0] + (x - width / 2) / scale, centre[1] - (y - height / 2) / scale];
  }

  pan(dx, dy) {
    this.centre = this.toWorld([this.width / 2 - dx, this.height / 2 - dy]);
  }

  /** Zoom so that what is under the screen point `anchor` stays there. */
  zoom(factor, anchor = [this.width / 2, this.height / 2]) {
    const held = this.toWorld(anchor);
    this.magnification = Math.min(Math.max(this.magnification * factor, 0.1), 1e6);
    this.resize(this.width, this.height);
    const moved = this.toScreen(held);
    this.pan(anchor[0] - moved[0], anchor[1] - moved[1]);
  }
}
