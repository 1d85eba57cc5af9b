import { formatSite } from "../../closure/call-site.js";
import { groups, last, sum } from "../../util/collections.js";
import { formatBytes, formatCount } from "../../util/format.js";
import { type Finding, type HistoryView, nameOf, TRIVIAL_BYTES } from "./rule.js";

/** One old version is normal: a loop holds it until the next has been computed. */
const MIN_VERSIONS = 2;

/** A variable went from one cached RDD to the next, as in a loop, and the old versions still hold their blocks. */
export function missingUnpersist(history: HistoryView): Finding[] {
  const { lineage } = history;
  const held = history.rdds.flatMap((record) => {
    const cache = record.costs.persisted;
    return cache?.owner === "user" && cache.blocks.heldPartitions > 0 ? { record, cache } : [];
  });
  return groups(held, ({ record }) => lineage.identifier(record) ?? record.origin.key).flatMap((versions) => {
    if (versions.length <= MIN_VERSIONS) return [];
    const newest = last(versions);
    const upstream = lineage.ancestry(newest.record);
    const stale = versions.slice(0, -1).filter(({ record, cache }, index) => {
      const idle = cache.use.lastUsedBy <= versions[index + 1].cache.use.firstFilledBy;
      return idle && upstream.has(record) && record.variable === null && !record.checkpoint?.local;
    });
    const bytes = sum(stale, ({ cache: { blocks } }) => blocks.memoryBytes + blocks.diskBytes);
    if (stale.length < MIN_VERSIONS || bytes < TRIVIAL_BYTES) return [];
    const { record, cache } = newest;
    return {
      rdd: record.id,
      site: cache.site,
      evidence:
        `${formatCount(stale.length, "earlier version")} of ${nameOf(history, record)} still hold ${formatBytes(bytes)}. ` +
        "None has been read since the next was cached.",
      change:
        `Keep the old ${record.kind === "rdd" ? "RDD" : "DataFrame"} with \`const previous = ${record.variable ?? lineage.identifier(record) ?? "…"}\` before ` +
        `${formatSite(record.created.site)}, and call \`previous.unpersist()\` after the action that computes the new one.`,
      cells: [cache.cell, record.lastCell],
    };
  });
}
