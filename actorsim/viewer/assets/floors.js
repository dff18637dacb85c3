// Which floor the map shows. A floor is a height in a map, or else one of several flat maps.

import { changeDetector } from "./focus.js";
import { rounded } from "./format.js";
import { countLeading } from "./track.js";

export class Floors {
  // The index of the height that is shown, or null for all.
  level = null;
  // The number of the map that is shown alone, if any.
  only;
  #hasMoved = changeDetector();

  constructor({ maps, start }, actors) {
    const all = maps.flatMap(({ floors = [] }) => floors).sort((a, b) => a.z - b.z);
    const named = new Map(all.map(({ z, name }) => [z, name ?? `z = ${rounded(z)}`]));
    Object.assign(this, { all: maps, heights: [...named.keys()], names: [...named.values()] });
    if (named.size < 2) return;
    // The page opens on the floor that has the most actors.
    const firsts = actors.map(({ motion }) => motion.at(start) ?? motion.keys[0].value);
    const counts = this.heights.map((_, level) =>
      firsts.filter((point) => this.levelOf(point) === level).length);
    this.level = counts.indexOf(Math.max(...counts));
  }

  get maps() {
    return this.all.filter(({ map }) => map === (this.only ?? map));
  }

  /** As in the model, the highest floor that is not above the point, or else the lowest. */
  levelOf([, , z], heights = this.heights) {
    if (z === undefined) return undefined;
    const reach = z + 1e-9 * (1 + Math.abs(z));
    return Math.max(countLeading(heights.length, (index) => heights[index] <= reach) - 1, 0);
  }

  /** Whether a point is on the floor that is shown. One with no height is on every floor. */
  has(point) {
    return this.level === null || (this.levelOf(point) ?? this.level) === this.level;
  }

  /** Whether the way between two points touches the floor that is shown. */
  meets(from, to) {
    const isAbove = (point) => this.levelOf(point) > this.level;
    return this.has(from) || this.has(to) || isAbove(from) !== isAbove(to);
  }

  /** The parts of a line that touch the floor that is shown. */
  parts(points) {
    if (this.level === null) return [points];
    const found = [[]];
    points.slice(1).forEach((to, index) => {
      if (!this.meets(points[index], to)) found.push([]);
      else found.at(-1).push(...(found.at(-1).length ? [to] : [points[index], to]));
    });
    return found.filter((line) => line.length);
  }

  /** What has the `walls` and `areas` of a map at a height, or at every height if it has none. */
  wallsOf(map, z) {
    if (z === undefined || !map.floors) return map;
    return map.floors[this.levelOf([0, 0, z], map.floors.map((floor) => floor.z))];
  }

  turnTo(point, map) {
    if (this.level !== null) this.level = this.levelOf(point) ?? this.level;
    if (this.only !== undefined) this.only = map ?? this.only;
  }

  /** Go where the selected actor goes. While it stays on one floor, the user may look at others. */
  follow({ selected, time }) {
    const position = selected?.positionAt(time) ?? [];
    const map = (selected?.tripAt(time) ?? selected?.trips[0])?.record.map;
    if (!this.#hasMoved(selected, map, this.levelOf(position))) return;
    this.only = map;
    this.turnTo(position);
  }
}
