import { lowerMedian } from "./median.js";

const MOST_RUNS = 5;
/** Beyond these, a partition is priced by its own first run. */
const MOST_PARTITIONS = 1000;

/** One computation of a partition. Two are alike if they had as many records, and started from the same caches. */
export interface Run {
  readonly rdd: number;
  readonly ms: number;
  /** The most records that one of the steps handled, since a filter's output says little about its work. */
  readonly records: number;
  /** Stands for the caches that it started from. */
  readonly inputs: string;
}

/** The latest times of one piece of work. RDDs with the same code, captured values and sources share one. */
export class Pace {
  readonly #runs = new Map<number, Run[]>();

  note(partition: number, run: Run): void {
    if (partition < MOST_PARTITIONS)
      this.#runs.set(partition, [...this.runsLike(partition, run), run].slice(-MOST_RUNS));
  }

  runsLike(partition: number, { records, inputs }: Pick<Run, "records" | "inputs">): Run[] {
    return this.#runs.get(partition)?.filter((run) => run.records === records && run.inputs === inputs) ?? [];
  }
}

/** Null for a single run, which may have been cold. */
export function typicalMs(runs: readonly Pick<Run, "ms">[]): number | null {
  return runs.length < 2 ? null : lowerMedian(runs.map(({ ms }) => ms));
}
