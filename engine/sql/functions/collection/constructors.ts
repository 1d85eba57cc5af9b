/** Making arrays, maps and structs from their parts. */
import {
  AnalysisException,
  commonType,
  containsType,
  type DataType,
  duckLiteral,
  duckStruct,
  mapType,
  type StructType,
  sparkString,
  structType,
  typeSql,
  VOID,
} from "../../types/index.js";
import { type Call, type DuckCall, type FunctionDefinition, scalar } from "../definition.js";

export function checkKeyType(type: DataType): DataType {
  if (!containsType(type, ({ kind }) => kind === "map")) return type;
  const detail = `The key of a map cannot be or hold a map, as ${typeSql(type)} does.`;
  throw new AnalysisException("DATATYPE_MISMATCH.INVALID_MAP_KEY_TYPE", detail);
}

/** Splits `key, value, key, value...` into the keys and the values. */
function unzip<T>(items: readonly T[]): [T[], T[]] {
  return [items.filter((_, index) => index % 2 === 0), items.filter((_, index) => index % 2 === 1)];
}

function checkPairs({ name, types }: Call): void {
  if (types.length % 2 === 0) return;
  const detail = `\`${name}\` takes an even number of arguments, and not ${types.length}.`;
  throw new AnalysisException("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", detail);
}

function keysAndValues(call: Call): DataType[] {
  checkPairs(call);
  const common = unzip(call.types).map((types, side) => {
    const type = commonType(types);
    if (type !== undefined) return type;
    const part = side === 0 ? "key" : "value";
    const detail = `The ${part}s of a map need one type, and have ${types.map(typeSql).join(", ")}.`;
    throw new AnalysisException(`DATATYPE_MISMATCH.CREATE_MAP_${part.toUpperCase()}_DIFF_TYPES`, detail);
  });
  return call.types.map((_, index) => common[index % 2]);
}

function namedFields(call: Call): StructType {
  checkPairs(call);
  const [[names], [, types]] = [unzip(call.constants), unzip(call.types)];
  if (names.includes(null)) throw new AnalysisException("DATATYPE_MISMATCH.UNEXPECTED_NULL", "A field's name is NULL.");
  if (names.some((name) => typeof name !== "string")) {
    const detail = "The names of the fields of `named_struct` must be constant strings.";
    throw new AnalysisException("DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", detail);
  }
  return structType(types.map((type, index) => ({ name: names[index] as string, type })));
}

function fieldsOf({ types, argumentNames }: Call): StructType {
  return structType(types.map((type, index) => ({ name: argumentNames[index] ?? `col${index + 1}`, type })));
}

function list(items: readonly string[]): string {
  return `list_value(${items.join(", ")})`;
}

function empty({ type }: DuckCall): string {
  return duckLiteral({ type, value: [] });
}

export const CONSTRUCTOR_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("array", "An array of the arguments.", {
    "T... -> array<T>": {
      duck: (items, call) => (items.length === 0 ? empty(call) : list(items)),
      fold: (values) => values,
    },
  }),
  scalar("map", "A map of a key, its value, the next key and so on.", {
    "any... -> ?": {
      coerce: keysAndValues,
      type: ({ types: [key = VOID, value = VOID] }) => mapType(checkKeyType(key), value),
      duck: (items, call) => (items.length === 0 ? empty(call) : `map(${unzip(items).map(list).join(", ")})`),
      // A map that would fail is left to fail in the query.
      fold(items) {
        const [keys, values] = unzip(items);
        const isSound = keys.every((key) => typeof key === "string") && new Set(keys).size === keys.length;
        return isSound ? keys.map((key, index) => [key, values[index]]) : undefined;
      },
    },
  }),
  scalar(
    "struct",
    "A struct of the arguments, with their names. Refuses none, and two of one name.",
    { "any... -> ?": { type: fieldsOf, duck: (fields, { type }) => duckStruct(type as StructType, fields) } },
    {
      // The text of an argument for Spark need not carry the name that the user knows it by.
      spark(args, { type }) {
        const fields = (type as StructType).fields.map(({ name }, index) => `${sparkString(name)}, ${args[index]}`);
        return `named_struct(${fields.join(", ")})`;
      },
    },
  ),
  scalar("named_struct", "A struct of a name, its value, the next name and so on. Refuses none, and two of one name.", {
    "any... -> ?": { type: namedFields, duck: (args, { type }) => duckStruct(type as StructType, unzip(args)[1]) },
  }),
];
