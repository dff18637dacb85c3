// The timeline's panel: a lane for each actor. Only the lanes in sight are drawn.

import { TimeAxis } from "./axis.js";
import { fillBox, fillDisc, fitted, freshPen, writeText } from "./canvas.js";
import { addDrag, find, legendEntry } from "./dom.js";
import { changeDetector } from "./focus.js";
import { clipped, rounded, summary } from "./format.js";
import { addListKeys } from "./keyboard.js";
import { theme } from "./palette.js";
import {
  MARK_COLOURS, ROW_HEIGHT, SPAN_COLOURS, drawMarks, drawSpans, markKind, marksAt, spanAt,
} from "./spans.js";
import { addTip } from "./tip.js";
import { countLeading } from "./track.js";
import { clamp, largestOf, obtain } from "./util.js";

const RULER = 20;
const PADDING = 4;
const MARKS_HEIGHT = 9;
const MARKS_LISTED = 5;
// Kinds of one colour share an entry in the legend.
const KIND_NAMES = {
  line: "script line", trouble: "problem", jam: "wait", contact: "watch", port: "connection",
  attempt: "connection",
};
const MARK_SHAPES = { decision: "diamond" };

export function showTimeline(replay, focus, colours) {
  const panel = find("#timeline");
  const [canvas, scroller, filter] = ["canvas", ".scroller", "input"].map((s) => find(s, panel));
  const all = [...replay.actors, replay.model].map(layOut);
  const axis = new TimeAxis(replay, focus, panel, replay.legibleLength);
  const nameWidth = widestName(canvas, all);
  find(".legend", panel).append(...timelineLegend(all));
  let lanes = [];

  /** Stack the lanes of the actors asked for, or else of those in the stretch of time shown. */
  function stack() {
    const wanted = filter.value.trim().toLowerCase();
    lanes = all.filter(({ actor, rows, text, busy }) => {
      if (actor === replay.model && !rows.length) return false;
      if (wanted) return text.includes(wanted);
      return isInSight(busy) || actor === focus.selected || !replay.hasAllActors;
    });
    let top = 0;
    for (const lane of lanes) top = (lane.top = top) + lane.height;
    find(".spacer", panel).style.height = `${Math.max(top + RULER - canvas.clientHeight, 0)}px`;
  }

  function isInSight({ from, to }) {
    return from <= axis.to && to >= axis.from;
  }

  function revealLane(wanted) {
    const lane = lanes.find(({ actor }) => actor === wanted);
    const room = canvas.clientHeight - RULER;
    const offset = lane?.top - scroller.scrollTop;
    if (offset < 0 || offset + Math.min(lane?.height, room) > room) {
      scroller.scrollTop = lane.top - clamp(room - lane.height, 0, room / 4);
    }
  }

  /** Where actors come and go, scroll on to those that are there at the cursor's time. */
  function revealPresent() {
    const { time } = focus;
    const room = canvas.clientHeight - RULER;
    const isPresent = ({ actor }) => actor.born <= time && time < actor.gone;
    const { scrollTop } = scroller;
    const inSight = lanes.slice(laneIndexAt(scrollTop), laneIndexAt(scrollTop + room));
    const first = lanes.find((lane) => lane.actor !== replay.model && isPresent(lane));
    if (first && !inSight.some(isPresent)) scroller.scrollTop = first.top - room / 8;
  }

  function laneIndexAt(depth) {
    return countLeading(lanes.length, (index) => lanes[index].top + lanes[index].height <= depth);
  }

  function draw() {
    const { pen, width, height } = freshPen(canvas);
    const shown = lanes.slice(
      laneIndexAt(scroller.scrollTop),
      laneIndexAt(scroller.scrollTop + height) + 1,
    );
    const topOf = (lane) => RULER + lane.top - scroller.scrollTop;
    const chosen = shown.find(({ actor }) => actor === focus.selected);
    if (chosen) fillBox(pen, 0, topOf(chosen), width, chosen.height, theme.chosen);
    axis.drawTicks(pen, RULER, height);
    for (const lane of shown) drawLane(pen, lane, topOf(lane), width, height);
    const lack = filter.value.trim() ? "No such actor or class" : "No actors at this time";
    if (!lanes.length) writeText(pen, lack, 12, RULER + 16, theme.muted);
    fillBox(pen, 0, 0, width, RULER, theme.panel);
    fillBox(pen, 0, RULER - 1, width, 1, theme.line);
    axis.drawTicks(pen, 0, 0, RULER / 2);
  }

  function drawLane(pen, { actor, rows, marksByKind, height, busy }, top, width, bottom) {
    const middle = clamp(top, RULER, top + height - 24) + 12;
    // Where spans are coloured by state, an actor's own colour would pass for a state's.
    const hasDot = actor !== replay.model && !replay.header.categories.length;
    if (hasDot) fillDisc(pen, 14, middle, 3.5, colours.ofActor(actor));
    const ink = actor === replay.model ? theme.muted : theme.ink;
    writeText(pen, fitted(pen, actor.name, axis.left - 30, 8), 23, middle, ink);
    if (!isInSight(busy)) {
      const [words, time] = busy.from > axis.to ? ["until", busy.from] : ["after", busy.to];
      const when = `nothing ${words} t = ${rounded(time)}`;
      writeText(pen, when, axis.left + 5, middle, theme.muted);
    }
    rows.forEach((row, index) => {
      const y = top + PADDING + index * ROW_HEIGHT;
      if (y > 0 && y < bottom) drawSpans(pen, row, y, axis, colours);
    });
    drawMarks(pen, marksByKind, top + PADDING + rows.length * ROW_HEIGHT, axis);
    fillBox(pen, 0, top + height - 1, width, 1, theme.grid);
  }

  function laneAt(y) {
    return y < RULER ? undefined : lanes[laneIndexAt(y - RULER + scroller.scrollTop)];
  }

  /** The span at a point of the canvas, or else the marks. */
  function itemsAt(x, y) {
    const lane = laneAt(y);
    if (!lane) return { marks: [] };
    const index = Math.floor((y - RULER + scroller.scrollTop - lane.top - PADDING) / ROW_HEIGHT);
    const row = lane.rows[Math.max(index, 0)];
    if (row) return { span: spanAt(row, x, axis), marks: [] };
    return { marks: marksAt(lane.marksByKind, x, axis) };
  }

  const scrub = (event) => focus.seek(axis.timeAt(event.offsetX));
  addDrag(canvas, scrub, ({ offsetX: x, offsetY: y }) => {
    const actor = laneAt(y)?.actor;
    const isAnother = actor !== replay.model && actor !== focus.selected;
    const { span, marks: [mark] } = itemsAt(x, y);
    if (x < axis.left - 4) focus.select(isAnother ? actor : null);
    else if (mark) focus.open(mark);
    else if (span?.record.event) focus.open(span.record, axis.timeAt(x));
    else focus.seek(axis.timeAt(x));
  });
  addTip(canvas, (x, y) => {
    const actor = laneAt(y)?.actor;
    if (x < axis.left - 4) return actor && `${actor.name}\n${actor.type}`;
    const { span, marks } = itemsAt(x, y);
    return span ? describeSpan(span) : describeMarks(marks);
  });
  addListKeys([canvas, filter], (step) => {
    stack();
    const actors = lanes.map(({ actor }) => actor).filter((actor) => actor !== replay.model);
    const index = actors.indexOf(focus.selected);
    focus.select(actors[index < 0 ? 0 : index + step] ?? focus.selected);
  });
  axis.addWheel(canvas);
  scroller.onscroll = filter.oninput = () => focus.redraw();

  const [needsStacking, needsRevealing, hasMoved, isStale] = [1, 2, 3, 4].map(changeDetector);
  focus.onDraw(canvas, () => {
    const { clientWidth, clientHeight } = canvas;
    axis.left = Math.min(34 + nameWidth, clientWidth / 3);
    axis.right = clientWidth - 12;
    axis.follow();
    const view = [axis.from, axis.length, focus.selected, filter.value, clientHeight];
    if (needsStacking(...view)) stack();
    // Opening a record takes room from the timeline, which must not lose the lane concerned.
    const wanted = focus.selected ?? (focus.isAtOpened && replay.actorOf(focus.opened));
    if (needsRevealing(wanted, axis.from, filter.value, clientHeight)) revealLane(wanted);
    if (hasMoved(focus.time) && !wanted) revealPresent();
    if (isStale(...view, clientWidth, scroller.scrollTop, focus.themeVersion)) draw();
    axis.placeCursor(find(".cursor", panel));
  });
}

