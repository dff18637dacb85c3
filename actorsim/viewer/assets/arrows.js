// Drawing messages on the map as arrows, which fade once they have arrived.

import { arrowHead, drawCross, strokeLines } from "./canvas.js";
import { COLOURS, theme } from "./palette.js";
import { countUpTo } from "./track.js";
import { clamp, largestOf } from "./util.js";

const MESSAGES_DRAWN = 300;

export class Arrows {
  constructor(messages) {
    const isDrawn = ({ sender, recipient }) => sender.motion.keys[0] && recipient.motion.keys[0];
    this.messages = messages.filter(isDrawn);
    this.longestFlight = largestOf(this.messages, ({ t, sent }) => t - sent);
  }

  draw(scene) {
    const { time, fadeTime, selected } = scene.focus;
    const nearby = this.messages.slice(
      countUpTo(this.messages, time - fadeTime),
      countUpTo(this.messages, time + this.longestFlight),
    );
    const live = nearby.filter((message) => message.sent <= time);
    const isOwn = ({ sender, recipient }) => sender === selected || recipient === selected;
    const shown = new Set([...live.slice(-MESSAGES_DRAWN), ...live.filter(isOwn)]);
    // Many messages at full strength would hide the actors.
    const strength = clamp(5 / Math.sqrt(shown.size), 0.3, 1);
    for (const message of shown) {
      const fading = Math.min(1, 1 - (time - message.t) / fadeTime);
      drawArrow(scene, message, fading * (isOwn(message) ? 1 : strength * scene.emphasis()));
    }
  }
}

function drawArrow({ pen, camera, floors, focus: { time } }, message, alpha) {
  const { t, sent, sender, recipient, isDropped } = message;
  const { space } = camera;
  const [from, target] = [sender.motion.at(sent), recipient.motion.at(Math.min(t, recipient.gone))];
  if (!from || !target || !floors.has(from) || !floors.has(target)) return;
  const to = space.towards(from, target);
  const way = space.trace([from, to]);
  const length = camera.scale * Math.hypot(way[0][0] - way.at(-1)[0], way[0][1] - way.at(-1)[1]);
  if (length < 8) return;
  const progress = time >= t ? 1 : (time - sent) / (t - sent);
  const reached = space.between(from, to, progress * (isDropped ? 0.6 : 1 - 7 / length));
  const isLost = isDropped && time >= t;
  const colour = isLost ? theme.bad : COLOURS.message;
  const lines = camera.lines([from, reached]);
  strokeLines(pen, lines, colour, { alpha: 0.6 * alpha });
  const style = { width: 1.5, alpha };
  if (isLost) return drawCross(pen, camera.toScreen(reached), 3, colour, style);
  const heads = lines.filter((line) => line.length > 1).map((line) => arrowHead(...line.slice(-2)));
  strokeLines(pen, heads, colour, style);
}
