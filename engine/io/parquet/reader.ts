// hyparquet's own entry points are asynchronous and decode a row group at once. Its page decoders are neither.

import { crc32 } from "node:zlib";
import type { ColumnMetaData, DecodedArray, RowGroup, SchemaTree } from "hyparquet";
import { assembleColumn } from "hyparquet/src/assemble.js";
import { parquetHeader, readColumn, readPage } from "hyparquet/src/column.js";
import { convert } from "hyparquet/src/convert.js";
import { parquetSchema } from "hyparquet/src/metadata.js";
import { getTreePath, isFlatColumn } from "hyparquet/src/schema.js";
import type { AsyncPages, ColumnDecoder, DataReader } from "hyparquet/src/types.js";
import { compressors as allCompressors } from "hyparquet-compressors";
import { readAt } from "../bytes.js";
import { FileFormatError, quoted } from "../errors.js";
import type { InputFile } from "../file-system.js";
import { type RowField, type Rows, rowMaker } from "../rows.js";
import type { ParquetColumn, ParquetSplit, Projection } from "../source.js";
import { type Calendar, calendarOf } from "./calendar.js";
import { conformer } from "./conform.js";
import { readFooter } from "./footer.js";
import { keyValuesOf, type LeafType, leafTypes } from "./leaves.js";
import { hasMaps, leafKey, withMaps, withMapsAsEntries } from "./maps.js";
import { givesDates, isScalar, scalarFinisher } from "./scalars.js";
import { leafReading, PARSERS } from "./values.js";

const CHUNK_ROWS = 2048;
const CHUNK_BYTES = 1024 * 1024;

/**
 * Snappy is left to hyparquet's own JavaScript. The WebAssembly decoder grows its memory, which detaches a buffer, and
 * from then on V8 checks for that at each use of any typed array in the process.
 */
const compressors = { ...allCompressors, SNAPPY: undefined };

interface OpenFile {
  readonly input: InputFile;
  readonly split: ParquetSplit;
  readonly schema: SchemaTree;
  readonly types: ReadonlyMap<SchemaTree, LeafType>;
  readonly calendar: Calendar;
}

type StoredColumn = Extract<ParquetColumn, { stored: string }>;

/** One leaf column of one row group. */
interface Leaf {
  readonly reader: DataReader;
  readonly decoder: ColumnDecoder;
  finished(values: DecodedArray): unknown[];
  /** The same for scalars, with dates as milliseconds. */
  finishedScalars(values: DecodedArray): ArrayLike<unknown>;
}

function checkPages(bytes: Buffer, view: DataView): void {
  for (const reader = { view, offset: 0 }; reader.offset < bytes.length - 1; ) {
    const { crc, compressed_page_size: size } = parquetHeader(reader);
    const page = bytes.subarray(reader.offset, reader.offset + size);
    if (page.length !== size || (crc !== undefined && crc >>> 0 !== crc32(page))) throw new Error("a page is damaged");
    reader.offset += size;
  }
}

function openLeaf({ input, split, schema, types, calendar }: OpenFile, chunk: ColumnMetaData): Leaf {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const bytes = readAt(input, start, Math.min(Number(chunk.total_compressed_size), split.size - start));
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  checkPages(bytes, view);
  const { path_in_schema: pathInSchema, codec } = chunk;
  const schemaPath = getTreePath(schema, pathInSchema);
  const leaf = schemaPath[schemaPath.length - 1];
  const type = types.get(leaf) as LeafType;
  const { element, finish } = leafReading(leaf.element, type, split.style, calendar);
  return {
    reader: { view, offset: 0 },
    decoder: {
      pathInSchema,
      type: element.type ?? chunk.type,
      element,
      schemaPath,
      codec,
      parsers: PARSERS,
      compressors,
      utf8: false,
    },
    finishedScalars: scalarFinisher(type, split.style, calendar, finish),
    finished(values) {
      const result = new Array(values.length);
      for (let index = 0; index < values.length; index++) {
        const value = values[index];
        result[index] = value === null || value === undefined ? null : finish(value);
      }
      return result;
    },
  };
}

function* flatPages({ reader, decoder, finished }: Leaf): Generator<unknown[]> {
  let dictionary: DecodedArray | undefined;
  while (reader.offset < reader.view.byteLength - 1) {
    const header = parquetHeader(reader);
    const { data = [] } = readPage(reader, header, decoder, dictionary, 0);
    if (header.type === "DICTIONARY_PAGE") dictionary = convert(data, decoder);
    // A page may hold a million values, and objects made long before their rows would be costly to collect.
    else for (let at = 0; at < data.length; at += CHUNK_ROWS) yield finished(data.slice(at, at + CHUNK_ROWS));
  }
}

