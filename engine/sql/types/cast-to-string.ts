/** The DuckDB text of `CAST(x AS STRING)`. For constants, value-text.ts gives the same strings. */
import { bind, lambda } from "./bind.js";
import { type DataType, type IntervalType, typeSql } from "./data-type.js";
import { duckField, duckString } from "./duck.js";
import { toWallClock } from "./time-zone.js";
import { MICROS_PER } from "./value.js";
import { intervalLayout } from "./value-text.js";

export function castToString(sql: string, type: DataType, zone: string): string {
  return bind([sql], ([value]) => {
    const plain = `CAST(${value} AS VARCHAR)`;
    const inner = (item: string, itemType: DataType): string =>
      `coalesce(${castToString(item, itemType, zone)}, 'null')`;
    const joined = (list: string, text: (item: string) => string): string =>
      `array_to_string(list_transform(${list}, ${lambda(1, ([item]) => text(item))}), ', ')`;
    switch (type.kind) {
      case "float":
      case "double":
        return floatingText(value, type.kind);
      case "decimal":
        // DuckDB leaves out the zero before the point where the type has no digit there.
        return type.precision === type.scale ? `replace(${plain}, '.', '0.')` : plain;
      case "binary":
        return `decode(${value})`;
      case "date":
        return dateText(value);
      case "timestamp":
        return bind([toWallClock(value, zone)], ([wallClock]) => wallClockText(wallClock));
      case "timestamp_ntz":
        return wallClockText(value);
      case "year_month_interval":
      case "day_time_interval":
        return intervalText(value, type);
      case "interval":
        return calendarIntervalText(value);
      case "array":
        return `('[' || ${joined(value, (item) => inner(item, type.element))} || ']')`;
      case "map": {
        const part = (entry: string, name: "key" | "value"): string =>
          inner(`struct_extract(${entry}, '${name}')`, type[name]);
        const entries = joined(
          `map_entries(${value})`,
          (entry) => `${part(entry, "key")} || ' -> ' || ${part(entry, "value")}`,
        );
        return `('{' || ${entries} || '}')`;
      }
      case "struct": {
        const fields = type.fields.map((field, index) => inner(duckField(value, type, index), field.type));
        return `CASE WHEN ${value} IS NOT NULL THEN '{' || concat_ws(', ', ${fields.join(", ")}) || '}' END`;
      }
      default:
        return plain;
    }
  });
}

/** DuckDB finds the same digits as Java, but uses an exponent in another range and writes it another way. */
function floatingText(value: string, kind: "float" | "double"): string {
  const text = `CAST(abs(${value}) AS VARCHAR)`;
  const digits = `trim(regexp_replace(${text}, 'e.*|[.]', '', 'g'), '0')`;
  const mantissa = `regexp_replace(regexp_replace(${digits}, '^.$', '\\00'), '^.', '\\0.')`;
  const exponent =
    `CASE WHEN contains(${text}, 'e') THEN CAST(split_part(${text}, 'e', 2) AS INTEGER) ` +
    `WHEN abs(${value}) < 1 THEN -4 ELSE strpos(${text}, '.') - 2 END`;
  const [least, leastText] = kind === "float" ? ["1e-45", "1.4E-45"] : ["5e-324", "4.9E-324"];
  const unusual =
    `CASE ${text} WHEN 'inf' THEN 'Infinity' WHEN '${least}' THEN '${leastText}' ` +
    `ELSE ${mantissa} || 'E' || ${exponent} END`;
  return (
    `CASE WHEN abs(${value}) >= 1e-3 AND abs(${value}) < 1e7 OR ${value} = 0 THEN CAST(${value} AS VARCHAR) ` +
    `WHEN isnan(${value}) THEN 'NaN' ELSE CASE WHEN ${value} < 0 THEN '-' ELSE '' END || ${unusual} END`
  );
}

/** Outside the years 1 to 9999, Spark writes a sign where DuckDB writes "(BC)" or nothing. */
function dateText(value: string, suffix = "''"): string {
  const sign = `CASE WHEN year(${value}) < 0 THEN '-' WHEN year(${value}) > 0 THEN '+' ELSE '' END`;
  const signed = `printf('%s%04d-%02d-%02d', ${sign}, abs(year(${value})), month(${value}), day(${value}))`;
  return `CASE WHEN year(${value}) BETWEEN 1 AND 9999 THEN CAST(${value} AS VARCHAR) ELSE ${signed} || ${suffix} END`;
}

function wallClockText(value: string): string {
  return dateText(value, `' ' || CAST(CAST(${value} AS TIME) AS VARCHAR)`);
}

/** The part of a second in a count of microseconds, from the point to the last digit that is not zero. */
function fractionText(micros: string): string {
  return `regexp_replace(printf('.%06d', abs(${micros} % ${MICROS_PER.second})), '[.]?0*$', '')`;
}

function intervalText(value: string, type: IntervalType): string {
  const layout = intervalLayout(type);
  const formats = layout.map(({ field, separator }) => separator + (/year|month|day/.test(field) ? "%d" : "%02d"));
  const amounts = layout.map(({ unit }, index) => {
    const rest = index === 0 ? `CAST(${value} AS HUGEINT)` : `${value} % ${layout[index - 1].unit}`;
    return `CAST(abs(${rest} // ${unit}) AS UBIGINT)`;
  });
  const format = typeSql(type).replace("INTERVAL", `INTERVAL '%s${formats.join("")}%s'`);
  const sign = `CASE WHEN ${value} < 0 THEN '-' ELSE '' END`;
  const fraction = type.end === "second" ? fractionText(value) : "''";
  return `printf(${duckString(format)}, ${sign}, ${amounts.join(", ")}, ${fraction})`;
}

function calendarIntervalText(value: string): string {
  const micros = `microsecond(${value})`;
  const seconds = `CASE WHEN ${micros} < 0 THEN '-' ELSE '' END || abs(second(${value})) || ${fractionText(micros)}`;
  const parts = ["year", "month", "day", "hour", "minute"].map((unit) => `nullif(${unit}(${value}), 0) || ' ${unit}s'`);
  const text = `concat_ws(' ', ${parts.join(", ")}, nullif(${seconds}, '0') || ' seconds')`;
  return `CASE WHEN ${value} IS NOT NULL THEN coalesce(nullif(${text}, ''), '0 seconds') END`;
}
