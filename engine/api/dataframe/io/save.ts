// Saves of a DataFrame. The engine writes Parquet itself, and executors write text as an RDD's saves do.

import { decodeRows } from "../../../backends/rows/decode.js";
import type { ParquetOutput } from "../../../backends/sql-backend.js";
import { saveLineage } from "../../../driver/file-output.js";
import type { SaveFormat } from "../../../io/options.js";
import { commitOutput } from "../../../io/output/commit.js";
import type { ActionCall } from "../../../lineage/context.js";
import { alias, call as callOf, type Expression, type Plan } from "../../../sql/index.js";
import * as sql from "../../../sql/types/index.js";
import type { Frame } from "../frame.js";
import { literalOf } from "../literals.js";
import { mapToLists } from "../rdds/lists.js";
import { chunksOf } from "../rdds/tasks.js";
import { slicesOf } from "../rdds/to-rdd.js";
import { appendOutput } from "./append.js";
import { partitionColumnOf } from "./folder-columns.js";
import { footerMetadata } from "./parquet-types.js";
import { checkHasColumns } from "./records.js";
import { jsonRecords } from "./text-cells.js";

export type SaveMode = "error" | "overwrite" | "append" | "ignore";

export interface Destination {
  readonly path: string;
  readonly mode: SaveMode;
  readonly partitionBy: readonly string[];
}

export type TextFormat =
  Extract<SaveFormat, { kind: "csv" | "jsonLines" }> | { readonly kind: "text"; readonly options?: object };

export const COMPRESSIONS = ["snappy", "gzip", "zstd", "lz4_raw", "uncompressed", "none"] as const;

/**
 * The columns of a save, with those that name folders last. `positions` are their places in the plan.
 * @internal
 */
export function arrangeColumns(
  { output }: Plan,
  wanted: readonly string[],
): { fields: sql.StructField[]; positions: number[]; partitionBy: string[] } {
  checkHasColumns(output, "The DataFrame to save");
  const last = wanted.map((name) => {
    const position = output.findIndex((column) => column.name.toLowerCase() === name.toLowerCase());
    if (position < 0) {
      const problem = `partitionBy names \`${name}\`, and the columns are ${output.map((column) => column.name).join(", ")}.`;
      throw new sql.AnalysisException("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", problem);
    }
    const { type } = output[position];
    if (sql.isNumeric(type) || sql.isDatetime(type) || type.kind === "string" || type.kind === "boolean")
      return position;
    throw new sql.AnalysisException(
      "INVALID_PARTITION_COLUMN_DATA_TYPE",
      `\`${name}\` is ${sql.typeName(type)}, which cannot name a folder.`,
    );
  });
  const first = [...output.keys()].filter((position) => !last.includes(position));
  if (first.length === 0 || new Set(last).size < last.length) {
    const problem = "partitionBy must name each column at most once, and leave one for the files.";
    throw new sql.AnalysisException("ALL_PARTITION_COLUMNS_NOT_ALLOWED", problem);
  }
  const positions = [...first, ...last];
  const fields = positions.map((position) => ({ name: output[position].name, type: output[position].type }));
  return { fields, positions, partitionBy: fields.slice(first.length).map(({ name }) => name) };
}

/** Text that reads back as the same value anywhere: a timestamp is in UTC, and says so. */
function textOf(column: Expression, type: sql.DataType): Expression {
  if (type.kind !== "timestamp" && type.kind !== "timestamp_ntz")
    return { kind: "cast", child: column, type: sql.STRING };
  const epoch: Expression = { kind: "literal", type: sql.TIMESTAMP_NTZ, value: 0n };
  // Spark 3.5's timestampadd takes only an int.
  const microsecond: Expression = { kind: "literal", type: sql.intervalType("second"), value: 1n };
  const utcClock = (): Expression => callOf("+", epoch, callOf("*", microsecond, callOf("unix_micros", column)));
  const clock: Expression = { kind: "cast", child: type.kind === "timestamp" ? utcClock() : column, type: sql.STRING };
  const iso = callOf("replace", clock, literalOf(" "), literalOf("T"));
  return type.kind === "timestamp" ? callOf("concat", iso, literalOf("Z")) : iso;
}

