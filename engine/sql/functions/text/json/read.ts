/** `from_json`. A value that does not fit its type is NULL, and so is the array or the map that holds it. */
import {
  type DataType,
  duckCast,
  duckString,
  duckStruct,
  duckType,
  innerTypes,
  isMatch,
  isNested,
  MICROS_PER,
  parseSchema,
  parseType,
  type SqlSettings,
  STRING,
  type StructType,
  sameType,
  structType,
  typeSql,
  unsupported,
} from "../../../types/index.js";
import { cases, filterList, hasMatch, mapList, using, usingAll } from "../pieces.js";
import { asText, isObject, members, NON_FINITE, strictJson } from "./document.js";

/** Each level of a schema is a lambda in DuckDB, and doubles the time that planning takes. */
const DEEPEST = 8;

function depthOf(type: DataType): number {
  return isNested(type) ? 1 + Math.max(...innerTypes(type).map(depthOf)) : 0;
}

export function parseJsonSchema(schema: string): DataType {
  if (schema.trimStart().startsWith("{")) {
    throw unsupported("A schema written in JSON", "Write it as 'a INT, b STRING'.");
  }
  const type = /^\s*(array|map)\s*</i.test(schema) ? parseType(schema) : structType(parseSchema(schema));
  if (depthOf(type) <= DEEPEST) return type;
  throw unsupported(`A schema of more than ${DEEPEST} levels`, "Read an inner part as a STRING, and then that.");
}

/** The values of a list of JSON, or NULL if one of them does not fit. */
function readAll(items: string, type: DataType, settings: SqlSettings): string {
  const values = mapList(items, (item) => read(item, type, settings));
  const present = `len(${filterList(items, (item) => `${item} <> 'null'`)})`;
  return usingAll([values, present], ([list, count]) => cases([[`list_count(${list}) = ${count}`, list]]));
}

/** The JSON that an object has for each of some names. Of equal keys, the last counts. */
function lookUp(json: string, names: readonly string[]): string {
  return usingAll(
    [`list_reverse(json_keys(${json}))`, `list_reverse(${members(json, "object")})`],
    ([keys, values]) => {
      const found = names.map((name) => `${values}[list_position(${keys}, ${duckString(name)})]`);
      return `[${found.join(", ")}]`;
    },
  );
}

/** The fields of one type are read together, so that a wide schema does not repeat the text that reads that type. */
function readStruct(json: string, struct: StructType, settings: SqlSettings): string {
  const types = struct.fields
    .map(({ type }) => type)
    .filter((type, index, all) => all.findIndex((other) => sameType(type, other)) === index);
  const namesOf = (type: DataType): string[] =>
    struct.fields.flatMap((field) => (sameType(field.type, type) ? [field.name] : []));
  const groups = types.map((type) => mapList(lookUp(json, namesOf(type)), (item) => read(item, type, settings)));
  return usingAll(groups, (lists) => {
    const fields = struct.fields.map(({ name, type }) => {
      const list = lists[types.findIndex((other) => sameType(type, other))];
      return `${list}[${namesOf(type).indexOf(name) + 1}]`;
    });
    return duckStruct(struct, fields);
  });
}

function parsed(text: string, type: DataType, settings: SqlSettings): string {
  return duckCast(text, STRING, type, { ...settings, orNull: true });
}

function isInteger(json: string): string {
  return isMatch(json, String.raw`-?\d+`);
}

function readTime(json: string, type: DataType, settings: SqlSettings): string {
  const time = parsed(cases([[`prefix(${json}, '"')`, `json_extract_string(${json}, '$')`]]), type, settings);
  if (type.kind === "timestamp_ntz") {
    const hasZone = hasMatch(json, String.raw`\d:[\d:.]*\s*[^\d:.\s"]`);
    return cases([[`NOT ${hasZone}`, time]]);
  }
  if (type.kind === "timestamp") {
    return cases([[isInteger(json), `try(make_timestamptz(CAST(${json} AS BIGINT) * ${MICROS_PER.second}))`]], time);
  }
  // Spark 1.5 wrote dates as days since 1970, so digits that are no year are still read as days.
  const days = cases([[isMatch(json, String.raw`"(\+?\d{1,9}|-\d{1,5})"`), `TRY_CAST(${json}[2:-2] AS INTEGER)`]]);
  return `coalesce(${time}, DATE '1970-01-01' + ${days})`;
}

/** `json` is a name, and may be used any number of times. */
function read(json: string, type: DataType, settings: SqlSettings): string {
  switch (type.kind) {
    case "string":
      return cases([[`${json} <> 'null'`, asText(json)]]);
    case "boolean":
      return cases([[`${json} IN ('true', 'false')`, `${json} = 'true'`]]);
    case "smallint":
    case "int":
    case "bigint":
      return cases([[isInteger(json), `TRY_CAST(${json} AS ${duckType(type)})`]]);
    case "double":
    case "float": {
      const isNumber = hasMatch(json, String.raw`^-?\d|^"?(${NON_FINITE})"?$`);
      return parsed(cases([[isNumber, `replace(${json}, '"', '')`]]), type, settings);
    }
    case "date":
    case "timestamp_ntz":
    case "timestamp":
      return readTime(json, type, settings);
    case "array":
      return cases([[`json_type(${json}) = 'ARRAY'`, readAll(members(json, "array"), type.element, settings)]]);
    case "struct":
      return cases([[isObject(json), readStruct(json, type, settings)]]);
    case "map": {
      if (type.key.kind !== "string") break;
      const values = readAll(members(json, "object"), type.value, settings);
      return cases([[isObject(json), `map(json_keys(${json}), ${values})`]]);
    }
  }
  throw unsupported(`Reading ${typeSql(type)} from JSON`, "Read a STRING or a DOUBLE, and cast it.");
}

/** The JSON to read a whole text's value from. */
function rootOf(text: string, json: string, type: DataType): string {
  // One object does for an array of structs.
  if (type.kind === "array" && type.element.kind === "struct") {
    return cases([[isObject(json), `'[' || ${json} || ']'`]], json);
  }
  if (type.kind !== "struct") return json;
  // Any text but a blank one gives a struct, if only of NULLs.
  return cases([
    [isObject(json), json],
    [hasMatch(text, String.raw`[^ \t\n\r]`), "'{}'"],
  ]);
}

export function fromJson(text: string, type: DataType, settings: SqlSettings): string {
  const root = using(strictJson(text, "non-finite numbers"), (json) => rootOf(text, json, type));
  return using(root, (json) => read(json, type, settings));
}
