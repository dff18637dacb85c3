// Which colour an actor or a state has, the same in every panel.

import { GREY, colouring } from "./palette.js";

// Up to this many actors each have their own colour. More are coloured by state or by type.
const INDIVIDUALS = 8;

export function chooseColours(replay) {
  const named = colouring();
  const ofState = (state) => named(`state ${state}`);
  const ofType = (type) => named(`type ${type}`);
  const isFew = replay.actors.length <= INDIVIDUALS;
  const own = colouring();
  const inCrowd = (actor) => (actor.states.keys.length ? GREY : ofType(actor.type));
  const ofActor = (actor) => (isFew ? own(actor.name) : inCrowd(actor));
  const shownState = (actor, time) => (isFew ? undefined : actor.states.at(time));

  return {
    ofState,
    ofActor,
    actorAt(actor, time) {
      const state = shownState(actor, time);
      return state === undefined ? ofActor(actor) : ofState(state);
    },
    /** Pairs of a label and a colour. A few actors need none, as each has its name beside it. */
    legend(actors) {
      const entries = new Map();
      for (const { type, states } of isFew ? [] : actors) {
        if (!states.keys.length) entries.set(type, ofType(type));
        for (const { value } of states.keys) if (value) entries.set(value, ofState(value));
      }
      return [...entries];
    },
  };
}
