// Reading the records of space and of maps: watches, riders, chases, trips and closures.

import { brief } from "./format.js";
import { closeSpan } from "./lane.js";
import { Track } from "./track.js";
import { obtain } from "./util.js";

export const WORLD_READERS = {
  attach(replay, rider, record) {
    const span = rider.replaceSpan("ride", "ride", `on ${record.carrier}`, record);
    replay.tie("ride", span, rider, replay.named.get(record.carrier));
    rider.isRiding.set(record.t, true);
  },
  detach(replay, rider, record) {
    rider.replaceSpan("ride", "ride", undefined, record);
    rider.isRiding.set(record.t, false);
  },
  chase(replay, actor, record) {
    const span = replay.open(actor, "trip", `chase ${record.target}`, record);
    replay.tie("chase", span, actor, replay.named.get(record.target));
  },
  chase_end: (replay, actor, record) => replay.close(record.start, record, record.outcome),

  watch(replay, actor, record) {
    const span = replay.open(actor, "watch", `watch for ${record.pattern}`, record);
    const areas = record.areas.map((area) =>
      ({ ...area, key: JSON.stringify(area), actor: replay.named.get(area.of) }));
    replay.watches.push(Object.assign(span, { areas, inside: new Map() }));
  },
  enter(replay, actor, record) {
    const watch = replay.spans.get(record.watch);
    if (!watch) return;
    const span = actor.lane.open("contact", `matches ${watch.record.pattern}`, record);
    watch.inside.set(actor, span);
    for (const area of watch.areas) {
      replay.tie("contact", span, actor, area.actor ?? actor, area.radius);
    }
  },
  exit(replay, actor, { t, watch, reason }) {
    closeSpan(replay.spans.get(watch)?.inside.get(actor), t, reason);
  },
  watch_end(replay, actor, record) {
    replay.close(record.watch, record, record.outcome);
    replay.spans.get(record.watch)?.inside.forEach((span) => closeSpan(span, record.t));
  },

  map(replay, actor, record) {
    const { names = {}, nodes } = record;
    const named = Object.entries(names).map(([name, node]) => [name, nodes[node]]);
    replay.floors.push({ ...record, named });
  },
  lane(replay, actor, { t, map, points, open }) {
    // Either end may be named first.
    const key = `${map} ${[points, points.toReversed()].map(String).sort()}`;
    obtain(replay.closures, key, () => ({ map, points, isOpen: new Track() })).isOpen.set(t, open);
  },
  go(replay, actor, record) {
    const span = replay.open(actor, "trip", `go to ${brief(record.goal)}`, record);
    actor.trips.push(span);
  },
  held_up(replay, actor, record) {
    closeBlockage(actor, record);
    actor.blockage = { t: record.t, end: Infinity };
    for (const name of record.by) {
      replay.tie("blockage", actor.blockage, actor, replay.named.get(name));
    }
  },
  go_end(replay, actor, record) {
    closeBlockage(actor, record);
    replay.close(record.go, record, record.outcome);
  },
};

export function readGridlock(replay, { since, blocked }) {
  for (const { actor: name, waiting_for: wanted } of blocked) {
    const actor = replay.named.get(name);
    if (!actor) continue;
    actor.gridlocked = Math.min(actor.gridlocked, since);
    actor.lane.open("fault", `gridlocked, waiting for ${wanted}`, { t: since }, "gridlock");
  }
}

export function closeBlockage(actor, { t }) {
  if (actor.blockage) actor.blockage.end = t;
  actor.blockage = null;
}

/** The name and the point of each named node, and then of each of the stage's places. */
export function namedPoints({ floors, places }) {
  return [...floors.flatMap((floor) => floor.named), ...places];
}

/** Call each goal by its name, if it has one. The stage's places come at the end of the log. */
export function nameGoals(replay) {
  const names = new Map(namedPoints(replay).map(([name, point]) => [String(point), name]));
  for (const trip of replay.actors.flatMap(({ trips }) => trips)) {
    const name = names.get(String(trip.record.goal));
    if (name !== undefined) trip.label = `go to ${name}`;
  }
}

/** Where and when actors stood still on a trip in traffic. For use once every record is in. */
export function findJams(replay) {
  const stops = replay.actors.flatMap((actor) => actor.trips.flatMap((trip) => {
    const times = [Math.max(trip.t, replay.start), Math.min(trip.end, replay.end)];
    return trip.record.traffic === undefined ? [] : standstills(actor, ...times);
  }));
  const [spots, shafts] = [new Map(), shaftsOf(replay.floors)];
  for (const { actor, point, t, end } of stops.sort((a, b) => a.t - b.t)) {
    const inShaft = shafts.has(String(point));
    const label = inShaft ? "waits, or goes up or down" : "waits in traffic";
    const span = actor.lane.open("jam", label, { t });
    // A stop that lasts to the end of the page has not ended.
    if (end < replay.end) closeSpan(span, end);
    if (inShaft) continue;
    actor.jams.push(span);
    const spot = obtain(spots, String(point), () => ({ point, waited: new Track(), total: 0 }));
    spot.waited.set(t, spot.total);
    spot.waited.slideTo(end, (spot.total += end - t));
  }
  return [...spots.values()];
}

/** The points at which a lane has both its ends, as in a lift, where motion looks like rest. */
function shaftsOf(floors) {
  return new Set(floors.flatMap(({ nodes, lanes = [] }) => lanes
    .filter(([from, to, , bend]) => !bend && String(nodes[from]) === String(nodes[to]))
    .map(([from]) => String(nodes[from]))));
}

function standstills(actor, from, to) {
  const keys = from < to ? actor.motion.slice(from, to) : [];
  const found = [];
  keys.slice(1).forEach(({ t: end, value, slides }, index) => {
    const { t, value: point } = keys[index];
    const isStill = point && (!slides || point.every((x, axis) => x === value[axis]));
    if (!isStill || end - t <= end * 1e-12) return;
    if (found.at(-1)?.end === t) found.at(-1).end = end;
    else found.push({ actor, point, t, end });
  });
  return found;
}
