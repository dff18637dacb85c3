// Reading rehearsal and foresight records into decisions. A decision has a title and options. An
// option has a label, cells by heading, and what to highlight on the map.

import { brief, counted, digitsToTell, rounded } from "./format.js";
import { Track, addMotion } from "./track.js";

export const DECISION_READERS = {
  rehearsal(replay, actor, record) {
    const { t, ended, outcome, motion, value, attributes = {} } = record;
    const track = new Track(replay.space.between);
    if (actor.motion.keys.length) track.set(t, actor.motion.at(t));
    for (const step of motion) addMotion(track, step, ended, replay.space);
    const call = callOf(record);
    const ghost = motion.length ? { t, ended, call, outcome, track } : null;
    if (ghost) actor.rehearsals.push(ghost);
    const cells = new Map([
      ["takes", outcome === "done" ? ended - t : outcome],
      ["in the way", record.blocked?.by.join(", ") || undefined],
      ["value", value ?? undefined],
      ...Object.entries(attributes).map(([name, last]) => [`${name} after`, last]),
    ]);
    const decision = decisionOf(replay, record);
    // A decision also concerns the actors that it was given, and whoever asked for it.
    const names = [...(record.arguments ?? []), replay.numbered(record.cause)?.sender];
    for (const one of [actor, ...names.map((name) => replay.named.get(name))]) {
      decision.actors.add(one);
    }
    decision.options.push({ record, actor, ghost, label: call, cells });
    replay.rehearsed.set(record.number, decision.options.at(-1));
  },
  as_rehearsed(replay, actor, { t, rehearsal }) {
    const option = replay.rehearsed.get(rehearsal);
    if (!option) return;
    Object.assign(option, { isChosen: true, notes: ["taken"] });
    if (t > option.record.t) option.cells.set("taken at", t);
  },
  foresight(replay, actor, record) {
    const { t, options, chosen, samples, horizon, clairvoyant } = record;
    if (chosen === undefined) return;
    const who = record.actor === undefined ? "" : `by ${record.actor}, `;
    const futures = counted(samples, clairvoyant ? "clairvoyant future" : "future");
    const title = `${who}${futures} each, ${brief(horizon)} ahead`;
    const digits = digitsToTell(numbersAmong(options.flatMap(({ option }) => option)));
    const describe = ({ option, mean, spread }, index) => ({
      record,
      actor: replay.named.get(option),
      name: option,
      point: Array.isArray(option) && option.every(Number.isFinite) && option.length > 1 && option,
      label: brief(option, (x) => rounded(x, digits)),
      isChosen: index === chosen,
      notes: [index === chosen && "chosen", index === record.default && "default"].filter(Boolean),
      cells: new Map([["mean cost", mean], ["spread", spread ?? undefined]]),
    });
    replay.decisions.push({ t, title, actors: new Set([actor]), options: options.map(describe) });
  },
};

/** The numbers among `values`, in rising order. */
export function numbersAmong(values) {
  return values.filter(Number.isFinite).sort((a, b) => a - b);
}

/** A rehearsed call as text. Logs of the first release have no arguments. */
function callOf({ behaviour, script, arguments: args = [], keywords = {}, knowledge }) {
  const named = Object.entries({ ...keywords, ...(knowledge && { knowledge }) });
  const given = [
    ...(script ? [script.trim().split(/\s*\n\s*/).join("; ")] : []),
    ...args.map((argument) => brief(argument)),
    ...named.map(([name, value]) => `${name}=${brief(value)}`),
  ];
  return given.length ? `${behaviour}(${given.join(", ")})` : behaviour;
}

/**
 * Rehearsals are one decision if the engine logged nothing between them, or if each was an
 * actor's first answer to the same message, as bids are.
 */
function decisionOf(replay, { t, cause }) {
  if (replay.deciding?.t === t && replay.deciding.cause === cause) return replay.deciding.decision;
  const delivery = replay.numbered(cause);
  const isAnswer = delivery?.event === "deliver" && delivery.t === t && !replay.answered.has(cause);
  let decision = isAnswer && replay.bids.get(delivery.send);
  if (!decision) {
    const title = isAnswer ? `on ${delivery.type} from ${delivery.sender}` : "";
    replay.decisions.push((decision = { t, title, actors: new Set(), options: [] }));
  }
  if (isAnswer) {
    replay.answered.add(cause);
    replay.bids.set(delivery.send, decision);
  }
  replay.deciding = { t, cause, decision };
  return decision;
}
