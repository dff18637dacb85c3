// Drawing one moment of the run on the map, layer by layer.

import { Arrows } from "./arrows.js";
import { Backdrop } from "./backdrop.js";
import { drawCross, drawRing, fillDisc, strokeLines } from "./canvas.js";
import { drawGhosts, drawHighlight } from "./ghosts.js";
import { Labels } from "./labels.js";
import { drawAreas, drawClosures, drawJams, drawTies } from "./overlays.js";
import { COLOURS, theme } from "./palette.js";
import { drawPlaces } from "./places.js";
import { countUpTo } from "./track.js";

// With more actors than this, only the selected one gets a name, a path and ghosts.
const CROWD = 40;
// How many turns and stops of a trail are drawn. Long ones for all would be a tangle.
const [TRAIL_KEYS, SELECTED_TRAIL_KEYS] = [24, 200];

export class Scene {
  markers = [];

  constructor(replay, focus, camera, actors, colourOf) {
    Object.assign(this, { replay, focus, camera, actors, colourOf });
    this.arrows = new Arrows(replay.messages);
    this.backdrop = new Backdrop(camera, !replay.isDiagram);
  }

  draw(pen) {
    const { camera, focus: { time, selected, highlighted, themeVersion } } = this;
    const markers = [];
    for (const actor of this.actors) {
      const position = actor.positionAt(time);
      if (position) markers.push({ actor, point: camera.toScreen(position) });
    }
    const isCrowd = markers.length > CROWD;
    const radius = isCrowd ? Math.max(2.5, 5.5 - markers.length / 200) : 6;
    const labels = new Labels(pen, camera.width);
    Object.assign(this, { pen, markers, isCrowd, radius, labels, floors: this.chooseFloors() });
    const isPicked = (actor) => actor === selected || actor === highlighted?.actor;
    const featured = markers.filter(({ actor }) => !isCrowd || isPicked(actor));
    for (const { point } of featured) labels.avoid(point, radius);

    this.backdrop.draw(pen, this.floors, themeVersion);
    const ghosts = [];
    camera.clipped(pen, () => {
      drawAreas(this);
      drawJams(this);
      drawClosures(this);
      for (const { actor } of featured) this.drawPath(actor);
      for (const { actor } of featured) ghosts.push(...drawGhosts(this, actor));
      this.drawTripAhead();
      drawTies(this);
      this.arrows.draw(this);
    });
    drawPlaces(this);
    drawHighlight(this);
    this.drawMarkers();
    // Where names compete for room, actors of a rare type are labelled first.
    const alike = (actor) => featured.filter((other) => other.actor.type === actor.type).length;
    const rank = ({ actor }) => (isPicked(actor) ? 0 : alike(actor));
    featured.sort((a, b) => rank(a) - rank(b));
    for (const { actor, point } of featured) {
      labels.add(actor.name, point, theme.ink, { isBold: isPicked(actor) });
    }
    for (const { text, point } of ghosts) labels.add(text, point, theme.muted);
  }

  /** Maps may be floors of one building, so the selected actor's is shown alone. */
  chooseFloors() {
    const { replay: { floors }, focus: { selected, time } } = this;
    const trip = selected?.tripAt(time) ?? selected?.trips[0];
    return trip ? floors.filter(({ map }) => map === trip.record.map) : floors;
  }

  /** How strongly to draw something of these actors: faintly if another is selected. */
  emphasis(...actors) {
    return !this.focus.selected || actors.includes(this.focus.selected) ? 1 : 0.25;
  }

  route(track, from, to) {
    return track.stretches(from, to).flatMap((points) => this.camera.lines(points));
  }

  drawPath(actor) {
    const { time, speed, selected } = this.focus;
    const { keys } = actor.motion;
    const length = actor === selected ? SELECTED_TRAIL_KEYS : TRAIL_KEYS;
    const since = Math.max(keys[countUpTo(keys, time) - length]?.t ?? 0, this.replay.start);
    const style = { width: 2, alpha: 0.2 * this.emphasis(actor) };
    // The layers add up, so the path is strongest where it is newest.
    for (const seconds of [Infinity, 4, 2, 1]) {
      const route = this.route(actor.motion, Math.max(since, time - seconds * speed), time);
      strokeLines(this.pen, route, this.colourOf(actor, time), style);
    }
  }

  /** The rest of the way that the selected actor will take to its goal. */
  drawTripAhead() {
    const { pen, camera, replay, focus: { selected, time } } = this;
    const trip = selected?.tripAt(time);
    if (!(trip?.end > time)) return;
    const way = this.route(selected.motion, time, Math.min(trip.end, replay.end));
    strokeLines(pen, way, COLOURS.trip, { width: 2.5 });
    drawRing(pen, camera.toScreen(trip.record.goal), 7, COLOURS.trip, 2.5);
  }

  drawMarkers() {
    const { pen, radius, isCrowd, focus: { time, selected } } = this;
    // A rider is smaller and on top, so that it and its carrier both show.
    const layer = ({ actor }) => 2 * !!actor.isRiding.at(time) + (actor === selected);
    for (const { actor, point } of this.markers.toSorted((a, b) => layer(a) - layer(b))) {
      const isRiding = actor.isRiding.at(time);
      const size = (actor === selected ? 6 : radius) * (isRiding ? 0.5 : 1);
      if (isRiding) {
        if (actor === selected) drawRing(pen, point, 9.25, theme.ink, 1.5);
        fillDisc(pen, ...point, size + 0.7, theme.panel);
      } else if (actor === selected) {
        fillDisc(pen, ...point, 10, theme.ink);
        fillDisc(pen, ...point, 8.5, theme.panel);
      } else if (!isCrowd) fillDisc(pen, ...point, size + 1.5, theme.panel);
      const isCrashed = actor.isCrashed.at(time);
      fillDisc(pen, ...point, size, isCrashed ? theme.wall : this.colourOf(actor, time));
      if (isCrashed) drawCross(pen, point, size, theme.bad, { width: 2 });
      if (time >= actor.gridlocked) drawRing(pen, point, size + 2, theme.bad, 3);
      else if (actor.jams[countUpTo(actor.jams, time) - 1]?.end > time) {
        drawRing(pen, point, size + 1, COLOURS.wait, 2);
      }
    }
  }

  /** Of `items`, those within reach of a point of the screen, nearest first. */
  nearest(items, x, y) {
    const gap = ({ point }) => Math.hypot(point[0] - x, point[1] - y);
    return items.filter((item) => gap(item) < 12).sort((a, b) => gap(a) - gap(b));
  }

  actorsAt(x, y) {
    return this.nearest(this.markers, x, y).map((marker) => marker.actor);
  }

  jamAt(x, y) {
    const spots = this.replay.jams.map((jam) => ({ jam, point: this.camera.toScreen(jam.point) }));
    return this.nearest(spots, x, y)[0]?.jam;
  }
}
