import { callSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import type { RunJob } from "../../lineage/context.js";
import { outdateFingerprints } from "../../lineage/fingerprint/index.js";
import type { Lineage } from "../../lineage/lineage.js";
import { checkPartitions, Partitioner } from "../../lineage/partitioner.js";
import { changedBetween, type Versions } from "../../lineage/versions.js";
import { compareKeys } from "../../values/key-order.js";
import { rangePartition, sortedOrder } from "../../values/key-sort.js";
import { ValueList } from "../../values/value-list.js";
import { checkFlag, lineageOf } from "./checks.js";
import type { RDD } from "./rdd.js";

const SAMPLES_PER_RANGE = 200;
const MOST_SAMPLES = 1_000_000;
const FEWEST_PER_PARTITION = 20;

/** Places keys in ranges of about equal size. The first job that needs the ranges samples the RDD for them. */
export class RangePartitioner<K = unknown> extends Partitioner<K> {
  readonly numPartitions: number;
  /** @internal */
  bounds: unknown[] | undefined;
  /** @internal */
  private unsampled: { lineage: Lineage; site: CallSite } | undefined;
  /** @internal */
  private sampled: { rdd: number; versions: Versions } | undefined;
  /** @internal */
  private sampling: Promise<unknown[]> | undefined;

  constructor(numPartitions: number, rdd: RDD<readonly [K, unknown]>, ascending?: boolean);
  /** @internal */
  constructor(numPartitions: number, rdd: { readonly lineage: Lineage }, ascending?: boolean);
  constructor(
    numPartitions: number,
    rdd: { readonly lineage: Lineage },
    readonly ascending = true,
  ) {
    super();
    this.numPartitions = checkPartitions(numPartitions);
    if (numPartitions === 1) this.bounds = [];
    else this.unsampled = { lineage: lineageOf(rdd), site: callSite() };
    checkFlag("ascending", ascending);
  }

  /** The range that the key is in. It throws until a job has used this partitioner. */
  getPartition(key: K): number {
    if (!this.bounds) throw new Error("A RangePartitioner has no ranges until a job has used it");
    return rangePartition(key, this.bounds, this.ascending);
  }

  /** @internal */
  followFrom(parent: Lineage): boolean {
    if (this.unsampled) return this.unsampled.lineage === parent;
    return this.sampled?.rdd === parent.id && !changedBetween(this.sampled.versions, parent.versions);
  }

  /** @internal */
  async prepare(action: string, runJob: RunJob): Promise<void> {
    // A durable copy brings its own bounds.
    if (!this.unsampled || this.bounds) return;
    const { lineage, site } = this.unsampled;
    const wanted = Math.min(SAMPLES_PER_RANGE * this.numPartitions, MOST_SAMPLES);
    const size = Math.max(FEWEST_PER_PARTITION, Math.ceil(wanted / Math.max(1, lineage.numPartitions)));
    this.sampling ??= runJob(lineage, { action, site }, { action: { kind: "sketch", size } }).then((sketches) =>
      boundsFrom(sketches, this.numPartitions),
    );
    try {
      this.bounds = await this.sampling;
      this.unsampled = undefined;
      this.sampled ??= { rdd: lineage.id, versions: lineage.versions };
      outdateFingerprints();
    } finally {
      this.sampling = undefined;
    }
  }
}

/**
 * The largest key of each range but the last. Few distinct keys give fewer ranges. A sketch is a partition's size,
 * followed by a sample of its keys.
 */
function boundsFrom(sketches: readonly unknown[][], ranges: number): unknown[] {
  // A sampled key stands for as many records as its partition has for each sample.
  const keys = sketches.flatMap((sketch) => sketch.slice(1));
  const weights = sketches.flatMap(([count, ...sampled]) => sampled.map(() => (count as number) / sampled.length));
  const perRange = weights.reduce((sum, weight) => sum + weight, 0) / ranges;
  const bounds: unknown[] = [];
  let below = 0;
  for (const at of sortedOrder(ValueList.from(keys), true)) {
    below += weights[at];
    const isDue = bounds.length < ranges - 1 && below >= perRange * (bounds.length + 1);
    if (isDue && (bounds.length === 0 || compareKeys(keys[at], bounds.at(-1)) > 0)) bounds.push(keys[at]);
  }
  return bounds;
}
