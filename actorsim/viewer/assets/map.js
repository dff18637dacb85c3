// The map's panel: its legend, and what the pointer does.

import { Camera } from "./camera.js";
import { freshPen } from "./canvas.js";
import { addDrag, addTip, addZoomTools, find, legendEntry } from "./dom.js";
import { describeActor } from "./inspector.js";
import { MESSAGE_COLOUR, Scene } from "./scene.js";

const LEGEND_ENTRIES = 10;

export function showMap(replay, focus, colours) {
  const panel = find("#map");
  const actors = replay.actors.filter((actor) => actor.motion.keys.length);
  if (!actors.length) {
    panel.replaceWith(find("#timeline"));
    return find("#records").before(find("#charts"));
  }
  const canvas = find("canvas", panel);
  const camera = new Camera(visitedPoints(replay, actors));
  const scene = new Scene(replay, focus, camera, actors, colours.actorAt);

  const legend = find(".legend", panel);
  const entries = colours.legend(actors).slice(0, LEGEND_ENTRIES);
  legend.append(...entries.map(([label, colour]) => legendEntry(colour, label)));
  if (scene.messages.length) legend.append(legendEntry(MESSAGE_COLOUR, "message", "stroke"));
  if (scene.messages.some((message) => message.isDropped)) {
    legend.append(legendEntry("var(--bad)", "dropped", "stroke"));
  }
  if (actors.some((actor) => actor.rehearsals.length)) {
    legend.append(legendEntry("var(--muted)", "rehearsed", "dashed"));
  }

  const redrawing = (change) => (...given) => {
    change(...given);
    focus.redraw();
  };
  addZoomTools(panel, redrawing((by) => camera.zoom(by)), redrawing(() => camera.showAll()));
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
    if (!actor) return "";
    const lines = describeActor(actor, focus.time).map((pair) => pair.join(" "));
    if (others.length) lines.push(`and ${others.length} more here: click again for the next`);
    return [actor.name, ...lines].join("\n");
  });

  focus.onDraw(canvas, () => {
    const { pen, width, height } = freshPen(canvas);
    camera.resize(width, height);
    scene.draw(pen);
  });
}

function visitedPoints({ places, start, end }, actors) {
  const points = places.map(([, point]) => point);
  const visit = (track, from, to) => {
    for (const { value } of track.slice(from, to)) if (value) points.push(value);
  };
  for (const { motion, gone, rehearsals } of actors) {
    visit(motion, start, Math.min(end, gone));
    for (const { track, t, ended } of rehearsals) visit(track, t, ended);
  }
  return points;
}
