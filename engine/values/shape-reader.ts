// Generates, for one shape, the function that builds fresh records from columns.

import type { ByteReader } from "./bytes.js";
import { readStrings, readValues } from "./columns.js";
import { compile, MOST_COMPILED } from "./compile.js";
import { readNumbers } from "./numbers.js";
import { Recent } from "./recent.js";
import { type Shape, VECTORS } from "./shape.js";

type ColumnReader = (input: ByteReader) => ArrayLike<unknown>;

/** A batch with its columns read, and no record built yet. */
export interface OpenBatch {
  readonly form: ShapeReader;
  readonly count: number;
  readonly columns: readonly ArrayLike<unknown>[];
}

const readers = new Recent<string, ShapeReader>(MOST_COMPILED);

export function readerFor(text: string, lends = false): ShapeReader {
  const key = `${lends} ${text}`;
  return readers.obtain(key, () => new ShapeReader(key, JSON.parse(text), new ReaderSource(lends)));
}

export class ShapeReader {
  /** How many batches it has opened. */
  opened = 0;
  readonly #source: ReaderSource;
  readonly #record: Code;
  #build: ((batch: OpenBatch) => unknown[]) | undefined;

  /** `shape` may come from a file, so nothing of it reaches the generated code but as a quoted key. */
  constructor(
    readonly key: string,
    shape: Shape,
    source: ReaderSource,
  ) {
    this.#source = source;
    this.#record = source.read(shape);
  }

  get columns(): number {
    return this.#source.columns.length;
  }

  open(input: ByteReader, count: number): OpenBatch {
    this.opened++;
    return { form: this, count, columns: this.#source.columns.map((read) => read(input)) };
  }

  build(batch: OpenBatch): unknown[] {
    this.#build ??= compile<(batch: OpenBatch) => unknown[]>(`(batch) => {
      const records = new Array(batch.count);
      ${this.loopSource("batch", "record", "records[i] = record;")}
      return records;
    }`);
    return this.#build(batch);
  }

  /** A block that builds each record of `batch` as `record`, and runs `body` with it and its index `i`. */
  loopSource(batch: string, record: string, body: string): string {
    const { columns, starts } = this.#source;
    const { before, value } = this.#record;
    return `{
      const { count, columns } = ${batch};
      ${columns.map((_, i) => `const c${i} = columns[${i}]; let p${i} = ${starts[i] ?? 0};`).join(" ")}
      for (let i = 0; i < count; i++) { ${before} const ${record} = ${value}; ${body} }
      if (${columns.map((_, i) => `p${i} > c${i}.length || `).join("")} false) throw new RangeError("a column is too short");
    }`;
  }
}

/** An expression, and the statements that must run before it. */
interface Code {
  readonly before: string;
  readonly value: string;
}

class ReaderSource {
  readonly columns: ColumnReader[] = [];
  /** What each column's cursor starts at, if not 0. It ends at the count of values used. */
  readonly starts: string[] = [];
  #names = 0;
  #nesting = 0;

  constructor(private readonly lends: boolean) {}

  read(shape: Shape): Code {
    const expression = (value: string): Code => ({ before: "", value });
    switch (shape) {
      case "never":
      case "undefined":
        return expression("undefined");
      case "null":
        return expression("null");
      case "number":
        return expression(this.#next(readNumbers));
      case "boolean":
        return expression(`${this.#next(readNumbers)} === 1`);
      case "date":
        return expression(`new Date(${this.#next(readNumbers)})`);
      case "string":
        return expression(this.#next(readStrings));
      case "any":
        return expression(this.#next(readValues));
    }
    if (typeof shape === "string") return this.#readVector(shape);
    if ("tuple" in shape) return this.#combine(shape.tuple, (items) => `[${items}]`);
    if ("keys" in shape) {
      return this.#combine(
        shape.fields,
        (fields) => `{${fields.map((field, i) => `${quoteKey(shape.keys[i])}: ${field}`)}}`,
      );
    }
    const value = `v${this.#names++}`;
    const head = this.#next(readNumbers);
    if ("list" in shape) {
      const item = this.#readNested(shape.list);
      const before = `const ${value} = new Array(${head});
        for (let j = 0; j < ${value}.length; j++) { ${item.before} ${value}[j] = ${item.value}; }`;
      return { before, value };
    }
    const cases = shape.union.map((member, tag) => {
      const code = this.#readNested(member);
      return `case ${tag}: { ${code.before} ${value} = ${code.value}; break; }`;
    });
    return { before: `let ${value}; switch (${head}) { ${cases.join(" ")} }`, value };
  }

  #readNested(shape: Shape): Code {
    this.#nesting++;
    const code = this.read(shape);
    this.#nesting--;
    return code;
  }

  #readVector(name: string): Code {
    if (!Object.hasOwn(VECTORS, name)) throw new RangeError("unknown shape");
    const length = this.#next(readNumbers);
    const at = this.columns.push(readNumbers) - 1;
    const view = `c${at}.subarray(p${at}, p${at} += ${length})`;
    const copy = `new ${name}(${view})`;
    return { before: "", value: this.lends ? `(c${at} instanceof ${name} ? ${view} : ${copy})` : copy };
  }

  #combine(shapes: readonly Shape[], literal: (values: string[]) => string): Code {
    const parts = shapes.map((shape) => this.read(shape));
    return { before: parts.map(({ before }) => before).join(" "), value: literal(parts.map(({ value }) => value)) };
  }

  #next(read: ColumnReader): string {
    const at = this.columns.push(read) - 1;
    if (this.#nesting > 0) return `c${at}[p${at}++]`;
    // With one value for each record, the column needs no cursor of its own.
    this.starts[at] = "count";
    return `c${at}[i]`;
  }
}

function quoteKey(key: string): string {
  if (typeof key !== "string" || key === "__proto__") throw new RangeError("bad key in shape");
  return JSON.stringify(key);
}
