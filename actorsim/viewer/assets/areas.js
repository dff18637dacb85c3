// Drawing the areas of watches: ranges, cones and zones, and the part that walls leave in sight.

import { fillRings, strokeLines } from "./canvas.js";
import { COLOURS, theme } from "./palette.js";
import { countUpTo } from "./track.js";

const RANGES_DRAWN = 60;
const RAYS = 1440;
const TURN = 2 * Math.PI;

/** A watch's areas. A line of sight joins its observer's range, or is a range with no limit. */
export function areasOf(replay, { areas, sight = [] }) {
  const observer = ({ of, centre }) => JSON.stringify([of, centre]);
  const unranged = sight.filter((view) => !areas.some((area) => observer(area) === observer(view)));
  return [...areas, ...unranged.map(({ of, centre }) => ({ of, centre }))].map((area) => {
    const views = sight.filter((view) => observer(view) === observer(area));
    const radius = area.polygons ? undefined : +area.radius >= 0 ? area.radius : Infinity;
    const key = JSON.stringify([area, views]);
    return { ...area, radius, views, key, actor: replay.named.get(area.of) };
  });
}

export function drawAreas(scene) {
  const { pen, camera, replay, floors, focus: { time, selected } } = scene;
  // Many watches may share one zone, which would grow darker with each.
  const areas = new Map();
  const walls = new Set();
  for (const watch of replay.watches.slice(0, countUpTo(replay.watches, time))) {
    for (const area of watch.end > time ? watch.areas : []) {
      const isOwn = watch.actor === selected || area.actor === selected;
      if (isOwn || !areas.has(area.key)) areas.set(area.key, { area, isOwn });
      for (const view of area.views) walls.add(replay.walls.get(view.walls) ?? []);
    }
  }
  for (const { area, isOwn } of areas.values()) {
    if (!isOwn && area.actor && areas.size > RANGES_DRAWN) continue;
    const middle = area.centre ?? area.actor?.positionAt(time);
    if (middle && !floors.has(middle)) continue;
    const alpha = isOwn || !selected || !area.actor ? 1 : 0.4;
    const onScreen = (rings) => rings.flatMap((ring) => camera.lines(ring));
    const outlines = onScreen(outlinesOf(area, replay.space, time));
    const isLimited = middle && (area.views.length || area.radius === Infinity);
    const seen = isLimited ? onScreen(inSight(scene, area, middle)) : outlines;
    // A ring round a pole does not close when it is laid flat.
    const closed = seen.filter((line) => Math.abs(line[0][0] - line.at(-1)[0]) < 1);
    fillRings(pen, closed, COLOURS.watch, (area.views.length ? 0.2 : 0.09) * alpha);
    strokeLines(pen, outlines, COLOURS.watch, { alpha: 0.6 * alpha });
  }
  const lines = [...walls].flat().flatMap((line) => camera.lines(line));
  strokeLines(pen, lines, theme.muted, { width: 2 });
}

export function outlinesOf(area, space, time) {
  if (area.polygons) return area.polygons.flat().map((ring) => [...ring, ring[0]]);
  const middle = area.centre ?? area.actor?.positionAt(time);
  const sector = middle && area.radius < Infinity && sectorOf(area, space, time);
  return sector ? [fan(space, middle, sector, 72, () => area.radius)] : [];
}

/** The first angle and the width of a range, level with its observer. A cone may have none. */
function sectorOf({ angle = 360, facing, actor }, space, time) {
  if (angle === 360) return [0, TURN];
  const axis = facing ?? actor?.headingAt(time);
  if (!axis) return null;
  const level = Math.hypot(axis[0], axis[1]) / Math.hypot(...axis);
  const half = Math.acos(Math.max(Math.cos((angle / 720) * TURN) / level, -1));
  return half > 0 ? [Math.atan2(axis[1], axis[0]) - half, 2 * half] : null;
}

/** The outline of a sector, through the ends of rays of some lengths. */
function fan(space, middle, [first, width], rays, lengthOf) {
  const arc = Array.from({ length: rays + 1 }, (_, ray) =>
    space.along(middle, first + (width * ray) / rays, lengthOf(ray)));
  return width < TURN ? [middle, ...arc, middle] : arc;
}

/** The outline of what an observer sees. Each edge of a wall cuts short the rays that meet it. */
function inSight({ replay, camera, floors, focus: { time } }, area, middle) {
  const { space } = replay;
  const isBoundless = area.radius === Infinity && !area.angle && !area.views.length;
  const sector = !isBoundless && sectorOf(area, space, time);
  if (!sector) return [];
  const [first, step] = [sector[0], sector[1] / RAYS];
  const reach = area.radius < Infinity ? area.radius : space.horizon(middle, camera);
  const lengths = new Float64Array(RAYS + 1).fill(reach);
  const cut = (ax, ay, bx, by) => {
    const isFar = Math.min(ax, bx) > reach || Math.max(ax, bx) < -reach
      || Math.min(ay, by) > reach || Math.max(ay, by) < -reach;
    const cross = ax * by - ay * bx;
    if (isFar || !cross) return;
    const start = (cross > 0 ? Math.atan2(ay, ax) : Math.atan2(by, bx)) - first;
    const width = Math.atan2(Math.abs(cross), ax * bx + ay * by);
    for (const lap of [0, 1]) {
      const from = start - (Math.floor(start / TURN) + lap) * TURN;
      const last = Math.min((from + width) / step + 1e-6, RAYS);
      for (let ray = Math.max(Math.ceil(from / step - 1e-6), 0); ray <= last; ray++) {
        const angle = first + ray * step;
        const length = cross / (Math.cos(angle) * (by - ay) - Math.sin(angle) * (bx - ax));
        if (length > 0 && length < lengths[ray]) lengths[ray] = length;
      }
    }
  };
  const lines = area.views.flatMap((view) => {
    const map = replay.maps.find((one) => one.map === view.map);
    const plan = map && floors.wallsOf(map, middle[2] ?? 0);
    return plan ? [...plan.walls, ...plan.areas.flat()] : replay.walls.get(view.walls) ?? [];
  });
  for (const [dx, dy] of space.tiles) {
    const [x, y] = [middle[0] + dx, middle[1] + dy];
    for (const line of lines) {
      for (let at = 1; at < line.length; at++) {
        cut(line[at - 1][0] - x, line[at - 1][1] - y, line[at][0] - x, line[at][1] - y);
      }
    }
  }
  return [fan(space, middle, sector, RAYS, (ray) => lengths[ray])];
}
