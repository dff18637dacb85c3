// Reading the records once, into what each panel needs to show any moment of the run.

import { brief, timeFormat } from "./format.js";
import { Lane, closeSpan, legibleLength } from "./lane.js";
import { Track, addChange, addMotion, countLeading } from "./track.js";

export function obtain(map, key, make) {
  return map.get(key) ?? map.set(key, make()).get(key);
}

/** The record's event, or null for a user's record, which may have any name. */
export function engineEvent(record) {
  return "level" in record ? null : record.event;
}

/** Text and truth values name a condition, but for the texts that stand for numbers. */
export function isCategory(value) {
  return typeof value === "boolean" || (typeof value === "string" && !/^(nan|-?inf)$/.test(value));
}

class Actor {
  type = "";
  gone = Infinity;
  lane = new Lane();
  motion = new Track();
  states = new Track();
  attributes = new Map();
  rehearsals = [];
  // While reading: the spans that the next record of their kind ends, and the behaviours.
  current = new Map();
  running = 0;
  stateOwner = null;

  constructor(name, born) {
    Object.assign(this, { name, born });
  }

  positionAt(time) {
    return time <= this.gone ? this.motion.at(time) : undefined;
  }

  /** If its label has changed, end the span of this name, and begin another if there is one. */
  replaceSpan(name, kind, label, record) {
    if (this.current.get(name)?.label === label) return;
    closeSpan(this.current.get(name), record.t);
    this.current.set(name, label === undefined ? label : this.lane.open(kind, label, record, name));
  }

  enter(state, record) {
    if (this.current.get("state")?.label === state) return;
    this.replaceSpan("state", "state", state, record);
    this.states.set(record.t, state);
  }
}

export class Replay {
  actors = [];
  // The latest actor of each name, since a stopped actor's name may be used again.
  named = new Map();
  messages = [];
  places = [];
  measures = new Map();
  resources = new Map();
  spans = new Map();
  finish = null;

  constructor(header, records) {
    const [actors, since, until] = header.part;
    Object.assign(this, { header, records, hasAllActors: actors.length === 0 });
    this.start = Math.max(since ?? 0, 0);
    this.end = Math.max(Math.min(until ?? Infinity, records.at(-1)?.t ?? 0), this.start);
    // A run of one instant still needs an axis.
    this.duration = this.end - this.start || 1;
    this.model = new Actor("(no actor)", 0);
    for (const record of records) this.read(record);
    const lanes = [...this.actors, this.model].map((actor) => actor.lane);
    this.legibleLength = legibleLength(lanes, this.end, this.duration);
    this.formatTime = timeFormat(this.legibleLength);
  }

  /** The record with this number, if the page has it. */
  numbered(seq) {
    const { records } = this;
    const last = records[countLeading(records.length, (index) => records[index].seq <= seq) - 1];
    if (last?.seq !== seq) return undefined;
    return ["rehearsal", "foresight"].includes(engineEvent(last)) ? undefined : last;
  }

  actorOf({ actor: name, t }) {
    return this.actors.findLast((actor) => actor.name === name && actor.born <= t);
  }

  read(record) {
    const event = engineEvent(record);
    let actor = record.actor === undefined ? this.model : this.named.get(record.actor);
    // A part of a run begins with each resource's latest record, whose actor may be long gone.
    if (!actor && record.t < this.start && "resource" in record) actor = this.model;
    if (!actor || event === "create") {
      actor = new Actor(record.actor, record.t);
      this.actors.push(actor);
      this.named.set(actor.name, actor);
    }
    if (event === null || MARKED.has(event)) actor.lane.marks.push(record);
    READERS.get(event)?.(this, actor, record);
    if (event !== null && "resource" in record) this.readResource(record);
  }

  readResource({ t, resource: name, queue, amount, action, capacity }) {
    const make = () => ({ queue: new Track(), amount: new Track(), capacity: new Track() });
    const resource = obtain(this.resources, name, make);
    // Nobody waited or held before the first record. What a store held then is not known.
    if (!resource.queue.keys.length) {
      resource.queue.set(0, 0);
      if (action === "hold") resource.amount.set(0, 0);
    }
    resource.queue.set(t, queue);
    resource.amount.set(t, amount);
    resource.action ??= action;
    if (capacity !== undefined) resource.capacity.set(t, capacity);
  }

