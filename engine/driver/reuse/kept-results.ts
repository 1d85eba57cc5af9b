// The small results of slow jobs, for when an equal lineage is given the same action.

import { LRUCache } from "lru-cache";

export const LARGEST_RESULT_BYTES = 2 ** 20;
const MOST_BYTES = 32 * 2 ** 20;
const MOST_RESULTS = 1000;

export interface KeptResult {
  /** The RDD or DataFrame that the job ran on. */
  readonly rdd: number;
  readonly taskMs: number;
  /** Batches for each partition, or the chunks of a query. */
  readonly parts: readonly (readonly Uint8Array[])[];
}

export class KeptResults {
  readonly #results = new LRUCache<string, KeptResult>({ max: MOST_RESULTS, maxSize: MOST_BYTES });

  get isEmpty(): boolean {
    return this.#results.size === 0;
  }

  /** A copy, since records may be views of the bytes that they were read from. */
  get(fingerprint: string): KeptResult | undefined {
    const result = this.#results.get(fingerprint);
    return result && copyOf(result);
  }

  keep(fingerprint: string, result: KeptResult): void {
    const size = result.parts.flat().reduce((total, { length }) => total + length, 1);
    if (size <= LARGEST_RESULT_BYTES) this.#results.set(fingerprint, copyOf(result), { size });
  }

  clear(): void {
    this.#results.clear();
  }
}

function copyOf(result: KeptResult): KeptResult {
  return { ...result, parts: result.parts.map((part) => part.map((bytes) => new Uint8Array(bytes))) };
}
