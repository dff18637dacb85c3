// Layers: reading their cells, and drawing one as a heat map.

import { changeDetector } from "./focus.js";
import { rounded } from "./format.js";
import { GREY, HEAT, Scale } from "./palette.js";
import { countUpTo } from "./track.js";

// A layer of whole numbers with no more values than this lists each in its key.
const VALUES_LISTED = 8;
const HEAT_ALPHA = 0.6;
const UNBOUNDED = { inf: Infinity, "-inf": -Infinity };

export const LAYER_READERS = {
  layer: (replay, actor, record) => replay.layers.set(record.layer, new Layer(record, replay)),
  cells: (replay, actor, record) => replay.layers.get(record.layer)?.changes.push(record),
};

class Layer {
  changes = [];
  // The values after `done` changes. Copies are saved on the way, so that going back is quick.
  #now = null;
  #saved = [];
  #scale = null;

  constructor({ t, layer: name, shape: [rows, columns], cell, origin, dtype }, { start }) {
    Object.assign(this, { t, name, rows, columns, cell, origin, first: Math.max(t, start) });
    this.isWhole = !dtype.startsWith("float");
    this.corners = [origin, [origin[0] + columns * cell, origin[1] + rows * cell]];
  }

  /** The values row by row, which hold until the next call. */
  at(time) {
    const count = countUpTo(this.changes, time);
    const saved = this.#saved.findLast(({ done }) => done <= count);
    if (!this.#now || this.#now.done > count || this.#now.done < saved?.done) {
      const values = saved?.values.slice() ?? new Float64Array(this.rows * this.columns);
      this.#now = { done: saved?.done ?? 0, work: 0, values };
    }
    const now = this.#now;
    while (now.done < count) {
      const { runs } = this.changes[now.done++];
      for (let at = 0, end = 0; at < runs.length; at += 3) {
        end += runs[at] + runs[at + 1];
        now.values.fill(UNBOUNDED[runs[at + 2]] ?? runs[at + 2], end - runs[at + 1], end);
      }
      // The copies take about as much memory as the records do.
      now.work += runs.length;
      if (now.work > now.values.length && now.done > (this.#saved.at(-1)?.done ?? 0)) {
        this.#saved.push({ done: now.done, values: now.values.slice() });
        now.work = 0;
      }
    }
    return now.values;
  }

  /** One scale serves the whole page, so that a colour always means the same. */
  get scale() {
    if (this.#scale) return this.#scale;
    const scale = new Scale(HEAT);
    for (const value of this.at(this.first)) scale.include(value);
    for (const { runs } of this.changes.slice(countUpTo(this.changes, this.first))) {
      for (let at = 2; at < runs.length; at += 3) scale.include(runs[at]);
    }
    return (this.#scale = scale);
  }

  key() {
    const { scale, scale: { low, high } } = this;
    const faint = (colour) => `color-mix(in srgb, ${colour} ${100 * HEAT_ALPHA}%, transparent)`;
    if (low > high) return { entries: [["not finite", faint(GREY)]] };
    if (!this.isWhole || high - low >= VALUES_LISTED) {
      return { scale: { low, high, stops: scale.stops.map(faint) } };
    }
    const values = Array.from({ length: high - low + 1 }, (_, step) => low + step);
    return { entries: values.map((value) => [rounded(value), faint(scale.colour(value))]) };
  }
}

/** The picture is cached until the cells change, as a layer may have a million. */
export class HeatMap {
  canvas = document.createElement("canvas");
  isStale = changeDetector();

  constructor({ layers }) {
    [this.chosen] = layers.values();
  }

  draw({ pen, camera, focus: { time } }) {
    const layer = this.chosen;
    if (!(layer?.t <= time)) return;
    if (this.isStale(layer, countUpTo(layer.changes, time))) this.paint(layer, time);
    for (const corners of camera.space.copies(layer.corners)) {
      const [from, to] = corners.map((corner) => camera.fromFlat(corner));
      pen.save();
      pen.transform(to[0] - from[0], 0, 0, to[1] - from[1], ...from);
      Object.assign(pen, { imageSmoothingEnabled: false, globalAlpha: HEAT_ALPHA });
      pen.drawImage(this.canvas, 0, 0, 1, 1);
      pen.restore();
    }
  }

  paint(layer, time) {
    const { scale, rows, columns } = layer;
    const image = new ImageData(columns, rows);
    const [pixels, values] = [new Uint32Array(image.data.buffer), layer.at(time)];
    for (let at = 0; at < values.length; at++) pixels[at] = scale.pixel(values[at]);
    const pen = Object.assign(this.canvas, { width: columns, height: rows }).getContext("2d");
    pen.reset();
    pen.putImageData(image, 0, 0);
  }

  /** The value of the cell at a point of the screen, as text. */
  describe({ camera, focus: { time } }, point) {
    const layer = this.chosen;
    const isInFrame = point.every((at, axis) =>
      at >= camera.frame[axis] && at < camera.frame[axis + 2]);
    if (!(layer?.t <= time && isInFrame)) return "";
    const [x, y] = camera.toWorld(point);
    for (const [[left, bottom]] of camera.space.copies(layer.corners)) {
      const [row, column] = [y - bottom, x - left].map((gap) => Math.floor(gap / layer.cell));
      if (row < 0 || column < 0 || row >= layer.rows || column >= layer.columns) continue;
      const value = layer.at(time)[row * layer.columns + column];
      return `${layer.name} ${Number.isFinite(value) ? rounded(value) : value}`;
    }
    return "";
  }
}
