// Small functions that JavaScript lacks.

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** The largest `measure` of any item, or `least`. `Math.max(...)` fails on a long list. */
export function largestOf(items, measure, least = 0) {
  return items.reduce((most, item) => Math.max(most, measure(item)), least);
}

/** The value of `key` in a Map, which `make` supplies on first use. */
export function obtain(map, key, make) {
  return map.get(key) ?? map.set(key, make()).get(key);
}
