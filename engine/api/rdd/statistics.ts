import { emptyError } from "./actions.js";
import { checkCount } from "./checks.js";
import type { RDD } from "./rdd.js";
import { Reductions } from "./reductions.js";
import {
  addNumber,
  addToHistogram,
  addToMoments,
  mergeMoments,
  NO_MOMENTS,
  type StatCounter,
  statsOf,
} from "./stat-counter.js";

/** The actions on an RDD of numbers. */
export abstract class Statistics<out T> extends Reductions<T> {
  /** The sum, which is 0 for no numbers. */
  async sum(this: RDD<number>): Promise<number> {
    return this.foldAs("sum", 0, addNumber, addNumber);
  }

  /** Count, sum, mean, range and spread, in one pass. */
  async stats(this: RDD<number>): Promise<StatCounter> {
    return this.#stats("stats");
  }

  /** The mean, which as in Spark is 0 for no numbers. */
  async mean(this: RDD<number>): Promise<number> {
    return (await this.#stats("mean")).mean;
  }

  /** The population variance. */
  async variance(this: RDD<number>): Promise<number> {
    return (await this.#stats("variance")).variance;
  }

  /** The population standard deviation. */
  async stdev(this: RDD<number>): Promise<number> {
    return (await this.#stats("stdev")).stdev;
  }

  /** Another name for `variance`. */
  async popVariance(this: RDD<number>): Promise<number> {
    return this.variance();
  }

  /** Another name for `stdev`. */
  async popStdev(this: RDD<number>): Promise<number> {
    return this.stdev();
  }

  /** The variance of a sample: divided by the count less one. */
  async sampleVariance(this: RDD<number>): Promise<number> {
    return (await this.#stats("sampleVariance")).sampleVariance;
  }

  /** The standard deviation of a sample. */
  async sampleStdev(this: RDD<number>): Promise<number> {
    return (await this.#stats("sampleStdev")).sampleStdev;
  }

  /** Counts the numbers in even buckets from the smallest to the largest, and gives the edges with the counts. */
  histogram(this: RDD<number>, bucketCount: number): Promise<[edges: number[], counts: number[]]>;
  /** Counts the numbers between ascending `edges`. A bucket includes its lower edge, and the last its upper too. */
  histogram(this: RDD<number>, edges: readonly number[], evenBuckets?: boolean): Promise<number[]>;
  async histogram(buckets: number | readonly number[]): Promise<number[] | [number[], number[]]> {
    if (typeof buckets !== "number") return this.#countBetween([...buckets]);
    checkCount("The number of buckets", buckets, 1);
    const { count, min, max } = await this.#stats("histogram");
    if (count === 0) throw emptyError("histogram");
    if (!Number.isFinite(max - min))
      throw new RangeError("histogram cannot make even buckets over NaN or an infinity. Give the edges.");
    const lower = Array.from({ length: min === max ? 1 : buckets }, (_, i) => min + (i * (max - min)) / buckets);
    return [[...lower, max], await this.#countBetween([...lower, max])];
  }

  async #stats(name: string): Promise<StatCounter> {
    return statsOf(await this.foldAs(name, NO_MOMENTS, addToMoments, mergeMoments));
  }

  #countBetween(edges: readonly number[]): Promise<number[]> {
    if (edges.length < 2 || edges.some((edge, i) => i > 0 && !(edge >= edges[i - 1]))) {
      throw new RangeError("histogram needs at least two edges, in ascending order");
    }
    return this.foldAs(
      "histogram",
      new Array<number>(edges.length - 1).fill(0),
      (counts, record) => addToHistogram(counts, edges, record),
      (a, b) => a.map((count, i) => count + b[i]),
    );
  }
}
