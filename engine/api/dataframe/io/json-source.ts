import { inspect } from "node:util";
import { inChunkLengths } from "../../../backends/rows/encode.js";
import type { RowSource } from "../../../driver/sql/source.js";
import { FileFormatError } from "../../../io/errors.js";
import { checkColumnCount, isStruct } from "../../../io/fields.js";
import { readJson } from "../../../io/json/reader.js";
import { jsonLinesSource } from "../../../io/json/source.js";
import type { Paths } from "../../../io/listing.js";
import type { JsonOptions } from "../../../io/options.js";
import * as sql from "../../../sql/types/index.js";
import { rddSource } from "../rdds/from-records.js";
import { mapToLists } from "../rdds/lists.js";
import type { SessionState } from "../session-state.js";
import { type Options, withoutUndefined } from "./options.js";
import { checkHasColumns, identityOf, inferOnce, readInDriver } from "./records.js";
import { fromJson } from "./text-cells.js";

/** All the values that one place in the records has held. */
class JsonShape {
  #kind: "null" | "boolean" | "number" | "string" | "array" | "struct" = "null";
  #hasFraction = false;
  /** The most digits of an integer that a double would round, and whether a bigint would not hold one. */
  #longDigits = 0;
  #passes64Bits = false;
  #element: JsonShape | undefined;
  readonly #fields = new Map<string, JsonShape>();

  add(value: unknown): void {
    if (value === null || this.#kind === "string") return;
    const kind = kindOf(value);
    // As in Spark, values of different kinds are kept as text.
    this.#kind = this.#kind === "null" || this.#kind === kind ? kind : "string";
    if (typeof value === "number") this.#hasFraction ||= !Number.isSafeInteger(value);
    else if (typeof value === "bigint") {
      this.#longDigits = Math.max(this.#longDigits, String(value < 0n ? -value : value).length);
      this.#passes64Bits ||= BigInt.asIntN(64, value) !== value;
    } else if (Array.isArray(value)) {
      this.#element ??= new JsonShape();
      for (const item of value) this.#element.add(item);
    } else if (typeof value === "object") {
      for (const name of Object.keys(value)) this.#field(name).add(Reflect.get(value, name));
    }
  }

  /** In the order of their names, as Spark has them. */
  get fields(): sql.StructField[] {
    const fields = [...this.#fields].map(([name, shape]) => ({ name, type: shape.#type }));
    return fields.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  get #type(): sql.DataType {
    if (this.#kind === "boolean") return sql.BOOLEAN;
    if (this.#kind === "array") return sql.arrayType((this.#element as JsonShape).#type);
    if (this.#kind === "struct" && this.#fields.size > 0) return sql.structType(this.fields);
    if (this.#kind !== "number" || this.#longDigits > sql.MAX_PRECISION) return sql.STRING;
    if (this.#hasFraction) return this.#longDigits > 0 ? sql.STRING : sql.DOUBLE;
    return this.#passes64Bits ? sql.decimalType(Math.max(20, this.#longDigits), 0) : sql.BIGINT;
  }

  #field(name: string): JsonShape {
    let field = this.#fields.get(name);
    if (!field) {
      field = new JsonShape();
      checkColumnCount(this.#fields.set(name, field).size);
    }
    return field;
  }
}

function kindOf(value: unknown): "boolean" | "number" | "string" | "array" | "struct" {
  if (typeof value === "object") return Array.isArray(value) ? "array" : "struct";
  return typeof value === "string" ? "string" : typeof value === "boolean" ? "boolean" : "number";
}

function inferFields(session: SessionState, paths: Paths, layout: JsonOptions): sql.StructField[] {
  const shape = new JsonShape();
  for (const { split, lists } of readInDriver(session.driver.fileSystem, jsonLinesSource(paths, layout), readJson)) {
    for (const records of lists) {
      const stray = records.findIndex((record) => !isStruct(record));
      if (stray >= 0) {
        const problem = `it holds ${inspect(records[stray], { depth: 0 })}, and a row must be an object. Read it with sc.jsonLines.`;
        throw new FileFormatError(split.path, null, problem);
      }
      for (const record of records) shape.add(record);
    }
  }
  return shape.fields;
}

export function jsonSource(
  session: SessionState,
  paths: Paths,
  options: Options,
  given?: readonly sql.StructField[],
): RowSource {
  const layout = withoutUndefined({ encoding: options.text("encoding"), array: options.flag("array") });
  // Whether values span lines is found from the file, and a faulty one is always an error.
  options.flag("multiLine");
  options.choice("mode", ["FAILFAST"]);
  options.refuseOthers();
  const infer = (): sql.StructField[] => inferFields(session, paths, layout);
  const found = given ?? inferOnce(session, jsonLinesSource(paths, layout), ["json", layout], infer);
  const fields = checkHasColumns(found, [paths].flat().join(","));
  const type = sql.structType(fields);
  const rows = mapToLists(session.context.jsonLines(paths, layout), "convert values", function* (records) {
    for (const list of inChunkLengths(records)) yield list.map((record) => fromJson(record, type));
  });
  return rddSource(session, rows, fields, identityOf(session, "json", paths, fields, layout));
}
