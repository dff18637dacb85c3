// Which colour an actor or a state has, the same in every panel.

import { brief, valueLabel } from "./format.js";
import { GREY, HUES, MEASURE, Scale, colouring } from "./palette.js";
import { isCategory } from "./records.js";
import { obtain } from "./util.js";

// Up to this many actors each have their own colour. More are coloured by state or by type.
const INDIVIDUALS = 8;

/**
 * The map colours actors by the `chosen` one of `schemes`. A scheme has a name, the colour of an
 * actor `at` a time, and a `key` for some actors.
 */
export function chooseColours(replay) {
  const named = colouring();
  const ofState = (state) => named(`state ${state}`);
  // Colours are given out in turn, so a part of a run begins with the whole run's values.
  for (const [name, values] of replay.header.categories) {
    for (const value of values) ofState(name === null ? value : valueLabel(name, value));
  }
  const ofType = (type) => named(`type ${type}`);
  const isFew = replay.actors.length <= INDIVIDUALS;
  const own = colouring();
  const inCrowd = (actor) => (actor.states.keys.length ? GREY : ofType(actor.type));
  const ofActor = (actor) => (isFew ? own(actor.name) : inCrowd(actor));

  // A few actors need no key, as each has its name beside it.
  const byName = { name: "actor", at: ofActor, key: () => ({}) };
  const hasStates = replay.actors.some(({ states }) => states.keys.length);
  const byState = {
    name: hasStates ? "state or type" : "type",
    at(actor, time) {
      const state = actor.states.at(time);
      return state === undefined ? inCrowd(actor) : ofState(state);
    },
    key(actors) {
      const entries = new Map();
      for (const { type, states } of actors) {
        if (!states.keys.length) entries.set(type, ofType(type));
        for (const { value } of states.keys) if (value) entries.set(value, ofState(value));
      }
      return { entries: [...entries] };
    },
  };
  const attributes = [...valuesByName(replay)].map((pair) => byAttribute(...pair, ofState));
  const usual = isFew ? [byName, ...(hasStates ? [byState] : [])] : [byState];
  const chosen = attributes.find(({ isTelling }) => isTelling) ?? usual[0];
  return { ofState, ofActor, chosen, schemes: [...usual, ...attributes] };
}

/** The values that each attribute of the actors on the map has within the page's times. */
function valuesByName({ actors, start, end }) {
  const found = new Map();
  for (const { attributes } of actors.filter(({ motion }) => motion.keys.length)) {
    for (const [name, track] of attributes) {
      const values = obtain(found, name, () => []);
      for (const { value } of track.slice(start, end)) if (value !== undefined) values.push(value);
    }
  }
  return found;
}

function byAttribute(name, values, ofState) {
  const lacking = (actors) =>
    (actors.every(({ attributes }) => attributes.has(name)) ? [] : [[`no ${name}`, GREY]]);
  const scheme = (colourOf, key) => ({
    name,
    key,
    at(actor, time) {
      const value = actor.attributes.get(name)?.at(time);
      return value === undefined ? GREY : colourOf(value);
    },
  });
  const isLabel = (value) => isCategory(value) || (value !== null && typeof value === "object");
  if (values.some(Number.isFinite) && !values.some(isLabel)) {
    const scale = new Scale(MEASURE);
    for (const value of values) scale.include(value);
    const key = (actors) => ({ scale, entries: lacking(actors) });
    return scheme((value) => scale.colour(value), key);
  }
  const labels = new Map(values.map((value) => [brief(value), value]));
  const ofValue = (value) => ofState(valueLabel(name, value));
  const entries = () => [...labels].map(([label, value]) => [label, ofValue(value)]);
  const isText = values.some((value) => typeof value === "string");
  const areFew = labels.size <= HUES.length;
  // Colours are given out in turn, so those that are asked for together all differ.
  if (areFew) entries();
  const key = (actors) => ({ entries: [...entries(), ...lacking(actors)] });
  const isTelling = isText && areFew && labels.size > 1;
  return { ...scheme(ofValue, key), isTelling };
}
