// JavaScript values as a chunk's. A value that its column's type cannot hold is an error, never a NULL.

import { inspect, types } from "node:util";
import { isSequence, isStruct } from "../../io/fields.js";
import { type DataType, type DecimalType, type StructField, typeName } from "../../sql/types/data-type.js";
import { parseDate, parseTimestamp } from "../../sql/types/datetime-text.js";
import { heapSize } from "../../values/size.js";
import { bytesOf, bytesVector, CHUNK_ROWS, type Chunk, makeChunk, NO_BYTES, type Vector } from "./chunk.js";
import { propertyNames } from "./decode.js";

const MILLIS_PER_DAY = 86_400_000;
const WORD = 2 ** 32;
/** Strings this short are quicker to copy by hand than through a call of Node's. */
const SHORT_STRING = 24;
const LIST_BYTES = 16 * 2 ** 20;
const MEASURED_EVERY = 32;

const SMALL_INTEGERS = { tinyint: Int8Array, smallint: Int16Array, int: Int32Array, year_month_interval: Int32Array };

/** Where values go: a column's name, or a path such as `address.city`. */
export interface Target {
  readonly name: string;
  readonly type: DataType;
}

/** The records in lists of at most a chunk's length, and shorter ones if they are large. */
export function* inChunkLengths<T>(records: Iterable<T>): Generator<T[]> {
  let list: T[] = [];
  let bytes = 0;
  for (const record of records) {
    if (list.length % MEASURED_EVERY === 0) bytes += MEASURED_EVERY * heapSize(record);
    if (list.push(record) < CHUNK_ROWS && bytes < LIST_BYTES) continue;
    yield list;
    list = [];
    bytes = 0;
  }
  if (list.length > 0) yield list;
}

/** Like `isStruct`, but quick for the plain objects that most records are. */
export function isObject(value: unknown): value is object {
  return (value as object | undefined)?.constructor === Object || (!Array.isArray(value) && isStruct(value));
}

/** A record is an object with the columns' names, an array in their order, or the value of the only column. */
export function encodeRows(records: readonly unknown[], fields: readonly StructField[], timeZone: string): Chunk {
  const rows = records.map((record) => (isObject(record) || isSequence(record) ? record : [record]));
  const row = { name: "", type: { kind: "struct", fields } } as const;
  return makeChunk(records.length, encodeVector(rows, row, timeZone).children);
}

