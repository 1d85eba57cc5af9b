// What the explain magics say about jobs that ran, or about one that would. Loops are folded by origin.

import {
  formatBytes,
  formatCount,
  formatDuration,
  formatSite,
  groups,
  isMaterialized,
  type PlannedStage,
  type Prospects,
  plannedStages,
  type RddStatus,
  type StageRdd,
  type Status,
  sum,
  sumKnown,
} from "../../engine/host.js";
import { type DagView, type FoldedStage, timeOf, times } from "../charts/dag/flow.js";
import { describeProspects, describeReuse } from "../charts/dag/reuse.js";
import { UsageError } from "./magic.js";

/** One RDD of a stage, or all that one call in a loop made. */
export interface Step {
  readonly name: string;
  readonly operator: string;
  readonly where: string;
  readonly outcome: string;
  readonly tone: "plain" | "saved" | "wasted";
  /** Its `operator` is a line of a query's tree, which takes the room of all the columns of text. */
  readonly isTreeLine?: true;
  /** Null when it was not computed. */
  readonly work: { readonly records: number | null; readonly ms: number | null } | null;
}

export interface ExplainedStage {
  readonly title: string;
  readonly note: string;
  /** In the order in which records flow. */
  readonly steps: readonly Step[];
}

export interface ExplainedJob {
  readonly title: string;
  readonly note: string;
  readonly kind: RddStatus["kind"];
  /** What it took over from equal work, or the line that prevents that. */
  readonly reuse?: readonly string[];
  readonly stages: readonly ExplainedStage[];
}

export const LAZY = "Transformations are lazy. Add an action such as count(), or see an RDD's plan with %explain NAME.";

const DEEPEST_INDENT = 16;
const LONGEST_TREE_LINE = 160;

const SKIP_REASONS = {
  shuffle: "its shuffle output is reused",
  cache: "what needs it is cached",
};

export function lookUp(status: Status, id: number): RddStatus {
  const rdd = status.rdds.find((entry) => entry.id === id);
  if (!rdd) throw new UsageError("The lineage of that RDD is no longer known.");
  return rdd;
}

/** Groups in the order of their last items, since the first iteration of a loop often starts from something else. */
function folded<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  return groups(items.toReversed(), keyOf)
    .map((group) => group.reverse())
    .reverse();
}

function identify(rdds: readonly RddStatus[]): Pick<Step, "name" | "operator" | "where"> {
  const { name, operator, detail, site } = rdds[rdds.length - 1];
  return {
    name: name ?? "",
    operator: `${operator}${detail ? ` ${detail}` : ""}${times([...new Set(rdds)])}`,
    where: formatSite(site),
  };
}

/** The jobs of a view, with what each stage and RDD did. */
export function explainJobs(view: DagView): ExplainedJob[] {
  const said = new Set<string>();
  return view.flows.map(({ title, note, jobs, stages }) => {
    const kind = view.rdds.get(jobs[0].rdd)?.kind ?? "rdd";
    const reuse = describeReuse(jobs).filter((sentence) => !said.has(sentence));
    // One line may keep many actions from being reused.
    for (const sentence of reuse) if (sentence.startsWith("Not")) said.add(sentence);
    if (kind === "dataframe")
      return { title, note, kind, reuse, stages: stages.flatMap((stage) => queryRun(view, stage)) };
    const explained = stages.map((stage) => ({
      title: `${stage.name}: ${stage.label}`,
      note: stageFacts(stage, view.time).join(" · "),
      steps: stepsRun(view, stage),
    }));
    return { title, note, kind, reuse, stages: explained };
  });
}

/** The DataFrames of a query, and then the operators that the engine made of them. */
function queryRun(view: DagView, stage: FoldedStage): ExplainedStage[] {
  const operators = stage.runs.at(-1)?.operators ?? [];
  const steps = operators.map(({ name, detail, depth, rows, ms }) => ({
    ...treeLine(`${"  ".repeat(Math.min(depth, DEEPEST_INDENT))}${name}${detail ? ` (${detail})` : ""}`),
    work: { records: rows, ms },
  }));
  const note = `as the engine ran them${stage.runs.length > 1 ? " the last time" : ""}, each above its inputs`;
  return [
    { title: "DataFrames", note: "", steps: stepsRun(view, stage) },
    ...(steps.length > 0 ? [{ title: "Operators", note, steps }] : []),
  ];
}

