import { inspect } from "node:util";
import {
  type DataType,
  parseSchema,
  type StructField,
  sparkIdentifier,
  structType,
  typeDdl,
  typeName,
} from "../../sql/types/index.js";
import type { SchemaLike } from "./types.js";

/** The names by which `printSchema` and Spark's JSON differ from `dtypes`. */
const LONG_NAMES: Partial<Record<DataType["kind"], string>> = {
  tinyint: "byte",
  smallint: "short",
  int: "integer",
  bigint: "long",
};

export interface SchemaField {
  readonly name: string;
  /** As in `dtypes`: `"int"`, `"array<string>"`. */
  readonly dataType: string;
  /** Kindling does not follow which columns can hold no NULL. */
  readonly nullable: true;
}

/** The columns of a DataFrame. Readers and `createDataFrame` take one as their schema. */
export class StructType {
  readonly fields: readonly SchemaField[];
  readonly #fields: readonly StructField[];

  /** @internal */
  constructor(fields: readonly StructField[]) {
    this.#fields = fields;
    this.fields = fields.map(({ name, type }) => ({ name, dataType: typeName(type), nullable: true }));
  }

  /** The names of the columns. */
  fieldNames(): string[] {
    return this.fields.map(({ name }) => name);
  }

  /** Such as `struct<id:bigint,name:string>`. */
  simpleString(): string {
    return typeName(structType(this.#fields));
  }

  /** Such as `` `id` bigint, `name` string ``. */
  toDDL(): string {
    return schemaDdl(this.#fields);
  }

  /** What `printSchema` prints. */
  treeString(): string {
    const lines = this.#fields.flatMap(({ name, type }) => treeLines(name, type, "nullable"));
    return ["root", ...lines, ""].join("\n");
  }

  /** Spark's JSON form. */
  json(): string {
    return JSON.stringify(jsonOf(structType(this.#fields)));
  }

  /** @internal */
  [inspect.custom](): string {
    return this.simpleString();
  }
}

/** @internal */
export function schemaDdl(fields: readonly StructField[]): string {
  return fields.map(({ name, type }) => `${sparkIdentifier(name)} ${typeDdl(type)}`).join(", ");
}

/** @internal */
export function parseFields(schema: Exclude<SchemaLike, readonly string[]>): readonly StructField[] {
  // A type alone is that of a column of single values.
  if (typeof schema === "string") return parseSchema(/^\w+$/.test(schema) ? `value ${schema}` : schema);
  if (typeof schema?.toDDL === "function") return parseSchema(schema.toDDL());
  throw new TypeError(`A schema is text such as "id INT, name STRING", or df.schema, not ${inspect(schema)}`);
}

/**
 * The arguments of `rdd.toDF` are names, unless the only one reads as a schema.
 * @internal
 */
export function schemaOfArguments(args: readonly SchemaLike[]): SchemaLike {
  if (args.length !== 1) return args as readonly string[];
  const [only] = args;
  if (typeof only !== "string") return only;
  try {
    parseSchema(only);
    return only;
  } catch (error) {
    if (only.includes(",")) throw error;
    return [only];
  }
}

function treeLines(name: string, type: DataType, flag?: string): string[] {
  let label = LONG_NAMES[type.kind] ?? typeName(type);
  let inner: string[] = [];
  if (type.kind === "array") inner = treeLines("element", type.element, "containsNull");
  if (type.kind === "map")
    inner = [...treeLines("key", type.key), ...treeLines("value", type.value, "valueContainsNull")];
  if (type.kind === "struct") inner = type.fields.flatMap((field) => treeLines(field.name, field.type, "nullable"));
  if (inner.length > 0) label = type.kind;
  return [` |-- ${name}: ${label}${flag ? ` (${flag} = true)` : ""}`, ...inner.map((line) => ` |   ${line}`)];
}

function jsonOf(type: DataType): unknown {
  switch (type.kind) {
    case "array":
      return { type: "array", elementType: jsonOf(type.element), containsNull: true };
    case "map":
      return { type: "map", keyType: jsonOf(type.key), valueType: jsonOf(type.value), valueContainsNull: true };
    case "struct": {
      const fields = type.fields.map(({ name, type }) => ({ name, type: jsonOf(type), nullable: true, metadata: {} }));
      return { type: "struct", fields };
    }
    default:
      return LONG_NAMES[type.kind] ?? typeName(type);
  }
}
