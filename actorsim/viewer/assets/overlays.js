// Drawing the map's overlays: ranges, zones, jams, closed lanes, and ties between actors.

import { arrowAlong, drawCross, drawRing, fillDisc, fillRings, strokeLines } from "./canvas.js";
import { COLOURS, theme } from "./palette.js";
import { between, countUpTo } from "./track.js";
import { largestOf } from "./util.js";

const RANGES_DRAWN = 60;
const TIES_DRAWN = 1000;

/** How to draw a tie between two actors, and what the legend calls it. */
export const TIES = {
  attempt: { label: "connecting", colour: COLOURS.connection, dash: [2, 5] },
  connection: { label: "connection", colour: COLOURS.connection, width: 1.5 },
  contact: { label: "contact", colour: COLOURS.watch, width: 1.2, ring: 3.5 },
  ride: { label: "riding", colour: COLOURS.ride, width: 3, ring: 2.5 },
  chase: { label: "chasing", colour: COLOURS.trip, dash: [2, 3] },
  blockage: { label: "held up by", colour: COLOURS.wait, width: 2, hasArrow: true },
  stall: { label: "stalled", colour: COLOURS.trouble, width: 2, dash: [5, 4] },
};

/** Of `spans`, which are in order of their starts, those that are under way. */
function underWay(spans, time) {
  return spans.slice(0, countUpTo(spans, time)).filter(({ end }) => end > time);
}

export function drawAreas({ pen, camera, replay, focus: { time, selected } }) {
  // Many watches may share one zone, which would grow darker with each.
  const areas = new Map();
  for (const watch of underWay(replay.watches, time)) {
    for (const area of watch.areas) {
      const isOwn = watch.actor === selected || area.actor === selected;
      if (isOwn || !areas.has(area.key)) areas.set(area.key, { area, isOwn });
    }
  }
  for (const { area, isOwn } of areas.values()) {
    if (!isOwn && area.actor && areas.size > RANGES_DRAWN) continue;
    const outlines = outlinesOf(area, replay.space, time).flatMap((ring) => camera.lines(ring));
    const alpha = isOwn || !selected || !area.actor ? 1 : 0.4;
    // A ring round a pole does not close when it is laid flat.
    const closed = outlines.filter((line) => Math.abs(line[0][0] - line.at(-1)[0]) < 1);
    fillRings(pen, closed, COLOURS.watch, 0.09 * alpha);
    strokeLines(pen, outlines, COLOURS.watch, { alpha: 0.6 * alpha });
  }
}

export function outlinesOf({ radius, centre, actor, polygons }, space, time) {
  if (polygons) return polygons.flat().map((ring) => [...ring, ring[0]]);
  const middle = centre ?? actor?.positionAt(time);
  return middle && Number.isFinite(radius) ? [space.ring(middle, radius)] : [];
}

/** A disc at each spot, whose area is the time that traffic has waited there so far. */
export function drawJams({ pen, camera, replay: { jams }, focus: { time } }) {
  const most = largestOf(jams, (spot) => spot.total);
  pen.globalAlpha = 0.35;
  for (const { point, waited } of jams) {
    const share = waited.at(time) / most;
    if (share > 0) fillDisc(pen, ...camera.toScreen(point), 14 * Math.sqrt(share), COLOURS.wait);
  }
  pen.globalAlpha = 1;
}

export function drawClosures({ pen, camera, replay, focus, floors }) {
  for (const { map, points, isOpen } of replay.closures.values()) {
    if (isOpen.at(focus.time) !== false || !floors.some((floor) => floor.map === map)) continue;
    strokeLines(pen, camera.lines(points), theme.bad, { width: 2.5, dash: [4, 3] });
    const [from, to] = points.slice((points.length >> 1) - 1);
    drawCross(pen, camera.toScreen(between(from, to, 0.5)), 4, theme.bad, { width: 2 });
  }
}

export function drawTies(scene) {
  const { pen, camera, replay, radius, isCrowd, focus: { time, selected } } = scene;
  const isOwn = ({ from, to }) => from === selected || to === selected;
  // In a crowd, many actors are held up for a moment by one that is far away.
  const isPassing = ({ kind, from }) => isCrowd && kind === "blockage" && time < from.gridlocked;
  const ties = replay.ties
    .filter(({ span }) => span.t <= time && span.end > time)
    .filter((tie, index) => isOwn(tie) || (index < TIES_DRAWN && !isPassing(tie)));
  for (const [kind, style] of Object.entries(TIES)) {
    for (const tie of ties.filter((one) => one.kind === kind)) {
      const [from, to] = [tie.from.positionAt(time), tie.to.positionAt(time)];
      if (!from || !to) continue;
      // A pattern such as `~within(...)` is matched from out of range.
      const isApart = tie.reach >= 0 && replay.space.distance(from, to) > tie.reach * (1 + 1e-6);
      const lines = isApart ? [] : camera.lines([from, replay.space.towards(from, to)]);
      const heads = style.hasArrow ? lines.flatMap(arrowAlong) : [];
      const alpha = scene.emphasis(tie.from, tie.to);
      strokeLines(pen, [...lines, ...heads], style.colour, { ...style, alpha });
      if (style.ring) drawRing(pen, camera.toScreen(from), radius + style.ring, style.colour, 1.5);
    }
  }
}