/** Rows cannot share anything through a scalar, so a dictionary of them is finished once, and not for each row. */
function* scalarPages({ reader, decoder, finishedScalars }: Leaf): Generator<ArrayLike<unknown>> {
  let dictionary: DecodedArray | undefined;
  while (reader.offset < reader.view.byteLength - 1) {
    const header = parquetHeader(reader);
    const { data = [] } = readPage(reader, header, decoder, dictionary, 0);
    const { encoding = "" } = header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (header.type === "DICTIONARY_PAGE") dictionary = Array.from(finishedScalars(convert(data, decoder)));
    else if (!encoding.endsWith("_DICTIONARY")) yield finishedScalars(data);
    else if (dictionary && !(data as unknown[]).includes(undefined)) yield data;
    else throw new Error("a page refers to a value that its dictionary lacks");
  }
}

/** The type of a column that is read with `scalarPages`, or null for any other. */
function scalarTypeOf({ schema, types }: OpenFile, { stored, conform }: StoredColumn): LeafType | null {
  const node = schema.children.find(({ element }) => element.name === stored);
  const type = node && !conform && isFlatColumn([schema, node]) && types.get(node);
  return type && isScalar(type) ? type : null;
}

function nestedValues(column: SchemaTree, leaves: readonly Leaf[], rows: number): unknown[] {
  const pages = leaves.map(({ reader, decoder, finished }): [string, AsyncPages] => {
    const leaf = readColumn(reader, { groupStart: 0, selectStart: 0, selectEnd: rows, groupRows: rows }, decoder);
    return [leafKey(decoder.pathInSchema), { ...leaf, data: leaf.data.map(finished) }];
  });
  const values = assembleColumn(withMapsAsEntries(column), new Map(pages), PARSERS, 0, rows);
  return hasMaps(column) ? values.map(withMaps) : values;
}

/** A top-level column of a row group, in runs of values. It fails if it is asked for more than there are. */
function* valuesOf(file: OpenFile, group: RowGroup, column: StoredColumn): Generator<ArrayLike<unknown>, never> {
  const { split, schema } = file;
  const name = column.stored;
  try {
    const path = getTreePath(schema, [name]);
    const leaves = group.columns
      .flatMap(({ meta_data: chunk }) => (chunk?.path_in_schema[0] === name ? [chunk] : []))
      .map((chunk) => openLeaf(file, chunk));
    if (scalarTypeOf(file, column)) yield* scalarPages(leaves[0]);
    else {
      const runs = isFlatColumn(path) ? flatPages(leaves[0]) : [nestedValues(path[1], leaves, Number(group.num_rows))];
      const conform = column.conform && conformer(column.conform.own, column.conform.merged, split.style);
      for (const run of runs) yield conform ? run.map(conform) : run;
    }
    throw new Error("it has fewer values than the file has rows");
  } catch (error) {
    // A read that the system failed says nothing about the file, and may pass when the task is tried again.
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    throw new FileFormatError(split.path, null, `column ${quoted(name)} cannot be read: ${(error as Error).message}.`);
  }
}

function fieldOf(file: OpenFile, column: ParquetColumn): RowField {
  if (!("stored" in column)) return column;
  const type = scalarTypeOf(file, column);
  return { name: column.name, isMillis: type !== null && givesDates(type, file.split.style) };
}

/** What a row group's `columns` take before they are compressed. */
function bytesOf(group: RowGroup, columns: readonly ParquetColumn[]): number {
  const names = new Set(columns.flatMap((column) => ("stored" in column ? column.stored : [])));
  const chunks = group.columns.flatMap(({ meta_data: chunk }) =>
    chunk && names.has(chunk.path_in_schema[0]) ? chunk : [],
  );
  return chunks.reduce((sum, chunk) => sum + Number(chunk.total_uncompressed_size), 0);
}

export function* readParquet(input: InputFile, split: ParquetSplit, projection?: Projection): Generator<Rows> {
  const footer = readFooter(input, split);
  const schema = parquetSchema(footer);
  const file = { input, split, schema, types: leafTypes(footer, schema), calendar: calendarOf(keyValuesOf(footer)) };
  const isRead = ({ name }: ParquetColumn): boolean => projection?.fields?.includes(name) ?? true;
  const columns = split.columns.filter(isRead);
  const unread = split.columns.filter((column) => !isRead(column));
  const stored = columns.filter((column) => "stored" in column);
  const rowsOf = rowMaker(
    columns.map((column) => fieldOf(file, column)),
    projection?.dates,
  );
  for (const group of footer.row_groups.slice(split.start, split.end)) {
    const rows = Number(group.num_rows);
    projection?.leftOut(bytesOf(group, unread) / Math.max(1, rows));
    const step = Math.min(CHUNK_ROWS, Math.ceil((CHUNK_BYTES * rows) / Math.max(1, Number(group.total_byte_size))));
    const sources = stored.map((column) => valuesOf(file, group, column));
    const runs: ArrayLike<unknown>[] = stored.map(() => []);
    const starts = stored.map(() => 0);
    for (let done = 0; done < rows; ) {
      // As many rows as every column's current run still has values for.
      let count = Math.min(step, rows - done);
      for (const [at, source] of sources.entries()) {
        while (starts[at] === runs[at].length) [runs[at], starts[at]] = [source.next().value, 0];
        count = Math.min(count, runs[at].length - starts[at]);
      }
      yield rowsOf(runs, starts, count);
      for (const at of starts.keys()) starts[at] += count;
      done += count;
    }
  }
}
