// The schema of JavaScript records. Every value is looked at, so the schema holds them all.

import { inspect, types } from "node:util";
import { checkColumnCount, isSequence, isStruct } from "../../io/fields.js";
import {
  arrayType,
  BIGINT,
  BINARY,
  BOOLEAN,
  type DataType,
  DOUBLE,
  decimalType,
  MAX_PRECISION,
  mapType,
  STRING,
  type StructField,
  type StructType,
  structType,
  TIMESTAMP,
  typeName,
  VOID,
} from "../../sql/types/data-type.js";
import { isObject } from "./encode.js";

/** Each holds those before it. A bigint that a double would round is refused when it is encoded. */
const NUMBER_KINDS: readonly DataType["kind"][] = ["bigint", "decimal", "double"];

class MixedValues extends TypeError {}

/** An object's columns are its fields, an array's are _1, _2 and so on, and a lone value's is "value". */
export function inferFields(records: Iterable<unknown>, known: readonly StructField[] = []): StructField[] {
  const fields = new FieldTypes("", known);
  for (const record of records) {
    if (isObject(record)) fields.addObject(record as Record<string, unknown>);
    else if (isSequence(record)) fields.addTuple(record);
    else fields.addValue(0, "value", record);
  }
  return fields.list;
}

/** The columns that hold the rows of both schemas. */
export function mergeFields(a: readonly StructField[], b: readonly StructField[], path = ""): StructField[] {
  const fields = new FieldTypes(path, a);
  for (const { name, type } of b) fields.addType(name, type);
  return fields.list;
}

/** The type that holds all the values of a column. */
export function inferType(values: Iterable<unknown>, path: string): DataType {
  let type = VOID;
  for (const value of values) type = mergeTypes(type, typeOf(value, path), path);
  return type;
}

class FieldTypes {
  readonly list: StructField[];
  readonly #positions: Map<string, number>;

  constructor(
    private readonly path: string,
    known: readonly StructField[] = [],
  ) {
    this.list = [...known];
    this.#positions = new Map(known.map(({ name }, i) => [name, i]));
  }

  addObject(object: Record<string, unknown>): this {
    let position = 0;
    for (const name in object) this.addValue(position++, name, object[name]);
    return this;
  }

  addTuple(tuple: Iterable<unknown>): this {
    let position = 0;
    for (const value of tuple) this.addValue(position, tupleName(position++), value);
    return this;
  }

  /** `position` is where the field is likely to be, as most records have one order and one type for each field. */
  addValue(position: number, name: string, value: unknown): void {
    const field = this.list[position];
    if (field?.name === name && plainlyHolds(field.type, value)) return;
    this.addType(name, typeOf(value, this.#pathOf(name)));
  }

  addType(name: string, type: DataType): void {
    const position = this.#positions.get(name) ?? this.list.length;
    checkColumnCount(this.#positions.set(name, position).size);
    this.list[position] = { name, type: mergeTypes(this.list[position]?.type ?? VOID, type, this.#pathOf(name)) };
  }

  #pathOf(name: string): string {
    return this.path ? `${this.path}.${name}` : name;
  }
}

const tupleNames: string[] = [];

function tupleName(position: number): string {
  tupleNames[position] ??= `_${position + 1}`;
  return tupleNames[position];
}

function isWhole(value: number): boolean {
  return Number.isSafeInteger(value) && !Object.is(value, -0);
}

/** A quick test for the commonest values. */
function plainlyHolds({ kind }: DataType, value: unknown): boolean {
  if (typeof value === "number") return kind === "double" || (kind === "bigint" && isWhole(value));
  if (typeof value === "string") return kind === "string";
  if (typeof value === "boolean") return kind === "boolean";
  return value == null || (kind === "timestamp" && value instanceof Date);
}

export function typeOf(value: unknown, path: string): DataType {
  if (value == null) return VOID;
  if (typeof value === "number") return isWhole(value) ? BIGINT : DOUBLE;
  if (typeof value === "string") return STRING;
  if (typeof value === "boolean") return BOOLEAN;
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? BIGINT : decimalType(MAX_PRECISION, 0);
  if (types.isDate(value)) return TIMESTAMP;
  if (types.isUint8Array(value)) return BINARY;
  if (types.isMap(value)) {
    return mapType(inferType(value.keys(), `${path}.key`), inferType(value.values(), `${path}.value`));
  }
  if (isSequence(value)) return sequenceType(value, path);
  if (isStruct(value)) return structType(new FieldTypes(path).addObject(value as Record<string, unknown>).list);
  throw new TypeError(`Column "${path}" holds ${inspect(value, { depth: 0 })}, which no SQL type can hold.`);
}

/** An array whose elements differ in type, as the pair that a join gives, is a struct of _1, _2 and so on. */
function sequenceType(elements: Iterable<unknown>, path: string): DataType {
  try {
    return arrayType(inferType(elements, `${path}.element`));
  } catch (error) {
    if (!(error instanceof MixedValues)) throw error;
    return structType(new FieldTypes(path).addTuple(elements).list);
  }
}

function isTuple(type: DataType): type is StructType {
  return type.kind === "struct" && type.fields[0]?.name === tupleName(0);
}

function mergeTypes(a: DataType, b: DataType, path: string): DataType {
  if (a === b || b.kind === "void") return a;
  if (a.kind === "void") return b;
  if (a.kind === "array" && b.kind === "array") return arrayType(mergeTypes(a.element, b.element, `${path}.element`));
  if (a.kind === "struct" && b.kind === "struct") return structType(mergeFields(a.fields, b.fields, path));
  if (a.kind === "map" && b.kind === "map") {
    return mapType(mergeTypes(a.key, b.key, `${path}.key`), mergeTypes(a.value, b.value, `${path}.value`));
  }
  if (a.kind === b.kind) return a;
  // A tuple with a NULL in it looks like an array.
  if (isTuple(a) && b.kind === "array") return a;
  if (isTuple(b) && a.kind === "array") return b;
  const ranks = [a, b].map(({ kind }) => NUMBER_KINDS.indexOf(kind));
  if (!ranks.includes(-1)) return ranks[0] > ranks[1] ? a : b;
  throw new MixedValues(
    `Column "${path}" holds both ${typeName(a)} and ${typeName(b)} values, and a column has one type. ` +
      "Map the records so that they agree.",
  );
}
