// What every canvas needs.

import { theme } from "./palette.js";

/** Clear a canvas, and return a pen that draws in CSS pixels and is sharp on any screen. */
export function freshPen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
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

export function strokeLine(pen, points, colour, { width = 1, alpha = 1, dash = [] } = {}) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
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

export function writeText(pen, text, x, y, colour, align = "left") {
  Object.assign(pen, { fillStyle: colour, textAlign: align });
  pen.fillText(text, x, y);
}

/** `text`, shortened to fit in `room` pixels. */
export function fitted(pen, text, room) {
  const { width } = pen.measureText(text);
  if (width <= room) return text;
  const kept = Math.floor((text.length * (room - 12)) / width);
  return kept < 2 ? "" : `${text.slice(0, kept)}…`;
}
