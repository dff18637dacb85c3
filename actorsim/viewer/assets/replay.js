// The page's data model. The log is read once into tracks and spans, which can show any moment.

import { timeFormat, valueLabel } from "./format.js";
import { HOST_READERS, layOutHosts } from "./hosts.js";
import { Lane, closeSpan, legibleLength } from "./lane.js";
import { LAYER_READERS } from "./layers.js";
import { DECISION_READERS } from "./options.js";
import { MARK_KINDS, engineEvent, isCategory, isNumbered, isTrouble } from "./records.js";
import { Resource } from "./resources.js";
import { spaceOf } from "./space.js";
import { Track, addChange, addMotion, countLeading, countUpTo } from "./track.js";
import { TRAFFIC_READERS, endHoldUp, findJams } from "./traffic.js";
import { obtain } from "./util.js";
import { WORLD_READERS, nameGoals, readGridlock } from "./world.js";

class Actor {
  type = "";
  gone = Infinity;
  lane = new Lane();
  states = new Track();
  isCrashed = new Track();
  isRiding = new Track();
  gridlocked = Infinity;
  attributes = new Map();
  rehearsals = [];
  trips = [];
  jams = [];
  // Whom it waits for in traffic, or null. The value never slides to the next.
  blockers = new Track((from) => from);
  address = null;
  isLaidOut = false;
  // Used while reading: the open span of each name, the number of running behaviours, and the
  // `start` record of the behaviour with which the actor's state ends.
  current = new Map();
  running = 0;
  stateOwner = null;

  constructor(name, born, space) {
    Object.assign(this, { name, born, space, motion: new Track(space.between) });
  }

  positionAt(time) {
    const point = time <= this.gone ? this.motion.at(time) : undefined;
    return point && this.space.wrapped(point);
  }

  /** A vector along its motion at `time`, or along its last; undefined if it has not moved. */
  headingAt(time) {
    const { keys } = this.motion;
    for (let at = Math.min(countUpTo(keys, time), keys.length - 1); at > 0; at--) {
      const step = keys[at].value.map((x, axis) => x - (keys[at - 1].value[axis] ?? 0));
      if (keys[at].slides && step.some(Boolean)) return step;
    }
  }

  /** The last trip on a map that the actor has begun by `time`. */
  tripAt(time) {
    return this.trips[countUpTo(this.trips, time) - 1];
  }

