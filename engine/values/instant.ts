// Making a Date takes longer than making the rest of a row, and V8 never leaves one out. So where a loop's functions
// only ask a field for its time or its UTC parts, or hand it on to be encoded, the field holds an Instant, which V8 need
// not even allocate. The codec stores one as a Date.

import { inspect } from "node:util";
import { DAY_MILLIS, NativeDate } from "./dates.js";

/** The midnight that was last asked for its year, month or day. Rows often come in the order of their dates. */
const midnight = { time: 0, year: 1970, month: 0, day: 1 };

function midnightOf(time: number): typeof midnight {
  const start = Math.floor(time / DAY_MILLIS) * DAY_MILLIS;
  if (start !== midnight.time) {
    const date = new NativeDate(start);
    midnight.time = start;
    midnight.year = date.getUTCFullYear();
    midnight.month = date.getUTCMonth();
    midnight.day = date.getUTCDate();
  }
  return midnight;
}

/** The whole `unit`s in `time`, counted round in `cycle`. */
function partOf(time: number, unit: number, cycle: number): number {
  const units = Math.floor(time / unit);
  return units - Math.floor(units / cycle) * cycle;
}

/** Each method gives what a Date's does. */
export class Instant {
  declare readonly time: number;

  /** `time` is that of some Date. */
  constructor(time: number) {
    this.time = time;
  }

  getTime(): number {
    return this.time;
  }

  valueOf(): number {
    return this.time;
  }

  getUTCFullYear(): number {
    return midnightOf(this.time).year;
  }

  getUTCMonth(): number {
    return midnightOf(this.time).month;
  }

  getUTCDate(): number {
    return midnightOf(this.time).day;
  }

  getUTCDay(): number {
    // 1970 began on a Thursday.
    return (partOf(this.time, DAY_MILLIS, 7) + 4) % 7;
  }

  getUTCHours(): number {
    return partOf(this.time, 3_600_000, 24);
  }

  getUTCMinutes(): number {
    return partOf(this.time, 60_000, 60);
  }

  getUTCSeconds(): number {
    return partOf(this.time, 1000, 60);
  }

  [inspect.custom](): Date {
    return new NativeDate(this.time);
  }
}

export const INSTANT_METHODS = Object.getOwnPropertyNames(Instant.prototype).filter((name) => name !== "constructor");

const methodsOfDate = (): unknown[] => INSTANT_METHODS.map((name) => Reflect.get(NativeDate.prototype, name));
const ORIGINALS = methodsOfDate();

/** False once some code has replaced one of Date's methods. */
export const instantsAreDates = (): boolean => methodsOfDate().every((method, i) => method === ORIGINALS[i]);
