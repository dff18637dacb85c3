// The exact mean of many tracks, for the chart of an attribute that many actors have.

import { Track } from "./track.js";

/** A segment tree of sums. A running total would keep the rounding error of every spike. */
class Sum {
  constructor(size) {
    this.size = size;
    this.tree = new Float64Array(2 * size);
  }

  set(index, value) {
    const { tree } = this;
    let node = this.size + index;
    tree[node] = value;
    while ((node >>= 1)) tree[node] = tree[2 * node] + tree[2 * node + 1];
  }

  get total() {
    return this.tree[1];
  }
}

/** The mean of those of `tracks` that are numbers, with a key wherever one of them has one. */
export function meanTrack(tracks) {
  const changes = tracks.flatMap(({ keys }, index) =>
    keys.map(({ t, value }, at) => {
      const next = keys[at + 1];
      const slope = next?.slides && next.t > t ? (next.value - value) / (next.t - t) : 0;
      return { t, index, value, slope };
    }),
  );
  const [counts, offsets, slopes] = [1, 2, 3].map(() => new Sum(tracks.length));
  const meanAt = (t) =>
    counts.total ? (offsets.total + slopes.total * t) / counts.total : undefined;
  const mean = new Track();
  changes.sort((a, b) => a.t - b.t).forEach(({ t, index, value, slope }, at) => {
    if (t !== changes[at - 1]?.t && slopes.total) mean.slideTo(t, meanAt(t));
    const isNumber = Number.isFinite(value);
    counts.set(index, +isNumber);
    offsets.set(index, isNumber ? value - slope * t : 0);
    slopes.set(index, isNumber ? slope : 0);
    if (t !== changes[at + 1]?.t) mean.set(t, meanAt(t));
  });
  return mean;
}
