// Generates, for one shape, the function that builds fresh records from columns.

import type { ByteReader } from "./bytes.js";
import { readValues } from "./columns.js";
import { compile, MOST_COMPILED } from "./compile.js";
import { readClasses } from "./instances.js";
import { readNumbers } from "./numbers.js";
import { Recent } from "./recent.js";
import { type Shape, VECTORS } from "./shape.js";
import { type Dictionary, readDictionary, readStrings, skipStrings } from "./string-column.js";

interface ColumnKind {
  read(input: ByteReader): ArrayLike<unknown> | Dictionary;
  skip(input: ByteReader): void;
}

const skipSection = (input: ByteReader): unknown => input.section();

const NUMBERS: ColumnKind = { read: readNumbers, skip: skipSection };
const STRINGS: ColumnKind = { read: readStrings, skip: skipStrings };
const DICTIONARY: ColumnKind = { read: readDictionary, skip: skipStrings };
const VALUES: ColumnKind = { read: readValues, skip: skipSection };

const classesOf = (keys: readonly string[]): ColumnKind => ({
  read: (input) => readClasses(input, keys),
  skip: (input) => [input.section(), input.section()],
});

/** How little of its records a reader can make do with. Only a record that is a plain object ever lacks a field. */
export interface Needs {
  /** Whether its typed arrays may share memory with the batch. */
  readonly lends?: boolean;
  /** The only fields that are read. */
  readonly fields?: readonly string[];
  /** The only fields in which a date must be a Date. In the others, an `Instant` will do. */
  readonly dates?: readonly string[];
  /** The only fields that are read before the statements of `completionSource` have run. */
  readonly firstFields?: readonly string[] | null;
  /** Whether nothing but the reader's own code looks at the columns, so that strings need not be listed one by one. */
  readonly keepsDictionaries?: boolean;
}

export const WHOLE_RECORDS: Needs = {};

/** What `count` records are built from. */
interface Columns {
  readonly count: number;
  readonly columns: readonly ArrayLike<unknown>[];
}

/** A batch with its columns read, and no record built yet. */
export interface OpenBatch extends Columns {
  readonly form: ShapeReader;
  /** What the fields that are left out take, for each record. */
  readonly unreadBytes: number;
}

const readers = new Recent<string, ShapeReader>(MOST_COMPILED);
/** The last that was asked for, which most batches of a partition ask for again. */
let latest: { text: string; needs: Needs; reader: ShapeReader } | undefined;

export function readerFor(text: string, needs: Needs = WHOLE_RECORDS): ShapeReader {
  if (latest?.text === text && latest.needs === needs) return latest.reader;
  const key = needs === WHOLE_RECORDS ? text : JSON.stringify(needs) + text;
  const reader = readers.obtain(key, () => new ShapeReader(key, JSON.parse(text), new ReaderSource(needs)));
  latest = { text, needs, reader };
  return reader;
}

export class ShapeReader {
  /** How many batches it has opened. */
  opened = 0;
  readonly #source: ReaderSource;
  readonly #record: Code;
  #build: ((batch: Columns) => unknown[]) | undefined;

  /** `shape` may come from a file, so nothing of it reaches the generated code but as a quoted key. */
  constructor(
    readonly key: string,
    readonly shape: Shape,
    source: ReaderSource,
  ) {
    this.#source = source;
    this.#record = source.readRecord(shape);
  }

  get keys(): readonly string[] | undefined {
    return this.#source.keys;
  }

  /** How many columns it reads. */
  get columns(): number {
    return this.#source.columns.length - this.#source.unread.size;
  }

  open(input: ByteReader, count: number): OpenBatch {
    this.opened++;
    const { columns: kinds, unread } = this.#source;
    let skipped = 0;
    const columns = kinds.map((kind, at) => {
      if (!unread.has(at)) return kind.read(input) as ArrayLike<unknown>;
      const start = input.position;
      kind.skip(input);
      skipped += input.position - start;
      return [];
    });
    return { form: this, count, columns, unreadBytes: skipped / count };
  }