export function encodeVector(values: readonly unknown[], target: Target, timeZone: string): Vector {
  const { type, name } = target;
  const { length } = values;
  const vector = (data: ArrayBufferView, ...children: Vector[]): Vector => {
    return { length, validity: validityOf(values), data: bytesOf(data), children };
  };
  const each = (store: (value: unknown, index: number) => boolean): void => {
    for (let i = 0; i < length; i++) if (values[i] != null && !store(values[i], i)) throw misfit(values[i], target);
  };
  const inner = (items: unknown[], part: string, type: DataType): Vector =>
    encodeVector(items, { name: name ? `${name}.${part}` : part, type }, timeZone);

  switch (type.kind) {
    case "void":
      each(() => false);
      return vector(new Int32Array(length));
    case "boolean":
      return vector(encodeBooleans(values, target));
    case "float":
      return vector(new Float32Array(encodeDoubles(values, target)));
    case "double":
      return vector(encodeDoubles(values, target));
    case "bigint":
    case "day_time_interval":
      return vector(encodeLongs(values, target));
    case "timestamp":
    case "timestamp_ntz": {
      const words = new Int32Array(2 * length);
      each((value, i) => storeLong(words, i, microsOf(value, type.kind === "timestamp" ? timeZone : undefined)));
      return vector(words);
    }
    case "date": {
      const days = new Int32Array(length);
      each((value, i) => {
        const day = types.isDate(value) ? Math.floor(value.getTime() / MILLIS_PER_DAY) : textAs(value, parseDate);
        days[i] = day ?? 0;
        return days[i] === day;
      });
      return vector(days);
    }
    case "decimal": {
      const width = type.precision <= 4 ? 2 : type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : 16;
      const words = new Uint16Array((width / 2) * length);
      each((value, i) => {
        const digits = unscaledOf(value, type);
        if (digits === undefined) return false;
        for (let k = 0; k < width / 2; k++) words[(width / 2) * i + k] = Number((digits >> BigInt(16 * k)) & 0xffffn);
        return true;
      });
      return vector(words);
    }
    case "interval": {
      const words = new Int32Array(4 * length);
      each((value, i) => {
        const { months = 0, days = 0, micros = 0 } = value as Record<string, number>;
        words.set([months, days], 4 * i);
        const whole = isStruct(value) && words[4 * i] === months && words[4 * i + 1] === days;
        return whole && storeLong(words, 2 * i + 1, micros);
      });
      return vector(words);
    }
    case "string":
      return vector(...encodeStrings(values, target));
    case "binary": {
      each(types.isUint8Array);
      const parts = values.map((value) => (value ?? NO_BYTES) as Uint8Array);
      return vector(spansOf(parts), bytesVector(Buffer.concat(parts)));
    }
    case "array": {
      each(isSequence);
      const lists = values.map((value) => [...((value ?? []) as Iterable<unknown>)]);
      return vector(spansOf(lists), inner(lists.flat(), "element", type.element));
    }
    case "map": {
      each((value) => (types.isMap(value) ? !value.has(null) && !value.has(undefined) : isStruct(value)));
      const lists = values.map((value) => (types.isMap(value) ? [...value] : Object.entries(value ?? {})));
      const fields = [
        { name: "key", type: type.key },
        { name: "value", type: type.value },
      ];
      return vector(spansOf(lists), encodeVector(lists.flat(), { name, type: { kind: "struct", fields } }, timeZone));
    }
    case "struct": {
      const columns = splitFields(values, type.fields, target);
      return vector(NO_BYTES, ...type.fields.map((field, i) => inner(columns[i], field.name, field.type)));
    }
    default: {
      const integers = new SMALL_INTEGERS[type.kind](length);
      each((value, i) => {
        const number = typeof value === "bigint" ? Number(value) : value;
        if (typeof number === "number") integers[i] = number;
        return integers[i] === number;
      });
      return vector(integers);
    }
  }
}

function misfit(value: unknown, { name, type }: Target): TypeError {
  const shown = inspect(value, { depth: 1, maxStringLength: 60, maxArrayLength: 8, breakLength: Infinity });
  const subject = name ? `Column "${name}" holds ${shown}, which` : `The record ${shown}`;
  return new TypeError(`${subject} does not fit the type ${typeName(type)}.`);
}

function validityOf(values: readonly unknown[]): Uint8Array {
  let validity = NO_BYTES;
  for (let i = 0; i < values.length; i++) {
    if (values[i] != null) continue;
    if (validity === NO_BYTES) validity = new Uint8Array(Math.ceil(values.length / 8)).fill(0xff);
    validity[i >> 3] &= ~(1 << (i & 7));
  }
  return validity;
}

function spansOf(lists: readonly ArrayLike<unknown>[]): Int32Array {
  const spans = new Int32Array(2 * lists.length);
  for (let i = 0, start = 0; i < lists.length; start += lists[i++].length) {
    spans[2 * i] = start;
    spans[2 * i + 1] = lists[i].length;
  }
  return spans;
}

/** The values of each field. */
function splitFields(structs: readonly unknown[], fields: readonly StructField[], target: Target): unknown[][] {
  const names = propertyNames(fields);
  const inherited = names.map((name) => name in Object.prototype);
  const columns = names.map(() => new Array<unknown>(structs.length));
  for (let row = 0; row < structs.length; row++) {
    const struct = structs[row];
    if (isObject(struct)) {
      let found = false;
      for (let i = 0; i < names.length; i++) {
        if (inherited[i] && !Object.hasOwn(struct, names[i])) continue;
        const value = (struct as Record<string, unknown>)[names[i]];
        columns[i][row] = value;
        found ||= value !== undefined;
      }
      // It would become a row of NULLs only because its names are not the schema's.
      if (!found && Object.values(struct).some((value) => value != null)) throw misfit(struct, target);
    } else if (struct != null) {
      const items = Array.isArray(struct) ? struct : isSequence(struct) ? [...struct] : undefined;
      if (items?.length !== names.length) throw misfit(struct, target);
      for (let i = 0; i < names.length; i++) columns[i][row] = items[i];
    }
  }
  return columns;
}

