// Builds rows from columns, with code that is generated for their names, so that all rows share one hidden class.

import { types } from "node:util";
import { compile, MOST_COMPILED } from "../values/compile.js";
import { Recent } from "../values/recent.js";

export type RowField =
  /** Its values are in a column. With `isMillis`, each number there stands for a date. */
  { readonly name: string; readonly isMillis?: boolean } | { readonly name: string; readonly constant: unknown };

/** Takes a column for each field that is no constant. Row i has the values at `starts[column] + i`. */
export type RowBuilder = (
  columns: readonly ArrayLike<unknown>[],
  starts: readonly number[],
  count: number,
) => unknown[];

const builders = new Recent<string, (constants: unknown[], ...given: Parameters<RowBuilder>) => unknown[]>(
  MOST_COMPILED,
);

/** With `dates`, a date in any other field is an `Instant`. */
export function rowBuilder(fields: readonly RowField[], dates?: readonly string[]): RowBuilder {
  let column = -1;
  const members = fields.map((field, at) => {
    // In brackets, "__proto__" is a field like any other.
    const key = field.name === "__proto__" ? '["__proto__"]' : JSON.stringify(field.name);
    // A date can be changed, so each row gets its own.
    if ("constant" in field) return `${key}: ${types.isDate(field.constant) ? "new Date" : ""}(constants[${at}])`;
    column++;
    const type = dates && !dates.includes(field.name) ? "Instant" : "Date";
    const value = `columns[${column}][starts[${column}] + i]`;
    return `${key}: ${field.isMillis ? `(millis = ${value}) === null ? null : new ${type}(millis)` : value}`;
  });
  const source = `(constants, columns, starts, count) => {
    const rows = new Array(count);
    for (let i = 0, millis; i < count; i++) rows[i] = { ${members} };
    return rows;
  }`;
  const build = builders.obtain(source, () => compile(source));
  const constants = fields.map((field) => ("constant" in field ? field.constant : null));
  return (columns, starts, count) => build(constants, columns, starts, count);
}
