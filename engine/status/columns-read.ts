// Which columns of its Parquet sources a job uses, as far as its functions show.

import type { EventOf } from "../plan/events.js";
import { fieldsUsed, passingUses } from "../plan/fields-used.js";
import type { Action } from "../plan/operators.js";
import type { Dependency, Plan, PlanNode } from "../plan/plan.js";

type Use = Pick<EventOf<"columnsRead">, "used" | "isWhole">;

const WHOLE_ROWS: Use = { used: null, isWhole: false };

/** A look at the first few rows, or a count that fills a cache, says nothing of what the work needs, and gives no event. */
export function columnsRead(plan: Plan, root: number, action: Action): EventOf<"columnsRead">[] {
  const nodes = [...plan.values()];
  if ((action.kind === "collect" && action.limit !== undefined) || !nodes.some(parquetColumns)) return [];
  const reads = action.kind === "count" ? [] : action.kind === "fold" ? action.reads : undefined;
  const uses = new Map<number, Use>([[root, { used: reads ?? null, isWhole: false }]]);
  // Children come first, so each use is complete when its node is reached.
  const events = nodes
    .sort((a, b) => b.id - a.id)
    .flatMap((node) => {
      const { used, isWhole } = uses.get(node.id) ?? WHOLE_ROWS;
      const own = { used, isWhole: isWhole || isPersisted(node) };
      for (const input of node.dependencies)
        uses.set(input.rdd, together(useOfInput(node, input, own), uses.get(input.rdd)));
      const columns = parquetColumns(node);
      return columns ? { type: "columnsRead" as const, rdd: node.id, columns, ...own } : [];
    });
  const onlyFills = nodes.some((node) => isPersisted(node) && uses.get(node.id)?.used?.length === 0);
  return onlyFills ? [] : events;
}

function isPersisted({ level }: PlanNode): boolean {
  return level !== null && !level.automatic;
}

function parquetColumns(node: PlanNode): string[] | undefined {
  const split = node.kind === "source" ? node.splits[0]?.[0] : undefined;
  return split?.format === "parquet" ? split.columns.map(({ name }) => name) : undefined;
}

/** `own` is the use of the node's own records. */
function useOfInput(node: PlanNode, { shuffle }: Dependency, own: Use): Use {
  const operator = node.kind === "pipe" ? node.operator : undefined;
  if (operator?.kind === "step" && !shuffle) {
    const isWhole = own.isWhole && passingUses([operator.step]).length > 0;
    return { used: fieldsUsed([operator.step], own.used ?? undefined), isWhole };
  }
  const isRepartition = operator?.kind === "concat" && shuffle?.placement.kind === "roundRobin";
  const isSample = operator?.kind === "sample" && operator.sampling.kind !== "byKey";
  const passesRowsOn = isRepartition || isSample || node.kind === "union" || node.kind === "coalesce";
  return passesRowsOn ? { used: own.used, isWhole: true } : WHOLE_ROWS;
}

/** The use of rows that have two readers. */
export function together(one: Use, other: Use | undefined): Use {
  if (!other) return one;
  const used = one.used && other.used && [...new Set([...one.used, ...other.used])];
  return { used, isWhole: one.isWhole || other.isWhole };
}
