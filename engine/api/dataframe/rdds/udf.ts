// Functions of the user's in a query. The engine computes the rows below them, executors add a column for each call,
// and the query goes on from those rows. So such a function is a closure like any that an RDD is given.

import { randomUUID } from "node:crypto";
import { inspect, types } from "node:util";
import type { Chunk } from "../../../backends/rows/chunk.js";
import type { Scan } from "../../../backends/sql-backend.js";
import { callSite } from "../../../closure/call-site.js";
import { capture } from "../../../closure/capture.js";
import type { Captured } from "../../../closure/closure.js";
import { standFor } from "../../../closure/signature.js";
import type { CapturedUdf } from "../../../driver/sql/source.js";
import { type StagedRows, Staging } from "../../../driver/sql/staging.js";
import { reviewVersions } from "../../../driver/versions.js";
import type { ActionCall } from "../../../lineage/context.js";
import type { Lineage } from "../../../lineage/lineage.js";
import { makePlan, type Udf, type UdfPlan } from "../../../sql/index.js";
import { parseType } from "../../../sql/types/index.js";
import { RDD } from "../../rdd/rdd.js";
import { pipe } from "../../rdd/transformations/lowering.js";
import { Column, columnOf } from "../column.js";
import { nodeOfPlan } from "../frame.js";
import type { UserDefinedFunction } from "../functions.js";
import type { SessionState } from "../session-state.js";
import { chunkScan, stageChunks } from "./from-records.js";
import { callFunction, chunksOf, type FunctionCall, type FunctionWork } from "./tasks.js";
import { type QuerySlice, slicesOf } from "./to-rdd.js";

const definitions = new WeakMap<object, CapturedUdf>();

/**
 * Captures the function now, as an RDD's operator would.
 * @internal
 */
export function defineUdf(given: unknown, returnType: string, name?: string): { udf: Udf; call: UserDefinedFunction } {
  if (typeof given !== "function") throw new TypeError(`udf needs a function, not ${inspect(given, { depth: 0 })}`);
  if (types.isAsyncFunction(given)) {
    throw new TypeError("udf does not wait for promises. Use df.rdd.mapPartitions, whose function may be async.");
  }
  const fn = given as (...values: unknown[]) => unknown;
  const defined = definitions.get(fn);
  const udf: CapturedUdf = {
    id: randomUUID(),
    name: name ?? (fn.name || "UDF"),
    type: defined?.type ?? parseType(returnType),
    captured: defined?.captured ?? capture((works: Iterable<FunctionWork>) => callFunction(works, fn), "udf"),
    site: defined?.site ?? callSite(),
  };
  const call: UserDefinedFunction = (...columns) => {
    const args = columns.map(columnOf);
    return new Column((settings) => ({ kind: "udf", udf, args: args.map((arg) => arg.build(settings)) }));
  };
  definitions.set(call, udf);
  standFor(call, udf.captured.closure);
  return { udf, call };
}

/** `spark.udf` */
export class UdfRegistration {
  readonly #session: SessionState;

  /** @internal */
  constructor(session: SessionState) {
    this.#session = session;
  }

  /**
   * Gives a function, or what `F.udf` made of one, a name in SQL.
   * @example spark.udf.register("miles", (km: number) => km / 1.609, "double")
   */
  register(name: string, fn: (...values: never[]) => unknown, returnType = "string"): UserDefinedFunction {
    const { udf, call } = defineUdf(fn, returnType, name);
    this.#session.udfs.set(name.toLowerCase(), udf);
    return call;
  }
}

/**
 * Supplies the rows of the plans that call the user's functions.
 * @internal
 */
export class FunctionCalls {
  readonly #staged = new WeakMap<UdfPlan, { node: Lineage; staging: Staging }>();

  constructor(private readonly session: SessionState) {}

  async scan(plan: UdfPlan, call: ActionCall, limit: number | undefined): Promise<Scan> {
    const { session } = this;
    let kept = this.#staged.get(plan);
    // A DataFrame below the plan may have been persisted since.
    const parents = new Set(kept?.node.recipe.edges.map(({ parent }) => parent));
    if (!kept || session.queries.cached.parentsOf(plan).some((parent) => !parents.has(parent))) {
      const node = nodeOfPlan(session, "udf", plan);
      kept = {
        node,
        staging: new Staging(session.queries, node, () => session.queries.fingerprints(node.site).computed(plan)),
      };
      this.#staged.set(plan, kept);
    }
    const { node, staging } = kept;
    reviewVersions(session.driver, node);
    const stage = (): Promise<StagedRows> => this.#stage(plan, node, call, limit);
    return chunkScan(await (limit === undefined ? staging.obtain(stage) : stage()));
  }

  #stage(plan: UdfPlan, node: Lineage, action: ActionCall, limit: number | undefined): Promise<StagedRows> {
    const { session } = this;
    const [all] = plan.inputs;
    const input = limit === undefined ? all : makePlan({ kind: "limit", count: limit, offset: 0 }, [all], all.output);
    const calls = plan.calls.map(({ udf, args }): FunctionCall => {
      const typed = args.map((position) => ({ position, type: all.output[position].type }));
      return { name: udf.name, type: udf.type, args: typed, timeZone: session.conf.timeZone };
    });
    const step = <T>(parent: Lineage, captured: Captured, internal?: true): RDD<T> => {
      const operator = { kind: "mapPartitions", fn: captured.closure.id, withIndex: false } as const;
      const extras = { shipped: [captured], site: action.site, internal };
      return RDD.of(session.context, pipe("udf", [{ parent }], operator, extras));
    };
    function* begin(slices: Iterable<QuerySlice>): Generator<FunctionWork> {
      for (const chunk of chunksOf(slices)) yield { chunk, calls };
    }
    function* finish(works: Iterable<FunctionWork>): Generator<Chunk> {
      for (const work of works) yield work.chunk;
    }
    let works = step(slicesOf(session, node, () => input).lineage, capture(begin, "udf"), true);
    for (const { udf } of plan.calls) works = step(works.lineage, (udf as CapturedUdf).captured);
    return stageChunks(session, step<Chunk>(works.lineage, capture(finish, "udf"), true), action);
  }
}
