import { TRIVIAL_MS } from "../../cache/costs/decisions.js";
import { formatSite } from "../../closure/call-site.js";
import { groups, last } from "../../util/collections.js";
import { formatCount, formatDuration } from "../../util/format.js";
import type { RddRecord } from "../history/rdd-record.js";
import { type Finding, type HistoryView, nameOf } from "./rule.js";

/** A lineage is long from here if replaying it has a cost, and from `VERY_LONG` for the cost of planning alone. */
const LONG = 100;
const VERY_LONG = 300;
/** A few dozen iterations of several steps each, as in PageRank, are not yet long. */
const MANY_ITERATIONS = 50;

/** The longest way back from an RDD to a source or a checkpoint. */
interface Chain {
  readonly root: number;
  readonly steps: number;
  /** The most RDDs that one call in it has made. */
  readonly iterations: number;
  readonly replayMs: number;
}

/** A job ran on an RDD with a very long lineage, all of which a lost partition would replay. */
export function longLineage(history: HistoryView): Finding[] {
  const { lineage } = history;
  const chains = new Map<RddRecord, Chain>();
  for (const record of history.rdds) {
    const upstream = lineage.parents(record).flatMap((parent) => chains.get(parent) ?? []);
    const start = { root: record.id, steps: 0, iterations: 0, replayMs: 0 };
    const { root, steps, iterations, replayMs } = upstream.reduce((a, b) => (b.steps > a.steps ? b : a), start);
    chains.set(record, {
      root,
      steps: steps + Number(!record.created.internal),
      iterations: Math.max(iterations, record.created.internal ? 0 : record.ordinal),
      replayMs: replayMs + record.costs.ownMs,
    });
  }
  const long = history.jobs.flatMap((job) => {
    const chain = chains.get(job.target);
    if (!chain) return [];
    const costly = chain.replayMs >= TRIVIAL_MS && chain.iterations >= MANY_ITERATIONS;
    return chain.steps >= (costly ? LONG : VERY_LONG) ? { job, chain } : [];
  });
  return groups(long, ({ chain }) => chain.root).map((group) => {
    const { job, chain } = last(group.sort((a, b) => a.chain.steps - b.chain.steps));
    const record = latestStep(history, job.target);
    const { site } = record.created;
    return {
      rdd: record.id,
      site,
      evidence:
        `${nameOf(history, job.target)} is ${formatCount(chain.steps, "step")} from its source. Every job plans them ` +
        `all, and losing an executor could repeat up to ${formatDuration(chain.replayMs)} of task time.`,
      change:
        `Every 20 iterations or so, call \`${lineage.identifier(record) ?? ""}.localCheckpoint()\` after ` +
        `${formatSite(site)} and run an action on it. To survive a lost executor, use \`.cache()\` and \`.checkpoint()\`.`,
      cells: group.map((entry) => entry.job.cell),
    };
  });
}

/** The nearest ancestor that a loop made, which is where to cut. */
function latestStep({ lineage }: HistoryView, target: RddRecord): RddRecord {
  const looped = [...lineage.ancestry(target)].filter(({ origin, created }) => origin.made > 1 && !created.internal);
  return looped.find((record) => lineage.identifier(record) !== null) ?? looped[0] ?? target;
}
