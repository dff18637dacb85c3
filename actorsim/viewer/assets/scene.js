// Drawing one moment of the run on the map, layer by layer.

import { drawAreas } from "./areas.js";
import { Arrows } from "./arrows.js";
import { Backdrop, doorAcross } from "./backdrop.js";
import { drawCross, drawRing, fillDisc, strokeLines } from "./canvas.js";
import { Floors } from "./floors.js";
import { brief, rounded } from "./format.js";
import { drawGhosts, drawHighlight } from "./ghosts.js";
import { Labels } from "./labels.js";
import { HeatMap } from "./layers.js";
import { drawLifts } from "./lifts.js";
import { drawClosures, drawJams, drawTies } from "./overlays.js";
import { COLOURS, theme } from "./palette.js";
import { Finder, drawPlaces } from "./places.js";
import { between, countUpTo } from "./track.js";

// With more actors than this, only the selected one gets a name, a path and ghosts.
const CROWD = 40;
// How many turns and stops of a trail are drawn. Long ones for all would be a tangle.
const [TRAIL_KEYS, SELECTED_TRAIL_KEYS] = [24, 200];

export class Scene {
  markers = [];
  landmarks = [];
  hasTrails = true;
  hasGhosts = true;
  // How many actors are on other floors, and the controls that show such things.
  elsewhere = 0;
  afterDraw = [];

  constructor(replay, focus, camera, actors, colours) {
    Object.assign(this, { replay, focus, camera, actors, colours });
    this.floors = new Floors(replay, actors);
    this.heat = new HeatMap(replay);
    this.finder = new Finder(replay);
    this.arrows = new Arrows(replay.messages);
    this.backdrop = new Backdrop(camera, !replay.isDiagram);
  }

  draw(pen) {
    const { camera, floors, focus: { time, selected, highlighted, themeVersion } } = this;
    floors.follow(this.focus);
    const markers = [];
    this.elsewhere = 0;
    for (const actor of this.actors) {
      const position = actor.positionAt(time);
      if (position && !floors.has(position)) this.elsewhere++;
      else if (position) markers.push({ actor, point: camera.toScreen(position) });
    }
    const isCrowd = markers.length > CROWD;
    const radius = isCrowd ? Math.max(2.5, 5.5 - markers.length / 200) : 6;
    const labels = new Labels(pen, camera.width);
    Object.assign(this, { pen, markers, isCrowd, radius, labels });
    const isPicked = (actor) => actor === selected || actor === highlighted?.actor;
    const featured = markers.filter(({ actor }) => !isCrowd || isPicked(actor));
    for (const { point } of featured) labels.avoid(point, radius);

    camera.clipped(pen, () => this.heat.draw(this));
    this.backdrop.draw(pen, floors, themeVersion);
    const ghosts = [];
    camera.clipped(pen, () => {
      drawAreas(this);
      drawJams(this);
      drawClosures(this);
      if (this.hasTrails) featured.forEach(({ actor }) => this.drawPath(actor));
      if (this.hasGhosts) ghosts.push(...featured.flatMap(({ actor }) => drawGhosts(this, actor)));
      this.drawTripAhead();
      drawTies(this);
      this.arrows.draw(this);
    });
    const { found, marked } = drawPlaces(this);
    const stops = drawLifts(this);
    this.landmarks = [...stops, ...marked];
    if (found) labels.add(found.name, found.point, theme.ink, { isBelow: true, isBold: true });
    // A node's name gives way to an actor's, but the stage's places are few and come first.
    const { staged = [], lesser = [] } = Object.groupBy([...marked, ...stops], ({ place }) =>
      (place && place.map === undefined ? "staged" : "lesser"));
    for (const { name, point } of staged) {
      labels.add(name, point, theme.muted, { isBelow: true, isBold: true });
    }
    drawHighlight(this);
    this.drawMarkers();
    // Where names compete for room, actors of a rare type are labelled first.
    const alike = (actor) => featured.filter((other) => other.actor.type === actor.type).length;
    const rank = ({ actor }) => (isPicked(actor) ? 0 : alike(actor));
    featured.sort((a, b) => rank(a) - rank(b));
    for (const { actor, point } of featured) {
      labels.add(actor.name, point, theme.ink, { isBold: isPicked(actor) });
    }
    // Even in a crowd, those that the selected actor waits for have their names.
    for (const actor of (isCrowd && selected?.blockers.at(time)?.actors) || []) {
      const marker = markers.find((one) => one.actor === actor);
      if (marker) labels.add(actor.name, marker.point, theme.ink);
    }
    for (const { name, point } of lesser) labels.add(name, point, theme.muted, { isBelow: true });
    for (const { text, point } of ghosts) labels.add(text, point, theme.muted);
    for (const update of this.afterDraw) update();
  }

  colourOf(actor, time) {
    return this.colours.chosen.at(actor, time);
  }

  /** How strongly to draw something of these actors: faintly if another is selected. */
  emphasis(...actors) {
    return !this.focus.selected || actors.includes(this.focus.selected) ? 1 : 0.25;
  }

  route(track, from, to) {
    const lines = track.stretches(from, to).flatMap((points) => this.floors.parts(points));
    return lines.flatMap((points) => this.camera.lines(points));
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
    const { goal } = trip.record;
    if (this.floors.has(goal)) drawRing(pen, camera.toScreen(goal), 7, COLOURS.trip, 2.5);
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

  /** What there is at a point of the screen besides actors, as texts. */
  describeGround(x, y) {
    const { camera, floors, replay, focus: { time } } = this;
    const jams = replay.jams.filter(({ point, waited }) => floors.has(point) && waited.at(time));
    const doors = floors.maps.flatMap((map) => map.doors)
      .filter(({ points }) => floors.parts(points).length)
      .map(({ points, delay }) => ({
        point: between(...doorAcross(points.map((point) => camera.toScreen(point))), 0.5),
        text: `a door, which takes ${rounded(delay)}`,
      }));
    const blots = jams.map((jam) => ({ jam, point: camera.toScreen(jam.point) }));
    const [mark] = this.nearest([...this.landmarks, ...doors], x, y);
    const jam = this.nearest(blots, x, y)[0]?.jam;
    const period = replay.start > 0 ? `since t = ${rounded(replay.start)}` : "in all";
    const lost = jam && `traffic has waited here for ${rounded(jam.waited.at(time))} ${period}`;
    const place = mark?.text ?? mark?.name ?? (jam && brief(jam.point));
    return [place, lost, this.heat.describe(this, [x, y])].filter(Boolean);
  }
}
