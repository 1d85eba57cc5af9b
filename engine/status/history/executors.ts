import type { EventOf } from "../../plan/events.js";
import { withoutCredentials } from "../redact.js";
import type { ExecutorStatus } from "../snapshot.js";
import type { Size } from "./cache-record.js";

const MAX_LOST = 8;

type ExecutorRecord = { -readonly [Key in keyof ExecutorStatus]: ExecutorStatus[Key] };

/** The executors and what each of them holds. */
export class Executors {
  private readonly records = new Map<string, ExecutorRecord>();

  get live(): ExecutorStatus[] {
    return [...this.records.values()].filter(({ lost }) => !lost);
  }

  add({ executor: id, poolBytes, protectedBytes, offHeapBytes }: EventOf<"executorAdded">): void {
    const use = { memoryUsed: 0, offHeapUsed: 0, diskUsed: 0, peakExecutionBytes: null, runningTasks: 0 };
    this.records.set(id, { id, poolBytes, protectedBytes, offHeapBytes, ...use, lost: null });
  }

  lose(id: string, reason: string, time: number): void {
    const record = this.records.get(id);
    if (record) record.lost = { time, reason: withoutCredentials(reason) };
    const lost = [...this.records.values()].filter((other) => other.lost);
    if (lost.length > MAX_LOST) this.records.delete(lost[0].id);
  }

  clear(): void {
    this.records.clear();
  }

  charge(id: string, change: Size, offHeap: boolean): void {
    const record = this.records.get(id);
    if (!record) return;
    record[offHeap ? "offHeapUsed" : "memoryUsed"] += change.memoryBytes;
    record.diskUsed += change.diskBytes;
  }

  notePeak(id: string, executionBytes: number): void {
    const record = this.records.get(id);
    if (record) record.peakExecutionBytes = Math.max(record.peakExecutionBytes ?? 0, executionBytes);
  }

  /** `busy` has the executor of each running task. */
  view(busy: readonly string[]): ExecutorStatus[] {
    return Array.from(this.records.values(), (record) => ({
      ...record,
      lost: record.lost && { ...record.lost },
      runningTasks: record.lost ? 0 : busy.filter((id) => id === record.id).length,
    }));
  }
}
