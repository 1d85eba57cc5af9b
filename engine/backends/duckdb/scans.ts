// The DuckDB text that reads each kind of scan.

import { type Plan, printPlan } from "../../sql/index.js";
import {
  type DataType,
  duckLiteral,
  duckNull,
  duckString,
  duckType,
  fromWallClock,
  raise,
} from "../../sql/types/index.js";
import { groups } from "../../util/collections.js";
import {
  numberedPlans,
  type ParquetScan,
  type ScannedFile,
  type SqlJob,
  type StoredColumn,
  withoutColumns,
} from "../sql-backend.js";
import { CHUNKS_FUNCTION, type ChunkInput, type Statement } from "./messages.js";

/** A name that no file's own column is likely to have. */
const FILE_COLUMN = "__kindling_file";

/** In microseconds. DuckDB misreads an INT96 whose day is negative, as Spark's is for the most distant years too. */
const JULIAN_DAY_ZERO = -2_440_588n * 86_400_000_000n;

let lastInputId = 0;

/** The job's query, whose columns are named c0, c1 and so on. */
export function statementOf(job: SqlJob): Statement {
  const { plan, scans } = job;
  const inputs = new Map<Plan, ChunkInput>();
  const source = (scanned: Plan): string | undefined => {
    const scan = scans.get(scanned);
    if (!scan) return undefined;
    if (scan.kind === "cache") return scan.lease.table(scan.numbered);
    const types = scanned.output.map(({ type }) => type);
    if (scan.kind === "parquet") return parquetText(scan, types);
    if (types.length === 0) return withoutColumns(scan);
    const input = inputs.get(scanned) ?? { ...scan, id: ++lastInputId, types: types.map(duckType) };
    inputs.set(scanned, input);
    return `${CHUNKS_FUNCTION}(${input.id})`;
  };
  const sql = printPlan(plan, { dialect: "duckdb", source, numbered: numberedPlans(job) });
  return { sql, inputs: [...inputs.values()] };
}

function parquetText({ files }: ParquetScan, types: readonly DataType[]): string {
  if (files.length === 0) return `(SELECT ${types.map(duckNull).join(", ")} WHERE FALSE)`;
  const alike = groups(files, (file) => JSON.stringify(file.columns));
  return `(${alike.map((group) => selectFromFiles(group, types)).join(" UNION ALL ")})`;
}

/** `files` store their columns alike. */
function selectFromFiles(files: readonly ScannedFile[], types: readonly DataType[]): string {
  const { columns } = files[0];
  const paths = files.map(({ path }) => path);
  const stored = columns.map((column, i) => (column ? storedText(column, types[i]) : duckNull(types[i])));
  // A filter on such a column depends on the file's name alone, and so DuckDB opens only the files that pass it.
  const fromFolders = types.slice(columns.length).map((element, i) => {
    const values = duckLiteral({ type: { kind: "array", element }, value: files.map((file) => file.folderValues[i]) });
    return `list_extract(${values}, list_position([${paths.map(duckString).join(", ")}], ${FILE_COLUMN}))`;
  });

  const options = ["hive_partitioning = false", ...(fromFolders.length > 0 ? [`filename = '${FILE_COLUMN}'`] : [])];
  const table = `read_parquet([${paths.map(pathText).join(", ")}], ${options.join(", ")})`;
  const width = Math.max(0, ...columns.map((column) => column?.position ?? 0)) + 1;
  const names = Array.from({ length: width }, (_, position) => `__stored${position}`);
  return `SELECT ${[...stored, ...fromFolders].join(", ")} FROM ${table} AS files(${names.join(", ")})`;
}

function storedText({ position, type: stored }: StoredColumn, type: DataType): string {
  const column = `__stored${position}`;
  // DuckDB takes Spark's old INT96 form for a time on a clock, and its own cast from that is slow.
  const isNanos = stored.kind === "timestamp" && stored.unit === "NANOS";
  if (isNanos && type.kind === "timestamp") {
    const refusal = raise(
      "DATETIME_OVERFLOW",
      "An INT96 timestamp is outside the years that can be read. Use sc.parquet.",
    );
    return `CASE WHEN epoch_us(${column}) < ${JULIAN_DAY_ZERO} THEN ${refusal} ELSE ${fromWallClock(column, "UTC")} END`;
  }
  if (stored.kind === "variant") return `CAST(CAST(${column} AS JSON) AS VARCHAR)`;
  return `CAST(${column} AS ${duckType(type)})`;
}

/** DuckDB takes every path for a pattern. */
export function pathText(path: string): string {
  return duckString(path.replace(/[*?[]/g, "[$&]"));
}
