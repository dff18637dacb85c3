// Drawing the map's overlays: jams, closed lanes, and ties between actors.

import { arrowHead, drawCross, drawRing, fillDisc, strokeLines } from "./canvas.js";
import { COLOURS, theme } from "./palette.js";
import { between } from "./track.js";
import { largestOf } from "./util.js";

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

/** A disc at each spot, whose area is the time that traffic has waited there so far. */
export function drawJams({ pen, camera, floors, replay: { jams }, focus: { time } }) {
  const most = largestOf(jams, (spot) => spot.total);
  pen.globalAlpha = 0.35;
  for (const { point, waited } of jams) {
    const share = floors.has(point) ? waited.at(time) / most : 0;
    if (share > 0) fillDisc(pen, ...camera.toScreen(point), 14 * Math.sqrt(share), COLOURS.wait);
  }
  pen.globalAlpha = 1;
}

export function drawClosures({ pen, camera, replay, focus, floors }) {
  for (const { map, points, isOpen } of replay.closures.values()) {
    const isInSight = map === (floors.only ?? map) && floors.parts(points).length;
    if (isOpen.at(focus.time) !== false || !isInSight) continue;
    strokeLines(pen, camera.lines(points), theme.bad, { width: 2.5, dash: [4, 3] });
    const [from, to] = points.slice((points.length >> 1) - 1);
    drawCross(pen, camera.toScreen(between(from, to, 0.5)), 4, theme.bad, { width: 2 });
  }
}

/** An arrow's head that stops `gap` short of the end of each line, clear of a marker there. */
export function headsAtEnd(lines, gap) {
  return lines.flatMap((line) => {
    const [from, to = from] = line.slice(-2);
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    return length > gap ? [arrowHead(from, between(from, to, 1 - gap / length))] : [];
  });
}

export function drawTies(scene) {
  const { pen, camera, replay, floors, radius, isCrowd } = scene;
  const { time, fadeTime, selected } = scene.focus;
  const isOwn = ({ from, to }) => from === selected || to === selected;
  // In a crowd, many actors are held up for a moment by one that is far away.
  const isPassing = ({ kind, from }) => isCrowd && kind === "blockage" && time < from.gridlocked;
  // A contact that is acted on at once lasts no time, so it lingers as a message does.
  const endOf = ({ kind, span: { t, end } }) =>
    (kind === "contact" && end === t ? t + fadeTime : end);
  const ties = replay.ties
    .filter((tie) => tie.span.t <= time && endOf(tie) > time)
    .filter((tie, index) => isOwn(tie) || (index < TIES_DRAWN && !isPassing(tie)));
  for (const [kind, style] of Object.entries(TIES)) {
    for (const tie of ties.filter((one) => one.kind === kind)) {
      const [from, to] = [tie.from.positionAt(time), tie.to.positionAt(time)];
      if (!from || !to || !floors.has(from) || !floors.has(to)) continue;
      // A pattern such as `~within(...)` is matched from out of range.
      const isApart = tie.reach >= 0 && replay.space.distance(from, to) > tie.reach * (1 + 1e-6);
      const lines = isApart ? [] : camera.lines([from, replay.space.towards(from, to)]);
      const heads = style.hasArrow ? headsAtEnd(lines, radius + 2) : [];
      const alpha = scene.emphasis(tie.from, tie.to);
      strokeLines(pen, [...lines, ...heads], style.colour, { ...style, alpha });
      if (style.ring) drawRing(pen, camera.toScreen(from), radius + style.ring, style.colour, 1.5);
    }
  }
}
