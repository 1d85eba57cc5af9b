/** `window`, for windows of time that do not overlap. They are counted from 1970 in UTC, whatever the session's zone. */
import {
  AnalysisException,
  duckStruct,
  MICROS_PER,
  NOT_SUPPORTED,
  raise,
  type StructType,
  unsupported,
  type Value,
} from "../../types/index.js";
import { type DuckCall, type FunctionDefinition, scalar } from "../definition.js";
import { cases, using } from "../text/pieces.js";

const UNITS: Readonly<Record<string, bigint>> = {
  ...MICROS_PER,
  week: 7n * MICROS_PER.day,
  millisecond: 1000n,
  microsecond: 1n,
};
const AMOUNT = `(-?\\d{1,6}) +(${Object.keys(UNITS).join("|")})s?`;

/** The microseconds of a text such as "1 hour 30 minutes". */
function duration(constant: Value | undefined): bigint {
  const text = String(constant).trim().toLowerCase();
  if (!new RegExp(`^${AMOUNT}( +${AMOUNT})*$`).test(text)) {
    throw unsupported(`The duration '${constant}'`, "Write whole weeks or shorter units, as in '1 hour 30 minutes'.");
  }
  const amounts = [...text.matchAll(new RegExp(AMOUNT, "g"))];
  return amounts.reduce((sum, [, count, unit]) => sum + BigInt(count) * UNITS[unit], 0n);
}

function timeWindow([time]: string[], { constants, types, type }: DuckCall): string {
  const [length, slide = length, offset = 0n] = constants.slice(1).map(duration);
  if (slide !== length) throw unsupported("A `window` that slides by less or more than its length");
  if (length <= 0n) throw new AnalysisException("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A window needs a length.");
  if (offset >= length || -offset >= length) {
    const detail = "The offset of a window must be less than its length.";
    throw new AnalysisException("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION", detail);
  }
  // Spark drops the whole row of a NULL time, which no expression can do.
  const noTime = raise(NOT_SUPPORTED, "`window` of a NULL time is not supported. Filter those rows out first.");
  const make = types[0].kind === "timestamp" ? "make_timestamptz" : "make_timestamp";
  const elapsed = `((epoch_us(${time}) - (${offset})) % ${length} + ${length}) % ${length}`;
  return using(cases([[`${time} IS NULL`, noTime]], `epoch_us(${time}) - ${elapsed}`), (start) =>
    duckStruct(type as StructType, [`${make}(${start})`, `${make}(${start} + ${length})`]),
  );
}

const DURATIONS = "const exact string, const exact string?, const exact string?";

export const TIME_WINDOW: FunctionDefinition = scalar(
  "window",
  "The `start` and `end` of the window, of a length such as '1 hour', that holds a timestamp. " +
    "A slide and an offset may follow. Refuses a slide other than the length. " +
    "In SQL, give it an alias to read its fields.",
  {
    [`timestamp, ${DURATIONS} -> struct<start:timestamp,end:timestamp>`]: timeWindow,
    [`exact timestamp_ntz, ${DURATIONS} -> struct<start:timestamp_ntz,end:timestamp_ntz>`]: timeWindow,
  },
  { columnName: () => "window" },
);
