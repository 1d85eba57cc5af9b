import { gzipSync } from "node:zlib";
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { snappyCompress } from "hyparquet-writer/src/snappy.js";
import { heapSizeOfAll } from "../../values/size.js";
import { type Items, ValueList } from "../../values/value-list.js";
import { quoted } from "../errors.js";
import type { ParquetWriteOptions } from "../options.js";
import { type ColumnChunk, isFlatType, type RowGroup, writeFlatChunk } from "./flat-chunk.js";
import { newShape, type ParquetType, type Shape } from "./shape.js";

/** A row group is held in memory as values while it is encoded. */
const GROUP_HEAP_BYTES = 32 * 1024 * 1024;

const LEAVES: Record<ParquetType, Omit<SchemaElement, "name">> = {
  string: { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } },
  double: { type: "DOUBLE" },
  float: { type: "FLOAT" },
  int32: { type: "INT32" },
  int64: { type: "INT64" },
  boolean: { type: "BOOLEAN" },
  timestamp: {
    type: "INT64",
    converted_type: "TIMESTAMP_MILLIS",
    logical_type: { type: "TIMESTAMP", isAdjustedToUTC: true, unit: "MILLIS" },
  },
  date: { type: "INT32", converted_type: "DATE", logical_type: { type: "DATE" } },
  binary: { type: "BYTE_ARRAY" },
};

const CODECS = { snappy: "SNAPPY", gzip: "GZIP", none: "UNCOMPRESSED" } as const;
const COMPRESSORS: Record<(typeof CODECS)[keyof typeof CODECS], (bytes: Uint8Array) => Uint8Array> = {
  SNAPPY: snappyCompress,
  GZIP: (bytes) => gzipSync(bytes),
  UNCOMPRESSED: (bytes) => bytes,
};

function elementsOf(name: string, { type, children }: Shape, required = false): SchemaElement[] {
  const self = { name, repetition_type: required ? "REQUIRED" : "OPTIONAL" } as const;
  const child = (part: string): SchemaElement[] =>
    elementsOf(part, children.get(part) ?? newShape(), type === "map" && part === "key");
  const repeated = (kind: "LIST" | "MAP", group: string, parts: string[]): SchemaElement[] => [
    { ...self, converted_type: kind, num_children: 1 },
    { name: group, repetition_type: "REPEATED", num_children: parts.length },
    ...parts.flatMap(child),
  ];
  if (type === "list") return repeated("LIST", "list", ["element"]);
  if (type === "map") return repeated("MAP", "key_value", ["key", "value"]);
  // A column that is null throughout still needs some type.
  if (type !== "struct") return [{ ...self, ...LEAVES[type ?? "string"] }];
  if (children.size === 0) throw new TypeError(`${quoted(name)} holds only empty objects, which Parquet cannot store.`);
  return [{ ...self, num_children: children.size }, ...[...children.keys()].flatMap(child)];
}

/** The value with every field of its shape, so that a missing "constructor" is null and not the inherited one. */
function completed(value: unknown, shape: Shape | undefined): unknown {
  if (value === null || !shape || shape.children.size === 0) return value;
  const part = (name: string, item: unknown): unknown => completed(item, shape.children.get(name));
  if (shape.type === "list") return (value as unknown[]).map((item) => part("element", item));
  if (shape.type === "map") return (value as unknown[][]).map(([key, item]) => [part("key", key), part("value", item)]);
  return Object.fromEntries([...shape.children].map(([name, child]) => [name, fieldOf(value, name, child)]));
}

function fieldOf(record: unknown, name: string, shape: Shape): unknown {
  return Object.hasOwn(record as object, name) ? completed((record as Record<string, unknown>)[name], shape) : null;
}

/** Spark sorts NaN above every number, so it would skip rows by bounds that leave NaN out, as Parquet's do. */
function dropBoundsThatHideNaN(groups: readonly RowGroup[]): void {
  for (const { meta_data: chunk } of groups.flatMap((group) => group.columns)) {
    const statistics: { null_count?: bigint; nan_count?: bigint } | undefined = chunk?.statistics;
    if (chunk && statistics?.nan_count) chunk.statistics = { null_count: statistics.null_count };
  }
}

/** Has the library write a row group of one column, and takes back the chunks of its leaves. */
function writeByLibrary(writer: ParquetWriter, name: string, shape: Shape, values: Items): ColumnChunk[] {
  const data = Array.from(values, (value) => completed(value, shape));
  writer.write({ columnData: [{ name, data }], rowGroupSize: data.length });
  writer.num_rows -= BigInt(data.length);
  return (writer.row_groups.pop() as RowGroup).columns;
}

function writeGroup(writer: ParquetWriter, output: ByteWriter, row: Shape, columns: readonly ValueList[]): void {
  const start = output.offset;
  const codec = writer.codec as keyof typeof COMPRESSORS;
  const chunks = [...row.children].flatMap(([name, shape], at) => {
    const [{ type }, values] = [shape, columns[at].numbers ?? columns[at].items];
    if (!isFlatType(type)) return writeByLibrary(writer, name, shape, values);
    return writeFlatChunk(output, { element: elementsOf(name, shape)[0], type, values }, codec, COMPRESSORS[codec]);
  });
  const rows = BigInt(columns[0].length);
  writer.num_rows += rows;
  writer.row_groups.push({
    columns: chunks,
    num_rows: rows,
    total_byte_size: chunks.reduce((sum, chunk) => sum + (chunk.meta_data?.total_uncompressed_size ?? 0n), 0n),
    total_compressed_size: BigInt(output.offset - start),
  });
}

/** Each chunk has a column, of what `columnAbsorber` gave, for each child of `row`. */
export function* parquetBytes(
  chunks: Iterable<readonly Items[]>,
  row: Shape,
  options: ParquetWriteOptions,
): Generator<Uint8Array> {
  const shapes = [...row.children];
  const output = new ByteWriter();
  const writer = new ParquetWriter({
    writer: output,
    schema: [
      { name: "root", num_children: shapes.length },
      ...shapes.flatMap(([name, shape]) => elementsOf(name, shape)),
    ],
    codec: CODECS[options.compression ?? "snappy"],
    compressors: { GZIP: COMPRESSORS.GZIP },
  });
  const noColumns = (): ValueList[] => shapes.map(() => new ValueList());
  let columns = noColumns();
  let groupBytes = 0;
  for (const chunk of chunks) {
    for (const [at, values] of chunk.entries()) {
      columns[at].pushAll(values);
      groupBytes += heapSizeOfAll(values);
    }
    if (groupBytes < GROUP_HEAP_BYTES) continue;
    writeGroup(writer, output, row, columns);
    [columns, groupBytes] = [noColumns(), 0];
    yield output.getBytes();
    output.index = 0;
  }
  if (groupBytes > 0) writeGroup(writer, output, row, columns);
  dropBoundsThatHideNaN(writer.row_groups);
  writer.finish();
  yield output.getBytes();
}
