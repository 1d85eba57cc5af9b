/**
 * Any type at all. As a constraint it makes TypeScript read an array literal as a tuple, so that
 * `map((word) => [word, 1])` gives pairs without an annotation.
 */
// biome-ignore lint/complexity/noBannedTypes: with null and undefined, {} is every value
export type Element = {} | null | undefined | [Element, Element];

/** A key and its value. */
export type Pair<K = unknown, V = unknown> = readonly [K, V];

/** What a function over a whole partition may give. */
export type PartitionResult<U> = Iterable<U> | AsyncIterable<U> | Promise<Iterable<U>>;

/** Negative if `a` comes first, positive if `b` does, as for `Array.prototype.sort`. */
export type Comparator<T> = (a: T, b: T) => number;
