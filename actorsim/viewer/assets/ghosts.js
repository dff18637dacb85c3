// What was rehearsed, on the map.

import { drawRing, fillDisc, strokeLines } from "./canvas.js";
import { COLOURS, theme } from "./palette.js";
import { countUpTo } from "./track.js";

const GHOSTS_DRAWN = 12;

/** Each rehearsal plays out beside the real run. Returns a label for each of the selected's. */
export function drawGhosts(scene, actor) {
  const { pen, camera, focus: { time, afterglow, selected, lit } } = scene;
  const count = countUpTo(actor.rehearsals, time);
  const recent = actor.rehearsals.slice(Math.max(count - GHOSTS_DRAWN, 0), count);
  const shown = recent.filter(({ ended }) => time <= ended + afterglow);
  const colour = scene.colourOf(actor, time);
  const alpha = lit ? 0.2 : 0.7 * scene.emphasis(actor);
  const dashes = { width: 1.2, dash: [4, 5] };
  return shown.flatMap(({ t, ended, track, call, outcome }) => {
    const now = Math.min(time, ended);
    strokeLines(pen, scene.route(track, t, now), colour, { ...dashes, alpha: alpha / 3 });
    // It is drawn from its end, so that its dashes stand still as the ghost goes along.
    const ahead = scene.route(track, now, ended).map((line) => line.reverse());
    strokeLines(pen, ahead, colour, { ...dashes, alpha });
    const position = track.at(now);
    if (!position) return [];
    const point = camera.toScreen(position);
    pen.globalAlpha = alpha;
    fillDisc(pen, ...point, 4.5, theme.panel);
    drawRing(pen, point, 4.5, colour, 1.2);
    pen.globalAlpha = 1;
    const text = `${call}${outcome === "done" ? "" : ` (${outcome})`}`;
    return actor === selected && !lit ? [{ text, point }] : [];
  });
}

/** The option that is pointed at: the whole way of its ghost, or the actor or point that it is. */
export function drawLit(scene) {
  const { pen, camera, labels, focus: { lit, time } } = scene;
  if (!lit) return;
  const { ghost, actor, point, label } = lit;
  const way = ghost ? scene.route(ghost.track, ghost.t, ghost.ended) : [];
  camera.clipped(pen, () => strokeLines(pen, way, COLOURS.decision, { width: 3.5 }));
  const position = ghost?.track.at(ghost.ended) ?? actor?.positionAt(time) ?? point;
  if (!position) return;
  drawRing(pen, camera.toScreen(position), 12, COLOURS.decision, 3);
  if (ghost) labels.add(label, camera.toScreen(position), theme.ink, { isBold: true });
}
