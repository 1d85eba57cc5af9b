import type { CostLedger } from "../../cache/costs/ledger.js";
import type { Folder } from "../../plan/event-bus.js";
import type { EngineEvent } from "../../plan/events.js";
import { advise } from "../advice/advise.js";
import { withoutCredentials } from "../redact.js";
import type { Advice, StorageStatus } from "../snapshot.js";
import { CellLog } from "./cells.js";
import { ExecutorLog } from "./executors.js";
import { JobLog } from "./job-log.js";
import { LossLog } from "./loss-log.js";
import { RddLog } from "./rdd-log.js";
import { StorageLog } from "./storage-log.js";

/** What the events so far add up to, within bounds. Folding one in only counts: it works out no name or summary. */
export class History implements Folder {
  readonly cells = new CellLog();
  readonly losses = new LossLog();
  readonly lineage: RddLog;
  readonly jobs: JobLog;
  readonly executors: ExecutorLog;
  readonly storage: StorageLog;
  backend: StorageStatus["backend"] = null;
  private advised: readonly Advice[] | null = null;

  constructor(readonly ledger: CostLedger) {
    this.lineage = new RddLog(ledger, this.cells, () => this.jobs.oldest);
    this.jobs = new JobLog(ledger, this.lineage, this.cells);
    this.executors = new ExecutorLog(ledger.catalog);
    this.storage = new StorageLog(ledger.catalog, this.lineage, this.losses);
  }

  caughtUp(): void {
    this.jobs.trim();
  }

  /** Takes one event. One about a job that is no longer listed, or a block that is no longer wanted, is ignored. */
  fold(event: EngineEvent, time: number): void {
    const { cells, lineage, jobs, executors, storage } = this;
    switch (event.type) {
      case "taskStarted":
        jobs.stage(event.job, event.stage)?.taskStarted(event);
        return;
      case "taskEnded":
        if (event.peakExecutionBytes !== null) executors.notePeak(event.executor, event.peakExecutionBytes);
        jobs.stage(event.job, event.stage)?.taskEnded(event, time);
        return;
      case "queryProgressed":
        for (const stage of jobs.records.get(event.job)?.stages.values() ?? []) stage.progressed(event.fraction);
        return;
      case "blockStored":
        storage.store(event.rdd, time);
        return;
      case "blockEvicted":
        storage.evict(event, jobs.latest, time);
        return;
      case "blockLost":
        storage.loseBlock(event, time);
        return;
      case "stageStarted":
        jobs.startStage(event.job, event.stage, time);
        return;
      case "stageEnded":
        jobs.endStage(event, time);
        return;
      case "blockRefused":
      case "queryMeasured":
      case "taskLogged":
      case "notice":
        return;
    }
    this.advised = null;
    switch (event.type) {
      case "cellStarted":
        cells.start(event.cell, time);
        return;
      case "cellCompiled":
        cells.addCode(event);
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
        storage.persist(event.rdd);
        return;
      case "rddUnpersisted":
        storage.unpersist(event.rdd, time);
        return;
      case "blocksMoved":
        storage.move(event, time);
        return;
      case "rddPartitioned":
      case "rddFingerprinted":
        return;
      case "workReused":
        jobs.reuse(event);
        return;
      case "reusePrevented":
        jobs.preventReuse(event);
        return;
      case "backendStarted":
        this.backend = { master: withoutCredentials(event.master), uiUrl: event.uiUrl };
        return;
      case "backendStopped":
        this.backend = null;
        storage.loseAll(time);
        executors.clear();
        lineage.shuffles.clear();
        return;
      case "executorAdded":
        storage.addExecutor(time);
        executors.add(event);
        return;
      case "executorLost":
        if (event.mapOutputs !== 0) lineage.loseShuffles();
        storage.loseExecutor(event, time);
        if (event.released) executors.forget(event.executor);
        else executors.lose(event.executor, event.reason, time);
        return;
      default:
        lineage.apply(event);
        return;
    }
  }

  /** It is not worked out again while a job's tasks run. */
  get advice(): readonly Advice[] {
    this.advised ??= advise(this);
    return this.advised;
  }
}
