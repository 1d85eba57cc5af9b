// A flow as nodes and edges, in a number that can be read.

import {
  formatCount,
  formatDuration,
  formatSite,
  groupBy,
  groups,
  type RddStatus,
  type StageRdd,
  sum,
} from "../../../engine/host.js";
import type { Tip } from "../drawing.js";
import { listOf } from "../list.js";
import { commonName, type DagView, type Flow, type FoldedStage, times } from "./flow.js";

/** An RDD with its repeats in a loop, or the RDDs of a stage that there is no room for. */
export interface GraphNode {
  readonly id: string;
  readonly kind: "plain" | "persisted" | "checkpointed" | "elided";
  readonly title: string;
  readonly subtitle: string;
  /** What the cache did for it, or failed to do. */
  readonly remarks: readonly { readonly text: string; readonly warn: boolean }[];
  readonly tip: Tip;
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
}

export interface Cluster {
  readonly stage: FoldedStage;
  /** Parents first. */
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  /** A repeat of the stage reads the shuffle of an earlier one. */
  readonly feedsItself: boolean;
}

export interface Graph {
  readonly clusters: readonly Cluster[];
  readonly shuffles: readonly GraphEdge[];
  /** How many earlier stages there was no room for. */
  readonly elidedStages: number;
}

const NODES_PER_VIEW = 96;
const NODES_PER_FLOW = 48;
const MIN_NODES_PER_STAGE = 3;
const MAX_NAMES = 12;

export function graphOf(view: DagView, flow: Flow): Graph {
  const budget = Math.min(NODES_PER_FLOW, Math.max(12, NODES_PER_VIEW / view.flows.length));
  const stages = flow.stages.slice(-Math.floor(budget / MIN_NODES_PER_STAGE));
  const folded = stages.map((stage) =>
    groupBy(
      stage.instances.flatMap(({ rdds }) => rdds),
      (use) => view.foldKey(use.rdd),
    ),
  );
  let limit = Math.floor(budget);
  while (sum(folded, (uses) => Math.min(uses.size, limit)) > budget) limit--;

  const nodeIds = folded.map((uses, index) => nodeIdsOf(view, uses, limit, index));
  const clusters = stages.map((stage, index) => {
    const ids = nodeIds[index];
    const uses = [...folded[index].values()].flat().sort((a, b) => a.rdd - b.rdd);
    const nodes = [...groupBy(uses, (use) => ids.get(use.rdd) ?? "")].map(([id, some]) => nodeOf(view, flow, id, some));
    const edges = [...ids].flatMap(([rdd, to]) =>
      (view.rdds.get(rdd)?.parents ?? []).map((parent) => ({
        from: parent.shuffle === null ? ids.get(parent.rdd) : undefined,
        to,
      })),
    );
    const own = new Set(stage.instances.map(({ id }) => id));
    const feedsItself = stage.instances.some(({ parents }) => parents.some((id) => own.has(id)));
    return { stage, nodes, edges: distinct(edges), feedsItself };
  });
  return { clusters, shuffles: shufflesOf(view, stages, nodeIds), elidedStages: flow.stages.length - stages.length };
}

/** The node of each RDD. Beyond `limit`, the RDDs that say least share one. */
function nodeIdsOf(view: DagView, uses: Map<string, StageRdd[]>, limit: number, stage: number): Map<number, string> {
  const weight = (some: StageRdd[], index: number): number => {
    const rdd = view.rdds.get(some[0].rdd);
    if (index === 0) return 4;
    if (some[0].levelName || rdd?.checkpoint) return 3;
    if (rdd?.parents.every((parent) => parent.shuffle !== null)) return 2;
    return rdd?.name ? 1 : 0;
  };
  const ranked = [...uses.values()].map((some, index) => ({ some, weight: weight(some, index) }));
  ranked.sort((a, b) => b.weight - a.weight);
  return new Map(
    ranked.flatMap(({ some }, rank) => {
      const id = `${stage}:${uses.size > limit && rank >= limit - 1 ? "elided" : rank}`;
      return some.map((use) => [use.rdd, id] as const);
    }),
  );
}

