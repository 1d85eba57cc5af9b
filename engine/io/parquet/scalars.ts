// Finishes a whole page of a flat column at once, where its values are numbers, strings or dates. A date stays a number
// of milliseconds until its row is built.

import { types } from "node:util";
import type { DecodedArray } from "hyparquet";
import type { Calendar } from "./calendar.js";
import type { LeafType } from "./leaves.js";
import type { ValueStyle } from "./values.js";

const OBJECT_KINDS: readonly LeafType["kind"][] = ["binary", "interval", "json", "variant", "geometry", "null"];
/** The most milliseconds that a Date can be from 1970. */
const MOST_MILLIS = 8.64e15;

export const isScalar = ({ kind }: LeafType): boolean => !OBJECT_KINDS.includes(kind);

export const givesDates = ({ kind }: LeafType, style: ValueStyle): boolean =>
  kind === "date" || (kind === "timestamp" && style.timestamps === "date");

/** What a 64-bit integer is divided by to give its value, or null if more is to be done. */
function divisorOf(type: LeafType, style: ValueStyle, calendar: Calendar): number | null {
  if (type.kind === "int64") return style.int64 === "number" ? 1 : null;
  if (type.kind !== "timestamp" || !givesDates(type, style) || calendar.legacyDates) return null;
  return type.unit === "MILLIS" ? 1 : type.unit === "MICROS" ? 1000 : null;
}

/** The quotients, rounded down, without making a bigint. Null if a value is too large for that to be exact. */
function quotients(values: BigInt64Array, divisor: number): Float64Array | null {
  const halves = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  const numbers = new Float64Array(values.length);
  for (let i = 0; i < numbers.length; i++) {
    const value = halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0);
    if (Math.abs(value) > MOST_MILLIS) return null;
    numbers[i] = Math.floor(value / divisor);
  }
  return numbers;
}

/** `finish` is what any one value goes through. */
export function scalarFinisher(
  type: LeafType,
  style: ValueStyle,
  calendar: Calendar,
  finish: (value: unknown) => unknown,
): (values: DecodedArray) => ArrayLike<unknown> {
  if (["boolean", "int32", "float", "double", "string"].includes(type.kind)) return (values) => values;
  const divisor = divisorOf(type, style, calendar);
  const finishOne = (value: unknown): unknown => {
    if (value === null || value === undefined) return null;
    const finished = finish(value);
    return typeof finished === "object" && types.isDate(finished) ? finished.getTime() : finished;
  };
  return (values) => {
    const numbers = divisor !== null && values instanceof BigInt64Array && quotients(values, divisor);
    if (numbers) return numbers;
    const finished = new Array(values.length);
    for (let i = 0; i < values.length; i++) finished[i] = finishOne(values[i]);
    return finished;
  };
}