function treeLine(text: string): Step {
  const operator = text.length > LONGEST_TREE_LINE ? `${text.slice(0, LONGEST_TREE_LINE - 1)}…` : text;
  return { name: "", operator, where: "", outcome: "", tone: "plain", isTreeLine: true, work: null };
}

function stageFacts({ instances, runs }: FoldedStage, now: number): string[] {
  const skipped = instances.filter((stage) => stage.skipped !== null);
  const often = runs.length > 0 ? ` ${formatCount(skipped.length, "time")}` : "";
  const skips = skipped.slice(-1).map((stage) => `skipped${often}: ${SKIP_REASONS[stage.skipped ?? "shuffle"]}`);
  if (runs.length === 0) return skips;
  const bytes = (key: "shuffleReadBytes" | "shuffleWriteBytes" | "spillBytes", words: string): string[] => {
    const total = sumKnown(runs, ({ metrics }) => metrics?.[key]);
    return total ? [`${formatBytes(total)} ${words}`] : [];
  };
  const retries = sum(runs, (stage) => stage.retries);
  return [
    ...new Set(runs.map(({ state }) => state).filter((state) => state !== "succeeded")),
    formatCount(
      sum(runs, (stage) => stage.succeededTasks),
      "task",
    ),
    formatDuration(timeOf(runs, now)),
    ...bytes("shuffleReadBytes", "shuffle read"),
    ...bytes("shuffleWriteBytes", "shuffle write"),
    ...bytes("spillBytes", "spilled"),
    ...(retries > 0 ? [formatCount(retries, "retry", "retries")] : []),
    ...skips,
  ];
}

function stepsRun(view: DagView, { runs }: FoldedStage): Step[] {
  const uses = runs.flatMap((stage) => stage.rdds).sort((a, b) => a.rdd - b.rdd);
  return folded(uses, ({ rdd }) => view.foldKey(rdd)).flatMap((group) => {
    const rdds = group.flatMap(({ rdd }) => view.rdds.get(rdd) ?? []);
    if (rdds.length === 0) return [];
    const work = { records: sum(group, ({ records }) => records), ms: sum(group, ({ ms }) => ms) };
    const outcome = rdds[0].kind === "rdd" ? outcomeOf(group) : queryOutcomeOf(group);
    return { ...identify(rdds), ...outcome, work: group.some(({ computed }) => computed > 0) ? work : null };
  });
}

function outcomeOf(uses: readonly StageRdd[]): Pick<Step, "outcome" | "tone"> {
  const hits = sum(uses, (use) => use.hits);
  const again = sum(uses, (use) => use.recomputed);
  const fresh = sum(uses, (use) => use.computed) - again;
  const levelName = uses.findLast((use) => use.computed > 0 && use.levelName)?.levelName;
  const readLevel = uses.some((use) => use.hits > 0 && use.levelName === "automatic") ? "automatic" : null;
  const parts = [
    ...(fresh > 0 ? [`${formatCount(fresh)} computed`] : []),
    ...(again > 0 ? [`${formatCount(again)} computed again`] : []),
    ...(hits > 0 ? [`${formatCount(hits)} read from cache`] : []),
  ];
  return {
    outcome: (parts.join(", ") || "not needed") + describeLevel(levelName ?? readLevel),
    tone: again > 0 ? "wasted" : hits > 0 ? "saved" : "plain",
  };
}

/** A query computes a DataFrame as a whole only to cache it. */
function queryOutcomeOf(uses: readonly StageRdd[]): Pick<Step, "outcome" | "tone"> {
  const { tone } = outcomeOf(uses);
  const filled = uses.findLast(({ computed }) => computed > 0);
  if (filled)
    return { outcome: `computed${tone === "wasted" ? " again" : ""} for the cache (${filled.levelName})`, tone };
  return { outcome: uses.some(({ hits }) => hits > 0) ? "read from cache" : "", tone };
}

/** What an action on a DataFrame would do now. `tree` has the steps of its query. */
function explainQuery(frames: readonly RddStatus[], title: string, tree: readonly string[] | null): ExplainedJob {
  const cached = frames.filter(({ cachedPartitions }) => cachedPartitions > 0).map(({ label }) => label);
  const steps = folded(frames, (frame) => `${frame.origin} ${isMaterialized(frame)}`).map((group): Step => {
    const { levelName, cachedPartitions } = group[group.length - 1];
    const outcome =
      levelName === null ? "" : `${cachedPartitions > 0 ? "read from cache" : "to be cached"} (${levelName})`;
    return { ...identify(group), outcome, tone: cachedPartitions > 0 ? "saved" : "plain", work: null };
  });
  const plan = tree ? [{ title: "Operators", note: "each above its inputs", steps: tree.map(treeLine) }] : [];
  return {
    title,
    note: `would run a query${cached.length > 0 ? ` · ${cached.join(", ")} from cache` : ""}`,
    kind: "dataframe",
    stages: [{ title: "DataFrames", note: "", steps }, ...plan],
  };
}

