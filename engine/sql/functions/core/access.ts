/** Subscripts, fields, and the generators that turn a collection into rows. */

import { canCastImplicitly } from "../../types/coercion.js";
import {
  AnalysisException,
  type ArrayType,
  arrayType,
  type DataType,
  duckField,
  duckNull,
  duckStruct,
  INT,
  lambda,
  type MapType,
  raise,
  type StructField,
  type StructType,
  sameType,
  sparkIdentifier,
  structType,
  typeSql,
} from "../../types/index.js";
import {
  type Call,
  type DuckCall,
  type FunctionDefinition,
  type FunctionOptions,
  generator,
  type Implementation,
  type Overloads,
  scalar,
} from "../definition.js";

function fieldIndex({ fields }: StructType, { constants }: Call): number {
  const name = String(constants[1]);
  const index = fields.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
  if (index >= 0) return index;
  const names = fields.map((field) => sparkIdentifier(field.name)).join(", ");
  throw new AnalysisException("FIELD_NOT_FOUND", `No such struct field ${sparkIdentifier(name)} in ${names}.`);
}

function elementOf({ types }: Call): DataType {
  return (types[0] as ArrayType).element;
}

/** Only for an array of structs. */
const ofStructs: Implementation["coerce"] = (call) => (elementOf(call).kind === "struct" ? call.types : undefined);

function arrayItem([array, given]: string[], { types }: Call): string {
  // Spark looks only at the low 32 bits of an index.
  const index = types[1].kind === "bigint" ? `(xor(${given} & ${2 ** 32 - 1}, ${2 ** 31}) - ${2 ** 31})` : given;
  const message = "The index {} is out of bounds for {} elements. `get` gives NULL instead.";
  const outside = raise("INVALID_ARRAY_INDEX", message, index, `len(${array})`);
  const isOutside = `${array} IS NOT NULL AND (${index} < 0 OR ${index} >= len(${array}))`;
  return `CASE WHEN ${isOutside} THEN ${outside} ELSE list_extract(${array}, CAST(${index} AS BIGINT) + 1) END`;
}

const ACCESS: Overloads = {
  "array, integral -> ?": { type: elementOf, duck: arrayItem },
  "map, any -> ?": {
    coerce({ types: [map, key] }) {
      const wanted = (map as MapType).key;
      return canCastImplicitly(key, wanted) ? [map, wanted] : undefined;
    },
    type: ({ types }) => (types[0] as MapType).value,
    duck: "map_extract_value($0, $1)",
  },
  "struct, const exact string -> ?": {
    type(call) {
      const struct = call.types[0] as StructType;
      return struct.fields[fieldIndex(struct, call)].type;
    },
    duck([value], call) {
      const struct = call.types[0] as StructType;
      return duckField(value, struct, fieldIndex(struct, call));
    },
  },
  "array, const exact string -> ?": {
    coerce: ofStructs,
    type(call) {
      const struct = elementOf(call) as StructType;
      return arrayType(struct.fields[fieldIndex(struct, call)].type);
    },
    duck([array], call) {
      const struct = elementOf(call) as StructType;
      return `list_transform(${array}, ${lambda(1, ([item]) => duckField(item, struct, fieldIndex(struct, call)))})`;
    },
  },
};

const ACCESS_OPTIONS: FunctionOptions = {
  syntax: true,
  spark: ([value, key]) => `${value}[${key}]`,
  columnName: ([value, key], { types }) =>
    types[0].kind !== "map" && types[1].kind === "string" ? `${value}.${key}` : `${value}[${key}]`,
};

/** A generator over the items of a list. `columns` gives the columns, and `values` their text for one item. */
function rowsOf(
  list: (collection: string) => string,
  columns: (call: Call) => readonly StructField[],
  values: (item: string, call: DuckCall) => string[],
  withPosition = false,
): Implementation {
  const rowType = (call: Call): StructType =>
    structType(withPosition ? [{ name: "pos", type: INT }, ...columns(call)] : columns(call));
  return {
    coerce: ({ givenTypes }) => (givenTypes[0].kind === "void" ? undefined : givenTypes),
    type: (call) => arrayType(rowType(call)),
    duck([collection], call) {
      const toRow = lambda(withPosition ? 2 : 1, ([item, position]) => {
        const first = withPosition ? [`CAST(${position} - 1 AS INTEGER)`] : [];
        return duckStruct(rowType(call), [...first, ...values(item, call)]);
      });
      return `list_transform(${list(collection)}, ${toRow})`;
    },
  };
}

function explode(withPosition: boolean): Overloads {
  const parts = ["key", "value"] as const;
  return {
    "array -> ?": rowsOf(
      (array) => array,
      (call) => [{ name: "col", type: elementOf(call) }],
      (item) => [item],
      withPosition,
    ),
    "map -> ?": rowsOf(
      (map) => `map_entries(${map})`,
      ({ types }) => parts.map((name) => ({ name, type: (types[0] as MapType)[name] })),
      (entry) => parts.map((name) => `struct_extract(${entry}, '${name}')`),
      withPosition,
    ),
  };
}

const INLINE: Overloads = { "array -> $0": { coerce: ofStructs, duck: "$0" } };

/** The values of `stack` fill its rows from left to right. Each column has the one type of its values. */
function stackColumns({ types: [, ...values], constants: [rows] }: Call): StructType {
  if (typeof rows !== "number" || rows < 1) {
    throw new AnalysisException("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "`stack` needs at least one row.");
  }
  const width = Math.ceil(values.length / rows);
  const fields = Array.from({ length: width }, (_, column): StructField => {
    const [type = values[column], ...rest] = values.filter(
      (value, index) => index % width === column && value.kind !== "void",
    );
    const other = rest.find((candidate) => !sameType(candidate, type));
    if (other === undefined) return { name: `col${column}`, type };
    const detail = `Column ${column} of \`stack\` has both ${typeSql(type)} and ${typeSql(other)}.`;
    throw new AnalysisException("DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES", detail);
  });
  return structType(fields);
}

const STACK: Implementation = {
  type: (call) => arrayType(stackColumns(call)),
  duck([, ...values], call) {
    const row = stackColumns(call);
    const rows = Array.from({ length: call.constants[0] as number }, (_, position) => {
      const cells = row.fields.map(({ type }, column) => {
        const index = position * row.fields.length + column;
        return index >= values.length || call.types[index + 1].kind === "void" ? duckNull(type) : values[index];
      });
      return duckStruct(row, cells);
    });
    return `[${rows.join(", ")}]`;
  },
};

function withOuter(name: string, doc: string, overloads: Overloads): FunctionDefinition[] {
  const outerDoc = `As \`${name}\`, but with a row of NULLs for a collection that is empty or NULL.`;
  return [generator(name, doc, overloads), generator(`${name}_outer`, outerDoc, overloads, { outer: true })];
}

export const ACCESS_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("[] or .", "An array's element, counted from 0, a map's value or a struct's field.", ACCESS, ACCESS_OPTIONS),
  ...withOuter("explode", "A row for each element of an array or entry of a map.", explode(false)),
  ...withOuter("posexplode", "A row for each element or entry, with its position.", explode(true)),
  ...withOuter("inline", "A row for each struct of an array, with a column for each field.", INLINE),
  generator("stack", "Some values laid out in a number of rows.", { "const exact int, any, any... -> ?": STACK }),
];