  open(actor, kind, label, record) {
    this.spans.set(record.seq, Object.assign(actor.lane.open(kind, label, record), { actor }));
  }

  close(seq, record, outcome) {
    closeSpan(this.spans.get(seq), record.t, outcome);
  }
}

const MARKED = new Set(["send", "deliver", "drop", "rehearsal", "line_error", "timeout", "emit"]);

function readArrival(replay, recipient, record) {
  const sent = replay.numbered(record.send)?.t ?? Math.min(replay.start, record.t);
  const sender = replay.named.get(record.sender);
  const isDropped = record.event === "drop";
  if (sender) replay.messages.push({ t: record.t, sent, sender, recipient, isDropped });
}

const READERS = new Map(Object.entries({
  create(replay, actor, { type }) {
    actor.type = type;
  },
  stop(replay, actor, record) {
    actor.gone = record.t;
    actor.enter(undefined, record);
    for (const span of actor.current.values()) closeSpan(span, record.t);
    for (const track of actor.attributes.values()) track.set(record.t, undefined);
  },
  start(replay, actor, record) {
    actor.running++;
    replay.open(actor, "behaviour", record.behaviour, record);
  },
  end(replay, namesake, record) {
    // A stopped actor's behaviours may end after another has taken its name.
    const actor = replay.spans.get(record.start)?.actor ?? namesake;
    replay.close(record.start, record, record.outcome);
    if (--actor.running <= 0 || actor.stateOwner === record.start) actor.enter(undefined, record);
  },
  state(replay, actor, record) {
    // A state ends with the behaviour whose start led to it, or else with the actor's last one.
    const cause = replay.spans.get(record.cause);
    const isOwn = cause?.kind === "behaviour" && cause.actor === actor;
    if (isOwn && cause.end === Infinity) actor.stateOwner = record.cause;
    actor.enter(String(record.state), record);
  },
  line: (replay, actor, record) => replay.open(actor, "line", record.text, record),
  line_end: (replay, actor, record) => replay.close(record.start, record, record.outcome),
  wait(replay, actor, record) {
    replay.open(actor, "wait", `wait for ${record.resource}`, record);
  },
  grant(replay, actor, record) {
    replay.close(record.wait, record, "granted");
    if (record.action === "hold") replay.open(actor, "hold", record.resource, record);
  },
  withdraw: (replay, actor, record) => replay.close(record.wait, record, "withdrawn"),
  timeout(replay, actor, { wait }) {
    // The `withdraw` before it has closed the span.
    if (replay.spans.has(wait)) replay.spans.get(wait).outcome = "timed out";
  },
  release: (replay, actor, record) => replay.close(record.grant, record, record.reason),
  motion: (replay, actor, record) => addMotion(actor.motion, record, replay.end),
  attribute(replay, actor, record) {
    const { name, value } = record;
    addChange(obtain(actor.attributes, name, () => new Track()), record, replay.end);
    const label = isCategory(value) ? `${name} = ${brief(value)}` : undefined;
    actor.replaceSpan(`.${name}`, "value", label, record);
  },
  measure(replay, actor, { t, name, value }) {
    obtain(replay.measures, name, () => new Track()).set(t, value);
  },
  deliver: readArrival,
  drop: readArrival,
  rehearsal(replay, actor, { t, ended, behaviour, outcome, motion }) {
    const track = new Track();
    if (actor.motion.keys.length) track.set(t, actor.motion.at(t));
    for (const step of motion) addMotion(track, step, ended);
    if (motion.length) actor.rehearsals.push({ t, ended, behaviour, outcome, track });
  },
  places(replay, actor, { places }) {
    replay.places = Object.entries(places);
  },
  finish(replay, actor, record) {
    replay.finish = record;
  },
}));
