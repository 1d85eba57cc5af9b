// Generates, for one shape, the function that takes a record apart into columns. It turns down a record that
// would not come back the same: one with a hole, a property that the shape does not name, or a part that occurs twice.

import { type Column, NumberColumn, ValueColumn } from "./columns.js";
import { compile, MOST_COMPILED } from "./compile.js";
import { ClassColumn, isPlainInstance } from "./instances.js";
import { instanceTest, literalTest } from "./literals.js";
import { ObjectList } from "./object-list.js";
import { isKnownNumeric, namedKeysFinder } from "./own-state.js";
import { Recent } from "./recent.js";
import { familyOf, membersOf, type Shape } from "./shape.js";
import { MOST_PENDING, StringColumn } from "./string-column.js";

/** Gives about the bytes that it added, or -1 if the record does not fit. It may then have added part of it. */
type Append = (record: unknown, columns: readonly Column[]) => number;

export interface ShapeWriter {
  /** The shape as it is stored. */
  readonly stored: Uint8Array;
  readonly append: Append;
  makeColumns(): Column[];
}

const OBJECT_FAMILIES = ["array", "object", "instance", "date", "vector", "any"];

/** From this length, a list of numbers is quicker to copy whole. */
const LONG_LIST = 64;

const writers = new Recent<string, ShapeWriter>(MOST_COMPILED);

/** The objects met so far in the record that is being taken apart. */
const seen = new ObjectList();

/** The last that was asked for. A shuffle opens a writer for each of its reducers, all with one shape. */
let latest: { shape: Shape; writer: ShapeWriter } | undefined;

export function writerFor(shape: Shape): ShapeWriter {
  if (latest?.shape !== shape) latest = { shape, writer: obtainWriter(shape) };
  return latest.writer;
}

function obtainWriter(shape: Shape): ShapeWriter {
  const text = JSON.stringify(shape);
  return writers.obtain(text, () => {
    const source = new WriterSource(repeatableFamilies(shape));
    const body = source.write(shape, "record");
    const columns = source.columns.map((_, i) => `const c${i} = columns[${i}];`).join(" ");
    const helpers = { seen, instanceTest, literalTest, isPlainInstance, isKnownNumeric, namedKeysFinder };
    const link = compile<(...helpers: unknown[]) => Append>(`(${Object.keys(helpers)}) => {
      ${source.declarations.join(" ")}
      return function append(record, columns) { ${columns} let bytes = 0; ${source.start} ${body} return bytes; };
    }`);
    return {
      stored: Buffer.from(text),
      append: link(...Object.values(helpers)),
      makeColumns: () => source.columns.map((Kind) => new Kind()),
    };
  });
}

/** What tells two objects apart cheaply. Typed arrays of any type may share a buffer. */
const identityFamily = (shape: Shape): string => (familyOf(shape).endsWith("Array") ? "vector" : familyOf(shape));

/** The families in which two parts of a record could be one object. Most shapes have none, and pay nothing. */
function repeatableFamilies(record: Shape): ReadonlySet<string> {
  const met = new Set<string>();
  const repeatable = new Set<string>();
  const visit = (shape: Shape, isRoot: boolean, inList: boolean): void => {
    if (typeof shape === "object" && "union" in shape) {
      for (const member of shape.union) visit(member, isRoot, inList);
      return;
    }
    const family = identityFamily(shape);
    if (!isRoot && OBJECT_FAMILIES.includes(family)) (inList || met.has(family) ? repeatable : met).add(family);
    if (typeof shape === "string") return;
    if ("list" in shape) visit(shape.list, false, true);
    else for (const part of "tuple" in shape ? shape.tuple : shape.fields) visit(part, false, inList);
  };
  visit(record, true, false);
  // A value of any kind may lead to every other part, and to the record itself.
  return met.has("any") || repeatable.has("any") ? new Set(OBJECT_FAMILIES) : repeatable;
}

const isObject = (value: string): string => `typeof ${value} === "object" && ${value} !== null`;

function familyTest(shape: Shape, value: string): string {
  const family = familyOf(shape);
  const isInstance = (name: string): string =>
    `${isObject(value)} && Object.getPrototypeOf(${value}) === ${name}.prototype`;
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
    case "instance":
      // The column of classes tests the rest, and only once for each class.
      return isObject(value);
    case "date":
      return `(${value} instanceof Instant || ${isInstance("Date")})`;
    default:
      return isInstance(family);
  }
}

/** Columns are numbered in the order in which a walk of the shape meets them, here and in the reader. */
class WriterSource {
  readonly columns: (new () => Column)[] = [];
  /** Statements that run once, and one that runs for each record. */
  readonly declarations: string[] = [];
  readonly start: string;
  #names = 0;

  constructor(private readonly repeatable: ReadonlySet<string>) {
    this.start = repeatable.size > 0 ? "seen.clear();" : "";
  }

