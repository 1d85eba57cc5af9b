// Generates, for one shape, the function that takes a record apart into columns.

import { type Column, NumberColumn, StringColumn, ValueColumn } from "./columns.js";
import { compile, MOST_COMPILED } from "./compile.js";
import { Recent } from "./recent.js";
import { familyOf, type Shape } from "./shape.js";

/** Gives about the bytes that it added, or -1 if the record does not fit. It may then have added part of it. */
type Append = (record: unknown, columns: readonly Column[]) => number;

export interface ShapeWriter {
  /** The shape as it is stored. */
  readonly stored: Uint8Array;
  readonly append: Append;
  makeColumns(): Column[];
}

const writers = new Recent<string, ShapeWriter>(MOST_COMPILED);

export function writerFor(shape: Shape): ShapeWriter {
  const text = JSON.stringify(shape);
  return writers.obtain(text, () => {
    const source = new WriterSource();
    const body = source.write(shape, "record");
    const columns = source.columns.map((_, i) => `const c${i} = columns[${i}];`).join(" ");
    return {
      stored: Buffer.from(text),
      append: compile<Append>(`function append(record, columns) { ${columns} let bytes = 0; ${body} return bytes; }`),
      makeColumns: () => source.columns.map((Kind) => new Kind()),
    };
  });
}

function familyTest(shape: Shape, value: string): string {
  const family = familyOf(shape);
  const isInstance = (name: string): string =>
    `typeof ${value} === "object" && ${value} !== null && Object.getPrototypeOf(${value}) === ${name}.prototype`;
  switch (family) {
    case "never":
      return "false";
    case "null":
    case "undefined":
      return `${value} === ${family}`;
    case "boolean":
    case "number":
    case "string":
      return `typeof ${value} === "${family}"`;
    case "array":
      return `Array.isArray(${value}) && ${value}.constructor === Array`;
    case "object":
      return isInstance("Object");
    case "date":
      return isInstance("Date");
    default:
      return isInstance(family);
  }
}

/** Columns are numbered in the order in which a walk of the shape meets them, here and in the reader. */
class WriterSource {
  readonly columns: (new () => Column)[] = [];
  #names = 0;

  write(shape: Shape, expression: string): string {
    const value = this.#name();
    const declare = `const ${value} = ${expression};`;
    if (shape === "any") return `${declare} bytes += ${this.#column(ValueColumn)}.push(${value});`;
    if (typeof shape === "string" || !("union" in shape)) {
      return `${declare} if (!(${familyTest(shape, value)})) return -1; ${this.#writeTested(shape, value)}`;
    }
    const tags = this.#column(NumberColumn);
    const branches = shape.union.map(
      (member, tag) =>
        `if (${familyTest(member, value)}) { ${pushNumber(tags, tag)} ${this.#writeTested(member, value)} }`,
    );
    return `${declare} ${branches.join(" else ")} else return -1;`;
  }

  #writeTested(shape: Shape, value: string): string {
    switch (shape) {
      case "never":
      case "null":
      case "undefined":
        return "";
      case "number":
        return pushNumber(this.#column(NumberColumn), value);
      case "boolean":
      case "date":
        return pushNumber(this.#column(NumberColumn), `+${value}`);
      case "string":
        return `${this.#column(StringColumn)}.values.push(${value}); bytes += ${value}.length + 4;`;
    }
    if (typeof shape === "object" && "tuple" in shape) {
      const items = shape.tuple.map((item, i) => this.write(item, `${value}.at(${i})`));
      return `if (${value}.length !== ${items.length}) return -1; ${items.join(" ")}`;
    }
    if (typeof shape === "object" && "keys" in shape) {
      const seen = this.#name();
      const keys = shape.keys.map((key) => JSON.stringify(key));
      const cases = keys.map((key, i) => `case ${i}: if (key !== ${key}) return -1; break;`);
      return `let ${seen} = 0; for (const key in ${value}) switch (${seen}++) { ${cases.join(" ")} }
        if (${seen} !== ${keys.length}) return -1;
        ${shape.fields.map((field, i) => this.write(field, `${value}[${keys[i]}]`)).join(" ")}`;
    }
    const length = pushNumber(this.#column(NumberColumn), `${value}.length`);
    if (typeof shape === "object" && "list" in shape) {
      const i = this.#name();
      return `${length} for (let ${i} = 0; ${i} < ${value}.length; ${i}++) { ${this.write(shape.list, `${value}.at(${i})`)} }`;
    }
    return `${length} ${this.#column(NumberColumn)}.pushAll(${value}); bytes += 8 * ${value}.length;`;
  }

  #name(): string {
    return `v${this.#names++}`;
  }

  #column(kind: new () => Column): string {
    return `c${this.columns.push(kind) - 1}`;
  }
}

/** Spelt out, since a call that is not inlined would box the number. */
function pushNumber(column: string, value: string | number): string {
  return `if (${column}.length === ${column}.values.length) ${column}.grow(1);
    ${column}.values[${column}.length++] = ${value}; bytes += 8;`;
}
