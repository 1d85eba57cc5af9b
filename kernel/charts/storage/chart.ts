import { formatBytes, formatCount, formatDuration, sum, sumKnown } from "../../../engine/host.js";
import { titleSection } from "../drawing.js";
import { figure, type Spec } from "../figure.js";
import { cacheRows } from "./cache-rows.js";
import { executorRows } from "./executor-rows.js";
import { usageChart } from "./usage.js";
import { nounFor, type StorageView } from "./view.js";

export function storageChart(view: StorageView): Spec {
  const [title, ...notes] = storageSummary(view);
  const { executors, usage } = view.status;
  return figure(title, [
    titleSection(title, notes),
    cacheRows(view),
    ...(executors.length > 0 ? [executorRows(view)] : []),
    ...(usage.some(({ rdds }) => rdds.some((held) => held.memoryBytes > 0)) ? [usageChart(view)] : []),
  ]);
}

/** How full the cache is, then what it has saved and cost. */
export function storageSummary({ caches, drawn, capacityBytes }: StorageView): string[] {
  const live = caches.filter((cache) => !cache.unpersisted);
  const memory = sum(live, (cache) => cache.memoryBytes);
  const disk = sum(live, (cache) => cache.diskBytes);
  const noun = nounFor(live);
  const several = formatCount(live.length, noun === "cache" ? noun : `persisted ${noun}`);
  const subject = live.length === 1 ? `${live[0].label} holds` : `${several} hold`;
  const capacity = capacityBytes > 0 ? ` of ${formatBytes(capacityBytes)}` : "";
  const held = `${formatBytes(memory)}${capacity} in memory${disk > 0 ? ` and ${formatBytes(disk)} on disk` : ""}`;

  const hits = sum(caches, (cache) => cache.hits);
  const evictions = sum(caches, (cache) => cache.evictions);
  const recomputed = sum(caches, (cache) => cache.recomputed);
  const time = (verb: string, ms: number | null): string => (ms === null ? "" : ` ${verb} ${formatDuration(ms)}`);
  // What the hits on a DataFrame saved is not known, and a sum without that would mislead.
  const isPriced = caches.every((cache) => cache.kind === "rdd" || cache.hits === 0);
  const savedMs = isPriced ? sumKnown(caches, (cache) => cache.savedMs) : null;
  const facts = [
    hits > 0 ? formatCount(hits, "hit") + time("saved", savedMs) : "No hits yet",
    evictions > 0 ? `${formatCount(evictions, "block")} evicted` : "nothing evicted",
  ];
  if (recomputed > 0) {
    facts.push(
      `recomputing ${formatCount(recomputed, "partition")}${time(
        "cost",
        sumKnown(caches, (cache) => cache.lostMs),
      )}`,
    );
  }
  const lines = [live.length === 0 ? "Nothing is persisted now" : `${subject} ${held}`, facts.join(" · ")];
  if (drawn.length < caches.length) {
    lines.push(
      `The ${drawn.length} largest of ${formatCount(caches.length)} are shown. %storage NAME shows any other.`,
    );
  }
  return lines;
}
