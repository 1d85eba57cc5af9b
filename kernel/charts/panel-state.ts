import {
  type Advice,
  type CacheStatus,
  type CallSite,
  formatCount,
  formatDuration,
  formatSite,
  type JobProgress,
  type StorageStatus,
} from "../../engine/host.js";
import type { Run } from "../cells/runs.js";
import type { CellSources } from "../cells/sources.js";
import type { JobItem, Meter, PanelState, Place } from "../panel-messages.js";
import { currentStages, describeStages, describeTasks, jobName, sharesOf } from "./progress-bars.js";
import { byState, describePartitions } from "./storage/partitions.js";
import {
  capacityOf,
  describeEviction,
  describeExecutor,
  describeSaving,
  describeSize,
  holderName,
  holdersOf,
  memoryOf,
  storageView,
} from "./storage/view.js";

export interface PanelJob {
  readonly job: JobProgress;
  readonly run: Run;
  /** Its position among the run's jobs that are shown. */
  readonly row: number;
}

export interface StaleResult {
  readonly rdd: number;
  readonly text: string;
  readonly cells: readonly number[];
}

export interface PanelSources {
  readonly storage: StorageStatus;
  readonly jobs: readonly PanelJob[];
  readonly advice: readonly Advice[];
  readonly stale: readonly StaleResult[];
  readonly cells: CellSources;
}

const MAX_JOBS = 8;
const MAX_STALE = 5;
const MAX_EVICTIONS = 5;
const MAX_ADVICE = 10;
const MAX_CODE_CHARACTERS = 200;

export function panelState({ storage, jobs, advice, stale, cells }: PanelSources): PanelState {
  const place = (cell: number | null, line: number, text: string): Place => ({
    text,
    cell,
    line,
    cellId: cells.idOf(cell),
    code: cells.line(cell, line)?.slice(0, MAX_CODE_CHARACTERS) ?? null,
  });
  const placeOf = (site: CallSite): Place => place(site.cell, site.line, formatSite(site));
  const wholeCell = (cell: number): Place => place(cell, 1, `cell ${cell}`);
  const uiUrl = storage.backend?.uiUrl ?? "";
  const isPersisted = (cache: CacheStatus): boolean => !cache.unpersisted;
  const view = storageView(storage);
  const caches = view.drawn.filter(isPersisted);
  return {
    master: storage.backend?.master ?? null,
    uiUrl: /^https?:\/\//.test(uiUrl) ? uiUrl : null,
    jobs: jobs.slice(0, MAX_JOBS).map((item) => ({ ...jobItem(item, storage.time), place: placeOf(item.job.site) })),
    caches: caches.map((cache) => ({
      ...cacheMeter(cache),
      rdd: cache.rdd,
      level: cache.levelName,
      partitions: describePartitions(cache),
      use: describeUse(cache),
      place: placeOf(cache.site),
      recomputable: !cache.localCheckpoint,
      automatic: cache.automatic,
      stale: stale.some(({ rdd }) => rdd === cache.rdd),
    })),
    stale: stale.slice(0, MAX_STALE).map(({ text, cells }) => ({ text, cells: cells.map(wholeCell) })),
    executors: holdersOf(storage).map((executor) => ({
      label: holderName(executor.id),
      value: describeExecutor(executor),
      bar: executor.lost ? [] : [{ kind: "memory", share: memoryOf(executor) / Math.max(1, capacityOf(executor)) }],
    })),
    evictions: storage.evictions
      .slice(-MAX_EVICTIONS)
      .reverse()
      .map((eviction) => ({
        label: eviction.label,
        text: [describeEviction(eviction), eviction.reason].filter(Boolean).join(", since "),
        place: eviction.cell === null ? null : wholeCell(eviction.cell),
      })),
    advice: advice
      .slice(0, MAX_ADVICE)
      .map(({ rule, evidence, change, site }) => ({ rule, evidence, change, place: placeOf(site) })),
    more: {
      jobs: Math.max(0, jobs.length - MAX_JOBS),
      caches: view.caches.filter(isPersisted).length - caches.length,
      stale: Math.max(0, stale.length - MAX_STALE),
      evictions: Math.max(0, storage.evictions.length - MAX_EVICTIONS),
      advice: Math.max(0, advice.length - MAX_ADVICE),
    },
  };
}

function jobItem({ job, run, row }: PanelJob, now: number): Omit<JobItem, "place"> {
  const loop = row === 0 && run.startedJobs > 1 ? `${formatCount(run.startedJobs, "job")} so far` : "";
  return {
    id: job.id,
    key: `${run.firstJob} ${row}`,
    label: jobName(job),
    elapsed: formatDuration(now - (row === 0 ? run.start : job.start)),
    note: [loop, describeStages(job)].filter(Boolean).join(" · "),
    stages: currentStages(job).map((stage) => ({
      label: stage.label,
      value: describeTasks(stage),
      bar: [
        { kind: "done", share: sharesOf(stage).done },
        { kind: "running", share: sharesOf(stage).running },
      ],
    })),
  };
}

function cacheMeter(cache: CacheStatus): Meter {
  const bar = byState(cache.partitions).map(({ state, partitions }) => ({
    kind: state,
    share: partitions.length / cache.partitions.length,
  }));
  return { label: cache.label, value: describeSize(cache), bar };
}

/** Such as "12 hits saved 3.1 s of task time · lost 400 ms". */
function describeUse(cache: CacheStatus): string {
  const facts = cache.hits > 0 ? [describeSaving(cache)] : [];
  if (cache.recomputed > 0) facts.push(`lost ${formatDuration(cache.lostMs)}`);
  return facts.join(" · ");
}
