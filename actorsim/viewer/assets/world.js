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
    actor.gridlocked = Math.min(actor.gridlocked, since);
    actor.lane.open("fault", `gridlocked, waiting for ${wanted}`, { t: since }, "gridlock");
  }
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
