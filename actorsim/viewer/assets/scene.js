// Drawing one moment of the run on the map, layer by layer.

import { fillBox, fillDisc, strokeLine, writeText } from "./canvas.js";
import { rounded, ticks } from "./format.js";
import { Labels } from "./labels.js";
import { theme } from "./palette.js";
import { between, countUpTo } from "./track.js";

export const MESSAGE_COLOUR = "#a855f7";
// With more actors than this, only the selected one gets a name, a path and ghosts.
const CROWD = 40;
const MESSAGES_DRAWN = 300;
const GHOSTS_DRAWN = 12;
const TRAIL_KEYS = 200;
// In seconds of playback, so that what takes no simulated time can still be seen.
const AFTERGLOW = 0.7;

export class Scene {
  constructor(replay, focus, camera, actors, colourOf) {
    Object.assign(this, { replay, focus, camera, actors, colourOf });
    const isDrawn = ({ sender, recipient }) => sender.motion.keys[0] && recipient.motion.keys[0];
    this.messages = replay.messages.filter(isDrawn);
    this.longestFlight = this.messages.reduce((most, { t, sent }) => Math.max(most, t - sent), 0);
    this.markers = [];
  }

  draw(pen) {
    const { time, selected } = this.focus;
    this.pen = pen;
    this.markers = [];
    for (const actor of this.actors) {
      const position = actor.positionAt(time);
      if (position) this.markers.push({ actor, point: this.camera.toScreen(position) });
    }
    const isCrowd = this.markers.length > CROWD;
    const featured = this.markers.filter(({ actor }) => !isCrowd || actor === selected);
    const radius = isCrowd ? Math.max(2.5, 5.5 - this.markers.length / 200) : 6;
    const labels = new Labels(pen, this.camera.width);
    for (const { point } of featured) labels.avoid(point, radius);

    this.drawGrid();
    for (const { actor } of featured) this.drawPath(actor);
    const ghosts = featured.flatMap(({ actor }) => this.drawGhosts(actor));
    this.drawMessages();
    this.drawPlaces(labels);
    this.drawMarkers(radius, isCrowd);
    // Where names compete for room, one of a kind matters more than one of many.
    const alike = (actor) => featured.filter((other) => other.actor.type === actor.type).length;
    const rank = ({ actor }) => (actor === selected ? 0 : alike(actor));
    featured.sort((a, b) => rank(a) - rank(b));
    for (const { actor, point } of featured) {
      labels.add(actor.name, point, theme.ink, { isBold: actor === selected });
    }
    for (const { text, point } of ghosts) labels.add(text, point, theme.muted);
  }

  /** How strongly to draw something of these actors: faintly if another is selected. */
  emphasis(...actors) {
    return !this.focus.selected || actors.includes(this.focus.selected) ? 1 : 0.25;
  }

  route(track, from, to) {
    const keys = track.slice(from, to).filter((key) => key.value);
    return keys.map((key) => this.camera.toScreen(key.value));
  }

  drawGrid() {
    const { pen, camera } = this;
    const [left, top] = camera.toWorld([0, 0]);
    const [right, bottom] = camera.toWorld([camera.width, camera.height]);
    for (const value of ticks(left, right, 55 / camera.scale)) {
      const x = Math.round(camera.toScreen([value, 0])[0]);
      fillBox(pen, x, 0, 1, camera.height - 16, theme.grid);
      if (x < 36 || x > camera.width - 16) continue;
      writeText(pen, rounded(value, 9), x, camera.height - 8, theme.muted, "center");
    }
    for (const value of ticks(bottom, top, 55 / camera.scale)) {
      const y = Math.round(camera.toScreen([0, value])[1]);
      if (y < 8 || y > camera.height - 20) continue;
      fillBox(pen, 30, y, camera.width, 1, theme.grid);
      writeText(pen, rounded(value, 9), 6, y, theme.muted);
    }
  }

  drawPlaces(labels) {
    for (const [index, [name, position]] of this.replay.places.entries()) {
      const [x, y] = this.camera.toScreen(position);
      if (x < 0 || y < 0 || x > this.camera.width || y > this.camera.height) continue;
      this.pen.beginPath();
      this.pen.roundRect(x - 9, y - 9, 18, 18, 4);
      Object.assign(this.pen, { fillStyle: theme.grid, strokeStyle: theme.muted, lineWidth: 1 });
      this.pen.fill();
      this.pen.stroke();
      if (index < 500) labels.add(name, [x, y], theme.muted, { isBelow: true, isBold: true });
    }
  }

  drawPath(actor) {
    const { time, speed } = this.focus;
    const { keys } = actor.motion;
    const since = Math.max(keys[countUpTo(keys, time) - TRAIL_KEYS]?.t ?? 0, this.replay.start);
    const style = { width: 2, alpha: 0.2 * this.emphasis(actor) };
    // The layers add up, so the path is strongest where it is newest.
    for (const seconds of [Infinity, 4, 2, 1]) {
      const route = this.route(actor.motion, Math.max(since, time - seconds * speed), time);
      strokeLine(this.pen, route, this.colourOf(actor, time), style);
    }
  }

