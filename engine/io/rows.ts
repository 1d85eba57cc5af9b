// Builds rows from columns, with code that is generated for their names, so that all rows share one hidden class.

import { types } from "node:util";
import { compile, MOST_COMPILED } from "../values/compile.js";
import { Recent } from "../values/recent.js";

export type RowField =
  /** Its values are in a column. With `isMillis`, each number there stands for a date. */
  { readonly name: string; readonly isMillis?: boolean } | { readonly name: string; readonly constant: unknown };

/** Rows that are not built yet. There is a column for each field that is no constant. */
export interface Rows {
  readonly form: RowForm;
  readonly constants: readonly unknown[];
  readonly columns: readonly ArrayLike<unknown>[];
  /** Row i has the values at `starts[column] + i`. */
  readonly starts: readonly number[];
  readonly count: number;
}

/** The code for rows with the same fields. A fused loop takes it in, and so builds each row where it is used. */
export class RowForm {
  #build: ((rows: Rows) => unknown[]) | undefined;

  /** `key` is the literal of a row. */
  constructor(
    readonly key: string,
    readonly keys: readonly string[] | undefined,
    readonly columns: number,
  ) {}

  loopSource(rows: string, record: string, body: string): string {
    const each = Array.from(
      { length: this.columns },
      (_, at) => `const c${at} = columns[${at}], p${at} = starts[${at}];`,
    );
    return `{
      const { constants, columns, starts, count } = ${rows}; ${each.join(" ")}
      for (let i = 0, millis; i < count; i++) { const ${record} = ${this.key}; ${body} }
    }`;
  }

  build(rows: Rows): unknown[] {
    this.#build ??= compile<(rows: Rows) => unknown[]>(`(rows) => {
      const built = new Array(rows.count);
      ${this.loopSource("rows", "row", "built[i] = row;")}
      return built;
    }`);
    return this.#build(rows);
  }
}

const forms = new Recent<string, RowForm>(MOST_COMPILED);

/** With `dates`, a date in any other field is an `Instant`. */
export function rowMaker(
  fields: readonly RowField[],
  dates?: readonly string[],
): (columns: Rows["columns"], starts: Rows["starts"], count: number) => Rows {
  let column = -1;
  const members = fields.map((field, at) => {
    // In brackets, "__proto__" is a field like any other.
    const key = field.name === "__proto__" ? '["__proto__"]' : JSON.stringify(field.name);
    // A date can be changed, so each row gets its own.
    if ("constant" in field) return `${key}: ${types.isDate(field.constant) ? "new Date" : ""}(constants[${at}])`;
    column++;
    const type = dates && !dates.includes(field.name) ? "Instant" : "Date";
    const value = `c${column}[p${column} + i]`;
    return `${key}: ${field.isMillis ? `(millis = ${value}) === null ? null : new ${type}(millis)` : value}`;
  });
  const names = fields.map(({ name }) => name);
  const literal = `{ ${members} }`;
  const form = forms.obtain(
    literal,
    () => new RowForm(literal, names.includes("__proto__") ? undefined : names, column + 1),
  );
  const constants = fields.map((field) => ("constant" in field ? field.constant : null));
  return (columns, starts, count) => ({ form, constants, columns, starts, count });
}

/** Builds whatever rows a reader has left unbuilt. */
export function* built(chunks: Iterable<unknown[] | Rows>): Generator<unknown[]> {
  for (const chunk of chunks) yield Array.isArray(chunk) ? chunk : chunk.form.build(chunk);
}