  /** If the label has changed, end the span called `name`, and begin one with any new label. */
  replaceSpan(name, kind, label, record, group = name) {
    if (this.current.get(name)?.label === label) return;
    closeSpan(this.current.get(name), record.t);
    const span = label === undefined ? label : this.lane.open(kind, label, record, group);
    this.current.set(name, span);
    return span;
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
  tallies = new Map();
  resources = new Map();
  spans = new Map();
  samples = new Map();
  maps = [];
  walls = new Map();
  cabins = new Map();
  layers = new Map();
  closures = new Map();
  watches = [];
  // A tie is a line on the map between two actors during a span, as for a connection or a chase.
  ties = [];
  decisions = [];
  finish = null;
  // Used while reading: the decision under way, the decision that each send started, and the
  // deliveries that have led to a decision.
  deciding = null;
  bids = new Map();
  answered = new Set();
  // The options that were rehearsed, by the numbers of their rehearsals.
  rehearsed = new Map();

  constructor(header, records) {
    const [actors, since, until] = header.part;
    Object.assign(this, { header, records, hasAllActors: actors.length === 0 });
    // A part of a run also has the records that led to its failures, which are not replayed.
    this.explanations = new Map(header.explanations?.map((record) => [record.seq, record]));
    this.start = Math.max(since ?? 0, 0);
    this.end = Math.max(Math.min(until ?? Infinity, records.at(-1)?.t ?? 0), this.start);
    // A run of one instant still needs an axis.
    this.duration = this.end - this.start || 1;
    this.space = spaceOf(records.find((record) => engineEvent(record) === "space")?.space);
    this.model = new Actor("(no actor)", 0, this.space);
    for (const record of records) this.read(record);
    this.isDiagram = layOutHosts(this);
    this.jams = findJams(this);
    nameGoals(this);
    const lanes = [...this.actors, this.model].map((actor) => actor.lane);
    this.legibleLength = legibleLength(lanes, this.end, this.duration);
    this.formatTime = timeFormat(this.legibleLength);
  }

  /** The record with this number, if the page has it. */
  numbered(seq) {
    const { records } = this;
    const last = records[countLeading(records.length, (index) => records[index].seq <= seq) - 1];
    if (last && last.seq === seq && isNumbered(last)) return last;
    return this.explanations.get(seq);
  }

  /** Whether a record is one of `actor`'s, or of a namesake's, or is a contact of its watch. */
  isAbout(record, { name }) {
    if ((record.actor ?? this.model.name) === name) return true;
    const watch = engineEvent(record) !== null && this.spans.get(record.watch);
    return !!watch && [watch, ...watch.areas].some(({ actor }) => actor?.name === name);
  }

  actorOf({ actor: name, t }) {
    return this.actors.findLast((actor) => actor.name === name && actor.born <= t);
  }

  read(record) {
    const event = engineEvent(record);
    const actor = this.ownerOf(record, event === "create");
    const isMarked = event === null || event === "emit" || MARK_KINDS.has(event);
    if (isMarked || isTrouble(record)) actor.lane.marks.push(record);
    if (event !== null && event !== "rehearsal") this.deciding = null;
    READERS.get(event)?.(this, actor, record);
    if (event !== null && "resource" in record) {
      obtain(this.resources, record.resource, () => new Resource()).read(record, this.start);
    }
  }

  ownerOf({ actor: name, t }, isNew) {
    if (name === undefined && this.hasAllActors) return this.model;
    if (!isNew && this.named.has(name)) return this.named.get(name);
    const actor = new Actor(name, t, this.space);
    // A part of a run has a few records of actors that are left out, or long gone.
    const isAskedFor = this.hasAllActors || this.header.part[0].includes(name);
    if (isAskedFor && (isNew || t >= this.start)) {
      this.actors.push(actor);
      this.named.set(name, actor);
    }
    return actor;
  }

  open(actor, kind, label, record) {
    const span = Object.assign(actor.lane.open(kind, label, record), { actor });
    this.spans.set(record.seq, span);
    return span;
  }

  /** Add a tie, unless the page lacks the other actor. Beyond any `reach`, it is not drawn. */
  tie(kind, span, from, to, reach) {
    if (span && to) this.ties.push({ kind, span, from, to, reach });
  }

  close(seq, record, outcome) {
    closeSpan(this.spans.get(seq), record.t, outcome);
  }
}

function readArrival(replay, recipient, record) {
  const sent = replay.numbered(record.send)?.t ?? Math.min(replay.start, record.t);
  const sender = replay.named.get(record.sender);
  const isDropped = record.event === "drop";
  if (sender) replay.messages.push({ t: record.t, sent, sender, recipient, isDropped });
}

/** A script's error names only the record of its line, and a reader wants the line itself. */
function quoteLine(replay, record) {
  const { line, text, script } = replay.spans.get(record.start)?.record ?? {};
  if (text !== undefined) Object.assign(record, { line, text }, script && { script });
}

const READERS = new Map(Object.entries({
  ...WORLD_READERS,
  ...TRAFFIC_READERS,
  ...LAYER_READERS,
  ...HOST_READERS,
  ...DECISION_READERS,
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
  line_error(replay, actor, record) {
    quoteLine(replay, record);
    // The error is logged once its handler has chosen, which may be long after the line failed.
    const failed = replay.spans.get(record.start)?.end;
    if (failed < record.t) record.failed_at = failed;
  },
  line_end(replay, actor, record) {
    replay.close(record.start, record, record.outcome);
    if (isTrouble(record)) quoteLine(replay, record);
  },
  wait(replay, actor, record) {
    const purpose = { put: "to put into", get: "to get from" }[record.action] ?? "for";
    replay.open(actor, "wait", `wait ${purpose} ${record.resource}`, record);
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
  motion(replay, actor, record) {
    addMotion(actor.motion, record, replay.end, replay.space);
    if (record.path) endHoldUp(actor, record);
  },
  attribute(replay, actor, record) {
    const { name, value } = record;
    addChange(obtain(actor.attributes, name, () => new Track()), record, replay.end);
    const label = isCategory(value) ? valueLabel(name, value) : undefined;
    actor.replaceSpan(`.${name}`, "value", label, record);
  },
  measure(replay, actor, { t, name, value, tally }) {
    if (tally) obtain(replay.tallies, name, () => new Track()).keys.push({ t, value });
    else obtain(replay.measures, name, () => new Track()).set(t, value);
  },
  sample(replay, actor, { t, values }) {
    for (const [name, value] of Object.entries(values)) {
      const number = typeof value === "boolean" ? +value : value;
      obtain(replay.samples, name, () => new Track()).set(t, number);
    }
  },
  deliver: readArrival,
  drop: readArrival,
  places(replay, actor, { places }) {
    replay.places = Object.entries(places);
  },
  finish(replay, actor, record) {
    replay.finish = record;
    for (const gridlock of record.gridlocks ?? []) readGridlock(replay, gridlock);
  },
}));