  build(batch: Columns): unknown[] {
    this.#build ??= compile<(batch: Columns) => unknown[]>(`(batch) => {
      const records = new Array(batch.count);
      ${this.loopSource("batch", "record", `${this.completionSource("record")} records[i] = record;`)}
      return records;
    }`);
    return this.#build(batch);
  }

  /** A block that builds each record of `batch` as `record`, and runs `body` with it and its index `i`. */
  loopSource(batch: string, record: string, body: string): string {
    const { columns, starts, unread } = this.#source;
    const { before, value } = this.#record;
    const read = [...columns.keys()].filter((at) => !unread.has(at));
    const declared = (at: number): string =>
      columns[at] === DICTIONARY ? `{ entries: e${at}, indexes: c${at} }` : `c${at}`;
    const check = (some: number[]): string =>
      `if (${some.map((at) => `p${at} > c${at}.length || `).join("")} false) throw new RangeError("a column is too short");`;
    // As little as possible follows the loop, since V8 compiles a running loop knowing nothing of what does.
    return `{
      const { count, columns } = ${batch};
      ${read.map((at) => `const ${declared(at)} = columns[${at}]; let p${at} = ${starts[at] ?? 0};`).join(" ")}
      ${check(read.filter((at) => starts[at]))}
      for (let i = 0; i < count; i++) { ${before} const ${record} = ${value}; ${body} }
      ${check(read.filter((at) => !starts[at]))}
    }`;
  }

  /** The statements, for the body of that loop, that give `record` the fields that were put off. */
  completionSource(record: string): string {
    return this.#source.putOff.map(([key, value]) => `${record}[${key}] = ${value};`).join(" ");
  }
}

/** An expression, and the statements that must run before it. */
interface Code {
  readonly before: string;
  readonly value: string;
}

class ReaderSource {
  readonly columns: ColumnKind[] = [];
  /** The positions of the columns that no record is built from. */
  readonly unread = new Set<number>();
  /** The quoted key of each field that is null at first, with the expression for its value. */
  readonly putOff: [key: string, value: string][] = [];
  /** What each column's cursor starts at, if not 0. It ends at the count of values used. */
  readonly starts: string[] = [];
  /** Those that a record is built with, if it is a plain object. */
  keys: readonly string[] | undefined;
  #names = 0;
  #nesting = 0;

  constructor(private readonly needs: Needs) {}

  readRecord(shape: Shape): Code {
    if (typeof shape === "string" || !("keys" in shape) || shape.instance) return this.read(shape);
    const { fields, dates, firstFields } = this.needs;
    const parts = shape.keys.flatMap((name, at): Code[] => {
      const key = quoteKey(name);
      const start = this.columns.length;
      const isTimed = dates ? !dates.includes(name) : false;
      const { before, value } = this.read(shape.fields[at], isTimed);
      if (fields && !fields.includes(name)) {
        for (let column = start; column < this.columns.length; column++) this.unread.add(column);
        return [];
      }
      // Making a date takes longer than the rest of a row, and many rows may never pass a filter.
      const isPutOff = shape.fields[at] === "date" && !isTimed && firstFields && !firstFields.includes(name);
      if (isPutOff) this.putOff.push([key, value]);
      return [{ before, value: `${key}: ${isPutOff ? "null" : value}` }];
    });
    this.keys = shape.keys.filter((name) => fields?.includes(name) ?? true);
    return combine(parts, (members) => `{${members}}`);
  }

  /** With `isTimed`, the value is an `Instant` if it is a date. */
  read(shape: Shape, isTimed = false): Code {
    const expression = (value: string): Code => ({ before: "", value });
    switch (shape) {
      case "never":
      case "undefined":
        return expression("undefined");
      case "null":
        return expression("null");
      case "number":
        return expression(this.#next(NUMBERS));
      case "boolean":
        return expression(`${this.#next(NUMBERS)} === 1`);
      case "date":
        return expression(`new ${isTimed ? "Instant" : "Date"}(${this.#next(NUMBERS)})`);
      case "string":
        if (!this.needs.keepsDictionaries) return expression(this.#next(STRINGS));
        return expression(`e${this.columns.length}[${this.#next(DICTIONARY)}]`);
      case "any":
        return expression(this.#next(VALUES));
    }
    if (typeof shape === "string") return this.#readVector(shape);
    if ("tuple" in shape) return combine(this.#readEach(shape.tuple), (items) => `[${items}]`);
    if ("keys" in shape) {
      const keys = shape.keys.map(quoteKey);
      const maker = shape.instance ? this.#next(classesOf(shape.keys)) : null;
      return combine(this.#readEach(shape.fields), (fields) =>
        maker ? `new (${maker})(${fields})` : `{${fields.map((field, i) => `${keys[i]}: ${field}`)}}`,
      );
    }
    const value = `v${this.#names++}`;
    const head = this.#next(NUMBERS);
    if ("list" in shape) {
      const item = this.#readNested(shape.list);
      const before = `const ${value} = new Array(${head});
        for (let j = 0; j < ${value}.length; j++) { ${item.before} ${value}[j] = ${item.value}; }`;
      return { before, value };
    }
    const cases = shape.union.map((member, tag) => {
      const code = this.#readNested(member, isTimed);
      return `case ${tag}: { ${code.before} ${value} = ${code.value}; break; }`;
    });
    return { before: `let ${value}; switch (${head}) { ${cases.join(" ")} }`, value };
  }

  #readNested(shape: Shape, isTimed = false): Code {
    this.#nesting++;
    const code = this.read(shape, isTimed);
    this.#nesting--;
    return code;
  }

  #readVector(name: string): Code {
    if (!Object.hasOwn(VECTORS, name)) throw new RangeError("unknown shape");
    const length = this.#next(NUMBERS);
    const at = this.columns.push(NUMBERS) - 1;
    const view = `c${at}.subarray(p${at}, p${at} += ${length})`;
    const copy = `new ${name}(${view})`;
    return { before: "", value: this.needs.lends ? `(c${at} instanceof ${name} ? ${view} : ${copy})` : copy };
  }

  #readEach(shapes: readonly Shape[]): Code[] {
    return shapes.map((shape) => this.read(shape));
  }

  #next(kind: ColumnKind): string {
    const at = this.columns.push(kind) - 1;
    if (this.#nesting > 0) return `c${at}[p${at}++]`;
    // With one value for each record, the column needs no cursor of its own.
    this.starts[at] = "count";
    return `c${at}[i]`;
  }
}

function combine(parts: readonly Code[], literal: (values: string[]) => string): Code {
  return { before: parts.map(({ before }) => before).join(" "), value: literal(parts.map(({ value }) => value)) };
}

function quoteKey(key: string): string {
  if (typeof key !== "string" || key === "__proto__") throw new RangeError("bad key in shape");
  return JSON.stringify(key);
}
