// The type of a CSV column, from all of its cells. A column gets a type only if that keeps every value, so `00501`
// stays text, and so does a column with one odd cell at its very end.

import { CellError } from "../../../io/csv/cell-error.js";
import { type DateOrder, looksLikeDate, provenOrder, toDate } from "../../../io/csv/dates.js";
import { looksLikeNumber, toNumber } from "../../../io/csv/numbers.js";
import * as sql from "../../../sql/types/index.js";
import { cellProblem, type DateStyle, ISO_DATE, ISO_TIMESTAMP, PLAIN_ISO } from "./text-cells.js";

type Kind = "empty" | "boolean" | "number" | "date" | "string";

const PLAIN_NUMBER = /^[+-]?(?=\.?\d)(\d*)(\.\d*)?([eE][+-]?\d+)?$/;
const SMALL_INTEGER = /^(?:0|-?[1-9]\d{0,8})$/;
const NOT_FINITE = /^(?:NaN|[+-]?Inf(?:inity)?)$/i;
/** Codes and telephone numbers: a zero in front, a plus before many digits, or digits in groups between spaces. */
const ONLY_LOOKS_LIKE_A_NUMBER = /^[+-]?0\d|^\+\d{7,}$|^[+\d ]+ \d+$/;
const GROUPED_DIGITS = /^[+-]?\d+(?:(?:\D\d{2,3})*\D\d{3})?$/;
/** Numbers of three parts are also versions and codes, unless they have a year of four digits or a date's own shape. */
const SHAPED_LIKE_A_DATE = /[a-z]|^\d{4}\D|\D\d{4}(?!\d)|^\d\d?\/\d\d?\/\d\d(?!\d)|^\d\d[.-]\d\d[.-]\d\d(?!\d)/i;
/** A double keeps this many digits, and prints as at most that many. */
const KEPT_DIGITS = 15;
const PRINTED_DIGITS = 17;

export class ColumnGuess {
  /** Whether some number or date is in a local spelling, such as `1.234,5` or `31/12/2024`. */
  isSpelled = false;
  /** Whether every number could be a whole one with its thousands marked. */
  mayBeGrouped = true;
  #kind: Kind = "empty";

  #bits = 32;
  #wholeDigits = 0;
  #scale = 0;
  #hasFraction = false;
  #hasExponent = false;
  #needsDecimal = false;

  #hasTime = false;
  readonly #orders = new Set<DateOrder>();
  /** For each way to read the dates, the first that it fails on. */
  readonly #failures = new Map<DateOrder | null, { text: string; error: CellError }>();

  constructor(
    private readonly style: Pick<DateStyle, "dateOrder" | "firstYear"> = { dateOrder: null, firstYear: null },
  ) {}

