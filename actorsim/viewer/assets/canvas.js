// Drawing primitives for canvases. A `pen` is a canvas's 2D context.

import { theme } from "./palette.js";
import { between } from "./track.js";

/** Clear a canvas, and return a pen that draws in CSS pixels and is sharp on any screen. */
export function freshPen(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: theme.font, textBaseline: "middle", lineJoin: "round" });
  return { pen, width, height };
}

function addLines(pen, lines) {
  pen.beginPath();
  for (const line of lines) {
    line.forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  }
}

export function fillRings(pen, rings, colour, alpha = 1) {
  addLines(pen, rings);
  Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
  pen.fill("evenodd");
  pen.globalAlpha = 1;
}

export function strokeLines(pen, lines, colour, { width = 1, alpha = 1, dash = [] } = {}) {
  addLines(pen, lines);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
  pen.setLineDash(dash);
  pen.stroke();
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

export function fillBox(pen, x, y, width, height, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

export function fillDisc(pen, x, y, radius, colour) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = colour;
  pen.fill();
}

export function drawRing(pen, [x, y], radius, colour, width) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.stroke();
}

export function drawCross(pen, [x, y], size, colour, style) {
  const strokes = [size, -size].map((rise) => [[x - size, y - rise], [x + size, y + rise]]);
  strokeLines(pen, strokes, colour, style);
}

/** The head of an arrow that points from one point to another. */
export function arrowHead(from, [x, y]) {
  const length = Math.hypot(x - from[0], y - from[1]);
  const [dx, dy] = [(3 * (x - from[0])) / length, (3 * (y - from[1])) / length];
  return [[x - 2 * dx - dy, y - 2 * dy + dx], [x, y], [x - 2 * dx + dy, y - 2 * dy - dx]];
}

/** An arrow's head near the middle of a line, if the line has room for one. */
export function arrowAlong(line) {
  const [from, to] = line.slice((line.length >> 1) - 1);
  const [[left, top], [right, bottom]] = [line[0], line.at(-1)];
  const hasRoom = Math.hypot(right - left, bottom - top) > 18;
  return hasRoom ? [arrowHead(from, between(from, to, 0.6))] : [];
}

export function writeText(pen, text, x, y, colour, align = "left") {
  Object.assign(pen, { fillStyle: colour, textAlign: align });
  pen.fillText(text, x, y);
}

/** `text`, shortened to fit in `room` pixels. Names differ at the end, so they keep a `tail`. */
export function fitted(pen, text, room, tail = 0) {
  const { width } = pen.measureText(text);
  if (width <= room) return text;
  // Letters differ in width, so the first guess may be too long.
  for (let kept = Math.floor((text.length * (room - 8)) / width); kept >= 2; kept--) {
    const end = Math.min(tail, kept >> 1);
    const short = `${text.slice(0, kept - end)}…${text.slice(text.length - end)}`;
    if (pen.measureText(short).width <= room) return short;
  }
  return "";
}
