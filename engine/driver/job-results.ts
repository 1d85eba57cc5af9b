import { mergeAccumulatorUpdates } from "../closure/accumulator.js";
import { concatenate } from "../util/concatenate.js";
import { formatBytes } from "../util/format.js";
import { ResultGuard } from "../util/heap.js";
import type { Batch } from "../values/batch.js";
import { decodeBatch, recordCount } from "../values/codec.js";

/** Gathers what a job's tasks send back, so that the order in which they finish does not show. */
export class JobResults {
  bytes = 0;
  readonly #batches = new Map<number, Batch[]>();
  #updates: { rdd: number; partition: number; updates: Uint8Array }[] = [];

  constructor(
    private readonly limit: number,
    private readonly action: string,
  ) {}

  result(partition: number, batches: Batch[]): void {
    for (const batch of batches) this.bytes += batch.length;
    if (this.bytes > this.limit) {
      throw new RangeError(
        `The results of ${this.action} passed spark.driver.maxResultSize (${formatBytes(this.limit)}). ` +
          "Aggregate or save the data instead, read it with toLocalIterator, or raise that setting.",
      );
    }
    this.#batches.set(partition, batches);
  }

  accumulated(rdd: number, partition: number, updates: Uint8Array): void {
    this.#updates.push({ rdd, partition, updates });
  }

  discardResults(rdd: number): void {
    this.bytes = 0;
    this.#batches.clear();
    this.#updates = this.#updates.filter((update) => update.rdd !== rdd);
  }

  mergeAccumulators(): void {
    this.#updates.sort((a, b) => a.rdd - b.rdd || a.partition - b.partition);
    for (const { updates } of this.#updates) mergeAccumulatorUpdates(updates);
  }

  decode(partitions: readonly number[]): unknown[][] {
    const guard = new ResultGuard(this.action);
    const build = (batch: Batch): unknown[] => {
      guard.admit(recordCount(batch), batch.length);
      return decodeBatch(batch);
    };
    const results = new Array<unknown[]>(partitions.length);
    for (const [i, partition] of partitions.entries()) {
      const batches = this.#batches.get(partition);
      if (batches) results[i] = concatenate(batches.map(build));
      this.#batches.delete(partition);
    }
    return results;
  }
}
