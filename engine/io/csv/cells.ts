import { plainDecimal } from "../../values/decimal-text.js";
import { isoMillis } from "../iso-dates.js";
import { CellError } from "./cell-error.js";
import { type DateOrder, toDate } from "./dates.js";
import { unguardFormula } from "./formulas.js";
import { type NumberStyle, toBigInt, toNumber } from "./numbers.js";

export type { DateOrder };

export const COLUMN_TYPES = ["string", "number", "bigint", "boolean", "date"] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  readonly dateOrder?: DateOrder | null;
  readonly numbers?: NumberStyle;
}

export interface CellStyle {
  readonly firstYear: number | null;
  readonly nullValues: readonly string[];
  readonly guardFormulas: boolean;
}

function toBoolean(text: string): boolean {
  if (/^(true|t|yes|y|1)$/i.test(text)) return true;
  if (/^(false|f|no|n|0)$/i.test(text)) return false;
  throw new CellError("is not true or false, yes or no, or 1 or 0", true);
}

/** Turns a cell of this column into its value, or throws a `CellError`. */
export function converterOf(column: Column, style: CellStyle): (cell: string) => unknown {
  if (column.type === "string") return style.guardFormulas ? unguardFormula : (cell) => cell;
  const { numbers = { decimal: ".", certain: true }, dateOrder = null } = column;
  const convert = {
    number: (text: string) => toNumber(text, numbers),
    bigint: (text: string) => toBigInt(text, numbers),
    boolean: toBoolean,
    date: (text: string) => toDate(text, dateOrder, style.firstYear),
  }[column.type];
  return (cell) => {
    const text = cell.trim();
    return text === "" || style.nullValues.includes(text) ? null : convert(text);
  };
}

/** Gives the value of the cell from `start` up to `end`, with a date as its milliseconds. */
export type CellReader = (text: string, start: number, end: number) => unknown;

/** The same as `converterOf`, but it reads the usual numbers and dates where they lie. */
export function cellReaderOf(column: Column, style: CellStyle): CellReader {
  const convert = converterOf(column, style);
  const general: CellReader = (text, start, end) => convert(text.slice(start, end));
  // A marker such as -999 is looked for before the cell is taken for a value.
  const mayBeMarker = style.nullValues.some((marker) => /\d/.test(marker));
  if (column.type === "date") {
    return (text, start, end) => {
      const millis = mayBeMarker ? Number.NaN : isoMillis(text, start, end);
      return Number.isNaN(millis) ? ((general(text, start, end) as Date | null)?.getTime() ?? null) : millis;
    };
  }
  if (column.type !== "number" || mayBeMarker) return general;
  const takesPoint = (column.numbers ?? { decimal: "." }).decimal === ".";
  return (text, start, end) => {
    const value = plainDecimal(text, start, end, takesPoint);
    return Number.isNaN(value) ? general(text, start, end) : value;
  };
}
