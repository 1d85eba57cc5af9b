import { withoutCredentials } from "../redact.js";
import type { Losses } from "../snapshot.js";

const MAX_REASONS = 4;

/** What faults have taken, and what making it again has cost, since they were last reported. */
export class LossLog {
  private executors = 0;
  private readonly reasons = new Set<string>();
  private mapOutputs: number | null = 0;
  private readonly blocks = new Map<number, { blocks: number; replicated: number }>();
  private redone = { partitions: 0, mapTasks: 0, ms: 0 };

  executor(id: string, reason: string, mapOutputs: number | null): void {
    this.executors++;
    this.mapOutputs = mapOutputs === null || this.mapOutputs === null ? null : this.mapOutputs + mapOutputs;
    this.because(`executor ${id}: ${reason}`);
  }

  because(reason: string): void {
    if (this.reasons.size < MAX_REASONS) this.reasons.add(withoutCredentials(reason.split("\n")[0]));
  }

  /** `replicated` says that another executor still has a copy. */
  block(rdd: number, replicated: boolean): void {
    const entry = this.blocks.get(rdd) ?? { blocks: 0, replicated: 0 };
    this.blocks.set(rdd, { blocks: entry.blocks + 1, replicated: entry.replicated + Number(replicated) });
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
      blocks: Array.from(this.blocks, ([rdd, counts]) => ({ rdd, label: label(rdd), ...counts })),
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
