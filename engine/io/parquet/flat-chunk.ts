// Writes one column of a row group, if it holds numbers, times or strings. hyparquet-writer, which writes all others,
// takes each value through several arrays and each time through a bigint.

import type { CompressionCodec, Statistics } from "hyparquet";
import { ByteWriter, type ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { writeRleBitPackedHybrid } from "hyparquet-writer/src/encoding.js";
import { KeyIndex } from "../../values/key-index.js";
import type { Items } from "../../values/value-list.js";
import { DAY_MILLIS } from "../fields.js";
import type { Shape } from "./shape.js";

const PAGE_BYTES = 1024 * 1024;
const MOST_DICTIONARY_BYTES = 1024 * 1024;
/** A dictionary is given up once it has this many entries, beyond one for every two values so far. */
const SPARE_ENTRIES = 8192;

export type RowGroup = ParquetWriter["row_groups"][number];
export type ColumnChunk = RowGroup["columns"][number];

type Scalar = number | string;

interface Encoder<T extends Scalar = Scalar> {
  /** The values, one after the other. */
  plain(values: readonly T[]): Uint8Array;
  /** A value as the footer's statistics take it. */
  bound(value: T): Scalar | bigint;
}

const bytesOf = ({ buffer }: ArrayBufferView): Uint8Array => new Uint8Array(buffer);
const itself = <T>(value: T): T => value;

function plainInt64(values: ArrayLike<number>): Uint8Array {
  const halves = new Int32Array(2 * values.length);
  for (let i = 0; i < values.length; i++) {
    halves[2 * i] = values[i];
    halves[2 * i + 1] = Math.floor(values[i] / 2 ** 32);
  }
  return bytesOf(halves);
}

function plainStrings(values: readonly string[]): Uint8Array {
  // No unit of UTF-16 takes more than three bytes.
  const bytes = Buffer.allocUnsafe(values.reduce((sum, value) => sum + 4 + 3 * value.length, 0));
  let end = 0;
  for (const value of values) {
    const length = bytes.write(value, end + 4);
    end = bytes.writeUInt32LE(length, end) + length;
  }
  return bytes.subarray(0, end);
}

const daysOf = (millis: number): number => millis / DAY_MILLIS;

const ENCODERS: Partial<Record<NonNullable<Shape["type"]>, Encoder<number> | Encoder<string>>> = {
  double: { plain: (values: ArrayLike<number>) => bytesOf(new Float64Array(values)), bound: itself },
  float: { plain: (values: ArrayLike<number>) => bytesOf(new Float32Array(values)), bound: itself },
  int32: { plain: (values: ArrayLike<number>) => bytesOf(new Int32Array(values)), bound: itself },
  date: { plain: (values: ArrayLike<number>) => bytesOf(Int32Array.from(values, daysOf)), bound: daysOf },
  timestamp: { plain: plainInt64, bound: BigInt },
  string: { plain: plainStrings, bound: itself },
};

export const isFlatType = (type: Shape["type"]): boolean => type !== null && type in ENCODERS;

const sizeOf = (value: Scalar): number => (typeof value === "string" ? 4 + value.length : 8);

function dictionaryOf(values: readonly Scalar[]): { entries: Scalar[]; indexes: Int32Array } | null {
  const index = new KeyIndex();
  const entries: Scalar[] = [];
  const indexes = new Int32Array(values.length);
  let bytes = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    // As a key, it would be taken for 0.
    if (Object.is(value, -0)) return null;
    indexes[i] = index.add(value);
    if (indexes[i] < entries.length) continue;
    entries.push(value);
    bytes += sizeOf(value);
    if (bytes > MOST_DICTIONARY_BYTES || entries.length > SPARE_ENTRIES + i / 2) return null;
  }
  return values.length > 0 && entries.length <= values.length / 2 ? { entries, indexes } : null;
}

const SURROGATE = /[\ud800-\udfff]/;

/** Parquet orders strings by their UTF-8, which differs from JavaScript's order only at a surrogate. */
function isBefore(a: Scalar, b: Scalar, byBytes: boolean): boolean {
  return byBytes ? Buffer.compare(Buffer.from(a as string), Buffer.from(b as string)) < 0 : a < b;
}

/** There are none if a value is NaN, which Spark sorts above every number and would skip by them. */
function boundsOf(values: readonly Scalar[], { bound }: Encoder): Statistics {
  if (values.length === 0 || values.includes(Number.NaN)) return {};
  const byBytes = typeof values[0] === "string" && values.some((value) => SURROGATE.test(value as string));
  let [least, most] = [values[0], values[0]];
  for (const value of values) {
    if (isBefore(value, least, byBytes)) least = value;
    else if (isBefore(most, value, byBytes)) most = value;
  }
  // The bounds of a zero take in both of its signs.
  return { min_value: bound(least === 0 ? -0 : least), max_value: bound(most === 0 ? 0 : most) };
}

