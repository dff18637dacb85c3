// Reading the records of resources, stores and containers into their queues and their amounts.

import { Track } from "./track.js";

export class Resource {
  // The log counts both queues as one, so those who wait to put are counted here.
  takers = new Track();
  givers = new Track();
  amount = new Track();
  capacity = new Track();
  action = undefined;
  #putting = new Set();

  read({ t, seq, event, queue, amount, action, capacity, wait }, start) {
    // Nobody waited or held before the first record. In a log of the first release, what a
    // store held then is not known.
    if (!this.takers.keys.length && t >= start) {
      for (const track of [this.takers, this.givers]) track.set(0, 0);
      if (action === "hold") this.amount.set(0, 0);
    }
    if (event === "wait" && action === "put") this.#putting.add(seq);
    if (event === "grant" || event === "withdraw") this.#putting.delete(wait);
    const givers = this.#putting.size;
    this.takers.set(t, queue - givers);
    if (givers !== this.givers.keys.at(-1)?.value) this.givers.set(t, givers);
    this.amount.set(t, amount);
    this.action ??= event === "release" ? "hold" : action;
    if (capacity !== undefined) this.capacity.set(t, capacity);
  }
}

/** The spans of those who held a resource while the span `wait` waited for it. */
export function holdsDuring(replay, wait) {
  const overlaps = ({ t, end, record }) => wait.end > wait.t
    ? t < wait.end && end > wait.t
    : record.seq < wait.record.seq && end >= wait.t;
  const isOfIt = ({ kind, record }) => kind === "hold" && record.resource === wait.record.resource;
  return [...replay.spans.values()].filter((span) => isOfIt(span) && overlaps(span));
}
