// Reading trips on maps: where actors waited in traffic, and for whom.

import { brief } from "./format.js";
import { closeSpan } from "./lane.js";
import { Track } from "./track.js";
import { obtain } from "./util.js";

const WAITS = "waits in traffic";

export const TRAFFIC_READERS = {
  go(replay, actor, record) {
    const span = replay.open(actor, "trip", `go to ${brief(record.goal)}`, record);
    actor.trips.push(span);
  },
  held_up(replay, actor, { t, by }) {
    actor.blockers.set(t, causeOf(replay, by, " for"));
  },
  booked(replay, actor, { t, go, waits }) {
    // A part of a run may begin with the bookings of a trip that is over.
    if (!replay.spans.has(go)) return;
    actor.blockers.set(t, null);
    for (const [start, end, by] of waits) {
      actor.blockers.set(start, causeOf(replay, by, ", booked behind"));
      actor.blockers.set(end, null);
    }
  },
  go_end(replay, actor, record) {
    actor.blockers.set(record.t, null);
    replay.close(record.go, record, record.outcome);
  },
};

/** The words for a wait, and those of the actors that it waits for which the page has. */
function causeOf({ named }, names, joint) {
  const label = names.length ? `${WAITS}${joint} ${names.join(", ")}` : WAITS;
  return { label, actors: names.flatMap((name) => named.get(name) ?? []) };
}

/** An actor that sets out is no longer held up. A booked wait has an end of its own. */
export function endHoldUp({ blockers }, { t }) {
  if (blockers.keys.at(-1)?.value) blockers.set(t, null);
}

/** Where and when actors stood still on a trip in traffic. For use once every record is in. */
export function findJams(replay) {
  for (const actor of replay.actors) tieToBlockers(replay, actor);
  const [spots, pauses] = [new Map(), pausesOf(replay.maps)];
  const stops = replay.actors.flatMap((actor) => actor.trips
    .filter(({ record }) => record.traffic !== undefined)
    .flatMap((trip) => standstills(replay, actor, trip, pauses)));
  for (const { actor, point, blockers, pause, t, end } of stops.sort((a, b) => a.t - b.t)) {
    const span = actor.lane.open("jam", pause || (blockers?.label ?? WAITS), { t });
    // A stop that lasts to the end of the page has not ended.
    if (end < replay.end) closeSpan(span, end);
    if (pause) continue;
    actor.jams.push(span);
    const spot = obtain(spots, String(point), () => ({ point, waited: new Track(), total: 0 }));
    // A part of a run lacks the waits that ended before it, so a total counts from its start.
    const since = Math.max(t, replay.start);
    spot.waited.set(since, spot.total);
    spot.waited.slideTo(end, (spot.total += end - since));
  }
  return [...spots.values()];
}

function tieToBlockers(replay, actor) {
  actor.blockers.keys.forEach(({ t, value }, index, keys) => {
    const span = { t, end: keys[index + 1]?.t ?? Infinity };
    for (const blocker of value?.actors ?? []) replay.tie("blockage", span, actor, blocker);
  });
}

/** What an actor does if it stands at a point where the map itself makes it pause. */
function pausesOf(maps) {
  return new Map(maps.flatMap(({ nodes, doors, lanes = [], lifts = [] }) => [
    ...doors.flatMap(({ points }) => [points[0], points.at(-1)])
      .map((point) => [String(point), "waits for a door"]),
    ...lifts.flatMap(({ name, stops }) => stops.map((at) => [String(nodes[at]), `is in ${name}`])),
    // On a lane that has both its ends at one point, motion looks like rest.
    ...lanes.filter(([from, to, , bend]) => !bend && String(nodes[from]) === String(nodes[to]))
      .map(([from]) => [String(nodes[from]), "waits, or goes up or down"]),
  ]));
}

/**
 * The times on a trip at which an actor stands still, in a lift or not, divided wherever the reason
 * changes. A part of a run has too few records to tell of those that ended before it.
 */
function standstills(replay, actor, trip, pauses) {
  const to = Math.min(trip.end, replay.end);
  const keys = trip.t < to ? actor.motion.slice(trip.t, to) : [];
  const found = [];
  keys.slice(1).forEach(({ t: until, value, slides }, index) => {
    const { t: since, value: known } = keys[index];
    // A part may lack the motion with which a wait began, but has the record of its blockers.
    const point = known ?? value;
    const isMoving = slides && point.some((x, axis) => x !== value[axis]);
    const lift = isMoving && liftWith(replay, actor, (since + until) / 2);
    if (!point || (isMoving && !lift)) return;
    const changes = actor.blockers.slice(since, until);
    changes.slice(1).forEach(({ t: end }, change) => {
      const [{ t, value: blockers = null }, last] = [changes[change], found.at(-1)];
      if (end - t <= end * 1e-12 || !(known || blockers)) return;
      const pause = lift ? `is in ${lift}` : !blockers && pauses.get(String(point));
      const followsOn = t - last?.end <= end * 1e-12;
      if (followsOn && last.blockers === blockers && last.pause === pause) last.end = end;
      else found.push({ actor, point, blockers, pause, t, end });
    });
  });
  return found.filter(({ end }) => end > replay.start);
}

/** The name of the lift that carries an actor at `time`, if any does. */
function liftWith({ cabins, start }, { name }, time) {
  const isOwn = ([from, to, rider]) => rider === name && from <= time && time < (to ?? Infinity);
  for (const { lift, rides } of cabins.values()) {
    if (rides.at(Math.max(time, start))?.some(isOwn)) return lift;
  }
}
