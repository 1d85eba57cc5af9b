// Ids, ranks and counters are small integers with few gaps. An array that they index finds them with no hash and no
// probe, and keeps neighbours together in the CPU's cache.

/** The most entries for each key. A table that is growing is about to be denser than it is. */
const MOST_SPREAD = 32;
const MOST_BITS = 26;

/** How long that array should be: the largest power of two that `keys` would fill well enough, or 0. */
export function denseLength(keys: ArrayLike<number>): number {
  const countByBits = new Int32Array(33);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i];
    if ((key | 0) === key) countByBits[32 - Math.clz32(key)]++;
  }
  let length = 0;
  for (let bits = 0, count = 0; bits <= MOST_BITS; bits++) {
    count += countByBits[bits];
    if (countByBits[bits] > 0 && count * MOST_SPREAD >= 1 << bits) length = 1 << bits;
  }
  return length;
}
