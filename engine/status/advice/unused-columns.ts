import { formatSite } from "../../closure/call-site.js";
import { groups, last, sum } from "../../util/collections.js";
import { formatBytes, formatCount, formatDuration } from "../../util/format.js";
import type { RddRecord } from "../history/rdd-record.js";
import { type Finding, type HistoryView, nameOf, TRIVIAL_BYTES } from "./rule.js";

const LEAST_UNUSED_SHARE = 1 / 3;

/** Parquet rows were cached or moved whole, and no job has used many of their columns. Elsewhere tasks skip those. */
export function unusedColumns(history: HistoryView): Finding[] {
  const cases = history.rdds.flatMap((record) => {
    const { columns = [], used = null, isWhole = false } = record.columns ?? {};
    const kept = columns.filter((column) => used?.includes(column));
    const unusedShare = 1 - kept.length / columns.length;
    // Until some job has used a column, nothing is known of what is needed.
    const isWasteful = isWhole && kept.length > 0 && unusedShare >= LEAST_UNUSED_SHARE;
    return isWasteful && record.costs.bytes >= TRIVIAL_BYTES ? { record, columns, kept, unusedShare } : [];
  });
  return groups(cases, ({ record, kept }) => `${record.origin.key} ${JSON.stringify(kept)}`).map((group) => {
    const { record, columns, kept, unusedShare } = last(group);
    const { operator, site } = record.created;
    const records: RddRecord[] = group.map((each) => each.record);
    // A cache is filled for later cells, so what it holds is not yet known to be waste.
    const cached = history.rdds.filter((rdd) => rdd.costs.usersCache && history.lineage.ancestry(rdd).has(record));
    const spent = cached.length > 0 ? [] : records.flatMap(({ id }) => history.timeIn(id));
    return {
      rdd: record.id,
      site,
      evidence:
        `${nameOf(history, record)} has ${formatCount(columns.length, "column")} (${formatBytes(record.costs.bytes)}), ` +
        `and the jobs so far have used ${formatCount(kept.length)}. Its rows are cached or moved whole, so all were ` +
        `read, in ${formatDuration(sum(records, ({ costs }) => costs.ownMs))} of task time.`,
      change: `Unless later cells need the rest, pass \`{ columns: ${JSON.stringify(kept)} }\` to \`${operator}(…)\` at ${formatSite(site)}.`,
      cells: [record, ...cached].map(({ lastCell }) => lastCell),
      wasted: spent.map(({ cell, wallMs }) => ({ cell, wallMs: wallMs * unusedShare })),
      only: { rdds: records },
    };
  });
}
