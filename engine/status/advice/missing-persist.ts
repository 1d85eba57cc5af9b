import { formatBytes, formatDuration } from "../../util/format.js";
import { groups, sum } from "../collections.js";
import type { RddRecord } from "../history/rdd-record.js";
import { cachingMs, levelFor, poolBytes } from "./cache-costs.js";
import {
  describeRepeats,
  type Finding,
  type HistoryView,
  nameOf,
  persistAtDefinition,
  type Repeated,
  repeatedWork,
  TRIVIAL_MS,
} from "./rule.js";

/** An RDD that has a name wins over one that would save up to this much more. */
const NAMED_PREFERENCE = 1.1;

/** For each RDD that was needed again, the wall time that a cache somewhere in its lineage already accounts for. */
type Covered = Map<string, number>;

/** Persisting an RDD of which only a few records were ever read would compute far more than it saved. */
function canPersist(record: RddRecord): boolean {
  return record.readInFull && !record.created.internal && !record.madeByLibrary;
}

function byNeed({ repeats }: Repeated): [needed: string, wallMs: number][] {
  return groups(repeats, ({ needed }) => needed).map((group) => [group[0].needed, sum(group, ({ wallMs }) => wallMs)]);
}

function cover(covered: Covered, work: Repeated): void {
  for (const [needed, wallMs] of byNeed(work)) covered.set(needed, Math.max(covered.get(needed) ?? 0, wallMs));
}

/**
 * An RDD was computed more than once and never persisted. Each RDD in the repeated lineage is a candidate: a later
 * one saves more work, but an earlier one may be smaller, or serve several branches.
 */
export function missingPersist(history: HistoryView): Finding[] {
  const covered: Covered = new Map();
  const candidates: { work: Repeated; costMs: number; weight: number }[] = [];
  for (const work of repeatedWork(history.rdds, ({ cause }) => cause === "reuse")) {
    if (work.records.some(({ cache, checkpoint }) => cache || checkpoint)) {
      cover(covered, work);
    } else if (work.wallMs >= TRIVIAL_MS && canPersist(work.record)) {
      const weight = history.lineage.name(work.record) === null ? 1 : NAMED_PREFERENCE;
      candidates.push({ work, costMs: cachingMs(history, work.records, work.repeats), weight });
    }
  }
  const findings: Finding[] = [];
  for (;;) {
    const [best] = candidates
      .map(({ work, costMs, weight }) => {
        const avoidedMs = sum(byNeed(work), ([needed, wallMs]) => Math.max(0, wallMs - (covered.get(needed) ?? 0)));
        return { work, savingMs: avoidedMs - costMs, score: (avoidedMs - costMs) * weight };
      })
      .filter(({ savingMs }) => savingMs >= TRIVIAL_MS)
      .sort((a, b) => b.score - a.score);
    if (!best) return findings;
    cover(covered, best.work);
    findings.push(describe(history, best.work, best.savingMs));
  }
}

function describe(
  history: HistoryView,
  { record, records, repeats, wallMs, cells }: Repeated,
  savingMs: number,
): Finding {
  const levelName = levelFor(history, record);
  const inLoop = records.length > 1 ? " In a loop, unpersist each one after its last use." : "";
  return {
    record,
    site: record.created.site,
    evidence:
      `${nameOf(history, record)} was computed ${describeRepeats(repeats)}, which took ${formatDuration(wallMs)}. ` +
      `It would take about ${formatBytes(record.bytes)} of the executors' ${formatBytes(poolBytes(history))}.`,
    change: persistAtDefinition(history, record, levelName) + inLoop,
    levelName,
    savingMs,
    cells,
  };
}
