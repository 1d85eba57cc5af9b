// DuckDB's profile of a statement, as the operators that `%%explain` shows.

import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import type { QueryOperator } from "../../plan/events.js";
import { CHUNKS_FUNCTION } from "./messages.js";

interface ProfileNode {
  readonly type: string;
  /** In seconds, over all threads. */
  readonly timing: number;
  readonly intermediate_rows: number;
  readonly extra_info: Readonly<Record<string, unknown>>;
  readonly children?: readonly ProfileNode[];
}

/** The others are DuckDB's own names, in lower case. */
const NAMES: Readonly<Record<string, string>> = {
  PROJECTION: "Project",
  TABLE_SCAN: "Scan",
  COLUMN_DATA_SCAN: "Values",
  HASH_GROUP_BY: "Aggregate by key",
  PERFECT_HASH_GROUP_BY: "Aggregate by key",
  UNGROUPED_AGGREGATE: "Aggregate",
  ORDER_BY: "Sort",
  TOP_N: "Sort and limit",
  STREAMING_LIMIT: "Limit",
  CREATE_TABLE_AS: "Store",
  BATCH_CREATE_TABLE_AS: "Store",
  COPY_TO_FILE: "Write",
  BATCH_COPY_TO_FILE: "Write",
};

/** Reads the file and removes it. DuckDB writes none for a query that it answers while planning it. */
export function takeProfile(file: string): QueryOperator[] {
  if (!existsSync(file)) return [];
  const { operator = [] } = JSON.parse(readFileSync(file, "utf8")) as { operator?: ProfileNode[] };
  rmSync(file);
  return operator.flatMap((node) => operatorsOf(node, 0));
}

function operatorsOf(node: ProfileNode, depth: number): QueryOperator[] {
  const { type, timing, intermediate_rows, children = [] } = node;
  // DuckDB puts a projection that only picks columns between most steps.
  const saysNothing = type === "RESULT_COLLECTOR" || type === "EXECUTE" || (type === "PROJECTION" && timing < 0.001);
  if (saysNothing) return children.flatMap((child) => operatorsOf(child, depth));
  const name = NAMES[type] ?? type[0] + type.slice(1).toLowerCase().replaceAll("_", " ");
  // These give one row, with a count.
  const rows = name === "Store" || name === "Write" ? null : intermediate_rows;
  const own = { name, detail: detailOf(node), depth, rows, ms: 1000 * timing };
  return [own, ...children.flatMap((child) => operatorsOf(child, depth + 1))];
}

/** Leaves out expressions, since they are those of the translated query. */
function detailOf({ extra_info: info }: ProfileNode): string | null {
  const text = (key: string): string => String(info[key] ?? "");
  const files = Number(info["Total Files Read"] ?? 1);
  const file = files === 1 ? basename(text("Filename(s)")) : `${files} files`;
  const table = text("Function").toLowerCase().replace(CHUNKS_FUNCTION, "rows from JavaScript");
  const subject = text("Join Type").toLowerCase() || text("Table") || file || table;
  return subject ? subject + (info.Filters ? ", filtered" : "") : null;
}
