import type { EngineEvent } from "../../plan/events.js";
import { advise } from "../advice/advise.js";
import { withoutCredentials } from "../redact.js";
import type { Advice, StorageStatus } from "../snapshot.js";
import { BlockLedger } from "./block-ledger.js";
import { CellLog } from "./cells.js";
import { JobLog } from "./job-log.js";
import { Lineage } from "./lineage.js";
import { LossLog } from "./loss-log.js";

/** What the events so far add up to, within bounds. Folding one in only counts: it works out no name or summary. */
export class History {
  readonly cells = new CellLog();
  readonly losses = new LossLog();
  readonly lineage: Lineage = new Lineage(this.cells, () => this.jobs.oldest);
  readonly jobs: JobLog = new JobLog(this.lineage, this.cells, this.losses);
  readonly blocks = new BlockLedger(this.lineage, this.cells, this.losses);
  backend: StorageStatus["backend"] = null;
  private advised: readonly Advice[] | null = null;

  /** Takes one event. One about a job that is no longer listed, or a block that is no longer wanted, is ignored. */
  apply(event: EngineEvent, time: number): void {
    const { cells, lineage, jobs, blocks } = this;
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

  /** It is not worked out again while a job's tasks run. */
  get advice(): readonly Advice[] {
    this.advised ??= advise(this.cells, this.lineage, this.jobs, this.blocks);
    return this.advised;
  }
}
