/** `to_json`. A field that is NULL is left out, and an element or a map's value that is NULL is written as null. */
import {
  type DataType,
  duckCast,
  duckField,
  duckString,
  isIntegral,
  STRING,
  typeSql,
  unsupported,
} from "../../../types/index.js";
import { formatTimestamp, formatWallClock } from "../../datetime/format.js";
import type { Call } from "../../definition.js";
import { bigDecimalText } from "../formatting.js";
import { joinList, mapList, unlessNull, using } from "../pieces.js";
import { floatingJson } from "./document.js";

const DATE_AND_TIME = "yyyy-MM-dd'T'HH:mm:ss.SSS";

function quoted(text: string): string {
  return `CAST(to_json(${text}) AS VARCHAR)`;
}

/** The JSON of a value, or NULL for NULL. */
export function toJson(sql: string, type: DataType, call: Call): string {
  return using(sql, (value) => {
    const within = (brackets: string, parts: string): string =>
      unlessNull([value], `'${brackets[0]}' || ${joinList(parts, "','")} || '${brackets[1]}'`);
    const orNull = (item: string, itemType: DataType): string => `coalesce(${toJson(item, itemType, call)}, 'null')`;
    switch (type.kind) {
      case "float":
      case "double":
        return floatingJson(duckCast(value, type, STRING, call));
      case "decimal":
        return bigDecimalText(value, type, call);
      case "binary":
        return quoted(`to_base64(${value})`);
      case "timestamp":
        return quoted(formatTimestamp(value, `${DATE_AND_TIME}XXX`, call.timeZone));
      case "timestamp_ntz":
        return quoted(formatWallClock(value, DATE_AND_TIME));
      case "string":
      case "date":
      case "year_month_interval":
      case "day_time_interval":
      case "interval":
        return quoted(duckCast(value, type, STRING, call));
      case "array":
        return within(
          "[]",
          mapList(value, (item) => orNull(item, type.element)),
        );
      case "map": {
        // Spark writes other keys in its inner form, such as a date as a number of days.
        if (!isIntegral(type.key) && !["string", "boolean", "void"].includes(type.key.kind)) {
          throw unsupported(`Writing a map with keys of the type ${typeSql(type.key)} as JSON`);
        }
        const pair = (entry: string): string =>
          `${quoted(`CAST(struct_extract(${entry}, 'key') AS VARCHAR)`)} || ':' || ${orNull(`struct_extract(${entry}, 'value')`, type.value)}`;
        return within("{}", mapList(`map_entries(${value})`, pair));
      }
      case "struct": {
        const pairs = type.fields.map(
          (field, index) =>
            `${quoted(duckString(field.name))} || ':' || ${toJson(duckField(value, type, index), field.type, call)}`,
        );
        return within("{}", pairs.join(", "));
      }
      default:
        return `CAST(${value} AS VARCHAR)`;
    }
  });
}
