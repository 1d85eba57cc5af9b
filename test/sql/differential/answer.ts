import { type DataType, innerTypes, NOT_SUPPORTED, parseType } from "#engine/sql/types/index.js";

export interface Question {
  sql: string;
  timeZone: string;
}

/** A value as nested lists of strings. Oracle.java says how each type is written. */
export type Cell = null | string | Cell[];

/** An answer with an error but no columns was rejected before it ran. */
export interface Answer {
  columns?: [name: string, type: string][];
  rows?: Cell[][];
  error?: string;
  message?: string;
}

/** What Spark itself leaves open about a function's result. */
export interface Leeway {
  /** The last bits of a double depend on the platform's mathematics, or on the order of the rows. */
  approximate?: boolean;
  /** The elements of an array or a map come in no set order. */
  unordered?: boolean;
  /** The value is random, or the time of the query: only the columns are compared. */
  varies?: boolean;
}

const TOLERANCE = 1e-12;
/** Spark's failures that have no class which a program could rely on. */
const NO_CLASS = /^(UNCLASSIFIED|_LEGACY|INTERNAL_ERROR)/;

export function isRefusal({ error }: Answer) {
  return error === NOT_SUPPORTED;
}

/** How an answer differs from Spark's, or undefined. Errors are compared by their class, without the subclass. */
export function difference(actual: Answer, expected: Answer, leeway: Leeway): string | undefined {
  const show = (answer: Answer) => (answer.error ? `${answer.error} ${answer.message}` : JSON.stringify(answer.rows));
  const differs = `gave ${show(actual)}\n  Spark: ${show(expected)}`;
  if (actual.error !== undefined || expected.error !== undefined) {
    if (actual.error === undefined || expected.error === undefined || actual.error === "BROKEN") return differs;
    return NO_CLASS.test(expected.error) || actual.error.split(".")[0] === expected.error.split(".")[0]
      ? undefined
      : differs;
  }
  const [columns, expectedColumns] = [JSON.stringify(actual.columns), JSON.stringify(expected.columns)];
  if (columns !== expectedColumns) return `has the columns ${columns}\n  Spark: ${expectedColumns}`;
  if (leeway.varies) return undefined;
  const [rows = [], expectedRows = []] = [actual.rows, expected.rows];
  if (rows.length !== expectedRows.length) return differs;
  const types = (actual.columns ?? []).map(([, type]) => parseType(type.replace(/(?<=[<,])([^<>,:]+):/g, "`$1`:")));
  const wrong = rows.findIndex((row, index) =>
    row.some((cell, column) => !sameCell(cell, expectedRows[index][column], types[column], leeway)),
  );
  if (wrong < 0) return undefined;
  return `gave ${JSON.stringify(rows[wrong])} in row ${wrong}\n  Spark: ${JSON.stringify(expectedRows[wrong])}`;
}

function sameCell(a: Cell, b: Cell, type: DataType, leeway: Leeway): boolean {
  if (a === null || b === null) return a === b;
  if (typeof a === "string" || typeof b === "string") {
    if (type.kind !== "double" && type.kind !== "float") return a === b;
    const [x, y] = [Number(a), Number(b)];
    if (Object.is(x, y)) return true;
    return leeway.approximate === true && Math.abs(x - y) <= TOLERANCE * Math.min(Math.abs(x), Math.abs(y)) + 1e-13;
  }
  if (a.length !== b.length) return false;
  if (type.kind === "struct")
    return a.every((field, index) => sameCell(field, b[index], type.fields[index].type, leeway));
  const inner = innerTypes(type);
  const item: DataType =
    type.kind === "map" ? { kind: "struct", fields: inner.map((part) => ({ name: "", type: part })) } : inner[0];
  if (!leeway.unordered) return a.every((cell, index) => sameCell(cell, b[index], item, leeway));
  const count = (cells: Cell[], cell: Cell) => cells.filter((other) => sameCell(cell, other, item, leeway)).length;
  return a.every((cell) => count(a, cell) === count(b, cell));
}