/** Follows the save mode. `write` commits a folder as an RDD's save does. */
async function save(
  frame: Frame,
  { path, mode }: Destination,
  write: (path: string, mode: "error" | "overwrite") => Promise<void>,
): Promise<void> {
  if (typeof path !== "string" || path === "") throw new TypeError("The path must name a directory to create");
  const fs = frame.session.driver.fileSystem;
  const existing = fs.status(fs.resolve(path));
  const { cached } = frame.session.queries;
  if (!existing || mode === "overwrite") {
    await cached.refreshingAfter(() => write(path, mode === "overwrite" ? mode : "error"));
  } else if (mode === "append") {
    await cached.refreshingAfter(() => appendOutput(fs, existing, (staging) => write(staging, "error")));
  } else if (mode === "error") {
    const problem = `${existing.path} already exists. Set mode("overwrite") or mode("append"), or choose another path.`;
    throw new sql.AnalysisException("PATH_ALREADY_EXISTS", problem);
  }
}

/**
 * `otherFiles` are committed with the data, by their names.
 * @internal
 */
export async function saveParquet(
  frame: Frame,
  call: ActionCall,
  destination: Destination & { readonly compression?: string },
  otherFiles: Readonly<Record<string, string>> = {},
): Promise<void> {
  const { queries, driver } = frame.session;
  const fs = driver.fileSystem;
  const { fields, positions, partitionBy } = arrangeColumns(frame.plan, destination.partitionBy);
  const storedCount = fields.length - partitionBy.length;
  const { columns } = frame;
  const items = fields.map(({ name, type }, i) => {
    const column = columns[positions[i]];
    // As in Spark, an empty string cannot name a folder, and becomes NULL.
    return i < storedCount ? column : alias(callOf("nullif", textOf(column, type), literalOf("")), name);
  });
  const plan = frame.planOf((input) => ({ kind: "select", input, items }));
  const compression = (destination.compression ?? "snappy").replace(
    "none",
    "uncompressed",
  ) as ParquetOutput["compression"];
  const metadata = footerMetadata(fields.slice(0, storedCount));

  await save(frame, destination, (path, mode) =>
    commitOutput(
      fs,
      path,
      { mode, throwIfCancelled: driver.jobs.watchCancellation() },
      async ({ output: directory, scratch }) => {
        await queries.run({ lineage: frame.lineage, plan, call }, (backend, job) => {
          // An earlier attempt may have left some files.
          for (const folder of [directory, scratch]) fs.remove(folder);
          fs.makeDirectories(scratch);
          return backend.writeParquet(job, {
            directory,
            scratch,
            folderColumns: partitionBy.length,
            compression,
            metadata,
          });
        });
        for (const [name, text] of Object.entries(otherFiles)) {
          const file = fs.create(`${directory}/${name}`);
          file.write(Buffer.from(text));
          file.close();
        }
        return partitionBy.length > 0
          ? { partitionColumns: fields.slice(storedCount).map(partitionColumnOf) }
          : undefined;
      },
    ),
  );
}

/**
 * For CSV, `nullText` stands for NULL.
 * @internal
 */
export async function saveText(
  frame: Frame,
  call: ActionCall,
  destination: Destination,
  format: TextFormat,
  nullText?: string,
): Promise<void> {
  const { session, lineage, columns, partitioning } = frame;
  const { output } = frame.plan;
  const { partitionBy } = arrangeColumns(frame.plan, destination.partitionBy);
  const items = output.map(({ name, type }, i) => {
    if (format.kind === "jsonLines") return columns[i];
    if (sql.isNested(type) || type.kind === "binary") {
      const problem = `Column \`${name}\` is ${sql.typeName(type)}, which this format cannot hold. Use to_json, or Parquet.`;
      throw new sql.AnalysisException("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", problem);
    }
    const text = textOf(columns[i], type);
    if (partitionBy.includes(name)) return alias(callOf("nullif", text, literalOf("")), name);
    return alias(nullText === undefined ? text : callOf("coalesce", text, literalOf(nullText)), name);
  });
  const plan = frame.planOf((input) => ({ kind: "select", input, items }));
  const fields = plan.output.map(({ name, type }) => ({ name, type }));
  const slices = slicesOf(session, lineage, () => plan, { numPartitions: partitioning?.count });
  const { kind } = format;
  const records = mapToLists(slices, call.action, function* (own): Generator<unknown[]> {
    for (const chunk of chunksOf(own)) {
      if (kind === "jsonLines") yield jsonRecords(chunk, fields);
      else if (kind === "csv") yield decodeRows(chunk, fields);
      else yield decodeRows(chunk, fields).map((row) => row[fields[0].name] ?? "");
    }
  });
  const options = {
    ...format.options,
    ...(partitionBy.length > 0 && { partitionBy }),
    ...(kind === "csv" && { columns: fields.map(({ name }) => name).filter((name) => !partitionBy.includes(name)) }),
  };
  await save(frame, destination, (path, mode) =>
    saveLineage(session.driver, records.lineage, call, path, { kind, options: { ...options, mode } }),
  );
}
