// How full this thread's heap is. V8 ends the process when it runs out, so whoever fills it has to stop sooner.

import { getHeapStatistics } from "node:v8";
import { forceCollection } from "./force-collection.js";
import { formatBytes } from "./format.js";

const MIB = 2 ** 20;
/** V8 counts the young generation in its limit, though nothing that lasts can stay there. */
const YOUNG_GENERATION_BYTES = 48 * MIB;
/** Past this share of the heap, V8 spends most of its time collecting, and soon gives up. */
const RESULT_SHARE = 0.8;
/** A result this small is let through however full the heap is, so that a `count` always works. */
const SMALL_RESULT_BYTES = 16 * MIB;
/** The records' slots in the array of a partition, and in the array of all, which is copied as it grows. */
const ARRAY_BYTES_PER_RECORD = 28;
/** V8 ends the process when an array grows much past this. */
const MOST_RECORDS = 100_000_000;

/** What `--max-old-space-size` set, or Node's default. */
export const HEAP_LIMIT_BYTES = getHeapStatistics().heap_size_limit - YOUNG_GENERATION_BYTES;

export const MORE_HEAP_ADVICE = `start Node with more, as by NODE_OPTIONS=--max-old-space-size=${Math.round((2 * HEAP_LIMIT_BYTES) / MIB)}`;

/** Garbage included. */
export function heapUsed(): number {
  return getHeapStatistics().used_heap_size;
}

/** Without garbage. It takes a full collection. */
export function heapLive(): number {
  forceCollection();
  return heapUsed();
}

/** Refuses a result that is being turned into records, before it fills the heap. */
export class ResultGuard {
  #records = 0;
  /** The least that the heap has held since the result began. */
  #baseline = heapUsed();

  /** `action` is the method that the user called. */
  constructor(private readonly action: string) {}

  /** Call it before each batch of records is built. Throws a RangeError if they may not fit. */
  admit(records: number, encodedBytes: number): void {
    this.#records += records;
    if (this.#records > MOST_RECORDS)
      throw this.#refusal(`are more than the ${MOST_RECORDS / 1e6} million of one array`);
    const coming = this.#records * ARRAY_BYTES_PER_RECORD + encodedBytes;
    if (this.#fits(heapUsed(), coming) || this.#fits(heapLive(), coming)) return;
    throw this.#refusal(`do not fit in the driver's heap of ${formatBytes(HEAP_LIMIT_BYTES)}`, MORE_HEAP_ADVICE);
  }

  #fits(used: number, coming: number): boolean {
    this.#baseline = Math.min(this.#baseline, used);
    return used + coming <= Math.max(RESULT_SHARE * HEAP_LIMIT_BYTES, this.#baseline + SMALL_RESULT_BYTES);
  }

  #refusal(problem: string, lastResort = "take a sample"): RangeError {
    return new RangeError(
      `The results of ${this.action} ${problem}. ` +
        `Aggregate or save the data instead, read it with toLocalIterator, or ${lastResort}.`,
    );
  }
}
