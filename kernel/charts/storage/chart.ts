import { formatBytes, formatCount, formatDuration, sum } from "../../../engine/host.js";
import { titleSection } from "../drawing.js";
import { figure, type Spec } from "../figure.js";
import { listOf } from "../list.js";
import { cacheRows } from "./cache-rows.js";
import { executorRows } from "./executor-rows.js";
import { usageChart } from "./usage.js";
import { describeSaving, nounFor, type StorageView } from "./view.js";

const MAX_NAMES = 3;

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
export function storageSummary({ caches, drawn, totals, capacityBytes }: StorageView): string[] {
  const live = caches.filter((cache) => !cache.unpersisted);
  const memory = sum(live, (cache) => cache.memoryBytes);
  const disk = sum(live, (cache) => cache.diskBytes);
  const noun = nounFor(live);
  const several = formatCount(
    live.length,
    noun === "cache" || live.some((cache) => cache.automatic) ? "cache" : `persisted ${noun}`,
  );
  const subject = live.length === 1 ? `${live[0].label} holds` : `${several} hold`;
  const capacity = capacityBytes > 0 ? ` of ${formatBytes(capacityBytes)}` : "";
  const held = `${formatBytes(memory)}${capacity} in memory${disk > 0 ? ` and ${formatBytes(disk)} on disk` : ""}`;

  const { evictions, recomputed, lostMs } = totals;
  const facts = [
    totals.hits > 0 ? describeSaving({ totals, caches }) : "No hits yet",
    evictions > 0 ? `${formatCount(evictions, "block")} evicted` : "nothing evicted",
  ];
  if (recomputed > 0) {
    facts.push(
      `recomputing ${formatCount(recomputed, "partition")} cost ${formatDuration(lostMs)}${totals.hits > 0 ? "" : " of task time"}`,
    );
  }
  const lines = [live.length === 0 ? "Nothing is persisted now" : `${subject} ${held}`, facts.join(" · ")];
  const automatic = live.filter((cache) => cache.automatic);
  if (automatic.length > 0) {
    const names = listOf(
      automatic.map(({ label }) => label),
      MAX_NAMES,
    );
    lines.push(`Kindling keeps ${names} unasked, in spare memory.`);
  }
  if (drawn.length < caches.length) {
    lines.push(`The ${drawn.length} largest are shown. %storage NAME shows any of the ${formatCount(caches.length)}.`);
  }
  return lines;
}
