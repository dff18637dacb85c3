// Drawing rehearsals on the map, each as a dashed "ghost" of its actor.

import { drawRing, fillDisc, strokeLines } from "./canvas.js";
import { headsAtEnd } from "./overlays.js";
import { COLOURS, theme } from "./palette.js";
import { countUpTo } from "./track.js";
import { namedPlaces } from "./world.js";

const GHOSTS_DRAWN = 12;

/** Play an actor's rehearsals beside the real run. Returns their labels if it is selected. */
export function drawGhosts(scene, actor) {
  const { pen, camera, focus: { time, fadeTime, selected, highlighted } } = scene;
  const count = countUpTo(actor.rehearsals, time);
  const recent = actor.rehearsals.slice(Math.max(count - GHOSTS_DRAWN, 0), count);
  const shown = recent.filter(({ ended }) => time <= ended + fadeTime);
  const colour = scene.colourOf(actor, time);
  const alpha = highlighted ? 0.2 : 0.7 * scene.emphasis(actor);
  const dashes = { width: 1.2, dash: [4, 5] };
  return shown.flatMap(({ t, ended, track, call, outcome }) => {
    const now = Math.min(time, ended);
    strokeLines(pen, scene.route(track, t, now), colour, { ...dashes, alpha: alpha / 3 });
    // The way ahead is drawn from its end, so that its dashes stand still as the ghost goes along.
    const ahead = scene.route(track, now, ended).map((line) => line.reverse());
    strokeLines(pen, ahead, colour, { ...dashes, alpha });
    const position = track.at(now);
    if (!position || !scene.floors.has(position)) return [];
    const point = camera.toScreen(position);
    pen.globalAlpha = alpha;
    fillDisc(pen, ...point, 4.5, theme.panel);
    drawRing(pen, point, 4.5, colour, 1.2);
    pen.globalAlpha = 1;
    const text = `${call}${outcome === "done" ? "" : ` (${outcome})`}`;
    return actor === selected && !highlighted ? [{ text, point }] : [];
  });
}

/** Highlight the option under the pointer: its ghost's whole way, or its actor or place. */
export function drawHighlight(scene) {
  const { pen, camera, labels, replay, focus: { highlighted, time } } = scene;
  if (!highlighted) return;
  const { ghost, actor, point, name, label, record } = highlighted;
  const way = ghost ? scene.route(ghost.track, ghost.t, ghost.ended) : [];
  camera.clipped(pen, () => strokeLines(pen, way, COLOURS.decision, { width: 3.5 }));
  const place = point || namedPlaces(replay).findLast((other) => other.name === name)?.point;
  const position = ghost?.track.at(ghost.ended) ?? actor?.positionAt(time) ?? place;
  if (!position) return;
  drawRing(pen, camera.toScreen(position), 12, COLOURS.decision, 3);
  const blockers = record?.blocked?.by ?? [];
  for (const blocker of blockers) {
    const target = replay.actorOf({ actor: blocker, t: record.t })?.positionAt(time);
    if (!target || !scene.floors.has(target)) continue;
    const lines = camera.lines([position, replay.space.towards(position, target)]);
    strokeLines(pen, [...lines, ...headsAtEnd(lines, 10)], COLOURS.wait, { width: 2 });
    drawRing(pen, camera.toScreen(target), 9, COLOURS.wait, 2);
  }
  const text = blockers.length ? `${label}: ${blockers.join(", ")} in the way` : label;
  if (ghost || blockers.length) {
    labels.add(text, camera.toScreen(position), theme.ink, { isBold: true });
  }
}
