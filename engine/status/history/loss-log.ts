import type { Cache } from "../../cache/cache.js";
import { withoutCredentials } from "../redact.js";
import type { Losses } from "../snapshot.js";

const MAX_REASONS = 4;

/** What faults have taken since they were last reported. */
export class LossLog {
  private executors = 0;
  private readonly reasons = new Set<string>();
  private mapOutputs: number | null = 0;
  private readonly blocks = new Map<Cache, Set<number>>();

  executor(id: string, reason: string, mapOutputs: number | null): void {
    this.executors++;
    this.mapOutputs = mapOutputs === null || this.mapOutputs === null ? null : this.mapOutputs + mapOutputs;
    // The embedded backend gives a predicate, such as "ran out of memory", and Spark a sentence.
    this.because(`executor ${id}${/^[a-z]/.test(reason) ? "" : ":"} ${reason}`);
  }

  because(reason: string): void {
    if (this.reasons.size < MAX_REASONS) this.reasons.add(withoutCredentials(reason.split("\n")[0]));
  }

  block(cache: Cache, partition: number): void {
    this.blocks.set(cache, (this.blocks.get(cache) ?? new Set<number>()).add(partition));
  }

  take(label: (rdd: number) => string): Omit<Losses, "redone"> {
    const losses = {
      executors: this.executors,
      reasons: [...this.reasons],
      mapOutputs: this.mapOutputs,
      blocks: Array.from(this.blocks, ([cache, partitions]) => ({
        rdd: cache.id,
        label: label(cache.id),
        blocks: partitions.size,
        missing: [...partitions].filter((partition) => !cache.blocks.holds(partition)).length,
      })),
    };
    this.executors = 0;
    this.reasons.clear();
    this.mapOutputs = 0;
    this.blocks.clear();
    return losses;
  }
}
