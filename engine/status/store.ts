import type { CostLedger } from "../cache/costs/ledger.js";
import type { EventBus } from "../plan/event-bus.js";
import { sum } from "../util/collections.js";
import type { Statement } from "./history/cell-source.js";
import { History } from "./history/history.js";
import type { Origin } from "./history/rdd-record.js";
import type { Advice, JobProgress, Losses, RDDStorageInfo, Status, StorageStatus } from "./snapshot.js";
import type { WhatIf } from "./what-if/what-if.js";

/** Answers every view, from the catalog, the cost ledger and a history of its own. It changes neither of those. */
export class StatusStore {
  /** While it is set, queries are profiled, and their stages list their operators. That makes them a little slower. */
  wantsOperators = false;
  readonly #history: History;
  readonly #warned = new WeakSet<Origin>();

  constructor(
    private readonly bus: EventBus,
    ledger: CostLedger,
  ) {
    this.#history = new History(ledger);
    bus.addFolder(this.#history);
  }

  /** Folds the events that are waiting. Every question does this first. */
  catchUp(): void {
    this.bus.catchUp();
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
    const { backend, executors, storage, jobs, cells } = this.history;
    return {
      time: Date.now(),
      backend: backend && { ...backend },
      executors: executors.view(jobs.busyExecutors()),
      ...storage.view(),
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

  /** The advice on captured values that tasks have changed, for the lines that it has not been taken for before. */
  takeUnsharedState(): Advice[] {
    const { lineage, ledger } = this.history;
    if (!ledger.takeChangedCaptures()) return [];
    return this.advice().filter(({ rule, rdd }) => {
      const { origin } = lineage.get(rdd);
      if (rule !== "unshared-state" || this.#warned.has(origin)) return false;
      this.#warned.add(origin);
      return true;
    });
  }

  /** What the last cell to run jobs computed again and Kindling then cached, the costliest first. */
  cachedAfterRepeat(): { label: string; wallMs: number }[] {
    const cell = this.history.cells.lastWithJobs;
    const repeated = [...this.history.storage.caches].flatMap(([{ owner, blocks }, { id, costs }]) => {
      const repeats = [...(costs.repeats?.values() ?? [])].filter(({ latest }) => latest.cell === cell);
      if (owner === "user" || blocks.heldPartitions !== costs.numPartitions || repeats.length === 0) return [];
      return { label: this.label(id), wallMs: sum(repeats, ({ latest }) => latest.wallMs) };
    });
    return repeated.sort((a, b) => b.wallMs - a.wallMs);
  }

  /** The statement at the top level of a cell that a line is part of. */
  statementAt(cell: number, line: number): Statement | undefined {
    return this.history.cells.source(cell)?.statementAt(line);
  }

  /** Replays the session with other memory. `pools` are the sizes to try for each executor, if not a spread of them. */
  async whatIf(evictsByCost: boolean, pools?: readonly number[]): Promise<WhatIf | null> {
    const { whatIf } = await import("./what-if/what-if.js");
    const { ledger, executors } = this.history;
    const live = executors.view([]).filter(({ lost }) => !lost);
    return whatIf(ledger.trace, live, evictsByCost, pools);
  }

  /** What has been lost and made again since the last call, so that a fault between two cells is told once. */
  takeLosses(): Losses {
    const { losses, ledger } = this.history;
    return { ...losses.take((rdd) => this.label(rdd)), redone: ledger.takeRedone() };
  }

  /** The RDDs that the user has persisted, and that hold a block. */
  storageInfo(): RDDStorageInfo[] {
    const { storage, lineage } = this.history;
    return [...storage.caches]
      .filter(([{ kind, owner, blocks }]) => kind === "rdd" && owner === "user" && blocks.heldPartitions > 0)
      .map(([{ level, blocks }, record]) => ({
        id: record.id,
        name: lineage.label(record),
        storageLevel: { ...level },
        numPartitions: record.costs.numPartitions ?? blocks.heldPartitions,
        numCachedPartitions: blocks.heldPartitions,
        memSize: blocks.memoryBytes,
        diskSize: blocks.diskBytes,
      }))
      .sort((a, b) => a.id - b.id);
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
