// Which charts a run has. Each is a title and some lines: a label, a colour and a track.

import { valueLabel } from "./format.js";
import { hue } from "./palette.js";
import { isCategory } from "./records.js";
import { SPAN_COLOURS } from "./spans.js";
import { Track } from "./track.js";
import { obtain } from "./util.js";

// An attribute with more values than this is free text, and not worth counting.
const CATEGORIES = 12;
// With more actors than this, a chart shows their mean over a faint sample of them.
const NAMED_LINES = 8;
const AMOUNT_NAMES = { hold: "in use", get: "level", put: "level", none: "amount" };

export function listCharts(replay, colours) {
  const measures = new Map(replay.measures);
  // Some actors' records alone would give a false picture of a queue.
  const resources = replay.hasAllActors ? resourceCharts(replay.resources, measures) : [];
  const levels = [...measures].map(([title, track]) => ({
    title,
    lines: [{ label: "", colour: hue(0), track, isFilled: true }],
  }));
  const samples = [...replay.samples].map(([title, track]) => ({
    title,
    lines: [{ label: "last sample", colour: hue(0), track }],
  }));
  const tallies = [...replay.tallies].map(([title, track]) => ({
    title,
    lines: [{ label: "last observed", colour: hue(0), track, isDots: true }],
  }));
  const charts = [
    ...samples,
    ...stateCharts(replay, colours),
    ...levels,
    ...tallies,
    ...attributeCharts(replay, colours),
    ...resources,
  ];
  return charts.filter(({ lines }) => lines.some(({ track }) => hasNumbers(track)));
}

function hasNumbers(track) {
  return track.keys.some(({ value }) => Number.isFinite(value));
}

/** A resource's own measures, where it recorded them, are taken out of `measures` and used. */
function resourceCharts(resources, measures) {
  const take = (name) => {
    const track = measures.get(name);
    measures.delete(name);
    return track;
  };
  return [...resources].flatMap(([title, resource]) => {
    const { amount, capacity, action = amount.keys[0]?.value ? "get" : "none" } = resource;
    const level = take(`${title}.holders`) ?? take(`${title}.level`) ?? amount;
    const takers = take(`${title}.queue`) ?? resource.takers;
    const givers = take(`${title}.put_queue`) ?? resource.givers;
    const waiting = AMOUNT_NAMES[action] === "level" ? "waiting to get" : "waiting";
    const queues = [
      { label: waiting, colour: SPAN_COLOURS.wait, track: takers, isFilled: true },
      { label: "waiting to put", colour: hue(4), track: givers, isFilled: true },
    ];
    const amounts = [
      { label: AMOUNT_NAMES[action], colour: SPAN_COLOURS.hold, track: level, isFilled: true },
      { label: "capacity", colour: SPAN_COLOURS.behaviour, track: capacity },
    ];
    const isUsed = ({ track }) => track.keys.some(({ value }) => value > 0);
    // An event has no amount, and a resource that nobody wanted is of note only if it was shut.
    const wasShut = capacity.keys.some(({ value }) => value === 0);
    const hasAmount = action !== "wait" && (action !== "none" || wasShut);
    return [
      { title: `${title}: queue`, lines: queues.filter(isUsed) },
      { title, lines: hasAmount ? amounts.filter(({ track }) => hasNumbers(track)) : [] },
    ];
  });
}

function stateCharts({ actors }, colours) {
  const byType = new Map();
  for (const { type, states } of actors) {
    if (states.keys.length) obtain(byType, type, () => []).push(states);
  }
  return [...byType].filter(([, tracks]) => tracks.length > 1).map(([type, tracks]) => ({
    title: `${type || "Actors"} by state`,
    lines: [...countsByValue(tracks)].map(([label, track]) => ({
      label,
      colour: colours.ofState(label),
      track,
    })),
  }));
}

/** A chart for each attribute of each class, as the fuel of a truck is not that of a drone. */
function attributeCharts({ actors }, colours) {
  const byName = new Map();
  for (const actor of actors) {
    for (const [name, track] of actor.attributes) {
      const byType = obtain(byName, name, () => new Map());
      obtain(byType, actor.type, () => []).push({ label: actor.name, actor, track });
    }
  }
  const groups = [...byName].flatMap(([name, byType]) =>
    [...byType].map(([type, lines]) => ({ name, type, lines, isShared: byType.size > 1 })),
  );
  return groups.map(({ name, type, lines, isShared }) => {
    if (lines.some(({ track }) => hasNumbers(track))) {
      const own = lines.map(({ actor }) => colours.ofActor(actor));
      const isDistinct = new Set(own).size === own.length;
      lines.forEach((line, index) => (line.colour = isDistinct ? own[index] : hue(index)));
      const isCrowd = lines.length > NAMED_LINES;
      const hasMean = isCrowd || (isShared && lines.length > 1);
      return { title: isShared ? `${type}.${name}` : name, lines, isCrowd, hasMean };
    }
    const counts = [...countsByValue(lines.map(({ track }) => track))];
    const isWorthIt = lines.length > 1 && counts.length <= CATEGORIES;
    return {
      title: `${isShared ? type : "Actors"} by ${name}`,
      lines: (isWorthIt ? counts : []).map(([value, track]) => ({
        label: String(value),
        colour: colours.ofState(valueLabel(name, value)),
        track,
      })),
    };
  });
}

/** For each value, a track of how many of `tracks` have it. */
function countsByValue(tracks) {
  const changes = [];
  for (const { keys } of tracks) {
    keys.forEach(({ t, value }, index) => changes.push({ t, value, left: keys[index - 1]?.value }));
  }
  const counts = new Map();
  const add = (t, value, step) => {
    if (!isCategory(value)) return;
    const track = obtain(counts, value, () => new Track());
    if (!track.keys.length) track.set(0, 0);
    track.set(t, track.keys.at(-1).value + step);
  };
  for (const { t, value, left } of changes.sort((a, b) => a.t - b.t)) {
    add(t, left, -1);
    add(t, value, 1);
  }
  return counts;
}
