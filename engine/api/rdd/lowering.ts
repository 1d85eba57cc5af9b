// The few ways in which operators become lineage.

import { callSite } from "../../closure/call-site.js";
import { capture, collectClasses } from "../../closure/capture.js";
import { type Description, type Edge, Lineage, type Recipe, type Shipped } from "../../driver/lineage.js";
import {
  type Aggregator,
  keepsKeys,
  type MapSide,
  type Operator,
  type Placement,
  type Step,
} from "../../plan/operators.js";
import type { Batch } from "../../values/batch.js";
import { encodeBatch } from "../../values/codec.js";
import { captureFunction } from "./checks.js";
import { hashOrderAfter } from "./hash-order.js";
import { isPlainHash, type PartitionerLike, RangePartitioner, samePartitioner } from "./partitioner.js";

type Extras = Partial<Pick<Description, "partitioner" | "code" | "internal"> & Pick<Recipe, "shipped" | "prepare">>;

/** Values copied at the call, with the classes that they need. */
export function encode(values: Iterable<unknown>): Shipped & { result: Batch } {
  return collectClasses(() => encodeBatch(values));
}

/** An RDD whose partition i is `operator` applied to partition i of each edge. */
export function pipe(
  name: string,
  edges: readonly Edge[],
  operator: Operator | (() => Operator),
  extras: Extras = {},
): Lineage {
  const { partitioner, code, internal, shipped, prepare } = extras;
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
    parent.driver,
    { operator: name, site: callSite(), partitioner, code, internal, hashOrder, numPartitions },
    {
      edges,
      shipped,
      countPartitions,
      prepare: prepare ?? (ranges && (() => ranges.prepare(name))),
      body: () => ({ kind: "pipe", operator: typeof operator === "function" ? operator() : operator }),
    },
  );
}

type UserStep = Extract<Step, { fn: number }>["kind"];

export function step(parent: Lineage, kind: UserStep, fn: unknown, name: string = kind): Lineage {
  const captured = captureFunction(fn, name);
  return pipe(
    name,
    [{ parent }],
    { kind: "step", step: { kind, fn: captured.closure.id } },
    {
      shipped: [captured],
      internal: name === "sortBy" || undefined,
      partitioner: keepsKeys(kind) ? parent.partitioner : undefined,
      code: kind === "map" || kind === "mapValues" ? String(fn) : undefined,
    },
  );
}

export function shuffled(
  parent: Lineage,
  by: PartitionerLike<never> | number,
  mapSide: MapSide = {},
  shipped: readonly Shipped[] = [],
): Edge {
  const id = parent.driver.nextId("shuffle");
  const edge = (numPartitions: number, placement: () => Placement, ...more: Shipped[]): Edge => ({
    parent,
    shuffle: { id, numPartitions, placement, mapSide, shipped: [...shipped, ...more] },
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

export function aggregateByKey(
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

export function union(parents: readonly Lineage[]): Lineage {
  const edges = parents.map((parent) => ({ parent }));
  const [{ partitioner, driver }] = parents;
  if (parents.every((parent) => samePartitioner(parent.partitioner, partitioner))) {
    return pipe("union", edges, { kind: "concat" }, { partitioner });
  }
  const countPartitions = (): number => parents.reduce((sum, parent) => sum + parent.numPartitions, 0);
  return new Lineage(
    driver,
    { operator: "union", site: callSite() },
    { edges, countPartitions, body: () => ({ kind: "union" }) },
  );
}
