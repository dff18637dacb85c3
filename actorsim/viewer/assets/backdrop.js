// The map's static background: the axes, and the walls, lanes, doors and cells of each floor.

import {
  arrowAlong, fillBox, fillDisc, fillRings, freshPen, strokeLines, writeText,
} from "./canvas.js";
import { changeDetector } from "./focus.js";
import { ticks } from "./format.js";
import { COLOURS, theme } from "./palette.js";
import { between } from "./track.js";

// In pixels. Cells and lanes that are smaller than this get no lines or nodes.
const LEGIBLE = 9;

/** The background is cached until the view changes, as a map may have a million cells. */
export class Backdrop {
  canvas = document.createElement("canvas");
  isStale = changeDetector();

  constructor(camera, hasAxes) {
    Object.assign(this, { camera, hasAxes });
  }

  draw(target, floors, themeVersion) {
    const { camera } = this;
    const { width, height, scale, centre } = camera;
    if (this.isStale(width, height, scale, ...centre, floors.only, floors.level, themeVersion)) {
      const { pen } = freshPen(this.canvas, width, height);
      const marks = this.hasAxes ? axisMarks(camera) : [[], []];
      if (!floors.maps.some(({ grid }) => grid)) drawRules(pen, camera, marks);
      for (const map of floors.maps) drawFloor(pen, camera, map, floors);
      drawScales(pen, camera, marks);
    }
    if (width && height) target.drawImage(this.canvas, 0, 0, width, height);
  }
}

/** For each axis, the round values in sight: where each is on the screen, and its label. */
function axisMarks(camera) {
  const [left, top, right, bottom] = camera.frame;
  const corners = [camera.toWorld([left, bottom]), camera.toWorld([right, top])];
  return camera.space.axes.map(({ unit, label }, axis) => {
    const [low, high] = corners.map((corner) => corner[axis] / unit).sort((a, b) => a - b);
    return ticks(low, high, 55 / camera.scale / unit).map((value) => ({
      at: Math.round(camera.fromFlat([value * unit, value * unit])[axis]),
      text: label(value),
    }));
  });
}

function drawRules(pen, { frame: [left, top, right, bottom], space }, [across, up]) {
  for (const { at } of across) fillBox(pen, at, top, 1, bottom - top, theme.grid);
  for (const { at } of up) fillBox(pen, left, at, right - left, 1, theme.grid);
  pen.strokeStyle = theme.line;
  if (space.edges) pen.strokeRect(left - 0.5, top - 0.5, right - left + 1, bottom - top + 1);
}

function drawScales(pen, { width, height }, [across, up]) {
  for (const { at, text } of across) {
    if (at > 36 && at < width - 16) writeText(pen, text, at, height - 8, theme.muted, "center");
  }
  for (const { at, text } of up) {
    if (at > 8 && at < height - 20) writeText(pen, text, 6, at, theme.muted);
  }
}

function drawFloor(pen, camera, map, floors) {
  const { grid, nodes, doors } = map;
  const { walls, areas } = floors.wallsOf(map, floors.heights[floors.level]);
  const lanes = map.lanes?.filter(([from, to]) => floors.meets(nodes[from], nodes[to]));
  const onScreen = (points) => points.map((point) => camera.toScreen(point));
  if (grid) drawCells(pen, camera, grid);
  for (const rings of areas) fillRings(pen, rings.map(onScreen), theme.wall);
  strokeLines(pen, walls.map(onScreen), theme.muted, { width: 2 });
  if (!lanes?.length) return;
  const ways = lanes.map(([from, to, , ...bends]) =>
    camera.lines([nodes[from], ...bends, nodes[to]]));
  strokeLines(pen, ways.flat(), theme.wall, { width: 2.5 });
  const arrows = ways.filter((_, index) => lanes[index][2]).flat().flatMap(arrowAlong);
  strokeLines(pen, arrows, theme.muted, { width: 1.2 });
  const bars = doors.filter(({ points }) => floors.parts(points).length)
    .map(({ points }) => doorAcross(onScreen(points)));
  strokeLines(pen, bars, COLOURS.ride, { width: 3 });
  const used = new Set(lanes.flatMap(([from, to]) => [from, to]));
  if (used.size * LEGIBLE ** 2 > camera.width * camera.height * camera.magnification ** 2) return;
  for (const node of used) fillDisc(pen, ...camera.toScreen(nodes[node]), 3, theme.wall);
}

/** A short bar across the middle of a line on the screen. */
export function doorAcross(line) {
  const [from, to] = line.slice((line.length >> 1) - 1);
  const [[x, y], angle] = [between(from, to, 0.5), Math.atan2(to[1] - from[1], to[0] - from[0])];
  return [-6, 6].map((reach) => [x - reach * Math.sin(angle), y + reach * Math.cos(angle)]);
}

/** The corner that a cell shares with those before it in its row and its column. */
export function cellCorner({ origin, across, down }, column, row) {
  return [0, 1].map((axis) =>
    origin[axis] + (column - 0.5) * across[axis] + (row - 0.5) * down[axis]);
}

function drawCells(pen, camera, grid) {
  const { rows, columns } = grid;
  const corner = (column, row) => camera.toScreen(cellCorner(grid, column, row));
  const box = (left, right, top, bottom) =>
    [corner(left, top), corner(right, top), corner(right, bottom), corner(left, bottom)];
  if (Math.hypot(...grid.across) * camera.scale > LEGIBLE) {
    const lines = (count, line) => Array.from({ length: count + 1 }, (_, index) => line(index));
    strokeLines(pen, lines(columns, (at) => [corner(at, 0), corner(at, rows.length)]), theme.grid);
    strokeLines(pen, lines(rows.length, (at) => [corner(0, at), corner(columns, at)]), theme.grid);
  }
  const blocked = rows.flatMap((free, row) => {
    const edges = [0, ...free, columns];
    return edges.flatMap((edge, at) => (at % 2 ? [box(edges[at - 1], edge, row, row + 1)] : []));
  });
  fillRings(pen, blocked, theme.wall);
}
