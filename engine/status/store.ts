import { advise } from "./advice/advise.js";
import type { TimedEvent } from "./events.js";
import { BlockLedger } from "./history/block-ledger.js";
import { CellLog } from "./history/cells.js";
import { JobLog } from "./history/job-log.js";
import { Lineage } from "./history/lineage.js";
import { LossLog } from "./history/loss-log.js";
import { withoutCredentials } from "./redact.js";
import type { Advice, JobProgress, Losses, RDDStorageInfo, Status, StorageStatus } from "./snapshot.js";

/**
 * Folds the engine's events into a bounded history, from which every view reads. Folding does only the counting
 * that cannot wait. Names, summaries and advice are worked out when they are asked for.
 */
export class StatusStore {
  private readonly cells = new CellLog();
  private readonly losses = new LossLog();
  private readonly lineage: Lineage = new Lineage(this.cells, () => this.jobs.oldest);
  private readonly jobs: JobLog = new JobLog(this.lineage, this.cells, this.losses);
  private readonly blocks = new BlockLedger(this.lineage, this.cells, this.losses);
  private backend: StorageStatus["backend"] = null;
  private advised: readonly Advice[] | null = null;

  /** Takes one event. One about a job that is no longer listed, or a block that is no longer wanted, is ignored. */
  apply(event: TimedEvent): void {
    const { cells, lineage, jobs, blocks } = this;
    const { time } = event;
    switch (event.type) {
      case "taskStarted":
        jobs.stage(event.job, event.stage)?.taskStarted(event);
        return;
      case "taskEnded":
        if (event.peakExecutionBytes !== null) blocks.executors.notePeak(event.executor, event.peakExecutionBytes);
        jobs.stage(event.job, event.stage)?.taskEnded(event, time);
        return;
      case "blockStored":
        blocks.store(event, time);
        return;
      case "blockEvicted":
        blocks.evict(event, jobs.latest, time);
        return;
      case "blockRefused":
        blocks.refuse(event);
        return;
      case "blockLost":
        blocks.loseBlock(event, time);
        return;
      case "stageStarted":
        jobs.startStage(event.job, event.stage, time);
        return;
      case "stageEnded":
        jobs.endStage(event, time);
        return;
      case "taskLogged":
      case "notice":
        return;
    }
    this.advised = null;
    switch (event.type) {
      case "cellStarted":
        cells.start(event.cell, event.code, time);
        return;
      case "cellEnded":
        cells.end(event.cell, time);
        return;
      case "jobStarted":
        jobs.start(event, time);
        return;
      case "stagesPlanned":
        for (const stage of event.stages) jobs.plan(event.job, stage);
        return;
      case "jobEnded":
        jobs.end(event, time);
        return;
      case "rddPersisted":
        blocks.persist(event);
        return;
      case "rddUnpersisted":
        blocks.unpersist(event.rdd, event.site, time);
        return;
      case "released":
        for (const rdd of event.rdds) blocks.unpersist(rdd, null, time);
        lineage.apply(event);
        return;
      case "backendStarted":
        this.backend = { master: withoutCredentials(event.master), uiUrl: event.uiUrl };
        return;
      case "backendStopped":
        this.backend = null;
        blocks.loseAll(time);
        for (const record of lineage.records.values()) record.forgetWork();
        lineage.shuffles.clear();
        return;
      case "executorAdded":
        blocks.addExecutor(event, time);
        return;
      case "executorLost":
        if (event.mapOutputs !== 0) lineage.loseShuffles();
        blocks.loseExecutor(event, time);
        return;
      default:
        lineage.apply(event);
        return;
    }
  }

  /** All that is known, as plain data that shares nothing with the store. */
  snapshot(): Status {
    return {
      ...this.storage(),
      rdds: this.lineage.view(),
      jobs: this.jobs.view(),
      droppedJobs: this.jobs.dropped,
      advice: this.advice(),
    };
  }

  /** The part of the snapshot that is about the cache and the executors. */
  storage(): StorageStatus {
    return {
      time: Date.now(),
      backend: this.backend && { ...this.backend },
      executors: this.blocks.executors.view(this.jobs.busyExecutors()),
      ...this.blocks.view(),
      cells: this.cells.view(),
    };
  }

  /** The jobs that are running. Its cost does not depend on the history. */
  runningJobs(): JobProgress[] {
    return Array.from(this.jobs.running, (job) => this.jobs.progress(job));
  }

  /** One job, running or finished, or null if it is no longer listed. */
  progress(job: number): JobProgress | null {
    const record = this.jobs.records.get(job);
    return record ? this.jobs.progress(record) : null;
  }

  /** What still applies, the most valuable first. It is not worked out again while a job's tasks run. */
  advice(): Advice[] {
    this.advised ??= advise(this.cells, this.lineage, this.jobs, this.blocks);
    return structuredClone([...this.advised]);
  }

  /** What has been lost and made again since the last call, so that a fault between two cells is told once. */
  takeLosses(): Losses {
    return this.losses.take((rdd) => this.label(rdd));
  }

  /** The RDDs that hold a block. */
  storageInfo(): RDDStorageInfo[] {
    return [...this.blocks.caches]
      .filter(([cache]) => cache.heldPartitions > 0)
      .map(([cache, record]) => ({
        id: record.id,
        name: this.lineage.label(record),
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
    return this.lineage.records.get(rdd)?.persisted?.heldPartitions ?? 0;
  }

  /**
   * What the user calls an RDD: its `setName`, its variable, or the variable that its line of code assigns it to,
   * such as "ranks #3" for the third that a loop made. Failing those, its operator with cell and line.
   */
  label(rdd: number): string {
    const record = this.lineage.records.get(rdd);
    return record ? this.lineage.label(record) : `RDD ${rdd}`;
  }

  /** The RDD that a variable holds, or else the newest one with this name or label. */
  find(name: string): number | null {
    return this.lineage.find(name)?.id ?? null;
  }
}
