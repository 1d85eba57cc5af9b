// The record of one RDD: what it is made from and how. Each job turns lineage into a plan.

import type { CallSite, Captured, Closure } from "../closure/closure.js";
import type { Fingerprint } from "../closure/identity/digest.js";
import type { ClosureSize } from "../plan/events.js";
import type { MapSide, Placement } from "../plan/operators.js";
import { MAX_PARTITIONS, type NodeBody } from "../plan/plan.js";
import { randomSeed } from "../values/random.js";
import type { LineageContext, RunJob } from "./context.js";
import type { PartitionerLike } from "./partitioner.js";
import { NO_VERSIONS, type Versions, type WatchedFiles } from "./versions.js";

/** Code or data that was copied for tasks to use. */
export type Shipped = Pick<Captured, "classes" | "broadcasts"> & Partial<Captured>;

/** The ranges that a shuffle places keys in. */
export interface Ranges {
  /** Undefined until they have been sampled. */
  readonly bounds: readonly unknown[] | undefined;
  /** Whether they are, or will be, what sampling `parent` gives with its files as they are. */
  followFrom(parent: Lineage): boolean;
}

export interface ShuffleEdge {
  /** Changes when the map output goes out of date. */
  id: number;
  readonly numPartitions: number;
  readonly placement: () => Placement;
  readonly ranges?: Ranges;
  readonly mapSide: MapSide;
  readonly shipped: readonly Shipped[];
  /** The files that its map output was made from. */
  versions: Versions;
}

export interface Edge {
  readonly parent: Lineage;
  readonly shuffle?: ShuffleEdge;
}

/** How an RDD is made from its parents. */
export interface Recipe {
  readonly edges: readonly Edge[];
  readonly shipped?: readonly Shipped[];
  readonly files?: WatchedFiles;
  /** For `df.rdd`: the DataFrame, which is no parent, since no task computes it. */
  readonly frame?: Lineage;
  /** Called once, after the parents have been counted. */
  countPartitions(): number;
  /** Runs the jobs that must come before a job on this RDD, such as sampling for a sort. */
  prepare?(self: Lineage, runJob: RunJob): Promise<void>;
  body(): NodeBody;
  /** For a recipe whose body and parents do not show what it gives. The digest must cover the partitioning too. */
  identity?(): Fingerprint;
}

/** Says that each partition gives pairs in the order of `tableHash`, as a table does. */
export interface HashOrder {
  /** How many tables may be in memory while a partition is read. */
  readonly tables: number;
}

export interface Description {
  readonly operator: string;
  readonly site: CallSite;
  readonly detail?: string;
  readonly code?: string;
  /** Made on the way to the RDD that the user's call gives. */
  readonly internal?: true;
  /** It is a DataFrame, or a part of a query, and no RDD. */
  readonly isQuery?: true;
  readonly partitioner?: PartitionerLike<never>;
  readonly hashOrder?: HashOrder;
  /** If it is known already, which spares a job the walk to count it. */
  readonly numPartitions?: number;
}

/** Asks for the lineage of an RDD to be replaced by its data, after the first job that uses it. */
export interface CheckpointMark {
  /** Where the data is written. Without one the checkpoint is local: the RDD's cached blocks are the data. */
  readonly directory?: string;
  /** Set while it is being written, and once it has been. */
  writing?: Promise<void>;
  done: boolean;
}

export class Lineage {
  readonly id: number;
  readonly seed = randomSeed();
  readonly operator: string;
  readonly site: CallSite;
  readonly partitioner: PartitionerLike<never> | undefined;
  readonly hashOrder: HashOrder | undefined;
  /** The classes that its records may be instances of. They outlast the lineage that a checkpoint cuts. */
  readonly classes: ReadonlySet<Closure>;
  /** The most steps between it and a source, when it was made. */
  readonly depth: number;
  name: string | undefined;
  checkpoint: CheckpointMark | undefined;
  /** Whether a job has involved it, after which marking it for a checkpoint does nothing. */
  wasUsed = false;
  /** The files that it is made from. While it has cached blocks, those that the blocks were made from. */
  versions: Versions = NO_VERSIONS;
  #numPartitions: number | undefined;

