import type { Scan } from "../../backends/sql-backend.js";
import type { CallSite, Captured } from "../../closure/closure.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Fingerprint } from "../../lineage/fingerprint/index.js";
import type { Lineage } from "../../lineage/lineage.js";
import { childrenOf, type Plan, type Relation, type Udf } from "../../sql/index.js";

/** What stands behind each relation of a plan: files, an RDD, or rows that the driver holds. */
export interface RowSource extends Relation {
  /** For `explain`, such as `parquet flights.parquet`. */
  readonly description: string;
  /** The lineage that follows its files, if it has any. A job reviews that before it calls `scan`. */
  readonly parents: readonly Lineage[];
  /** Executors write its rows to files, which the engine reads whole in each query. */
  readonly isStaged?: true;
  /** Of the rows that it would give now. Its files have been reviewed. */
  fingerprint(): Fingerprint;
  /** Runs any job that must come first. */
  scan(call: ActionCall): Promise<Scan> | Scan;
  /** Throws if the rows of `scan` have changed since it was made, when a query may have mixed two versions. */
  verify?(scan: Scan): void;
}

/** What stands behind each function of the user's in a plan. */
export interface CapturedUdf extends Udf {
  /** A function from one partition's work to the same with one more column. */
  readonly captured: Captured;
  readonly site: CallSite;
}

export function sourceOf(plan: Plan): RowSource | undefined {
  return plan.kind === "relation" ? (plan.relation as RowSource) : undefined;
}

/** A plan and all those below it, each once, without going past the plans that `stopAt` accepts. */
export function plansIn(root: Plan, stopAt: (plan: Plan) => boolean = () => false): Plan[] {
  const found = new Set([root]);
  for (const plan of found) if (!stopAt(plan)) for (const child of childrenOf(plan)) found.add(child);
  return [...found];
}
