import type { CacheCatalog, ExecutorUse } from "../../cache/catalog.js";
import type { EventOf } from "../../plan/events.js";
import { withoutCredentials } from "../redact.js";
import type { ExecutorStatus } from "../snapshot.js";

const MAX_LOST = 8;

type ExecutorRecord = {
  -readonly [Key in Exclude<keyof ExecutorStatus, keyof ExecutorUse | "runningTasks">]: ExecutorStatus[Key];
};

/** The live executors, and the last few that were lost. */
export class ExecutorLog {
  private readonly records = new Map<string, ExecutorRecord>();

  constructor(private readonly catalog: CacheCatalog) {}

  add({ executor: id, poolBytes, protectedBytes, offHeapBytes }: EventOf<"executorAdded">): void {
    this.records.set(id, { id, poolBytes, protectedBytes, offHeapBytes, peakExecutionBytes: null, lost: null });
  }

  lose(id: string, reason: string, time: number): void {
    const record = this.records.get(id);
    if (record) record.lost = { time, reason: withoutCredentials(reason) };
    const lost = [...this.records.values()].filter((other) => other.lost);
    if (lost.length > MAX_LOST) this.records.delete(lost[0].id);
  }

  forget(id: string): void {
    this.records.delete(id);
  }

  clear(): void {
    this.records.clear();
  }

  notePeak(id: string, executionBytes: number): void {
    const record = this.records.get(id);
    if (record) record.peakExecutionBytes = Math.max(record.peakExecutionBytes ?? 0, executionBytes);
  }

  /** `busy` has the executor of each running task. */
  view(busy: readonly string[]): ExecutorStatus[] {
    return Array.from(this.records.values(), (record) => ({
      ...record,
      ...this.catalog.useOf(record.id),
      lost: record.lost && { ...record.lost },
      runningTasks: record.lost ? 0 : busy.filter((id) => id === record.id).length,
    }));
  }
}
