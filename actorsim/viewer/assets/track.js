// Keyframed values through time, and binary search among things that are in order of time.

/** How many of the first `length` indexes pass `test`, given that those which do come first. */
export function countLeading(length, test) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many of `items`, which are in order of `t`, are at or before `time`. */
export function countUpTo(items, time) {
  // Speed trick: this is `countLeading` written out, as a frame calls this for every actor.
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (items[middle].t <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function between(from, to, share) {
  if (typeof from === "number") return from + (to - from) * share;
  return from.map((coordinate, axis) => coordinate + ((to[axis] ?? 0) - coordinate) * share);
}

/** A value that holds from each key on, or else slides to the next key if that one `slides`. */
export class Track {
  keys = [];

  constructor(interpolate = between) {
    this.between = interpolate;
  }

  /** From `t` on the value is `value`, whatever was planned. */
  set(t, value) {
    const { keys } = this;
    if (keys.at(-1)?.t > t) {
      const reached = this.at(t);
      keys.length = countUpTo(keys, t);
      this.slideTo(t, reached);
    }
    // A value that lasted no time was never there to be seen.
    if (keys.at(-1)?.t === t && !keys.at(-1).slides) keys.pop();
    keys.push({ t, value, slides: false });
  }

  slideTo(t, value) {
    this.keys.push({ t, value, slides: true });
  }

  at(time) {
    const count = countUpTo(this.keys, time);
    if (count === 0) return undefined;
    const last = this.keys[count - 1];
    const next = this.keys[count];
    if (!next?.slides) return last.value;
    return this.between(last.value, next.value, (time - last.t) / (next.t - last.t));
  }

  /** The keys from one time to another, with one added at each end. */
  slice(from, to) {
    const inner = this.keys.slice(countUpTo(this.keys, from), countUpTo(this.keys, to));
    const slides = this.keys[countUpTo(this.keys, to)]?.slides ?? false;
    const last = { t: to, value: this.at(to), slides };
    return [{ t: from, value: this.at(from), slides: false }, ...inner, last];
  }

  /** The values from one time to another, in a list for each stretch that has no jump. */
  stretches(from, to) {
    const found = [];
    for (const { value, slides } of this.slice(from, to)) {
      const last = found.at(-1);
      if (value && last && (slides || String(value) === String(last.at(-1)))) last.push(value);
      else if (value) found.push([value]);
    }
    return found;
  }
}

/** Add a `motion` record to a track. Motion at a velocity has no end, so it lasts until `end`. */
export function addMotion(track, { t, position, velocity, path = [] }, end, space) {
  track.set(t, position);
  for (const [arrival, ...point] of path) {
    track.slideTo(arrival, space.towards(track.keys.at(-1).value, point));
  }
  if (velocity && end > t) {
    track.slideTo(end, position.map((start, axis) => start + velocity[axis] * (end - t)));
  }
}

/** Add an `attribute` record to a track. */
export function addChange(track, { t, value, rate, limit }, end) {
  track.set(t, value);
  if (limit) track.slideTo(...limit);
  else if (rate && end > t) track.slideTo(end, value + rate * (end - t));
}