// The commonest types have loops of their own, which V8 optimises for them alone.

function encodeBooleans(values: readonly unknown[], target: Target): Uint8Array {
  const bytes = new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) {
    if (values[i] === true) bytes[i] = 1;
    else if (values[i] !== false && values[i] != null) throw misfit(values[i], target);
  }
  return bytes;
}

function encodeDoubles(values: readonly unknown[], target: Target): Float64Array {
  const numbers = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value === "number") numbers[i] = value;
    else if (typeof value === "bigint" && isExactDouble(value)) numbers[i] = Number(value);
    else if (value != null) throw misfit(value, target);
  }
  return numbers;
}

function isExactDouble(value: bigint): boolean {
  return Number.isFinite(Number(value)) && BigInt(Number(value)) === value;
}

function encodeLongs(values: readonly unknown[], target: Target): Int32Array {
  const words = new Int32Array(2 * values.length);
  for (let i = 0; i < values.length; i++) {
    if (values[i] != null && !storeLong(words, i, values[i])) throw misfit(values[i], target);
  }
  return words;
}

function encodeStrings(values: readonly unknown[], target: Target): [spans: Int32Array, bytes: Vector] {
  let characters = 0;
  for (const value of values) {
    if (typeof value === "string") characters += value.length;
    else if (value != null) throw misfit(value, target);
  }
  const bytes = Buffer.allocUnsafe(3 * characters);
  const spans = new Int32Array(2 * values.length);
  let end = 0;
  for (let i = 0; i < values.length; i++) {
    const text = (values[i] ?? "") as string;
    let size = copyShortAscii(text, bytes, end);
    if (size < text.length) {
      // UTF-8 has no place for half of a surrogate pair.
      if (/\p{Surrogate}/u.test(text)) throw misfit(text, target);
      size = bytes.write(text, end);
    }
    spans[2 * i] = end;
    spans[2 * i + 1] = size;
    end += size;
  }
  return [spans, bytesVector(bytes.subarray(0, end))];
}

/** Gives how many characters it copied: all of them, unless the text is long or is not ASCII. */
function copyShortAscii(text: string, bytes: Uint8Array, start: number): number {
  if (text.length > SHORT_STRING) return 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 127) return i;
    bytes[start + i] = code;
  }
  return text.length;
}

/** Stores a 64-bit integer as two words. A number past 2^53 is refused, since it may have been rounded already. */
function storeLong(words: Int32Array, index: number, value: unknown): boolean {
  if (typeof value === "number") {
    words[2 * index] = value;
    words[2 * index + 1] = Math.floor(value / WORD);
    return Number.isSafeInteger(value);
  }
  if (typeof value !== "bigint") return false;
  words[2 * index] = Number(value & 0xffffffffn);
  words[2 * index + 1] = Number(value >> 32n);
  return BigInt.asIntN(64, value) === value;
}

function textAs<T>(value: unknown, parse: (text: string) => T | undefined): T | undefined {
  return typeof value === "string" ? parse(value) : undefined;
}

function microsOf(value: unknown, timeZone: string | undefined): number | bigint | undefined {
  if (typeof value === "bigint") return value;
  if (!(value instanceof Date || types.isDate(value))) return textAs(value, (text) => parseTimestamp(text, timeZone));
  const micros = value.getTime() * 1000;
  return Math.abs(micros) > Number.MAX_SAFE_INTEGER ? BigInt(value.getTime()) * 1000n : micros;
}

/** The digits of a number, a bigint or the text of a decimal, rounded half up to the type's scale as Spark does. */
function unscaledOf(value: unknown, { precision, scale }: DecimalType): bigint | undefined {
  if (!["number", "bigint", "string"].includes(typeof value)) return undefined;
  const match = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i.exec(String(value));
  if (!match) return undefined;
  const [, sign, whole, fraction, exponent = "0"] = match;
  const shift = scale + Number(exponent) - fraction.length;
  const power = 10n ** BigInt(Math.abs(shift));
  const written = BigInt(whole + fraction);
  const digits = shift >= 0 ? written * power : (written + power / 2n) / power;
  if (digits >= 10n ** BigInt(precision)) return undefined;
  return sign === "-" ? -digits : digits;
}
