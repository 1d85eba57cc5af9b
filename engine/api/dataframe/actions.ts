// The actions that bring rows to the driver.

import { type Chunk, rowCountOf } from "../../backends/rows/chunk.js";
import { decodeExactRows, decodeRows, type Rounding } from "../../backends/rows/decode.js";
import type { ActionCall } from "../../lineage/context.js";
import { call as callExpression, type Plan, type Query } from "../../sql/index.js";
import type { Value } from "../../sql/types/index.js";
import { concatenate } from "../../util/concatenate.js";
import { checkCount } from "../rdd/checks.js";
import type { Frame } from "./frame.js";
import { literalOf } from "./literals.js";

const ROUNDINGS: Readonly<Record<Rounding, string>> = {
  decimal: "more digits than a number holds, so rows have the nearest number",
  timestamp: "microseconds, and a Date holds only milliseconds",
};

/** Gives a function that makes rows of a chunk, and says once for each column if that rounds its values. */
function rowReader<R>(frame: Frame, { output }: Plan): (chunk: Chunk) => R[] {
  const told = new Set<string>();
  const rounded = (column: string, what: Rounding): void => {
    if (told.has(column)) return;
    told.add(column);
    frame.session.driver.notice(`Column "${column}" has ${ROUNDINGS[what]}. Cast it to string for every digit.`);
  };
  return (chunk) => decodeRows(chunk, output, rounded) as R[];
}

export function limited(input: Query, rows: number | undefined): Query {
  if (rows === undefined) return input;
  return { kind: "limit", input, count: literalOf(Math.min(checkCount("The number of rows", rows), 2 ** 31 - 1)) };
}

export async function rowsOfPlan<R>(frame: Frame, plan: Plan, call: ActionCall): Promise<R[]> {
  const request = { lineage: frame.lineage, plan, call };
  return concatenate(await frame.session.queries.collect(request, rowReader<R>(frame, plan)));
}

/** The rows of a plan over `frame`, as arrays of exact values. */
export async function exactRowsOfPlan(frame: Frame, plan: Plan, call: ActionCall): Promise<Value[][]> {
  const request = { lineage: frame.lineage, plan, call };
  return concatenate(await frame.session.queries.collect(request, (chunk) => decodeExactRows(chunk, plan.output)));
}

export async function collect<R>(frame: Frame, action: string, limit?: number): Promise<R[]> {
  const call = await frame.begin(action);
  const plan = frame.planOf((input) => limited(input, limit));
  return rowsOfPlan(frame, plan, call);
}

export async function count(frame: Frame, action = "count", limit?: number): Promise<number> {
  const call = await frame.begin(action);
  const items = [callExpression("count", { kind: "star" })];
  const plan = frame.planOf((input) => ({ kind: "select", input: limited(input, limit), items }));
  const [[rows]] = await exactRowsOfPlan(frame, plan, call);
  return Number(rows);
}

export async function tail<R>(frame: Frame, wanted: number): Promise<R[]> {
  checkCount("The number of rows", wanted);
  const call = await frame.begin("tail");
  const { plan, lineage } = frame;
  const chunks = await frame.session.queries.run({ lineage, plan, call }, async (backend, job) => {
    const last: Chunk[] = [];
    let rows = 0;
    for await (const chunk of backend.rows(job)) {
      last.push(chunk);
      rows += rowCountOf(chunk);
      while (last.length > 0 && rows - rowCountOf(last[0]) >= wanted) rows -= rowCountOf(last.shift() as Chunk);
    }
    return last;
  });
  const rows = concatenate(chunks.map(rowReader<R>(frame, plan)));
  return rows.slice(Math.max(0, rows.length - wanted));
}

export async function* iterate<R>(frame: Frame): AsyncGenerator<R> {
  const call = await frame.begin("toLocalIterator");
  const { plan, lineage } = frame;
  const read = rowReader<R>(frame, plan);
  for await (const chunk of frame.session.queries.stream({ lineage, plan, call })) yield* read(chunk);
}
