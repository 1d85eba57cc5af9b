/** `from_json`. A value that does not fit its type is NULL, and so is the array or the map that holds it. */
import {
  type DataType,
  duckCast,
  duckString,
  duckStruct,
  duckType,
  parseSchema,
  parseType,
  type SqlSettings,
  STRING,
  structType,
  typeSql,
  unsupported,
} from "../../../types/index.js";
import { cases, hasMatch, isMatch, mapList, using } from "../pieces.js";
import { asText, isObject, members, NON_FINITE, strictJson, withFields } from "./document.js";

export function parseJsonSchema(schema: string): DataType {
  if (schema.trimStart().startsWith("{"))
    throw unsupported("A schema written in JSON", "Write it as 'a INT, b STRING'.");
  return /^\s*(array|map)\s*</i.test(schema) ? parseType(schema) : structType(parseSchema(schema));
}

/** The values of a list of JSON, or NULL if one of them does not fit. */
function readAll(list: string, type: DataType, settings: SqlSettings): string {
  return using(list, (items) =>
    using(
      mapList(items, (item) => read(item, type, settings)),
      (values) => {
        const isLost = (value: string, position: string): string =>
          `${value} IS NULL AND ${items}[${position}] <> 'null'`;
        return cases([[`NOT list_contains(${mapList(values, isLost)}, TRUE)`, values]]);
      },
    ),
  );
}

function read(value: string, type: DataType, settings: SqlSettings): string {
  return using(value, (json) => {
    const isString = `prefix(${json}, '"')`;
    const parsed = (text: string): string => duckCast(text, STRING, type, { ...settings, orNull: true });
    const isInteger = isMatch(json, String.raw`-?\d+`);
    switch (type.kind) {
      case "string":
        return asText(`nullif(${json}, 'null')`);
      case "boolean":
        return cases([[`${json} IN ('true', 'false')`, `${json} = 'true'`]]);
      case "smallint":
      case "int":
      case "bigint":
        return cases([[isInteger, `TRY_CAST(${json} AS ${duckType(type)})`]]);
      case "double":
      case "float":
        return parsed(cases([[hasMatch(json, String.raw`^-?\d|^"?(${NON_FINITE})"?$`), `trim(${json}, '"')`]]));
      case "date":
      case "timestamp_ntz":
      case "timestamp": {
        const hasZone = hasMatch(json, String.raw`\d:[\d:.]*\s*[^\d:.\s"]`);
        const fromText = [
          type.kind === "timestamp_ntz" ? `${isString} AND NOT ${hasZone}` : isString,
          parsed(`json_extract_string(${json}, '$')`),
        ] as const;
        const fromSeconds = [isInteger, `try(make_timestamptz(CAST(${json} AS BIGINT) * 1000000))`] as const;
        if (type.kind !== "date") return cases(type.kind === "timestamp" ? [fromText, fromSeconds] : [fromText]);
        // Spark 1.5 wrote dates as days since 1970, so digits that are no year are still read as days.
        const days = cases([
          [isMatch(json, String.raw`"(\+?\d{1,9}|-\d{1,5})"`), `TRY_CAST(${json}[2:-2] AS INTEGER)`],
        ]);
        return `coalesce(${cases([fromText])}, DATE '1970-01-01' + ${days})`;
      }
      case "array":
        return cases([[`json_type(${json}) = 'ARRAY'`, readAll(members(json, "array"), type.element, settings)]]);
      case "struct": {
        const struct = withFields(json, (valuesOf) => {
          const last = (key: string): string => `list_extract(${valuesOf(duckString(key))}, -1)`;
          return duckStruct(
            type,
            type.fields.map((field) => read(last(field.name), field.type, settings)),
          );
        });
        return cases([[isObject(json), struct]]);
      }
      case "map":
        if (type.key.kind !== "string") break;
        return cases([
          [isObject(json), `map(json_keys(${json}), ${readAll(members(json, "object"), type.value, settings)})`],
        ]);
    }
    throw unsupported(`Reading ${typeSql(type)} from JSON`, "Read a STRING or a DOUBLE, and cast it.");
  });
}

export function fromJson(text: string, type: DataType, settings: SqlSettings): string {
  return using(strictJson(text, "non-finite numbers"), (json) => {
    // One object does for an array of structs.
    if (type.kind === "array" && type.element.kind === "struct") {
      return read(cases([[isObject(json), `'[' || ${json} || ']'`]], json), type, settings);
    }
    if (type.kind !== "struct") return read(json, type, settings);
    // Any text but a blank one gives a struct, if only of NULLs.
    const object = cases([
      [isObject(json), json],
      [hasMatch(text, String.raw`[^ \t\n\r]`), "'{}'"],
    ]);
    return read(object, type, settings);
  });
}
