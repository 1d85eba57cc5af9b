import { sum } from "../../util/collections.js";

const MOST_RUNS = 20;
/** Beyond these, a partition is priced by its own first run. */
const MOST_PARTITIONS = 1000;

/** One computation of a partition. Two are alike if they had as many records, and started from the same caches. */
export interface Run {
  readonly ms: number;
  /** The most records that one of the steps handled, since a filter's output says little about its work. */
  readonly records: number;
  /** Stands for the caches that it started from. */
  readonly inputs: string;
}

/** The latest times of one piece of work. */
export class Pace {
  #runs = new Map<number, Run[]>();

  /** From now on the two have the same runs, those so far included. */
  join(equal: Pace): void {
    if (this.#runs === equal.#runs) return;
    for (const [partition, runs] of this.#runs) for (const run of runs) equal.note(partition, run);
    this.#runs = equal.#runs;
  }

  note(partition: number, run: Run): void {
    if (partition < MOST_PARTITIONS)
      this.#runs.set(partition, [...this.runsLike(partition, run), run].slice(-MOST_RUNS));
  }

  runsLike(partition: number, { records, inputs }: Pick<Run, "records" | "inputs">): Run[] {
    return this.#runs.get(partition)?.filter((run) => run.records === records && run.inputs === inputs) ?? [];
  }
}

/** The mean without the slowest, which was the cold one. The runs after it go on warming up, and that counts. */
export function typicalMs(runs: readonly Pick<Run, "ms">[]): number | null {
  if (runs.length < 2) return null;
  return (sum(runs, ({ ms }) => ms) - Math.max(...runs.map(({ ms }) => ms))) / (runs.length - 1);
}