/** The rows of one page, and which of the values that are not null are among them. */
interface Page {
  readonly levels: Uint8Array;
  readonly start: number;
  readonly end: number;
}

function* pagesOfNumbers(count: number): Generator<Page> {
  const most = PAGE_BYTES / sizeOf(0);
  for (let start = 0; start < count; start += most) {
    const end = Math.min(count, start + most);
    yield { levels: new Uint8Array(end - start).fill(1), start, end };
  }
}

function* pagesOf(column: readonly (Scalar | null)[]): Generator<Page> {
  if (ArrayBuffer.isView(column)) return yield* pagesOfNumbers(column.length);
  const levels = new Uint8Array(column.length);
  for (let row = 0, end = 0; row < column.length; ) {
    const [firstRow, start] = [row, end];
    for (let bytes = 0; row < column.length && bytes < PAGE_BYTES; row++) {
      const value = column[row];
      if (value === null) continue;
      levels[row] = 1;
      bytes += sizeOf(value);
      end++;
    }
    yield { levels: levels.subarray(firstRow, row), start, end };
  }
}

function runLengthEncoded(values: Uint8Array | Int32Array, bits: number, statesBits: boolean): Uint8Array {
  const output = new ByteWriter();
  if (statesBits) output.appendUint8(bits);
  writeRleBitPackedHybrid(output, values, bits);
  return output.getBytes();
}

export interface FlatColumn {
  readonly element: SchemaElement;
  readonly type: Shape["type"];
  /** With dates and timestamps as milliseconds. */
  readonly values: Items;
}

export function writeFlatChunk(
  output: ByteWriter,
  { element, type, values }: FlatColumn,
  codec: CompressionCodec,
  compress: (bytes: Uint8Array) => Uint8Array,
): ColumnChunk {
  // A typed array has every method that is called on these.
  const column = values as readonly (Scalar | null)[];
  const encoder = ENCODERS[type ?? "string"] as Encoder;
  const present = (
    Array.isArray(column) && column.includes(null) ? column.filter((value) => value !== null) : column
  ) as readonly Scalar[];
  const dictionary = dictionaryOf(present);
  const encoding = dictionary ? "RLE_DICTIONARY" : "PLAIN";
  const start = output.offset;
  let savedBytes = 0;
  const writePage = (header: object, levels: Uint8Array, plain: Uint8Array): void => {
    const compressed = compress(plain);
    savedBytes += plain.length - compressed.length;
    writePageHeader(output, {
      type: "DATA_PAGE_V2",
      ...header,
      uncompressed_page_size: levels.length + plain.length,
      compressed_page_size: levels.length + compressed.length,
    });
    output.appendBytes(levels);
    output.appendBytes(compressed);
  };

  if (dictionary) {
    const header = { num_values: dictionary.entries.length, encoding: "PLAIN" };
    writePage(
      { type: "DICTIONARY_PAGE", dictionary_page_header: header },
      new Uint8Array(),
      encoder.plain(dictionary.entries),
    );
  }
  const dataStart = output.offset;
  for (const page of pagesOf(column)) {
    const levels = runLengthEncoded(page.levels, 1, false);
    const header = {
      num_values: page.levels.length,
      num_rows: page.levels.length,
      num_nulls: page.levels.length - (page.end - page.start),
      encoding,
      definition_levels_byte_length: levels.length,
      repetition_levels_byte_length: 0,
      is_compressed: true,
    };
    const body = dictionary
      ? runLengthEncoded(
          dictionary.indexes.subarray(page.start, page.end),
          32 - Math.clz32(dictionary.entries.length),
          true,
        )
      : encoder.plain(present.slice(page.start, page.end));
    writePage({ data_page_header_v2: header }, levels, body);
  }

  const size = output.offset - start;
  return {
    file_offset: BigInt(start),
    meta_data: {
      type: element.type as NonNullable<SchemaElement["type"]>,
      encodings: dictionary ? ["PLAIN", encoding] : [encoding],
      path_in_schema: [element.name],
      codec,
      num_values: BigInt(column.length),
      total_compressed_size: BigInt(size),
      total_uncompressed_size: BigInt(size + savedBytes),
      data_page_offset: BigInt(dataStart),
      dictionary_page_offset: dictionary ? BigInt(start) : undefined,
      statistics: {
        ...boundsOf(dictionary?.entries ?? present, encoder),
        null_count: BigInt(column.length - present.length),
      },
    },
  };
}
