// The map's panel: its set-up, its legend, and panning, zooming and selecting with the pointer.

import { outlinesOf } from "./areas.js";
import { cellCorner } from "./backdrop.js";
import { Camera } from "./camera.js";
import { freshPen } from "./canvas.js";
import { mapControls } from "./controls.js";
import { addDrag, addZoomTools, find, legendEntry } from "./dom.js";
import { changeDetector } from "./focus.js";
import { describeActor } from "./inspector.js";
import { TIES } from "./overlays.js";
import { COLOURS } from "./palette.js";
import { Scene } from "./scene.js";
import { addTip } from "./tip.js";

export function showMap(replay, focus, colours) {
  const panel = find("#map");
  const actors = [...replay.actors, replay.model].filter((actor) => actor.motion.keys.length);
  if (!actors.length && !replay.layers.size) {
    panel.replaceWith(find("#timeline"));
    return find("#records").before(find("#charts"));
  }
  if (replay.isDiagram) find("h2", panel).textContent = "Network";
  const canvas = find("canvas", panel);
  const { space } = replay;
  const lines = linesToShow(replay, actors);
  space.centreOn(lines);
  // A grid is shown as it was written, with its first row at the top, or else as its image.
  const yDirection = replay.maps.some(({ grid }) => grid?.down[1] > 0 && !grid.upright) ? -1 : 1;
  const camera = new Camera(space, space.picture(lines), yDirection);
  const scene = new Scene(replay, focus, camera, actors, colours);
  find(".legend", panel).append(...mapLegend(scene));
  find(".bar", panel).after(mapControls(scene));

  const follow = () => {
    const position = focus.selected?.positionAt(focus.time);
    if (position) camera.keepInSight(position);
  };
  const redrawing = (change) => (...given) => {
    change(...given);
    focus.redraw();
  };
  const zoom = (factor) => {
    camera.zoom(factor);
    follow();
  };
  addZoomTools(panel, redrawing(zoom), redrawing(() => camera.showAll()));
  canvas.addEventListener("wheel", redrawing((event) => {
    // Where the page itself scrolls, as in a notebook, a plain wheel must go on doing that.
    const canScroll = parent !== window || document.body.scrollHeight > innerHeight;
    if (canScroll && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY / 400), [event.offsetX, event.offsetY]);
  }), { passive: false });
  addDrag(canvas, redrawing((event, dx, dy) => camera.pan(dx, dy)), (event) => {
    // Clicking again goes on to the next of several actors in one spot.
    const near = scene.actorsAt(event.offsetX, event.offsetY);
    focus.select(near[near.indexOf(focus.selected) + 1]);
  });
  addTip(canvas, (x, y) => {
    const [actor, ...others] = scene.actorsAt(x, y);
    const ground = scene.describeGround(x, y);
    if (!actor) return ground.join("\n");
    const lines = describeActor(actor, focus.time).map((pair) => pair.join(" "));
    if (others.length) lines.push(`and ${others.length} more here: click again for the next`);
    return [actor.name, ...lines, ...ground].join("\n");
  });

  const hasMoved = changeDetector();
  focus.onDraw(canvas, () => {
    const { pen, width, height } = freshPen(canvas);
    camera.resize(width, height);
    // While the time stands still, the user may look elsewhere.
    if (hasMoved(focus.time, focus.selected, width, height)) follow();
    scene.draw(pen);
  });
}

function mapLegend({ replay, actors, arrows: { messages } }) {
  const kinds = new Set(replay.ties.map(({ kind }) => kind));
  const bad = "var(--bad)";
  const entries = [
    [messages.length, COLOURS.message, "message", "stroke"],
    [messages.some(({ isDropped }) => isDropped), bad, "dropped", "stroke"],
    [actors.some(({ rehearsals }) => rehearsals.length), "var(--muted)", "rehearsed", "dashed"],
    [actors.some(({ trips }) => trips.length), COLOURS.trip, "way ahead", "stroke"],
    [replay.watches.some(({ areas }) => areas.length), COLOURS.watch, "range or zone", "ring"],
    [replay.jams.length, COLOURS.wait, "waiting", "ring"],
    [replay.jams.length, COLOURS.wait, "time lost", "blot"],
    [replay.maps.some(({ doors }) => doors.length), COLOURS.ride, "door", "tick"],
    [replay.maps.some(({ lifts }) => lifts), COLOURS.ride, "lift", "block"],
    [replay.closures.size, bad, "closed", "dashed"],
    [actors.some(({ gridlocked }) => gridlocked < Infinity), bad, "gridlock", "ring"],
    [actors.some(({ isCrashed }) => isCrashed.keys.length), bad, "crashed", "cross"],
    ...Object.entries(TIES).map(([kind, { colour, label, dash }]) =>
      [kinds.has(kind), colour, label, dash ? "dashed" : "stroke"]),
  ];
  return entries.filter(([isUsed]) => isUsed).map(([, ...entry]) => legendEntry(...entry));
}

/** All that the map should take in at first, as lines through points of the space. */
function linesToShow({ places, maps, layers, walls, watches, space, start, end }, actors) {
  const ofMap = ({ grid, nodes = [], lanes = [], ...map }) => {
    const corners = (grid ? [0, grid.columns] : []).flatMap((column) =>
      [0, grid.rows.length].map((row) => cellCorner(grid, column, row)));
    const bends = lanes.map((lane) => lane.slice(3));
    return [corners, ...nodes.map((node) => [node]), ...bends, ...map.walls, ...map.areas.flat()];
  };
  const zones = new Map(watches.flatMap(({ areas }) => areas).map((area) => [area.key, area]));
  return [
    ...places.map(([, point]) => [point]),
    ...maps.flatMap(ofMap),
    ...[...layers.values()].map(({ corners }) => corners),
    ...[...walls.values()].flat(),
    ...[...zones.values()].filter(({ actor }) => !actor).flatMap((area) => outlinesOf(area, space)),
    ...actors.flatMap(({ motion, gone, rehearsals }) => [
      ...motion.stretches(start, Math.min(end, gone)),
      ...rehearsals.flatMap(({ track, t, ended }) => track.stretches(t, ended)),
    ]),
  ];
}
