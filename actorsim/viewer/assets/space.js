// The plane, the torus and the Earth: interpolation in each, and its projection onto the map.
//
// A line is first traced without a break, past any seam, and then copied to wherever it shows.

import { rounded } from "./format.js";
import { RADIAN, destination, geodesic, nearestTurn } from "./geodesy.js";
import { between } from "./track.js";

const METRES_PER_PIECE = 50_000;
// Of a leg that goes round and round a torus, only the end is drawn.
const LAPS_DRAWN = 3;

export function spaceOf({ kind, width, height } = {}) {
  return kind === "torus" ? new Torus(width, height) : kind === "earth" ? new Earth() : new Plane();
}

class Plane {
  // Two opposite corners of the flat picture, if it has edges.
  edges = null;
  // The offsets at which the space repeats, next to itself.
  tiles = [[0, 0]];
  between = between;

  /** Choose the picture that suits these lines. */
  centreOn() {}

  /** Points of the picture, which between them take in these lines. */
  picture(lines) {
    return lines.flatMap((line) => this.trace(line));
  }

  /** The point as the model would give it. */
  wrapped(point) {
    return point;
  }

  /** `to`, written so that `between` goes to it the short way. */
  towards(from, to) {
    return to;
  }

  distance(from, to) {
    const near = this.towards(from, to);
    return Math.hypot(...[0, 1, 2].map((axis) => (near[axis] ?? 0) - (from[axis] ?? 0)));
  }

  flat(point) {
    return this.wrapped(point);
  }

  trace(points) {
    return points;
  }

  copies(line) {
    return [line];
  }

  /** The point that is `length` away, at an angle that turns from x towards y. */
  along([x, y], angle, length) {
    return [x + length * Math.cos(angle), y + length * Math.sin(angle)];
  }

  /** How far to draw a range that has no limit. */
  horizon(point, { centre, width, height, scale }) {
    return this.distance(point, centre) + (width + height) / scale;
  }

  /** For each axis of the picture: its length for one of the model's units, and how to label it. */
  get axes() {
    return [0, 1].map(() => ({ unit: 1, label: (value) => rounded(value, 9) }));
  }
}

/** Copies of `line`, moved along an axis by each multiple of a period that brings it into sight. */
function repeated(line, axis, [first, last]) {
  const period = last[axis] - first[axis];
  const laps = line.map((point) => Math.floor((point[axis] - first[axis]) / period));
  return [...new Set(laps)].map((lap) =>
    line.map((point) => point.with(axis, point[axis] - lap * period)),
  );
}

class Torus extends Plane {
  constructor(width, height) {
    super();
    this.sizes = [width, height];
    this.edges = [[0, 0], this.sizes];
    this.tiles = [-width, 0, width].flatMap((x) => [-height, 0, height].map((y) => [x, y]));
  }

  horizon() {
    return Math.min(...this.sizes) / 2;
  }

  picture() {
    return this.edges;
  }

  wrapped(point) {
    const { sizes } = this;
    return point.map((x, axis) => (axis < 2 ? x - Math.floor(x / sizes[axis]) * sizes[axis] : x));
  }

  towards(from, to) {
    const near = (axis) => from[axis] + nearestTurn(to[axis] - from[axis], this.sizes[axis]);
    return to.map((x, axis) => (axis < 2 ? near(axis) : x));
  }

  trace(points) {
    return points.flatMap((to, index) => {
      const from = points[index - 1] ?? to;
      const lapsAlong = (size, axis) => Math.abs(to[axis] - from[axis]) / size;
      const laps = Math.max(...this.sizes.map(lapsAlong));
      // With a point in each lap, `repeated` misses none.
      const pieces = Math.ceil(Math.min(laps, LAPS_DRAWN) * 2) || 1;
      const share = (piece) => 1 - Math.min(LAPS_DRAWN / laps, 1) * (1 - piece / pieces);
      return Array.from({ length: pieces }, (_, piece) => between(from, to, share(piece + 1)));
    });
  }

  copies(line) {
    return repeated(line, 0, this.edges).flatMap((copy) => repeated(copy, 1, this.edges));
  }
}

/** An equirectangular projection, whose seam is in the widest band of unused longitudes. */
class Earth extends Plane {
  meridian = 0;
  squeeze = 1;
  #legs = new WeakMap();

  between = (from, to, share) => {
    const { azimuth, length } = this.leg(from, to);
    const ground = share === 1 ? to.slice(0, 2) : destination(from, azimuth, length * share);
    return to.length > 2 ? [...ground, between(from[2] ?? 0, to[2], share)] : ground;
  };

  leg(from, to) {
    if (this.#legs.get(to)?.from !== from) this.#legs.set(to, { from, ...geodesic(from, to) });
    return this.#legs.get(to);
  }

  distance(from, to) {
    return Math.hypot(geodesic(from, to).length, (to[2] ?? 0) - (from[2] ?? 0));
  }

  centreOn(lines) {
    const points = this.picture(lines);
    const longitudes = new Float64Array(points.map(([x]) => x)).sort();
    let widest = 0;
    longitudes.forEach((longitude, index) => {
      const gap = (longitudes[index + 1] ?? longitudes[0] + 360) - longitude;
      if (gap > widest) [widest, this.meridian] = [gap, longitude + gap / 2 - 180];
    });
    const latitude = points.reduce((sum, [, y]) => sum + y, 0) / points.length;
    this.squeeze = Math.max(Math.cos(latitude * RADIAN), 0.2);
    this.edges = [-1, 1].map((side) => [(this.meridian + 180 * side) * this.squeeze, 90 * side]);
  }

  picture(lines) {
    return super.picture(lines).map(([x, y]) => this.flat([y, x / this.squeeze]));
  }

  flat([latitude, longitude]) {
    return [(this.meridian + nearestTurn(longitude - this.meridian, 360)) * this.squeeze, latitude];
  }

  trace(points) {
    const line = points.slice(0, 1).map((point) => this.flat(point));
    for (let leg = 1; leg < points.length; leg++) {
      const [from, to] = [points[leg - 1], points[leg]];
      const pieces = Math.ceil(this.leg(from, to).length / METRES_PER_PIECE);
      for (let piece = 1; piece <= pieces; piece++) {
        const [[x, y], [last]] = [this.flat(this.between(from, to, piece / pieces)), line.at(-1)];
        line.push([last + nearestTurn(x - last, 360 * this.squeeze), y]);
      }
    }
    return line;
  }

  copies(line) {
    return repeated(line, 0, this.edges);
  }

  along(point, angle, length) {
    return destination(point, angle, length);
  }

  get axes() {
    const degrees = (value, sides) => {
      const side = value % 180 === 0 ? "" : sides[+(value > 0)];
      return `${rounded(Math.abs(value), 9)}°${side}`;
    };
    return [
      { unit: this.squeeze, label: (value) => degrees(nearestTurn(value, 360), "WE") },
      { unit: 1, label: (value) => degrees(value, "SN") },
    ];
  }
}