  /** Each rehearsal plays out beside the real run. Returns a label for each of the selected's. */
  drawGhosts(actor) {
    const { time, speed, selected } = this.focus;
    const count = countUpTo(actor.rehearsals, time);
    const recent = actor.rehearsals.slice(Math.max(count - GHOSTS_DRAWN, 0), count);
    const shown = recent.filter(({ ended }) => time <= ended + AFTERGLOW * speed);
    const colour = this.colourOf(actor, time);
    const alpha = 0.7 * this.emphasis(actor);
    return shown.flatMap(({ t, ended, track, behaviour, outcome }) => {
      const now = Math.min(time, ended);
      this.drawDashes(this.route(track, t, now).reverse(), colour, alpha / 3);
      this.drawDashes(this.route(track, now, ended), colour, alpha);
      const position = track.at(now);
      if (!position) return [];
      const point = this.camera.toScreen(position);
      Object.assign(this.pen, { globalAlpha: alpha, strokeStyle: colour, lineWidth: 1.2 });
      fillDisc(this.pen, ...point, 4.5, theme.panel);
      this.pen.stroke();
      this.pen.globalAlpha = 1;
      const text = `rehearsed ${behaviour}${outcome === "done" ? "" : ` (${outcome})`}`;
      return actor === selected ? [{ text, point }] : [];
    });
  }

  /** Each leg is drawn from its end, so that the dashes of ghosts which share a leg coincide. */
  drawDashes(points, colour, alpha) {
    for (let leg = 1; leg < Math.min(points.length, TRAIL_KEYS); leg++) {
      const ends = [points[leg], points[leg - 1]];
      strokeLine(this.pen, ends, colour, { width: 1.2, alpha, dash: [4, 5] });
    }
  }

  drawMessages() {
    const { time, speed, selected } = this.focus;
    const glow = AFTERGLOW * speed;
    const nearby = this.messages.slice(
      countUpTo(this.messages, time - glow),
      countUpTo(this.messages, time + this.longestFlight),
    );
    const live = nearby.filter((message) => message.sent <= time);
    const isOwn = ({ sender, recipient }) => sender === selected || recipient === selected;
    const shown = new Set([...live.slice(-MESSAGES_DRAWN), ...live.filter(isOwn)]);
    // Many messages at full strength would hide the actors.
    const strength = Math.max(Math.min(1, 5 / Math.sqrt(shown.size)), 0.3);
    for (const message of shown) {
      const fading = Math.min(1, 1 - (time - message.t) / glow);
      const alpha = isOwn(message) ? 1 : strength * this.emphasis();
      this.drawMessage(message, fading * alpha);
    }
  }

  drawMessage({ t, sent, sender, recipient, isDropped }, alpha) {
    const { pen, camera, focus: { time } } = this;
    const ends = [sender.motion.at(sent), recipient.motion.at(Math.min(t, recipient.gone))];
    if (!ends[0] || !ends[1]) return;
    const [from, to] = ends.map((position) => camera.toScreen(position));
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (length < 8) return;
    const progress = time >= t ? 1 : (time - sent) / (t - sent);
    const [x, y] = between(from, to, progress * (isDropped ? 0.6 : 1 - 7 / length));
    const isLost = isDropped && time >= t;
    const colour = isLost ? theme.bad : MESSAGE_COLOUR;
    strokeLine(pen, [from, [x, y]], colour, { alpha: 0.6 * alpha });
    const [dx, dy] = [(3 * (to[0] - from[0])) / length, (3 * (to[1] - from[1])) / length];
    const heads = isLost
      ? [[[x - 3, y - 3], [x + 3, y + 3]], [[x - 3, y + 3], [x + 3, y - 3]]]
      : [[[x - 2 * dx - dy, y - 2 * dy + dx], [x, y], [x - 2 * dx + dy, y - 2 * dy - dx]]];
    for (const head of heads) strokeLine(pen, head, colour, { width: 1.5, alpha });
  }

  drawMarkers(radius, isCrowd) {
    const { pen, focus } = this;
    for (const { actor, point } of this.markers) {
      if (!isCrowd) fillDisc(pen, ...point, radius + 1.5, theme.panel);
      fillDisc(pen, ...point, radius, this.colourOf(actor, focus.time));
    }
    const chosen = this.markers.find(({ actor }) => actor === focus.selected);
    if (!chosen) return;
    fillDisc(pen, ...chosen.point, 10, theme.ink);
    fillDisc(pen, ...chosen.point, 8.5, theme.panel);
    fillDisc(pen, ...chosen.point, 6, this.colourOf(chosen.actor, focus.time));
  }

  /** The actors drawn near a point of the screen, nearest first. */
  actorsAt(x, y) {
    const gap = ({ point }) => Math.hypot(point[0] - x, point[1] - y);
    const near = this.markers.filter((marker) => gap(marker) < 12);
    return near.sort((a, b) => gap(a) - gap(b)).map((marker) => marker.actor);
  }
}