  write(shape: Shape, expression: string): string {
    const value = this.#name();
    const declare = `const ${value} = ${expression};`;
    if (shape === "any") {
      const column = this.#column(ValueColumn);
      const check = this.repeatable.has("any") ? `if (!${column}.addObjectsTo(seen)) return -1;` : "";
      return `${declare} bytes += ${column}.push(${value}); ${check}`;
    }
    if (typeof shape === "string" || !("union" in shape)) {
      // The check of an object's keys takes in its prototype.
      const test = familyOf(shape) === "object" ? isObject(value) : familyTest(shape, value);
      return `${declare} if (!(${test})) return -1; ${this.#writeTested(shape, value)}`;
    }
    const tags = this.#column(NumberColumn);
    const branches = shape.union.map((member, tag) => {
      const exactly = familyOf(member) === "instance" ? `&& isPlainInstance(${value})` : "";
      return `if (${familyTest(member, value)} ${exactly}) { ${pushNumber(tags, tag)} ${this.#writeTested(member, value)} }`;
    });
    return `${declare} ${branches.join(" else ")} else return -1;`;
  }

  #writeTested(shape: Shape, value: string): string {
    const family = identityFamily(shape);
    let checks = "";
    if (this.repeatable.has(family))
      checks += `if (!seen.add(${value}${family === "vector" ? ".buffer" : ""})) return -1;`;
    if (family === "array" || family === "date" || family === "vector") {
      const finder = this.#name();
      this.declarations.push(`const ${finder} = namedKeysFinder();`);
      const mayHaveKeys = family === "date" ? `!(${value} instanceof Instant) &&` : "";
      checks += `if (${mayHaveKeys} ${finder}(${value}).length > 0) return -1;`;
    }
    return checks + this.#writeContents(shape, value);
  }

  #writeItem(shape: Shape, array: string, index: string | number): string {
    const item = this.#name();
    const mayBeHole = shape === "any" || membersOf(shape).includes("undefined");
    const check = mayBeHole ? `if (${item} === undefined && !(${index} in ${array})) return -1;` : "";
    return `const ${item} = ${array}.at(${index}); ${check} ${this.write(shape, item)}`;
  }

  #writeContents(shape: Shape, value: string): string {
    switch (shape) {
      case "never":
      case "null":
      case "undefined":
        return "";
      case "number":
        return pushNumber(this.#column(NumberColumn), value);
      case "boolean":
        return pushNumber(this.#column(NumberColumn), `+${value}`);
      case "date":
        return pushNumber(this.#column(NumberColumn), `${value}.getTime()`);
      case "string": {
        const column = this.#column(StringColumn);
        return `if (${column}.pending.push(${value}) === ${MOST_PENDING}) ${column}.settle();
          bytes += ${value}.length + 4;`;
      }
    }
    if (typeof shape === "object" && "tuple" in shape) {
      const items = shape.tuple.map((item, i) => this.#writeItem(item, value, i));
      return `if (${value}.length !== ${items.length}) return -1; ${items.join(" ")}`;
    }
    if (typeof shape === "object" && "keys" in shape) {
      const count = this.#name();
      const keys = shape.keys.map((key) => JSON.stringify(key));
      const cases = keys.map((key, i) => `case ${i}: if (key !== ${key}) return -1; break;`);
      return `if (!(${this.#objectTest(shape, value)})) return -1;
        let ${count} = 0; for (const key in ${value}) switch (${count}++) { ${cases.join(" ")} }
        if (${count} !== ${keys.length}) return -1;
        ${shape.fields.map((field, i) => this.write(field, `${value}[${keys[i]}]`)).join(" ")}`;
    }
    const length = pushNumber(this.#column(NumberColumn), `${value}.length`);
    if (typeof shape === "object" && "list" in shape) {
      const i = this.#name();
      const items = `for (let ${i} = 0; ${i} < ${value}.length; ${i}++) { ${this.#writeItem(shape.list, value, i)} }`;
      // An item that takes no column, such as null, still takes room when it is read.
      const head = `${length} bytes += ${value}.length;`;
      if (shape.list !== "number") return `${head} ${items}`;
      const isLongVector = `${value}.length >= ${LONG_LIST} && isKnownNumeric(${value}) && !${value}.includes(undefined)`;
      return `${head} if (${isLongVector}) { ${pushVector(`c${this.columns.length - 1}`, value)} } else ${items}`;
    }
    return `${length} ${pushVector(this.#column(NumberColumn), value)}`;
  }

  /** Whether it has the right kind of prototype, and as many keys as it shows. */
  #objectTest({ keys, instance }: Extract<Shape, { keys: unknown }>, value: string): string {
    const showsAll = this.#name();
    this.declarations.push(
      `const ${showsAll} = ${instance ? "instanceTest" : "literalTest"}(${JSON.stringify(keys)});`,
    );
    return `${instance ? `${this.#column(ClassColumn)}.push(${value}) && ` : ""}${showsAll}(${value})`;
  }

  #name(): string {
    return `v${this.#names++}`;
  }

  #column(kind: new () => Column): string {
    return `c${this.columns.push(kind) - 1}`;
  }
}

const pushVector = (column: string, value: string): string =>
  `${column}.pushAll(${value}); bytes += 8 * ${value}.length;`;

/** Spelt out, since a call that is not inlined would box the number. */
function pushNumber(column: string, value: string | number): string {
  return `if (${column}.length === ${column}.values.length) ${column}.grow(1);
    ${column}.values[${column}.length++] = ${value}; bytes += 8;`;
}
