import type { JobRequest } from "../../driver/jobs.js";
import { shuffleInPlace } from "../../values/random.js";
import { type BoundedDouble, estimateMean, estimateTotal } from "./bounded-double.js";
import type { RDD } from "./rdd.js";
import { foldRequest, mergeByKey } from "./reductions.js";
import { addToMoments, type Moments, NO_MOMENTS } from "./stat-counter.js";
import { Statistics } from "./statistics.js";
import type { Pair } from "./types.js";

/**
 * The actions that give an answer within `timeoutMs`. They take partitions in random order, stop the job when
 * time is up, and estimate from those that finished. If all did, the answer is exact.
 */
export abstract class Approximations<out T> extends Statistics<T> {
  /** The number of records, as well as it can be told in `timeoutMs`. */
  async countApprox(timeoutMs: number, confidence = 0.95): Promise<BoundedDouble> {
    const counts = await this.#within<number>("countApprox", timeoutMs, confidence, { action: { kind: "count" } });
    return estimateTotal(counts.flat(), this.getNumPartitions(), confidence, true);
  }

  /** The sum, as well as it can be told in `timeoutMs`. */
  async sumApprox(this: RDD<number>, timeoutMs: number, confidence = 0.95): Promise<BoundedDouble> {
    const parts = await this.#moments("sumApprox", timeoutMs, confidence);
    return estimateTotal(
      parts.map(([, sum]) => sum),
      this.getNumPartitions(),
      confidence,
      false,
    );
  }

  /** The mean, as well as it can be told in `timeoutMs`. */
  async meanApprox(this: RDD<number>, timeoutMs: number, confidence = 0.95): Promise<BoundedDouble> {
    return estimateMean(await this.#moments("meanApprox", timeoutMs, confidence), this.getNumPartitions(), confidence);
  }

  /** How often each record occurs, as well as it can be told in `timeoutMs`. */
  async countByValueApprox(timeoutMs: number, confidence = 0.95): Promise<Map<T, BoundedDouble>> {
    return this.#countEach("countByValueApprox", timeoutMs, confidence, { kind: "asKey" });
  }

  /** How many pairs each key has, as well as it can be told in `timeoutMs`. */
  async countByKeyApprox<K>(this: RDD<Pair<K>>, timeoutMs: number, confidence = 0.95): Promise<Map<K, BoundedDouble>> {
    return this.#countEach("countByKeyApprox", timeoutMs, confidence);
  }

  async #moments(name: string, timeoutMs: number, confidence: number): Promise<Moments[]> {
    return (
      await this.#within<Moments>(name, timeoutMs, confidence, foldRequest(name, NO_MOMENTS, addToMoments))
    ).flat();
  }

  async #countEach<K>(
    name: string,
    timeoutMs: number,
    confidence: number,
    step?: { kind: "asKey" },
  ): Promise<Map<K, BoundedDouble>> {
    const action = { kind: "aggregateByKey", aggregator: { kind: "count" }, step } as const;
    const parts = await this.#within<[K, number]>(name, timeoutMs, confidence, { action });
    const listed = parts.map((pairs) => pairs.map(([key, count]): [K, number[]] => [key, [count]]));
    const estimates = new Map<K, BoundedDouble>();
    for (const [key, counts] of mergeByKey(listed, (a, b) => a.concat(b))) {
      const everywhere = parts.map((_, i) => counts[i] ?? 0);
      estimates.set(key, estimateTotal(everywhere, this.getNumPartitions(), confidence, true));
    }
    return estimates;
  }

  /** The results of the partitions that finish in time. */
  async #within<R>(name: string, timeoutMs: number, confidence: number, request: JobRequest): Promise<R[][]> {
    if (!(timeoutMs >= 0)) throw new RangeError(`${name} needs a timeout of 0 ms or more, not ${timeoutMs}`);
    if (!(confidence > 0 && confidence < 1))
      throw new RangeError(`confidence must be between 0 and 1, not ${confidence}`);
    const partitions = shuffleInPlace(
      Array.from({ length: this.getNumPartitions() }, (_, i) => i),
      Math.random,
    );
    const results = await this.run<R>(this.call(name), { ...request, partitions, timeoutMs });
    return results.filter(Boolean);
  }
}