function widestName(canvas, lanes) {
  const { pen } = freshPen(canvas);
  return largestOf(lanes, ({ actor }) => pen.measureText(actor.name).width);
}

function layOut(actor) {
  const { rows, marks } = actor.lane;
  const content = rows.length * ROW_HEIGHT + (marks.length ? MARKS_HEIGHT : 0);
  const ends = [...rows, marks].filter((row) => row.length).map((row) => row.at(-1));
  const last = largestOf(ends, (item) => item.end ?? item.t, -Infinity);
  const marksByKind = new Map();
  for (const mark of marks) obtain(marksByKind, markKind(mark), () => []).push(mark);
  return {
    actor,
    rows,
    marksByKind,
    text: `${actor.name} ${actor.type}`.toLowerCase(),
    busy: { from: actor.born, to: ends.length ? last : actor.gone },
    height: Math.max(content, ROW_HEIGHT) + 2 * PADDING - 1,
  };
}

function timelineLegend(lanes) {
  const kinds = new Set(lanes.flatMap(({ marksByKind }) => [...marksByKind.keys()]));
  for (const { rows } of lanes) for (const row of rows) for (const { kind } of row) kinds.add(kind);
  const entries = [...Object.entries(SPAN_COLOURS), ...Object.entries(MARK_COLOURS)]
    .filter(([kind]) => kinds.has(kind))
    .map(([kind, colour]) => {
      const shape = kind in MARK_COLOURS ? MARK_SHAPES[kind] ?? "tick" : "block";
      return [KIND_NAMES[kind] ?? kind, { colour, shape }];
    });
  return [...new Map(entries)].map(([name, { colour, shape }]) => legendEntry(colour, name, shape));
}

function describeMarks(marks) {
  const line = (mark) => `t = ${rounded(mark.t)}: ${clipped(summary(mark), 150)}`;
  const more = marks.length > MARKS_LISTED ? [`and ${marks.length - MARKS_LISTED} more`] : [];
  return [...marks.slice(0, MARKS_LISTED).map(line), ...more].join("\n");
}

function describeSpan({ label, t, end, outcome }) {
  if (end === Infinity) return `${label}\nfrom t = ${rounded(t)} on`;
  const times = `t = ${rounded(t)} to ${rounded(end)}, lasting ${rounded(end - t)}`;
  return [label, times, outcome ?? ""].join("\n");
}
