// Reading and drawing lifts: a square at each stop, which is filled while the cabin is there.

import { fillRings, strokeLines } from "./canvas.js";
import { rounded } from "./format.js";
import { COLOURS } from "./palette.js";
import { Track, addMotion } from "./track.js";
import { obtain } from "./util.js";

const SHAFT = 11;

export function readLift(replay, actor, record) {
  const { map, traffic, lift, t, rides } = record;
  const make = () => ({ map, lift, motion: new Track(), rides: new Track() });
  const cabin = obtain(replay.cabins, JSON.stringify([traffic, lift]), make);
  addMotion(cabin.motion, record, replay.end, replay.space);
  cabin.rides.set(t, rides);
}

/** Returns what to say of each stop, on the map and under the pointer. */
export function drawLifts({ pen, camera, replay, floors, focus: { time } }) {
  return floors.maps.flatMap(({ map, nodes, lifts = [] }) => lifts.flatMap(({ name, stops }) => {
    const cabins = [...replay.cabins.values()]
      .filter((cabin) => cabin.map === map && cabin.lift === name && cabin.motion.at(time));
    const isAt = (stop) => cabins.some(({ motion }) => isSame(motion.at(time), stop));
    const ends = stops.map((node) => nodes[node]);
    const reports = cabins.map((cabin) => describeCabin(cabin, ends, floors, time));
    return ends.filter((stop) => floors.has(stop)).map((stop) => {
      const [x, y] = camera.toScreen(stop);
      const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]];
      const square = [corners.map(([dx, dy]) => [x + dx * SHAFT, y + dy * SHAFT])];
      if (isAt(stop)) fillRings(pen, square, COLOURS.ride, 0.45);
      strokeLines(pen, square, COLOURS.ride, { width: 1.5, dash: isAt(stop) ? [] : [3, 2] });
      return { point: [x, y], name, text: [name, ...reports].join("\n") };
    });
  }));
}

function isSame(one, other) {
  return one.every((x, axis) => Math.abs(x - other[axis]) <= 1e-9 * (1 + Math.abs(x)));
}

function describeCabin({ motion, rides }, stops, floors, time) {
  const point = motion.at(time);
  const stop = stops.find((one) => isSame(one, point));
  const height = point.length > 2 ? `, at z = ${rounded(point[2])}` : "";
  const floor = stop && (floors.names[floors.levelOf(stop)] ?? "a stop");
  const ahead = rides.at(time).filter(([, end]) => (end ?? Infinity) > time);
  const riders = ahead.map(([start, , name]) => `${start > time ? "booked by" : "with"} ${name}`);
  return [stop ? `at ${floor}` : `between stops${height}`, ...riders].join("\n");
}
