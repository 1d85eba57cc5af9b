// A column of numbers is stored in the narrowest type that gives every one of them back exactly.

import { packingOf, readPacked, writePacked } from "./bit-packing.js";
import type { ByteReader, ByteWriter, Section } from "./bytes.js";
import { canonical } from "./value-bytes.js";

/** A section's tag is an index here or PACKED, plus 256 for each decimal place that the numbers were scaled by. */
const TYPES = [Float64Array, Float32Array, Int32Array, Int16Array, Int8Array] as const;
const [FLOAT64, FLOAT32, INT32, INT16, INT8] = TYPES.keys();
const PACKED = TYPES.length;
const SCALES = [1, 10, 100, 1e3, 1e4, 1e5, 1e6];

const view = (type: number, { buffer, offset, length }: Section): InstanceType<(typeof TYPES)[number]> =>
  new TYPES[type](buffer, offset, length / TYPES[type].BYTES_PER_ELEMENT);

/** With `compact`, decimals are stored as scaled integers, and integers in as few bits as they need. */
export function writeNumbers(output: ByteWriter, values: Float64Array, compact: boolean): void {
  let type = integerType(values);
  let places = 0;
  if (type === null && compact) {
    places = decimalPlaces(values);
    if (places > 0) {
      const scale = SCALES[places];
      for (let i = 0; i < values.length; i++) values[i] = Math.round(values[i] * scale);
      type = integerType(values);
    }
  }
  type ??= fitsFloat32(values) ? FLOAT32 : FLOAT64;
  const bytes = values.length * TYPES[type].BYTES_PER_ELEMENT;
  const packing = compact ? packingOf(values) : null;
  if (packing && packing.bytes < bytes) {
    writePacked(output, PACKED + 256 * places, values, packing);
    return;
  }
  if (type === FLOAT64) makeCanonical(values);
  view(type, output.section(type + 256 * places, bytes)).set(values);
}

/** `writeNumbers` for integers from 0 to `largest`, which need no look at each. */
export function writeIndexes(output: ByteWriter, indexes: Int32Array, largest: number, compact: boolean): void {
  const type = typeForBits(largest);
  if (compact) writeNumbers(output, new Float64Array(indexes), compact);
  else view(type, output.section(type, indexes.length * TYPES[type].BYTES_PER_ELEMENT)).set(indexes);
}

/** Gives one of two types only, so that the code that reads the column stays fast. */
export function readNumbers(input: ByteReader): Float64Array | Int32Array {
  return numbersIn(input.section());
}

function numbersIn(section: Section): Float64Array | Int32Array {
  const type = section.tag & 255;
  const places = section.tag >>> 8;
  if (type > PACKED || places >= SCALES.length) throw new RangeError("unknown kind of number");
  if (type === PACKED) return readPacked(section, SCALES[places]);
  const stored = view(type, section);
  if (places > 0) {
    const values = new Float64Array(stored);
    const scale = SCALES[places];
    for (let i = 0; i < values.length; i++) values[i] /= scale;
    return values;
  }
  if (stored instanceof Float64Array || stored instanceof Int32Array) return stored;
  return type === FLOAT32 ? new Float64Array(stored) : new Int32Array(stored);
}

/** `readNumbers` for a column that is used once, and so is not worth widening. */
export function readIndexes(input: ByteReader): ArrayLike<number> {
  const section = input.section();
  return section.tag === INT8 || section.tag === INT16 ? view(section.tag, section) : numbersIn(section);
}

function integerType(values: Float64Array): number | null {
  let bits = 0;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    const integer = value | 0;
    if (integer !== value || (integer === 0 && 1 / value < 0)) return null;
    const magnitude = integer ^ (integer >> 31);
    bits |= magnitude;
  }
  return typeForBits(bits);
}

const typeForBits = (bits: number): number => (bits < 0x80 ? INT8 : bits < 0x8000 ? INT16 : INT32);

function makeCanonical(values: Float64Array): void {
  for (let i = 0; i < values.length; i++) values[i] = canonical(values[i]);
}

function fitsFloat32(values: Float64Array): boolean {
  for (let i = 0; i < values.length; i++) if (Math.fround(values[i]) !== values[i]) return false;
  return true;
}

/** The fewest places at which all the values are 32-bit integers, or 0 if there are none. */
function decimalPlaces(values: Float64Array): number {
  nextScale: for (let places = 1; places < SCALES.length; places++) {
    const scale = SCALES[places];
    for (let i = 0; i < values.length; i++) {
      if (!Object.is((Math.round(values[i] * scale) | 0) / scale, values[i])) continue nextScale;
    }
    return places;
  }
  return 0;
}
