export function sum<T>(items: readonly T[], value: (item: T) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

/** The sum of the figures that are known, or null if none is. */
export function sumKnown<T>(items: readonly T[], value: (item: T) => number | null | undefined): number | null {
  const known = items.map(value).filter((figure) => typeof figure === "number");
  return known.length === 0 ? null : sum(known, (figure) => figure);
}

/** The first of the items with the greatest value. There must be one. */
export function maxBy<T>(items: readonly T[], value: (item: T) => number): T {
  return items.reduce((best, item) => (value(item) > value(best) ? item : best));
}

/** Groups in the order of their first items. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The groups alone, for when their keys are not needed. */
export function groups<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[][] {
  return [...groupBy(items, keyOf).values()];
}

/** There must be one. */
export function last<T>(items: readonly T[]): T {
  return items[items.length - 1];
}

/** At most `count` runs of neighbours, all as long as the first but for the last. */
export function chunks<T>(items: readonly T[], count: number): T[][] {
  const size = Math.ceil(items.length / count);
  return groups(items.keys(), (index) => Math.floor(index / size)).map((run) => run.map((index) => items[index]));
}

/**
 * Removes the first item that matches, and gives it. For the few things that are running, an array is cheaper than a
 * `Map`, which V8 builds anew whenever it is emptied.
 */
export function takeOut<T>(items: T[], matches: (item: T) => boolean): T | undefined {
  const at = items.findIndex(matches);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}

/** The whole numbers from `start` up to but not including `end`. */
export function range(start: number, end: number): number[] {
  const numbers: number[] = [];
  for (let next = start; next < end; next++) numbers.push(next);
  return numbers;
}
