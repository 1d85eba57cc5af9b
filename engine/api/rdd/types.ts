/**
 * Any type at all. As a constraint it makes TypeScript read an array literal as a tuple, so that
 * `map((word) => [word, 1])` gives pairs without an annotation.
 */
// biome-ignore lint/complexity/noBannedTypes: with null and undefined, {} is every value
export type Element = {} | null | undefined | [Element, Element];

/** A key and its value. */
export type Pair<K = unknown, V = unknown> = readonly [K, V];

/**
 * What the operators on pairs accept: a pair, or a list of unknown length, which is how TypeScript reads the rows of
 * `const rows = [["a", 1]]`. Tasks check that each record is a pair.
 */
export type PairLike<K = unknown, V = unknown> =
  { readonly 0: K; readonly 1: V; readonly length: 2 } | (readonly unknown[] & { readonly 0?: never });

/** Makes one value of two. */
export type Merge<T> = (a: T, b: T) => T;

/** What merging values of type T may give: any number for `0 | 1`, and a list for `[value]` or `[x, y]`. */
export type Grown<T, Depth extends unknown[] = []> = Depth["length"] extends MostNesting
  ? T
  : T extends number
    ? number
    : T extends bigint
      ? bigint
      : T extends string
        ? string
        : T extends boolean
          ? boolean
          : T extends readonly unknown[]
            ?
                | { readonly [K in keyof T]: Grown<T[K], Deeper<Depth>> }
                | GrownList<Grown<T[number], Deeper<Depth>>, T[number]>
            : T extends Record<string, unknown>
              ? { [K in keyof T]: Grown<T[K], Deeper<Depth>> }
              : T;

/** A type may contain itself, so `Grown` goes only this deep. */
type MostNesting = 4;
type Deeper<Depth extends unknown[]> = [...Depth, unknown];

/** Only a tuple whose items are all of one kind may become a list. */
type GrownList<Item, Original> = true extends IsUnion<KindOf<Original>> ? never : readonly Item[];

type KindOf<T> = T extends number ? "number" : T extends string ? "string" : T extends object ? "object" : "other";

/** The type of all the merged values, where merging two of type T gives R. A list that has grown may grow again. */
export type Merged<T, R> = R extends readonly unknown[]
  ? T extends { readonly length: R["length"] }
    ? MergedFields<T, R>
    : R[number][]
  : R extends Record<string, unknown>
    ? MergedFields<T, R>
    : R extends number | bigint | string | boolean
      ? Grown<R>
      : R;

type MergedFields<T, R> = { [K in keyof R]: K extends keyof T ? Merged<T[K], R[K]> : R[K] };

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
