import { withoutCredentials } from "../redact.js";
import type { Losses } from "../snapshot.js";
import type { CacheRecord } from "./cache-record.js";

const MAX_REASONS = 4;

/** What faults have taken, and what making it again has cost, since they were last reported. */
export class LossLog {
  private executors = 0;
  private readonly reasons = new Set<string>();
  private mapOutputs: number | null = 0;
  private readonly blocks = new Map<CacheRecord, Set<number>>();
  private redone = { partitions: 0, mapTasks: 0, ms: 0 };

  executor(id: string, reason: string, mapOutputs: number | null): void {
    this.executors++;
    this.mapOutputs = mapOutputs === null || this.mapOutputs === null ? null : this.mapOutputs + mapOutputs;
    // The embedded backend gives a predicate, such as "ran out of memory", and Spark a sentence.
    this.because(`executor ${id}${/^[a-z]/.test(reason) ? "" : ":"} ${reason}`);
  }

  because(reason: string): void {
    if (this.reasons.size < MAX_REASONS) this.reasons.add(withoutCredentials(reason.split("\n")[0]));
  }

  block(cache: CacheRecord, partition: number): void {
    this.blocks.set(cache, (this.blocks.get(cache) ?? new Set<number>()).add(partition));
  }

  redo(what: "partitions" | "mapTasks", count: number, ms: number): void {
    this.redone[what] += count;
    this.redone.ms += ms;
  }

  take(label: (rdd: number) => string): Losses {
    const losses = {
      executors: this.executors,
      reasons: [...this.reasons],
      mapOutputs: this.mapOutputs,
      blocks: Array.from(this.blocks, ([cache, partitions]) => ({
        rdd: cache.rdd,
        label: label(cache.rdd),
        blocks: partitions.size,
        missing: [...partitions].filter((partition) => !cache.holds(partition)).length,
      })),
      redone: this.redone,
    };
    this.executors = 0;
    this.reasons.clear();
    this.mapOutputs = 0;
    this.blocks.clear();
    this.redone = { partitions: 0, mapTasks: 0, ms: 0 };
    return losses;
  }
}
