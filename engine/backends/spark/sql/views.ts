// The Spark SQL text of a job, with a temporary view for each of its scans.

import { type Plan, printPlan } from "../../../sql/index.js";
import { type DataType, sparkLiteral, typeDdl } from "../../../sql/types/index.js";
import { groups } from "../../../util/collections.js";
import type { Chunk } from "../../rows/chunk.js";
import {
  type ChunkScan,
  numberedPlans,
  type ParquetScan,
  type ScannedFile,
  type SqlJob,
  withoutColumns,
} from "../../sql-backend.js";
import type { View } from "./messages.js";

export interface Statement {
  /** Its columns are named c0, c1 and so on. */
  readonly text: string;
  readonly views: readonly View[];
  /** The chunks that the driver holds for those views. */
  readonly parts: readonly Chunk[];
}

let lastView = 0;

export function statementOf(job: SqlJob): Statement {
  const { plan, scans } = job;
  const views: View[] = [];
  const parts: Chunk[] = [];

  const fromChunks = ({ chunks, ranges }: ChunkScan, types: readonly DataType[]): string => {
    const name = `kindling_${++lastView}`;
    const schema = types.map((type, i) => `c${i} ${typeDdl(type)}`).join(", ");
    const firstPart = parts.length;
    for (const chunk of chunks) parts.push(chunk);
    views.push({ name, schema, firstPart, endPart: parts.length, ranges });
    return name;
  };

  // Each folder has a view, whose values are constants that Spark's filters can rule it out by.
  const fromFiles = ({ files }: ParquetScan, types: readonly DataType[]): string => {
    if (files.length === 0) return `(SELECT ${types.map(nullOf).join(", ")} WHERE FALSE)`;
    const selects = groups(files, (file) => JSON.stringify(file.columns)).flatMap((alike) =>
      groups(alike, (file) => folderLiterals(file, types).join()).map((folder, index) => {
        const name = `kindling_${++lastView}`;
        views.push({ name, paths: folder.map(({ path }) => asPattern(path)), likeLast: index > 0 });
        return `SELECT ${columnsOf(folder[0], types).join(", ")} FROM ${name}`;
      }),
    );
    return `(${selects.join(" UNION ALL ")})`;
  };

  const source = (scanned: Plan): string | undefined => {
    const scan = scans.get(scanned);
    if (scan?.kind === "cache") return scan.lease.table(scan.numbered);
    const types = scanned.output.map(({ type }) => type);
    if (scan?.kind === "chunks" && types.length === 0) return withoutColumns(scan);
    return scan && (scan.kind === "parquet" ? fromFiles(scan, types) : fromChunks(scan, types));
  };
  return { text: printPlan(plan, { dialect: "spark", source, numbered: numberedPlans(job) }), views, parts };
}

const nullOf = (type: DataType): string => sparkLiteral({ type, value: null });

function folderLiterals({ columns, folderValues }: ScannedFile, types: readonly DataType[]): string[] {
  return folderValues.map((value, i) => sparkLiteral({ type: types[columns.length + i], value }));
}

function columnsOf(file: ScannedFile, types: readonly DataType[]): string[] {
  const stored = file.columns.map((column, i) =>
    column ? `CAST(c${column.position} AS ${typeDdl(types[i])})` : nullOf(types[i]),
  );
  return [...stored, ...folderLiterals(file, types)];
}

/** Spark takes every path for a pattern. */
function asPattern(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, "\\$&");
}
