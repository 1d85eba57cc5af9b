import type { ActionCall } from "../../driver/jobs.js";
import { concatenate } from "../../util/concatenate.js";
import { compareKeys } from "../../values/key-order.js";
import { randomSeed, seededRandom, shuffleInPlace } from "../../values/random.js";
import { captureComparator, captureFunction, checkCount } from "./checks.js";
import { Joins } from "./joins.js";
import type { Comparator } from "./types.js";

/** How many times more partitions each round of `take` may scan. */
const TAKE_GROWTH = 4;

export function emptyError(action: string): Error {
  return new RangeError(`${action} needs at least one record, and the RDD is empty`);
}

/** The actions that bring records to the driver, or visit them. */
export abstract class Actions<out T> extends Joins<T> {
  /** All the records, in order. They must fit in `spark.driver.maxResultSize`. */
  async collect(): Promise<T[]> {
    return concatenate(await this.run<T>(this.call("collect"), { action: { kind: "collect" } }));
  }

  /** The records, with one partition on the driver at a time. It runs a job for each, so persist first. */
  toLocalIterator(): AsyncIterableIterator<T> {
    return this.#iterate(this.call("toLocalIterator"));
  }

  /** The number of records. */
  async count(): Promise<number> {
    return this.#count(this.call("count"));
  }

  /** The first `count` records. It scans one partition, and then more only as needed. */
  async take(count: number): Promise<T[]> {
    return this.#take(this.call("take"), checkCount("take's count", count));
  }

  /** The first record. It rejects if there is none. */
  async first(): Promise<T> {
    const records = await this.#take(this.call("first"), 1);
    if (records.length === 0) throw emptyError("first");
    return records[0];
  }

  /** Whether it has no record. */
  async isEmpty(): Promise<boolean> {
    return (await this.#take(this.call("isEmpty"), 1)).length === 0;
  }

  /** The `count` smallest records, in order: that of `sortBy`, unless `compare` is given. */
  async takeOrdered(count: number, compare?: Comparator<T>): Promise<T[]> {
    return this.#ordered("takeOrdered", count, true, compare);
  }

  /** The `count` largest records, largest first. */
  async top(count: number, compare?: Comparator<T>): Promise<T[]> {
    return this.#ordered("top", count, false, compare);
  }

  /** The smallest record. It rejects if there is none. */
  async min(compare?: Comparator<T>): Promise<T> {
    return this.#extreme("min", true, compare);
  }

  /** The largest record. It rejects if there is none. */
  async max(compare?: Comparator<T>): Promise<T> {
    return this.#extreme("max", false, compare);
  }

  /** `count` records at random, in random order; without replacement, no more than there are. */
  async takeSample(withReplacement: boolean, count: number, seed: number = randomSeed()): Promise<T[]> {
    const call = this.call("takeSample");
    const total = checkCount("takeSample's count", count) === 0 ? 0 : await this.#count(call);
    if (total === 0) return [];
    const random = seededRandom(seed);
    // Five standard deviations over, so that a second round is very rare.
    const fraction = (count + 5 * Math.sqrt(count) + 10) / total;
    const takesAll = !withReplacement && fraction >= 1;
    for (;;) {
      const sampled: Actions<T> = takesAll
        ? this
        : this.sample(withReplacement, fraction, Math.floor(random() * 2 ** 32));
      const records = concatenate(await sampled.run<T>(call, { action: { kind: "collect" } }));
      if (takesAll || records.length >= count) return shuffleInPlace(records, random).slice(0, count);
    }
  }

  /** Calls `f` on each record, in the executors. To get a figure back, use an accumulator. */
  async foreach(f: (record: T) => void): Promise<void> {
    await this.#visit("foreach", f);
  }

  /** Calls `f` on each partition, in the executors. It may be async, say to write to a database. */
  async foreachPartition(f: (records: IterableIterator<T>) => unknown): Promise<void> {
    await this.#visit("foreachPartition", f);
  }

  #visit(kind: "foreach" | "foreachPartition", f: unknown): Promise<unknown> {
    const captured = captureFunction(f, kind, kind === "foreachPartition");
    return this.run(this.call(kind), { action: { kind, fn: captured.closure.id }, shipped: [captured] });
  }

  async #count(call: ActionCall): Promise<number> {
    return (await this.run<number>(call, { action: { kind: "count" } })).reduce((sum, [count]) => sum + count, 0);
  }

  async *#iterate(call: ActionCall): AsyncGenerator<T> {
    for (let partition = 0; partition < this.getNumPartitions(); partition++) {
      yield* (await this.run<T>(call, { action: { kind: "collect" }, partitions: [partition] }))[0];
    }
  }

  async #take(call: ActionCall, count: number): Promise<T[]> {
    const rounds: T[][] = [];
    let found = 0;
    for (let scanned = 0; found < count && scanned < this.getNumPartitions(); ) {
      const limit = count - found;
      const wanted = scanned === 0 ? 1 : Math.min(TAKE_GROWTH * scanned, Math.ceil((1.5 * limit * scanned) / found));
      const partitions = Array.from(
        { length: Math.min(wanted, this.getNumPartitions() - scanned) },
        (_, i) => scanned + i,
      );
      const records = concatenate(await this.run<T>(call, { action: { kind: "collect", limit }, partitions })).slice(
        0,
        limit,
      );
      rounds.push(records);
      found += records.length;
      scanned += partitions.length;
    }
    return concatenate(rounds);
  }

  async #ordered(name: string, count: number, ascending: boolean, compare?: Comparator<T>): Promise<T[]> {
    if (checkCount(`${name}'s count`, count) === 0) return [];
    const captured = compare && captureComparator(compare, name);
    const action = { kind: "ordered", count, ascending, fn: captured?.closure.id } as const;
    const best = concatenate(await this.run<T>(this.call(name), { action, shipped: captured ? [captured] : [] }));
    const order: Comparator<T> = compare ?? compareKeys;
    const positions = Array.from(best.keys()).sort((a, b) => (ascending ? 1 : -1) * order(best[a], best[b]));
    return positions.slice(0, count).map((at) => best[at]);
  }

  async #extreme(name: string, ascending: boolean, compare?: Comparator<T>): Promise<T> {
    const records = await this.#ordered(name, 1, ascending, compare);
    if (records.length === 0) throw emptyError(name);
    return records[0];
  }
}
