import type { EngineEvent } from "../plan/events.js";
import { History } from "./history/history.js";
import type { Advice, JobProgress, Losses, RDDStorageInfo, Status, StorageStatus } from "./snapshot.js";

/** Enough for folding to run from the CPU's cache, and few enough that it takes a few milliseconds. */
const MOST_QUEUED = 4096;
/** The events of a long lineage are large, and slow to come, so this bounds what they hold. */
const LONGEST_WAIT_MS = 500;

/** Takes the engine's events, and answers every view. Events wait in a queue until something is asked. */
export class StatusStore {
  readonly #history = new History();
  readonly #queue: EngineEvent[] = [];
  readonly #times = new Float64Array(MOST_QUEUED);
  /** How many of the queue are folded already, since an interrupt can stop that half way. */
  #folded = 0;

  apply(event: EngineEvent, time: number): void {
    const queue = this.#queue;
    const times = this.#times;
    if (queue.length === MOST_QUEUED || time - times[0] > LONGEST_WAIT_MS) this.catchUp();
    times[queue.length] = time;
    queue.push(event);
  }

  /** Folds the events that are waiting. */
  catchUp(): void {
    if (this.#queue.length === 0) return;
    while (this.#folded < this.#queue.length) {
      const next = this.#folded++;
      this.#history.apply(this.#queue[next], this.#times[next]);
    }
    this.#queue.length = this.#folded = 0;
    this.#history.jobs.trim();
  }

  private get history(): History {
    this.catchUp();
    return this.#history;
  }

  /** All that is known, as plain data that shares nothing with the store. */
  snapshot(): Status {
    const { lineage, jobs } = this.history;
    return {
      ...this.storage(),
      rdds: lineage.view(),
      jobs: jobs.view(),
      droppedJobs: jobs.dropped,
      advice: this.advice(),
    };
  }

  /** The part of the snapshot that is about the cache and the executors. */
  storage(): StorageStatus {
    const { backend, blocks, jobs, cells } = this.history;
    return {
      time: Date.now(),
      backend: backend && { ...backend },
      executors: blocks.executors.view(jobs.busyExecutors()),
      ...blocks.view(),
      cells: cells.view(),
    };
  }

  /** The jobs that are running. Its cost does not depend on the history. */
  runningJobs(): JobProgress[] {
    const { jobs } = this.history;
    return jobs.running.map((job) => jobs.progress(job));
  }

  /** One job, running or finished, or null if it is no longer listed. */
  progress(job: number): JobProgress | null {
    const { jobs } = this.history;
    const record = jobs.records.get(job);
    return record ? jobs.progress(record) : null;
  }

  /** What still applies, the most valuable first. */
  advice(): Advice[] {
    return structuredClone([...this.history.advice]);
  }

  /** What has been lost and made again since the last call, so that a fault between two cells is told once. */
  takeLosses(): Losses {
    return this.history.losses.take((rdd) => this.label(rdd));
  }

  /** The RDDs that hold a block. */
  storageInfo(): RDDStorageInfo[] {
    return [...this.history.blocks.caches]
      .filter(([cache]) => cache.heldPartitions > 0)
      .map(([cache, record]) => ({
        id: record.id,
        name: this.history.lineage.label(record),
        storageLevel: { ...cache.level },
        numPartitions: record.numPartitions ?? cache.heldPartitions,
        numCachedPartitions: cache.heldPartitions,
        memSize: cache.memoryBytes,
        diskSize: cache.diskBytes,
      }))
      .sort((a, b) => a.id - b.id);
  }

  /** How many of an RDD's partitions have a block anywhere. */
  heldPartitions(rdd: number): number {
    return this.history.lineage.records.get(rdd)?.persisted?.heldPartitions ?? 0;
  }

  /**
   * What the user calls an RDD: its `setName`, its variable, or the variable that its line of code assigns it to,
   * such as "ranks #3" for the third that a loop made. Failing those, its operator with cell and line.
   */
  label(rdd: number): string {
    const { lineage } = this.history;
    const record = lineage.records.get(rdd);
    return record ? lineage.label(record) : `RDD ${rdd}`;
  }

  /** The RDD that a variable holds, or else the newest one with this name or label. */
  find(name: string): number | null {
    return this.history.lineage.find(name)?.id ?? null;
  }
}
