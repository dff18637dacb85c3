// The map's panel: its set-up, its legend, and panning, zooming and selecting with the pointer.

import { cellCorner } from "./backdrop.js";
import { Camera } from "./camera.js";
import { freshPen } from "./canvas.js";
import { addDrag, addZoomTools, element, find, legendEntry } from "./dom.js";
import { changeDetector } from "./focus.js";
import { brief, rounded } from "./format.js";
import { describeActor } from "./inspector.js";
import { TIES, outlinesOf } from "./overlays.js";
import { COLOURS } from "./palette.js";
import { Scene } from "./scene.js";
import { addTip } from "./tip.js";

const LEGEND_ENTRIES = 12;

export function showMap(replay, focus, colours) {
  const panel = find("#map");
  const actors = [...replay.actors, replay.model].filter((actor) => actor.motion.keys.length);
  if (!actors.length) {
    panel.replaceWith(find("#timeline"));
    return find("#records").before(find("#charts"));
  }
  if (replay.isDiagram) find("h2", panel).textContent = "Network";
  const canvas = find("canvas", panel);
  const { space } = replay;
  const lines = linesToShow(replay, actors);
  space.centreOn(lines);
  // A grid is shown as it was written, with its first row at the top.
  const yDirection = replay.floors.some(({ grid }) => grid?.down[1] > 0) ? -1 : 1;
  const camera = new Camera(space, space.picture(lines), yDirection);
  const scene = new Scene(replay, focus, camera, actors, colours.actorAt);
  find(".legend", panel).append(...mapLegend(scene, colours));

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
    if (!actor) return describeJam(scene.jamAt(x, y), focus.time);
    const lines = describeActor(actor, focus.time).map((pair) => pair.join(" "));
    if (others.length) lines.push(`and ${others.length} more here: click again for the next`);
    return [actor.name, ...lines].join("\n");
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

function describeJam(jam, time) {
  const waited = jam?.waited.at(time);
  return waited && `${brief(jam.point)}\ntraffic has waited here for ${rounded(waited)} in all`;
}

function mapLegend({ replay, actors, arrows: { messages } }, colours) {
  const own = colours.legend(actors);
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
    [replay.closures.size, bad, "closed", "dashed"],
    [actors.some(({ gridlocked }) => gridlocked < Infinity), bad, "gridlock", "ring"],
    [actors.some(({ isCrashed }) => isCrashed.keys.length), bad, "crashed", "cross"],
    ...Object.entries(TIES).map(([kind, { colour, label, dash }]) =>
      [kinds.has(kind), colour, label, dash ? "dashed" : "stroke"]),
  ];
  const unlisted = own.length - LEGEND_ENTRIES;
  return [
    ...own.slice(0, LEGEND_ENTRIES).map(([label, colour]) => legendEntry(colour, label)),
    ...(unlisted > 0 ? [element("span", "", `and ${unlisted} more`)] : []),
    ...entries.filter(([isUsed]) => isUsed).map(([, ...entry]) => legendEntry(...entry)),
  ];
}

/** All that the map should take in at first, as lines through points of the space. */
function linesToShow({ places, floors, watches, space, start, end }, actors) {
  const ofFloor = ({ grid, nodes = [], lanes = [], walls, areas }) => {
    const corners = (grid ? [0, grid.columns] : []).flatMap((column) =>
      [0, grid.rows.length].map((row) => cellCorner(grid, column, row)));
    const bends = lanes.map((lane) => lane.slice(3));
    return [corners, ...nodes.map((node) => [node]), ...bends, ...walls, ...areas.flat()];
  };
  const zones = new Map(watches.flatMap(({ areas }) => areas).map((area) => [area.key, area]));
  return [
    ...places.map(([, point]) => [point]),
    ...floors.flatMap(ofFloor),
    ...[...zones.values()].filter(({ actor }) => !actor).flatMap((area) => outlinesOf(area, space)),
    ...actors.flatMap(({ motion, gone, rehearsals }) => [
      ...motion.stretches(start, Math.min(end, gone)),
      ...rehearsals.flatMap(({ track, t, ended }) => track.stretches(t, ended)),
    ]),
  ];
}