/** What an action on the RDD `id` would do now. `action` is its name, where one has been called. */
export function explainPlan(
  prospects: Prospects,
  id: number,
  action: string | null,
  tree: readonly string[] | null,
): ExplainedJob {
  const { status } = prospects;
  const rdd = lookUp(status, id);
  const planned = plannedStages(status, rdd.id);
  const title = action ? `${rdd.label} → ${action}` : rdd.label;
  if (rdd.kind === "dataframe") {
    // The files of a Parquet source have a node of their own, which says no more than the DataFrame that reads them.
    const isFiles = (one: RddStatus): boolean =>
      one.kind === "dataframe" && one.operator === "parquet" && one.parents.length === 0;
    const frames = planned.flatMap(({ rdds }) => rdds.filter((one) => !isFiles(one))).sort((a, b) => a.id - b.id);
    return explainQuery(frames, title, tree);
  }
  const readers = new Map(
    planned.flatMap(({ rdds }) => rdds.flatMap((one) => one.parents.map(({ shuffle }) => [shuffle, one]))),
  );
  const readerOf = ({ shuffle }: PlannedStage): RddStatus | undefined =>
    shuffle === null ? undefined : readers.get(shuffle);
  const loops = groups(planned, (stage) => `${stage.rdds[0].origin} ${readerOf(stage)?.origin} ${stage.skipped}`);
  const stages = loops.map((repeats, index) => {
    const stage = repeats[repeats.length - 1];
    const tasks = sumKnown(repeats, ({ rdds }) => rdds[0].numPartitions);
    const rdds = repeats.flatMap((repeat) => repeat.rdds).sort((a, b) => a.id - b.id);
    return {
      title: `Step ${index + 1}${times(repeats)}: ${stage.rdds[0].name ?? stage.rdds[0].operator} → ${readerOf(stage)?.operator ?? action ?? "action"}`,
      note: stage.skipped ? `skipped: ${SKIP_REASONS.shuffle}` : tasks === null ? "" : formatCount(tasks, "task"),
      steps: stage.skipped ? [] : stepsPlanned(rdds),
    };
  });
  const skipped = planned.filter((stage) => stage.skipped).length;
  const needed = planned.flatMap((stage) => (stage.skipped ? [] : stage.rdds));
  const cached = new Set(needed.filter((one) => one.cachedPartitions > 0));
  const facts = [
    `would run ${formatCount(planned.length - skipped, "stage")}${skipped > 0 ? ` and skip ${formatCount(skipped)}` : ""}`,
    cached.size > 0
      ? `${formatCount(
          sum([...cached], (one) => one.cachedPartitions),
          "partition",
        )} from cache`
      : "nothing from cache",
  ];
  return { title, note: facts.join(" · "), kind: "rdd", reuse: describeProspects(prospects, needed), stages };
}

function stepsPlanned(rdds: readonly RddStatus[]): Step[] {
  return folded(rdds, (rdd) => `${rdd.origin} ${isMaterialized(rdd)}`).map((group) => {
    const rdd = group[group.length - 1];
    const tone = rdd.cachedPartitions > 0 || isMaterialized(rdd) ? "saved" : "plain";
    return { ...identify(group), outcome: prospectOf(rdd), tone, work: null };
  });
}

function prospectOf({ levelName, cachedPartitions, numPartitions, checkpoint }: RddStatus): string {
  const missing = numPartitions === null ? "all" : formatCount(numPartitions - cachedPartitions);
  const origin = checkpoint?.done ? "read from checkpoint" : "to compute";
  const parts = [
    ...(cachedPartitions > 0 ? [`${formatCount(cachedPartitions)} read from cache`] : []),
    ...(cachedPartitions !== numPartitions || numPartitions === 0 ? [`${missing} ${origin}`] : []),
    ...(checkpoint && !checkpoint.done ? ["then checkpointed"] : []),
  ];
  return parts.join(", ") + describeLevel(levelName);
}

function describeLevel(levelName: string | null): string {
  if (levelName === null) return "";
  return levelName === "automatic" ? " (cached automatically)" : ` (${levelName})`;
}