function shufflesOf(
  view: DagView,
  stages: readonly FoldedStage[],
  nodeIds: readonly Map<number, string>[],
): GraphEdge[] {
  const placed = stages.flatMap(({ instances }, index) => instances.map((stage) => ({ stage, ids: nodeIds[index] })));
  const byId = new Map(placed.map((entry) => [entry.stage.id, entry]));
  const edges = placed.flatMap(({ stage, ids }) =>
    stage.parents.flatMap((id) => {
      const parent = byId.get(id);
      if (!parent) return [];
      const reads = ({ rdd }: StageRdd): boolean =>
        view.rdds.get(rdd)?.parents.some(({ shuffle }) => shuffle === parent.stage.shuffle) === true;
      const reader = stage.rdds.find(reads);
      // Behind a whole cache, the RDD that reads the shuffle is no part of the stage, and the cache stands in.
      const target = reader ?? stage.rdds.findLast((use) => use.levelName !== null) ?? stage.rdds.at(-1);
      return { from: parent.ids.get(parent.stage.rdds[0]?.rdd), to: target && ids.get(target.rdd), exact: !!reader };
    }),
  );
  const read = new Set(edges.filter(({ exact }) => exact).map(({ from }) => from));
  return distinct(edges.filter(({ from, exact }) => exact || !read.has(from)));
}

function distinct(edges: readonly Partial<GraphEdge>[]): GraphEdge[] {
  const whole = edges.flatMap(({ from, to }) => (from && to && from !== to ? { from, to } : []));
  return groups(whole, ({ from, to }) => `${from} ${to}`).map(([edge]) => edge);
}

function nodeOf(view: DagView, flow: Flow, id: string, uses: readonly StageRdd[]): GraphNode {
  const rdds = [...new Set(uses.map((use) => use.rdd))].flatMap((rdd) => view.rdds.get(rdd) ?? []);
  const rdd = rdds.findLast((one) => one.name !== null) ?? rdds.at(-1);
  if (!rdd || id.endsWith("elided")) {
    const title = formatCount(new Set(uses.map((use) => use.rdd)).size, "more RDD");
    const subtitle = listOf([...new Set(rdds.map((one) => one.name ?? one.operator))], MAX_NAMES);
    return { id, kind: "elided", title, subtitle, remarks: [], tip: { title, Including: subtitle } };
  }
  const name = commonName(rdds);
  const level = uses.findLast((use) => use.levelName !== null)?.levelName;
  const checkpoint = rdds.findLast((one) => one.checkpoint)?.checkpoint;
  const tip: Tip = { title: rdd.label, Operator: rdd.operator, Defined: formatSite(rdd.site) };
  if (rdd.detail) tip.Reads = rdd.detail;
  tip.Partitions = formatCount(rdd.numPartitions);
  if (level) tip.Level = level;
  if (uses.some((use) => use.computed > 0)) {
    tip.Records = formatCount(sum(uses, (use) => use.records));
    tip["Own task time"] = formatDuration(sum(uses, (use) => use.ms));
  }
  const remarks = flow.jobs.length > 0 ? pastRemarks(uses) : presentRemarks(rdd);
  if (checkpoint) {
    remarks.push({
      text: `${checkpoint.done ? "checkpointed" : "to be checkpointed"}${checkpoint.local ? " locally" : ""}`,
      warn: false,
    });
  }
  return {
    id,
    kind: checkpoint ? "checkpointed" : level ? "persisted" : "plain",
    title: `${name ?? rdd.operator}${times(rdds)}`,
    subtitle: `${name === null ? "" : `${rdd.operator} · `}${formatSite(rdd.site)}`,
    remarks,
    tip,
  };
}

function pastRemarks(uses: readonly StageRdd[]): { text: string; warn: boolean }[] {
  const hits = sum(uses, (use) => use.hits);
  const again = sum(uses, (use) => use.recomputed);
  const missed = sum(uses, (use) => (use.levelName ? use.computed : 0));
  const remarks = [];
  if (uses.some((use) => use.levelName !== null)) {
    const counts = [hits > 0 && formatCount(hits, "hit"), missed > 0 && formatCount(missed, "miss", "misses")];
    const isAutomatic = uses.some((use) => use.levelName === "automatic");
    const [noun, unused] = isAutomatic ? ["auto cache", "auto-cached"] : ["cache", "persisted"];
    remarks.push({
      text: hits + missed > 0 ? `${noun}: ${counts.filter(Boolean).join(", ")}` : unused,
      warn: false,
    });
  }
  if (again > 0) remarks.push({ text: `${formatCount(again, "partition")} recomputed`, warn: true });
  return remarks;
}

function presentRemarks({ levelName, cachedPartitions, numPartitions }: RddStatus): { text: string; warn: boolean }[] {
  if (levelName === null) return [];
  if (levelName === "automatic") return [{ text: `${cachedPartitions} of ${numPartitions} auto-cached`, warn: false }];
  const text = cachedPartitions === 0 ? "persisted, nothing cached" : `${cachedPartitions} of ${numPartitions} cached`;
  return [{ text, warn: false }];
}
