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
import type { Meter, PanelState, Place } from "../panel-messages.js";
import { currentStages, describeTasks, jobName, sharesOf } from "./progress-bars.js";
import { byState, describePartitions } from "./storage/partitions.js";
import {
  capacityOf,
  describeEviction,
  describeExecutor,
  describeSize,
  holderName,
  holdersOf,
  memoryOf,
  storageView,
} from "./storage/view.js";

export interface PanelSources {
  readonly storage: StorageStatus;
  readonly jobs: readonly JobProgress[];
  readonly advice: readonly Advice[];
  /** The front end's cell ids, by execution count. */
  readonly cellIds: ReadonlyMap<number, string>;
}

const MAX_JOBS = 8;
const MAX_EVICTIONS = 5;
const MAX_ADVICE = 10;

export function panelState({ storage, jobs, advice, cellIds }: PanelSources): PanelState {
  const place = (cell: number | null, line: number, text: string): Place => ({
    text,
    cell,
    line,
    cellId: (cell === null ? null : cellIds.get(cell)) ?? null,
  });
  const placeOf = (site: CallSite): Place => place(site.cell, site.line, formatSite(site));
  const uiUrl = storage.backend?.uiUrl ?? "";
  return {
    master: storage.backend?.master ?? null,
    uiUrl: /^https?:\/\//.test(uiUrl) ? uiUrl : null,
    jobs: jobs.slice(0, MAX_JOBS).map((job) => ({
      id: job.id,
      label: jobName(job),
      elapsed: formatDuration(storage.time - job.start),
      place: placeOf(job.site),
      stages: currentStages(job).map((stage) => ({
        label: stage.label,
        value: describeTasks(stage),
        bar: [
          { kind: "done", share: sharesOf(stage).done },
          { kind: "running", share: sharesOf(stage).running },
        ],
      })),
    })),
    caches: storageView(storage)
      .drawn.filter((cache) => !cache.unpersisted)
      .map((cache) => ({
        ...cacheMeter(cache),
        rdd: cache.rdd,
        level: cache.levelName,
        partitions: describePartitions(cache),
        use: describeUse(cache),
        place: placeOf(cache.site),
        recomputable: !cache.localCheckpoint,
      })),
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
        text: describeEviction(eviction),
        place: eviction.cell === null ? null : place(eviction.cell, 1, `cell ${eviction.cell}`),
      })),
    advice: advice
      .slice(0, MAX_ADVICE)
      .map(({ rule, evidence, change, site }) => ({ rule, evidence, change, place: placeOf(site) })),
  };
}

function cacheMeter(cache: CacheStatus): Meter {
  const bar = byState(cache.partitions).map(({ state, partitions }) => ({
    kind: state,
    share: partitions.length / cache.partitions.length,
  }));
  return { label: cache.label, value: describeSize(cache), bar };
}

/** Such as "12 hits saved 3.1 s · lost 400 ms". */
function describeUse({ hits, savedMs, recomputed, lostMs }: CacheStatus): string {
  const saved = savedMs === null ? "" : ` saved ${formatDuration(savedMs)}`;
  const facts = hits > 0 ? [formatCount(hits, "hit") + saved] : [];
  if (recomputed > 0) facts.push(`lost ${formatDuration(lostMs)}`);
  return facts.join(" · ");
}
