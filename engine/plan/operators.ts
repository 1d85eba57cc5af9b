// What the task runtime can do, as plain data. A `fn` is the id of a closure.

import type { FieldReader, FieldUse } from "./fields-used.js";

/** Work on one record at a time. Neighbouring steps are fused into one loop. */
export type Step =
  | ({
      readonly kind: "map" | "filter" | "flatMap" | "keyBy" | "mapValues" | "flatMapValues";
      readonly fn: number;
    } & FieldReader)
  | { readonly kind: "keys" | "values" }
  /** Makes each record a key with no value. */
  | { readonly kind: "asKey" };

export const keepsKeys = (kind: Step["kind"]): boolean =>
  kind === "filter" || kind === "mapValues" || kind === "flatMapValues";

/** How the values of one key become one. */
export type Aggregator =
  | { readonly kind: "reduce"; readonly fn: number }
  /** The closure holds `createCombiner`, `mergeValue` and `mergeCombiners`. */
  | { readonly kind: "combine"; readonly fn: number }
  /** The closure holds `seqOp` and `combOp`; `zero` is an encoded value. `ofValues` is what `seqOp` uses. */
  | { readonly kind: "aggregate"; readonly fn: number; readonly zero: Uint8Array; readonly ofValues?: FieldUse }
  | { readonly kind: "first" }
  | { readonly kind: "count" };

export type JoinType = "inner" | "left" | "right" | "full";

/** Which records a sample keeps. `fractions` is a closure that holds a Map from key to fraction. */
export type Sampling =
  | { readonly kind: "range"; readonly from: number; readonly to: number }
  | { readonly kind: "poisson"; readonly mean: number }
  | { readonly kind: "byKey"; readonly withReplacement: boolean; readonly fractions: number };

export type Operator =
  | { readonly kind: "step"; readonly step: Step }
  /** The user's function over one iterator per dependency. One of the engine's that `borrows` writes to no record. */
  | {
      readonly kind: "mapPartitions";
      readonly fn: number;
      readonly withIndex: boolean;
      readonly borrows?: true;
      /** The function is the engine's, and takes an `OfferedRecords` in place of each iterator. */
      readonly takesBatches?: true;
      /** The function is the engine's, and gives arrays of records that nothing else holds. */
      readonly givesLists?: true;
      /** The closure is an array: a function of the engine's, and then its first arguments. */
      readonly isBound?: true;
    }
  | { readonly kind: "concat" | "glom" | "zip" }
  | { readonly kind: "range"; readonly start: number; readonly step: number; readonly length: number }
  /** Pairs records with `starts[partition]`, then every `stride` further. */
  | { readonly kind: "number"; readonly starts: readonly number[]; readonly stride: number }
  | { readonly kind: "sample"; readonly sampling: Sampling; readonly seed: number }
  /** `bounds` is an encoded pair of keys, both included. */
  | { readonly kind: "keyRange"; readonly bounds: Uint8Array }
  /** Keeps the pairs of one key, which is encoded. */
  | { readonly kind: "lookup"; readonly key: Uint8Array }
  /** `directory` is set when the executors share the driver's machine. `env` is then the whole environment. */
  | {
      readonly kind: "command";
      readonly command: readonly string[];
      readonly env: Readonly<Record<string, string>>;
      readonly directory?: string;
    }
  /** `combined` says that the input holds combiners from the map side, not values. */
  | {
      readonly kind: "aggregate";
      readonly aggregator: Aggregator;
      readonly combined: boolean;
      readonly keysOnly: boolean;
    }
  /** One level of a tree aggregation: the action's result, keyed by the group of `fanIn` partitions that it is in. */
  | { readonly kind: "partial"; readonly action: Action; readonly fanIn: number }
  /** With one dependency, `cogroup` pairs a key with its values, and not with a list of one group. */
  | { readonly kind: "cogroup" | "intersection" }
  /** `merges` says that both inputs are in hash order. */
  | { readonly kind: "join"; readonly type: JoinType; readonly merges: boolean }
  | { readonly kind: "subtract"; readonly keysOnly: boolean }
  | { readonly kind: "sort"; readonly ascending: boolean; readonly valuesOnly: boolean };

/** Which partition a record goes to. All but `roundRobin` take pairs. */
export type Placement =
  | { readonly kind: "hash" | "roundRobin" }
  /** `bounds` is the encoded list of each partition's largest key, ascending, without the last. */
  | { readonly kind: "range"; readonly bounds: Uint8Array; readonly ascending: boolean }
  /** The closure holds a partitioner. */
  | { readonly kind: "custom"; readonly fn: number };

/** What happens to a parent's records before they are placed. */
export interface MapSide {
  readonly step?: Step;
  readonly combine?: Aggregator;
}

/** What a result task makes of its partition. Each gives a list of records. */
export type Action =
  | { readonly kind: "count" }
  | { readonly kind: "collect"; readonly limit?: number }
  | { readonly kind: "foreach" | "foreachPartition" | "reduce"; readonly fn: number }
  | ({ readonly kind: "fold"; readonly fn: number; readonly zero: Uint8Array } & FieldUse)
  | { readonly kind: "aggregateByKey"; readonly aggregator: Aggregator; readonly step?: Step }
  /** The `count` first records in order; `fn` is a comparator. */
  | { readonly kind: "ordered"; readonly count: number; readonly ascending: boolean; readonly fn?: number }
  /** The partition's size and a uniform sample of its keys. */
  | { readonly kind: "sketch"; readonly size: number }
  /** A file action, which `engine/io` defines. */
  | { readonly kind: "io"; readonly request: unknown };