  constructor(
    readonly context: LineageContext,
    description: Description,
    public recipe: Recipe,
  ) {
    if (recipe.edges.some(({ parent }) => parent.context !== context)) {
      throw new Error(`${description.operator} was given RDDs from different SparkContexts`);
    }
    this.id = context.nextId("rdd");
    this.depth = recipe.edges.reduce((most, { parent }) => Math.max(most, parent.depth + 1), 0);
    this.operator = description.operator;
    this.site = description.site;
    this.partitioner = description.partitioner;
    this.hashOrder = description.hashOrder;
    const shipped = shippedBy(recipe);
    this.classes = inheritClasses(recipe.edges, shipped);
    this.#numPartitions = description.numPartitions;
    context.track(this);
    context.post({
      type: "rddCreated",
      rdd: this.id,
      operator: this.operator,
      detail: description.detail ?? null,
      code: description.code,
      internal: description.internal,
      isQuery: description.isQuery,
      site: this.site,
      numPartitions: this.#numPartitions,
      parents: recipe.edges.map(({ parent, shuffle }) => ({ rdd: parent.id, shuffle: shuffle?.id ?? null })),
      ...closureSize(shipped),
    });
  }

  /** Fixed once it is known. For files that is when they are first listed, which may throw. */
  get numPartitions(): number {
    if (this.#numPartitions !== undefined) return this.#numPartitions;
    for (const node of ancestry([this], (known) => known.#numPartitions !== undefined)) {
      if (node.#numPartitions !== undefined) continue;
      const numPartitions = node.recipe.countPartitions();
      if (numPartitions > MAX_PARTITIONS) {
        throw new RangeError(
          `${node.operator} would make ${numPartitions} partitions, over the limit of ${MAX_PARTITIONS}`,
        );
      }
      node.#numPartitions = numPartitions;
      this.context.post({ type: "rddPartitioned", rdd: node.id, numPartitions });
    }
    return this.numPartitions;
  }

  get isLocalCheckpoint(): boolean {
    return this.checkpoint !== undefined && this.checkpoint.directory === undefined;
  }

  /** The number of partitions, if no file has to be listed for it. */
  get knownPartitions(): number | undefined {
    return this.#numPartitions;
  }
}

export function closureSize(shipped: readonly Shipped[]): ClosureSize {
  return {
    closureBytes: shipped.reduce((sum, { closure }) => sum + (closure?.bytes.length ?? 0), 0),
    largestCapture: shipped.flatMap(({ largest }) => largest ?? []).sort((a, b) => b.bytes - a.bytes)[0] ?? null,
  };
}

function shippedBy({ shipped = [], edges }: Recipe): Shipped[] {
  return [...shipped, ...edges.flatMap(({ shuffle }) => shuffle?.shipped ?? [])];
}

/** Shares a parent's set where it can, as most RDDs add no class. */
function inheritClasses(edges: readonly Edge[], shipped: readonly Shipped[]): ReadonlySet<Closure> {
  const first = edges[0]?.parent.classes ?? new Set();
  const others = [...edges.slice(1).map(({ parent }) => parent), ...shipped].flatMap(({ classes }) => [...classes]);
  return others.every((closure) => first.has(closure)) ? first : new Set([...first, ...others]);
}

/** `roots` and their ancestors, parents first, without going past the RDDs that `stopAt` accepts. */
export function ancestry(roots: Iterable<Lineage>, stopAt: (node: Lineage) => boolean = () => false): Lineage[] {
  const found = new Set(roots);
  for (const node of found) if (!stopAt(node)) for (const { parent } of node.recipe.edges) found.add(parent);
  return [...found].sort((a, b) => a.id - b.id);
}
