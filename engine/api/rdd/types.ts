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

/** What a type parameter is when untyped data, such as parsed JSON, gives nothing to infer it from. */
// biome-ignore lint/suspicious/noExplicitAny: untyped data stays untyped, where `unknown` would refuse every use
export type Untyped = any;

/** A zero whose type, or that of a field, does not say what it will hold. Any other gives `never`. */
export type VagueZero<Zero> = Zero & (true extends IsVague<Zero> | VagueFields<Zero> ? unknown : never);

/** The total that grows from such a zero. */
export type Total<Zero> =
  true extends IsVague<Zero>
    ? Filled<Zero>
    : { [K in keyof Zero]: true extends IsVague<Zero[K]> ? Filled<Zero[K]> : Zero[K] };

/** A class with private members is left alone, since a mapped type would lose them. */
type VagueFields<T> = { [K in keyof T]: T[K] } extends T ? { [K in keyof T]: IsVague<T[K]> }[keyof T] : false;

/** True of the types of `null`, `[]`, `new Set()` and a mixed literal such as `[0, ""]`. */
type IsVague<T> = 0 extends 1 & T
  ? false
  : [T] extends [never[] | null | undefined]
    ? true
    : [T] extends [(infer Item)[]]
      ? Item[] extends T
        ? IsUnion<Item>
        : false
      : [T] extends [Set<infer Member>]
        ? unknown extends Member
          ? true
          : false
        : false;

type IsUnion<T, Whole = T> = T extends unknown ? ([Whole] extends [T] ? false : true) : never;

type Filled<T> = [T] extends [unknown[]] ? Untyped[] : [T] extends [Set<unknown>] ? Set<Untyped> : Untyped;
