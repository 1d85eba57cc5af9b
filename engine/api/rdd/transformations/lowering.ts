// The few ways in which operators become lineage.

import { callSite } from "../../../closure/call-site.js";
import { capture, collectClasses } from "../../../closure/capture.js";
import { fieldsRead } from "../../../closure/optimise/fields-read.js";
import { hashOrderAfter } from "../../../lineage/hash-order.js";
import { type Description, type Edge, Lineage, type Recipe, type Shipped } from "../../../lineage/lineage.js";
import { isPlainHash, type PartitionerLike, samePartitioner } from "../../../lineage/partitioner.js";
import { NO_VERSIONS } from "../../../lineage/versions.js";
import {
  type Aggregator,
  keepsKeys,
  type MapSide,
  type Operator,
  type Placement,
  type Step,
} from "../../../plan/operators.js";
import type { Batch } from "../../../values/batch.js";
import { encodeBatch } from "../../../values/codec.js";
import { captureFunction } from "../checks.js";
import { RangePartitioner } from "../range-partitioner.js";

export type Extras = Partial<
  Pick<Description, "partitioner" | "code" | "internal" | "site"> & Pick<Recipe, "shipped" | "prepare">
>;

/** Values copied at the call, with the classes that they need. */
export function encode(values: Iterable<unknown>): Shipped & { result: Batch } {
  return collectClasses(() => encodeBatch(values));
}

export const narrowEdges = (parents: readonly Lineage[]): Edge[] => parents.map((parent) => ({ parent }));

/** An RDD whose partition i is `operator` applied to partition i of each edge. */
export function pipe(
  name: string,
  edges: readonly Edge[],
  operator: Operator | (() => Operator),
  extras: Extras = {},
): Lineage {
  const { partitioner, code, internal, shipped, prepare, site = callSite() } = extras;
  const countPartitions = (): number => {
    const counts = edges.map(({ parent, shuffle }) => (shuffle ?? parent).numPartitions);
    if (counts.every((count) => count === counts[0])) return counts[0];
    throw new RangeError(
      `${name} needs RDDs with the same number of partitions, and these have ${counts.join(" and ")}`,
    );
  };
  const ranges =
    partitioner instanceof RangePartitioner && edges.some(({ shuffle }) => shuffle) ? partitioner : undefined;
  const hashOrder = typeof operator === "function" ? undefined : hashOrderAfter(operator, edges);
  const [{ parent, shuffle }] = edges;
  const numPartitions = edges.length === 1 && !shuffle ? parent.knownPartitions : undefined;
  return new Lineage(
    parent.context,
    { operator: name, site, partitioner, code, internal, hashOrder, numPartitions },
    {
      edges,
      shipped,
      countPartitions,
      prepare: prepare ?? (ranges && ((_self, runJob) => ranges.prepare(name, runJob))),
      body: () => ({ kind: "pipe", operator: typeof operator === "function" ? operator() : operator }),
    },
  );
}

type UserStep = Extract<Step, { fn: number }>["kind"];

/** Applies the user's function to one record at a time. */
export function step(parent: Lineage, kind: UserStep, fn: unknown, name: string = kind): Lineage {
  const captured = captureFunction(fn, name, { arity: 1 });
  return pipe(
    name,
    [{ parent }],
    { kind: "step", step: { kind, fn: captured.closure.id, ...fieldsRead(fn) } },
    {
      shipped: [captured],
      internal: name === "sortBy" || undefined,
      partitioner: keepsKeys(kind) ? parent.partitioner : undefined,
      code: kind === "map" || kind === "mapValues" ? String(fn) : undefined,
    },
  );
}

/** One half of each pair. */
export function half(parent: Lineage, kind: "keys" | "values"): Lineage {
  return pipe(kind, [{ parent }], { kind: "step", step: { kind } });
}

/** An edge across a shuffle. A number for `by` deals records out in turn to that many partitions. */
export function shuffled(
  parent: Lineage,
  by: PartitionerLike<never> | number,
  mapSide: MapSide = {},
  shipped: readonly Shipped[] = [],
): Edge {
  const id = parent.context.nextId("shuffle");
  const ranges = by instanceof RangePartitioner ? by : undefined;
  const edge = (numPartitions: number, placement: () => Placement, ...more: Shipped[]): Edge => ({
    parent,
    shuffle: { id, numPartitions, placement, ranges, mapSide, shipped: [...shipped, ...more], versions: NO_VERSIONS },
  });
  if (typeof by === "number") return edge(by, () => ({ kind: "roundRobin" }));
  if (isPlainHash(by)) return edge(by.numPartitions, () => ({ kind: "hash" }));
  if (by instanceof RangePartitioner) {
    return edge(by.numPartitions, () => ({
      kind: "range",
      bounds: encodeBatch(by.bounds ?? []),
      ascending: by.ascending,
    }));
  }
  const captured = capture(by, "a partitioner");
  return edge(by.numPartitions, () => ({ kind: "custom", fn: captured.closure.id }), captured);
}

/** Shuffles a parent of pairs only if it is not already placed that way. */
export function placedBy(parent: Lineage, partitioner: PartitionerLike<never>): Edge {
  return samePartitioner(parent.partitioner, partitioner) ? { parent } : shuffled(parent, partitioner);
}

/** Merges each key's values, on the map side too unless the parent is placed by key already. */
export function aggregateWith(
  name: string,
  parent: Lineage,
  partitioner: PartitionerLike<never>,
  aggregator: Aggregator,
  shipped: readonly Shipped[] = [],
  mapSideCombine = true,
): Lineage {
  const combined = mapSideCombine && !samePartitioner(parent.partitioner, partitioner);
  const edge = combined
    ? shuffled(parent, partitioner, { combine: aggregator }, shipped)
    : placedBy(parent, partitioner);
  return pipe(name, [edge], { kind: "aggregate", aggregator, combined, keysOnly: false }, { partitioner, shipped });
}
