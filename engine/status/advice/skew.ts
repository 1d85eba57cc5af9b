import { TRIVIAL_MS } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatCount, formatDuration } from "../../util/format.js";
import type { RddRecord } from "../history/rdd-record.js";
import type { Spread, StageRecord } from "../history/stage-record.js";
import { type Finding, type HistoryView, nameOf } from "./rule.js";

const RATIO = 3;

/** Time alone proves nothing: a first task warms up, and a busy machine delays any. So records must be uneven too. */
function isSkewed({ slowest, medianMs, medianRecords }: Spread): boolean {
  const slow = slowest.ms >= RATIO * medianMs && slowest.ms - medianMs >= 2 * TRIVIAL_MS;
  return slow && (slowest.records ?? 0) > RATIO * medianRecords;
}

/** Tasks that recompute evicted partitions are slower than those that hit, which repartitioning would not cure. */
function isPartlyCached(stage: StageRecord): boolean {
  return [...stage.tallies.values()].some(({ computed, hits }) => computed > 0 && hits > 0);
}

/** The RDD that decides how a stage's records are spread: the one that reads a shuffle, or else its first. */
function spreader({ lineage }: HistoryView, stage: StageRecord): { record: RddRecord; shuffled: boolean } {
  const used = [...stage.tallies.values()]
    .filter(({ computed, hits }) => computed + hits > 0)
    .map(({ rdd }) => lineage.get(rdd.id));
  const reader = used.find(({ created }) => created.parents.some(({ shuffle }) => shuffle !== null));
  return { record: reader ?? last(used), shuffled: reader !== undefined };
}

function changeFor({ created: { operator, site } }: RddRecord, shuffled: boolean): string {
  const call = `\`${operator}(…)\` at ${formatSite(site)}`;
  if (!shuffled) return `Add \`.repartition(sc.defaultParallelism * 2)\` after ${call}.`;
  if (/join|cogroup/i.test(operator)) {
    return `Replace ${call} with a \`map\` that looks keys up in \`sc.broadcast(await smallSide.collectAsMap())\`.`;
  }
  return (
    `Split the heavy keys before ${call} with \`.map(([k, v]) => [[k, Math.floor(Math.random() * 8)], v])\`, ` +
    "and merge the 8 parts of each key afterwards. Or use `reduceByKey`, which combines before the shuffle."
  );
}

/** One task of a stage had far more records than the rest, and kept the stage waiting. */
export function skew(history: HistoryView): Finding[] {
  const skewed = history.jobs.flatMap(({ stages, cell }) =>
    [...stages.values()].flatMap((stage) => {
      const { spread } = stage;
      if (!spread || !isSkewed(spread) || isPartlyCached(stage)) return [];
      // With the work spread evenly over the executors, the stage would have taken this much less.
      const waitMs = stage.taskMs * Math.max(0, stage.wallShare - 1 / history.model.executors);
      return { ...spreader(history, stage), spread, cell, waitMs };
    }),
  );
  return groups(skewed, ({ record }) => record.origin.key).map((group) => {
    const { record, shuffled, spread } = last(group);
    const { slowest, medianMs, medianRecords } = spread;
    return {
      rdd: record.id,
      site: record.created.site,
      evidence:
        `Partition ${slowest.partition} of ${nameOf(history, record)} had ${formatCount(slowest.records, "record")} ` +
        `and took ${formatDuration(slowest.ms)}. The median task had ${formatCount(medianRecords)} ` +
        `and took ${formatDuration(medianMs)}.`,
      change: changeFor(record, shuffled),
      cells: group.map(({ cell }) => cell),
      wasted: group.map(({ cell, waitMs }) => ({ cell, wallMs: waitMs })),
      only: { rdds: group.map((each) => each.record) },
    };
  });
}
