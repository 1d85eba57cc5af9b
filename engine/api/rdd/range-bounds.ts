import type { ActionCall } from "../../driver/jobs.js";
import type { Lineage } from "../../driver/lineage.js";
import { compareKeys } from "../../values/key-order.js";
import { sortedOrder } from "../../values/key-sort.js";
import { ValueList } from "../../values/value-list.js";

const SAMPLES_PER_RANGE = 200;
const MOST_SAMPLES = 1_000_000;
const FEWEST_PER_PARTITION = 20;

/** Samples an RDD of pairs for the largest key of each range but the last. Few distinct keys give fewer ranges. */
export async function sampleBounds(lineage: Lineage, call: ActionCall, ranges: number): Promise<unknown[]> {
  const wanted = Math.min(SAMPLES_PER_RANGE * ranges, MOST_SAMPLES);
  const size = Math.max(FEWEST_PER_PARTITION, Math.ceil(wanted / Math.max(1, lineage.numPartitions)));
  const sketches = await lineage.driver.jobs.run(lineage, call, { action: { kind: "sketch", size } });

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