  add(cell: string): void {
    if (this.#kind === "string") return;
    const text = cell.trim();
    if (text === "") return;
    const kind = this.#kindOf(text);
    this.#kind = this.#kind === "empty" || this.#kind === kind ? kind : "string";
  }

  get type(): sql.DataType {
    if (this.#kind === "boolean") return sql.BOOLEAN;
    if (this.#kind === "date") return this.#hasTime ? sql.TIMESTAMP : sql.DATE;
    if (this.#kind !== "number") return sql.STRING;
    if (this.#hasExponent && this.#needsDecimal && !this.isSpelled) return sql.STRING;
    if (this.isSpelled || this.#hasExponent || (this.#hasFraction && !this.#needsDecimal)) return sql.DOUBLE;
    if (!this.#hasFraction && this.#bits <= 64) return this.#bits === 32 ? sql.INT : sql.BIGINT;
    const precision = this.#wholeDigits + this.#scale;
    return precision <= sql.MAX_PRECISION ? sql.decimalType(precision, this.#scale) : sql.STRING;
  }

  /** The order of day and month in a column of dates. It throws if the dates could be read in two ways, or in none. */
  dateOrder(column: string): DateOrder | null {
    const [proven = null] = this.#orders;
    const order = this.style.dateOrder ?? proven;
    const failure = this.#failures.get(order);
    if (failure) throw cellProblem(failure.text, column, failure.error);
    return order;
  }

  #kindOf(text: string): Kind {
    if (SMALL_INTEGER.test(text)) {
      this.#wholeDigits = Math.max(this.#wholeDigits, text.length);
      return "number";
    }
    if (/^(?:true|false)$/i.test(text)) return "boolean";
    if (this.#kind !== "date" && this.#addNumber(text)) return "number";
    return this.#addDate(text) ? "date" : "string";
  }

  #addNumber(text: string): boolean {
    if (ONLY_LOOKS_LIKE_A_NUMBER.test(text)) return false;
    this.mayBeGrouped &&= GROUPED_DIGITS.test(text);
    const match = PLAIN_NUMBER.exec(text);
    if (!match) {
      if (NOT_FINITE.test(text)) this.#hasExponent = true;
      else if (isLocalNumber(text) && text.replace(/\D/g, "").length <= PRINTED_DIGITS) this.isSpelled = true;
      else return false;
      return true;
    }
    const [, whole, fraction, exponent] = match;
    const scale = fraction === undefined ? 0 : fraction.length - 1;
    this.#wholeDigits = Math.max(this.#wholeDigits, whole.length);
    this.#scale = Math.max(this.#scale, scale);
    this.#hasFraction ||= fraction !== undefined;
    this.#hasExponent ||= exponent !== undefined;
    if (exponent !== undefined) return Number.isFinite(Number(text));
    if (whole.length + scale > KEPT_DIGITS)
      this.#needsDecimal ||= !survivesAsDouble(text, whole + (fraction?.slice(1) ?? ""));
    if (fraction === undefined) {
      const value = BigInt(text);
      this.#bits = Math.max(this.#bits, [32, 64].find((bits) => BigInt.asIntN(bits, value) === value) ?? Infinity);
    }
    return true;
  }

  #addDate(text: string): boolean {
    this.#hasTime ||= text.includes(":");
    if (PLAIN_ISO.test(text)) return true;
    if (ISO_DATE.test(text) || ISO_TIMESTAMP.test(text)) return this.#tryOrder(text, null) === undefined;
    // In a local spelling, a time is read only to the millisecond.
    if (!looksLikeDate(text) || !SHAPED_LIKE_A_DATE.test(text) || /:\d\d[.,]\d{3}0*[1-9]/.test(text)) return false;
    this.isSpelled = true;
    const proven = provenOrder(text);
    if (proven) this.#orders.add(proven);
    const { dateOrder } = this.style;
    // An error is slow to make, so an order that has failed is tried again only for a date that fits no other.
    const orders = dateOrder ? [dateOrder] : ([null, "dmy", "mdy"] as const);
    const open = orders.filter((order) => !this.#failures.has(order));
    return this.#fitsSome(text, open) || this.#fitsSome(text, orders);
  }

  #fitsSome(text: string, orders: readonly (DateOrder | null)[]): boolean {
    const errors = orders.map((order) => {
      const error = this.#tryOrder(text, order);
      if (error && !this.#failures.has(order)) this.#failures.set(order, { text, error });
      return error;
    });
    // What is a date in no order is only text, but one whose century is in doubt gets its message.
    return errors.some((error) => error === undefined || error.message.includes("firstYear"));
  }

  #tryOrder(text: string, order: DateOrder | null): CellError | undefined {
    try {
      toDate(text, order, this.style.firstYear);
      return undefined;
    } catch (error) {
      if (error instanceof CellError) return error;
      throw error;
    }
  }
}

/** Whether `sc.csv` reads it as a number, which it also does with wide digits, no-break spaces and a true minus. */
function isLocalNumber(text: string): boolean {
  if (looksLikeNumber(text)) return true;
  if (!/\P{ASCII}/u.test(text) || /^[+-]?0\d/.test(text.normalize("NFKC"))) return false;
  return ([",", "."] as const).some((decimal) => {
    try {
      return Number.isFinite(toNumber(text, { decimal, certain: true }));
    } catch {
      return false;
    }
  });
}

/** Whether the text is how some program prints a double. */
function survivesAsDouble(text: string, digits: string): boolean {
  const significant = digits.replace(/^0+|0+$/g, "");
  if (significant.length > PRINTED_DIGITS || (!text.includes(".") && !Number.isSafeInteger(Number(text)))) return false;
  const printed = Math.abs(Number(text)).toExponential(Math.max(0, significant.length - 1));
  return significant === "" || printed.replace(/\.|e.*/g, "") === significant;
}
