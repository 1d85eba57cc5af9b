import { formatSite } from "../../closure/call-site.js";
import { formatBytes, formatCount, formatDuration } from "../../util/format.js";
import type { CacheRecord } from "../history/cache-record.js";
import { poolBytes, withDisk } from "./cache-costs.js";
import { type Finding, type HistoryView, nameOf, persistCall, repeatedWork, TRIVIAL_MS } from "./rule.js";

/** Whether a cache was evicted again and again, or it and another evicted each other, and it was then recomputed. */
export function isThrashing({ lineage }: HistoryView, cache: CacheRecord): boolean {
  const rival = lineage.records.get(cache.dropped.forRdd ?? -1)?.cache;
  return cache.recomputed.evicted.count > 0 && (cache.dropped.rounds > 1 || rival?.dropped.forRdd === cache.rdd);
}

/** Caches that do not fit together keep pushing one another out. */
export function cacheThrash(history: HistoryView): Finding[] {
  return repeatedWork(history.rdds, ({ cause }) => cause === "not-held").flatMap(({ record, wallMs, cells }) => {
    const { cache } = record;
    if (!cache || wallMs < TRIVIAL_MS || !isThrashing(history, cache)) return [];
    const rival = history.lineage.records.get(cache.dropped.forRdd ?? -1);
    const competitor = rival ? `${nameOf(history, rival)} (${formatBytes(rival.bytes)})` : "other work";
    const levelName = withDisk(cache);
    return {
      record,
      site: cache.site,
      evidence:
        `${nameOf(history, record)} (${formatBytes(record.bytes)}) competes with ${competitor} for ` +
        `${formatBytes(poolBytes(history))}. It had ${formatCount(cache.evictions, "block")} evicted in ` +
        `${formatCount(cache.dropped.rounds, "job")}, and computing them again took ${formatDuration(wallMs)}.`,
      change:
        `Use \`${persistCall(levelName)}\` at ${formatSite(cache.site)}, so that evicted blocks go to disk, ` +
        "or raise `spark.executor.memory`.",
      levelName,
      cells,
    };
  });
}
