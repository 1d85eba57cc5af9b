// Copies between DuckDB's vectors and a chunk's. Values of a fixed width have the same form in both.

import duckdb from "@duckdb/node-bindings";
import { bytesOf, bytesVector, isNull, NO_BYTES, type Vector, wordsOf } from "../../rows/chunk.js";

const { Type } = duckdb;

export type Layout =
  | { readonly kind: "fixed"; readonly width: number }
  | { readonly kind: "bytes" }
  | { readonly kind: "list"; readonly element: Layout }
  | { readonly kind: "struct"; readonly fields: readonly Layout[] };

const WIDTHS: ReadonlyMap<duckdb.Type, number> = new Map([
  [Type.BOOLEAN, 1],
  [Type.TINYINT, 1],
  [Type.SMALLINT, 2],
  [Type.INTEGER, 4],
  [Type.FLOAT, 4],
  [Type.DATE, 4],
  [Type.BIGINT, 8],
  [Type.DOUBLE, 8],
  [Type.TIMESTAMP, 8],
  [Type.TIMESTAMP_TZ, 8],
  [Type.HUGEINT, 16],
  [Type.INTERVAL, 16],
]);

/** A DuckDB string takes four words: its length, and then its bytes if they fit, or a prefix and a pointer. */
const STRING_BYTES = 16;
const LONGEST_INLINE = 12;
/** An entry of a DuckDB list takes four words too: a start and a length of 64 bits each. */
const ENTRY_BYTES = 16;

export function layoutOf(type: duckdb.LogicalType): Layout {
  const id = duckdb.get_type_id(type);
  if (id === Type.VARCHAR || id === Type.BLOB) return { kind: "bytes" };
  if (id === Type.LIST || id === Type.MAP) {
    return { kind: "list", element: layoutOf(duckdb.list_type_child_type(type)) };
  }
  if (id === Type.STRUCT) {
    const length = duckdb.struct_type_child_count(type);
    return {
      kind: "struct",
      fields: Array.from({ length }, (_, i) => layoutOf(duckdb.struct_type_child_type(type, i))),
    };
  }
  const width = WIDTHS.get(id === Type.DECIMAL ? duckdb.decimal_internal_type(type) : id);
  if (width === undefined) throw new TypeError(`A column has DuckDB's type number ${id}, which Spark does not have`);
  return { kind: "fixed", width };
}

/** The result may share DuckDB's memory, and so lasts only as long as the data chunk of `source`. */
export function readVector(source: duckdb.Vector, layout: Layout, length: number): Vector {
  const view = (width: number): Uint8Array =>
    length === 0 ? NO_BYTES : duckdb.vector_get_data(source, length * width);
  const validity = (length > 0 && duckdb.vector_get_validity(source, Math.ceil(length / 8))) || NO_BYTES;
  switch (layout.kind) {
    case "fixed":
      return { length, validity, data: view(layout.width), children: [] };
    case "bytes":
      return readStrings(view(STRING_BYTES), length, validity);
    case "list": {
      const entries = wordsOf(view(ENTRY_BYTES));
      const spans = new Int32Array(2 * length);
      for (let i = 0; i < length; i++) {
        if (isNull({ validity }, i)) continue;
        spans[2 * i] = entries[4 * i];
        spans[2 * i + 1] = entries[4 * i + 2];
      }
      const size = duckdb.list_vector_get_size(source);
      const elements = readVector(duckdb.list_vector_get_child(source), layout.element, size);
      return { length, validity, data: bytesOf(spans), children: [elements] };
    }
    case "struct": {
      const children = layout.fields.map((field, i) =>
        readVector(duckdb.struct_vector_get_child(source, i), field, length),
      );
      return { length, validity, data: NO_BYTES, children };
    }
  }
}

function readStrings(strings: Uint8Array, length: number, validity: Uint8Array): Vector {
  const words = new Uint32Array(strings.buffer, strings.byteOffset, 4 * length);
  const spans = new Int32Array(2 * length);
  const nulls = { validity };
  let total = 0;
  for (let i = 0; i < length; i++) {
    const size = isNull(nulls, i) ? 0 : words[4 * i];
    spans[2 * i] = total;
    spans[2 * i + 1] = size;
    total += size;
  }
  if (total >= 2 ** 31) throw new RangeError(`${length} rows in a row hold over 2 GiB in one column`);

  const bytes = Buffer.allocUnsafe(total);
  const sizeAt = (i: number): number => spans[2 * i + 1];
  const addressAt = (i: number): number => words[4 * i + 2] + words[4 * i + 3] * 2 ** 32;
  for (let i = 0; i < length; ) {
    if (sizeAt(i) <= LONGEST_INLINE) {
      for (let k = 0, size = sizeAt(i); k < size; k++) bytes[spans[2 * i] + k] = strings[STRING_BYTES * i + 4 + k];
      i++;
      continue;
    }
    // A view of memory is slow to make, so one view serves all the strings that lie end to end.
    let runBytes = sizeAt(i);
    let next = i + 1;
    while (next < length && sizeAt(next) > LONGEST_INLINE && addressAt(next) === addressAt(i) + runBytes) {
      runBytes += sizeAt(next++);
    }
    const pointerOffset = strings.byteOffset + STRING_BYTES * i + 8;
    bytes.set(duckdb.get_data_from_pointer(strings.buffer as ArrayBuffer, pointerOffset, runBytes), spans[2 * i]);
    i = next;
  }
  return { length, validity, data: bytesOf(spans), children: [bytesVector(bytes)] };
}

export function writeVector(target: duckdb.Vector, layout: Layout, vector: Vector): void {
  const { length, validity, children } = vector;
  if (length === 0) return;
  switch (layout.kind) {
    case "fixed":
      copyData(target, vector.data);
      break;
    case "bytes":
      writeStrings(target, vector);
      break;
    case "list": {
      const spans = wordsOf(vector.data);
      const entries = new Int32Array(4 * length);
      for (let i = 0; i < spans.length; i++) entries[2 * i] = spans[i];
      copyData(target, entries);
      duckdb.list_vector_reserve(target, children[0].length);
      duckdb.list_vector_set_size(target, children[0].length);
      writeVector(duckdb.list_vector_get_child(target), layout.element, children[0]);
      break;
    }
    case "struct":
      for (const [i, field] of layout.fields.entries()) {
        writeVector(duckdb.struct_vector_get_child(target, i), field, children[i]);
      }
  }
  if (validity.length === 0) return;
  duckdb.vector_ensure_validity_writable(target);
  duckdb.copy_data_to_vector_validity(target, 0, validity.buffer as ArrayBuffer, validity.byteOffset, validity.length);
}

function copyData(target: duckdb.Vector, data: ArrayBufferView): void {
  duckdb.copy_data_to_vector(target, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

function writeStrings(target: duckdb.Vector, { length, data, children }: Vector): void {
  const spans = wordsOf(data);
  const bytes = children[0].data;
  const strings = new Uint8Array(STRING_BYTES * length);
  const long: number[] = [];
  for (let i = 0; i < length; i++) {
    const size = spans[2 * i + 1];
    if (size > LONGEST_INLINE) {
      long.push(i);
      continue;
    }
    strings[STRING_BYTES * i] = size;
    for (let k = 0; k < size; k++) strings[STRING_BYTES * i + 4 + k] = bytes[spans[2 * i] + k];
  }
  copyData(target, strings);
  for (const i of long) {
    const string = new Uint8Array(bytes.buffer, bytes.byteOffset + spans[2 * i], spans[2 * i + 1]);
    duckdb.vector_assign_string_element_len(target, i, string);
  }
}
