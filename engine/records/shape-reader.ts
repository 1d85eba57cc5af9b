// Generates, for one shape, the function that builds fresh records from columns.

import type { ByteReader } from "./bytes.js";
import { CodeCache, compile } from "./code-cache.js";
import { readStrings, readValues } from "./columns.js";
import { readNumbers } from "./numbers.js";
import { type Shape, VECTORS } from "./shape.js";

type ColumnReader = (input: ByteReader) => ArrayLike<unknown>;
type ShapeReader = (input: ByteReader, count: number) => unknown[];

const readers = new CodeCache<ShapeReader>();

/** `text` may come from a file, so nothing of it reaches the generated code but as a quoted key. */
export function readerFor(text: string): ShapeReader {
  return readers.get(text, () => {
    const source = new ReaderSource();
    const record = source.read(JSON.parse(text));
    const { columns } = source;
    const build = compile<(count: number, ...columns: ArrayLike<unknown>[]) => unknown[] | null>(
      `(count, ${columns.map((_, i) => `c${i}`)}) => {
        ${columns.map((_, i) => `let p${i} = ${source.starts[i] ?? 0};`).join(" ")}
        const records = new Array(count);
        for (let i = 0; i < count; i++) { ${record.before} records[i] = ${record.value}; }
        return ${columns.map((_, i) => `p${i} <= c${i}.length && `).join("")} true ? records : null;
      }`,
    );
    return (input, count) => {
      const records = build(count, ...columns.map((read) => read(input)));
      if (!records) throw new RangeError("a column is too short");
      return records;
    };
  });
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
    return { before: "", value: `new ${name}(c${at}.subarray(p${at}, p${at} += ${length}))` };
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
