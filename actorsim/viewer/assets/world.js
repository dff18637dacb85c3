// Reading the records of space and of maps: watches, riders, chases, walls and closures.

import { areasOf } from "./areas.js";
import { closeSpan } from "./lane.js";
import { readLift } from "./lifts.js";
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
    replay.watches.push(Object.assign(span, { areas: areasOf(replay, record), inside: new Map() }));
  },
  walls: (replay, actor, { seq, lines }) => replay.walls.set(seq, lines),
  enter(replay, actor, record) {
    const watch = replay.spans.get(record.watch);
    if (!watch) return;
    const isShown = (one) => one && replay.named.get(one.name) === one;
    if (!isShown(actor)) {
      // A page that leaves out the actor that is seen names it in the lane of the one that sees.
      const observer = [watch, ...watch.areas].map((part) => part.actor).find(isShown);
      const label = `has contact with ${actor.name}`;
      return watch.inside.set(actor.name, observer?.lane.open("contact", label, record));
    }
    const span = actor.lane.open("contact", `matches ${watch.record.pattern}`, record);
    watch.inside.set(actor.name, span);
    for (const area of watch.areas) {
      replay.tie("contact", span, actor, area.actor ?? actor, area.radius);
    }
  },
  exit(replay, actor, { t, watch, reason }) {
    closeSpan(replay.spans.get(watch)?.inside.get(actor.name), t, reason);
  },
  watch_end(replay, actor, record) {
    replay.close(record.watch, record, record.outcome);
    replay.spans.get(record.watch)?.inside.forEach((span) => closeSpan(span, record.t));
  },

  map(replay, actor, record) {
    // A lane with a delay has a door.
    const doors = (record.delays ?? []).map(([lane, delay]) => {
      const [from, to, , ...bends] = record.lanes[lane];
      return { delay, points: [record.nodes[from], ...bends, record.nodes[to]] };
    });
    replay.maps.push({ ...record, doors });
  },
  lane(replay, actor, { t, map, points, open }) {
    // Either end may be named first.
    const key = `${map} ${[points, points.toReversed()].map(String).sort()}`;
    obtain(replay.closures, key, () => ({ map, points, isOpen: new Track() })).isOpen.set(t, open);
  },
  lift: readLift,
};

export function readGridlock(replay, { since, blocked }) {
  for (const { actor: name, waiting_for: wanted } of blocked) {
    const actor = replay.named.get(name);
    if (!actor) continue;
    // An actor that can no longer reach its goal in traffic still drives as far as it can.
    const trip = actor.tripAt(since);
    const isOnWay = trip?.record.traffic !== undefined && trip.end > since;
    const t = Math.max(since, (isOnWay && actor.motion.keys.findLast(isMove)?.t) || 0);
    if (t > since && t >= replay.end) continue;
    actor.gridlocked = Math.min(actor.gridlocked, t);
    actor.lane.open("fault", `gridlocked, waiting for ${wanted}`, { t }, "gridlock");
  }
}

function isMove({ slides, value }, index, keys) {
  return slides && String(value) !== String(keys[index - 1].value);
}

/** Each named node with its map's number, and then each of the stage's places. */
export function namedPlaces({ maps, places }) {
  const nodesOf = ({ map, nodes, names = {} }) =>
    Object.entries(names).map(([name, node]) => ({ name, point: nodes[node], map }));
  return [...maps.flatMap(nodesOf), ...places.map(([name, point]) => ({ name, point }))];
}

/** Call each goal by its name, if it has one. The stage's places come at the end of the log. */
export function nameGoals(replay) {
  const names = new Map(namedPlaces(replay).map(({ name, point }) => [String(point), name]));
  for (const trip of replay.actors.flatMap(({ trips }) => trips)) {
    const name = names.get(String(trip.record.goal));
    if (name !== undefined) trip.label = `go to ${name}`;
  }
}
