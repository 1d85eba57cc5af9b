// Chooses bins with round edges.

import { type Bins, binOf, type ColumnSummary } from "../../engine/host.js";

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const TIME_UNITS: readonly (readonly [name: string, milliseconds: number, multiples: readonly number[]])[] = [
  ["millisecond", 1, [1, 2, 5, 10, 20, 50, 100, 200, 500]],
  ["second", SECOND, [1, 2, 5, 10, 15, 30]],
  ["minute", MINUTE, [1, 2, 5, 10, 15, 30]],
  ["hour", HOUR, [1, 2, 3, 6, 12]],
  ["day", DAY, [1, 2, 7, 14]],
];
const LEAST_EXPONENT = -300;
const GREATEST_EXPONENT = 307;
/** A bin is at least this many powers of ten below the numbers in it, or a double could not tell its edges apart. */
const DIGITS = 14;

export interface Binning {
  readonly bins: Bins;
  /** The bin of the least value, and how many there are from there to that of the greatest. */
  readonly first: number;
  readonly count: number;
  /** The width of a bin, such as "0.5" or "3 months". */
  readonly step: string;
}

type Width = Pick<Binning, "bins" | "step">;

/** The narrowest bins of which at most `most` cover the column. One bin cannot lie across 0, so that takes two. */
export function binningOf({ kind, range, isWhole }: ColumnSummary, most: number): Binning {
  const [min, max] = [range?.[0].number ?? 0, range?.[1].number ?? 0];
  let binning: Binning | undefined;
  for (const width of kind === "time" ? timeWidths(min, max) : numberWidths(min, max, isWhole)) {
    const first = binOf(min, width.bins);
    binning = { ...width, first, count: binOf(max, width.bins) - first + 1 };
    if (binning.count <= (min < 0 && max >= 0 ? Math.max(2, most) : most)) break;
  }
  return binning as Binning;
}

function* roundNumbers(firstExponent: number): Generator<Bins> {
  for (let exponent = firstExponent; exponent <= GREATEST_EXPONENT; exponent++) {
    for (const digit of [1, 2, 5]) {
      yield { width: Number(`${digit}e${Math.max(0, exponent)}`), divisor: Number(`1e${Math.max(0, -exponent)}`) };
    }
  }
}

function* numberWidths(min: number, max: number, isWhole: boolean): Generator<Width> {
  const magnitude = Math.floor(Math.log10(Math.max(Math.abs(min), Math.abs(max))));
  const narrowest = magnitude - (min === max ? 1 : DIGITS);
  for (const bins of roundNumbers(Math.max(narrowest, isWhole ? 0 : LEAST_EXPONENT))) {
    yield { bins, step: String(bins.width / bins.divisor) };
  }
}

function* timeWidths(min: number, max: number): Generator<Width> {
  const named = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? "" : "s"}`;
  // Dates with no time of day would leave most narrower bins empty.
  const narrowest = min % DAY === 0 && max % DAY === 0 && max - min !== DAY ? DAY : 1;
  for (const [unit, milliseconds, multiples] of TIME_UNITS) {
    for (const count of milliseconds < narrowest ? [] : multiples) {
      yield { bins: { width: count * milliseconds, divisor: 1 }, step: named(count, unit) };
    }
  }
  for (const width of [1, 3, 6]) yield { bins: { width, divisor: 1, inMonths: true }, step: named(width, "month") };
  for (const { width: years } of roundNumbers(0)) {
    yield { bins: { width: 12 * years, divisor: 1, inMonths: true }, step: named(years, "year") };
  }
}
