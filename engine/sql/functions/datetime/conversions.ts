/** Dates and timestamps to and from text and counts of seconds, and the time of the query. */
import {
  BIGINT,
  DATE,
  type DataType,
  duckCast,
  duckString,
  floorDivide,
  isDatetime,
  isFloating,
  isNumeric,
  MICROS_PER,
  raise,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  toWallClock,
} from "../../types/index.js";
import {
  type Call,
  type DuckCall,
  type DuckText,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  namedAs,
  type Overloads,
  scalar,
} from "../definition.js";
import { cases, orFail, refused, unlessNull, withConstants } from "../text/pieces.js";
import { formatTimestamp } from "./format.js";
import { parseByPattern } from "./parse.js";

const USUAL_PATTERN = "yyyy-MM-dd HH:mm:ss";
const BY_QUERY: FunctionOptions = { varies: "by query" };

/** Dates and timestamps stay as they are, and all else is read as a string. */
const textOrTime: Implementation["coerce"] = ({ types }) =>
  /^(array|map|struct|interval)$/.test(types[0].kind)
    ? undefined
    : types.with(0, isDatetime(types[0]) ? types[0] : STRING);

/** The first argument as a timestamp of `type`. A string is read by the pattern that is the second. */
function readTimestamp(value: string, call: DuckCall, type: DataType, orNull: boolean): string {
  const [from] = call.types;
  const pattern = call.constants[1] as string;
  if (from.kind !== "string") {
    // Spark keeps the microseconds as they are, so that a timestamp without a zone counts as one in UTC.
    const micros = `epoch_us(${from.kind === "date" ? duckCast(value, from, TIMESTAMP, call) : value})`;
    return `${type.kind === "timestamp" ? "make_timestamptz" : "make_timestamp"}(${micros})`;
  }
  const parsed = parseByPattern(value, pattern, type.kind === "timestamp" ? call.timeZone : undefined);
  const message = "The text '{}' does not fit the pattern '{}'. `try_to_timestamp` gives NULL instead.";
  const failure = unlessNull([value], raise("CANNOT_PARSE_TIMESTAMP", message, value, duckString(pattern)));
  return orNull ? parsed : orFail(parsed, failure, call);
}

/** For a function that ignores its pattern, even a NULL one, when it is given a date or a timestamp. */
function byPattern(print: (value: string, call: DuckCall) => string): Implementation {
  const fromText = withConstants(([value], call) => print(value, call)) as Exclude<DuckText, string>;
  return {
    coerce: textOrTime,
    duck: (args, call) => (call.types[0].kind === "string" ? fromText(args, call) : print(args[0], call)),
  };
}

function conversion(type: DataType, orNull = false): Overloads {
  const parsed = type.kind === "date" ? TIMESTAMP : type;
  const isSeconds = ({ givenTypes }: Call): boolean => type.kind === "timestamp" && isNumeric(givenTypes[0]);
  return {
    [`any -> ${type.kind}`]: {
      coerce: (call) => (isSeconds(call) ? call.types : textOrTime?.(call)),
      duck: ([value], call) => duckCast(value, call.types[0], type, { ...call, orNull }),
    },
    [`any, const string -> ${type.kind}`]: {
      ...byPattern((value, call) => duckCast(readTimestamp(value, call, parsed, orNull), parsed, type, call)),
      coerce: (call) => (isSeconds(call) ? undefined : textOrTime?.(call)),
    },
  };
}

const TO_SECONDS: Overloads = {
  [`any, const string = '${USUAL_PATTERN}' -> bigint`]: {
    ...byPattern(
      (value, call) => `(epoch_us(${readTimestamp(value, call, TIMESTAMP, false)}) // ${MICROS_PER.second})`,
    ),
    coerce: ({ types }) =>
      /^(date|timestamp|string|void)/.test(types[0].kind)
        ? types.with(0, types[0].kind === "void" ? STRING : types[0])
        : undefined,
  },
};

function fromCount(count: string, micros: bigint): string {
  return `make_timestamptz(CAST(${count} AS BIGINT) * ${micros})`;
}

function fromSeconds([seconds]: string[], call: DuckCall): string {
  const [type] = call.types;
  if (isFloating(type)) {
    const micros = `trunc(CAST(${seconds} AS DOUBLE) * ${MICROS_PER.second})`;
    return cases([[`isfinite(${seconds})`, `make_timestamptz(${duckCast(micros, { kind: "double" }, BIGINT, call)})`]]);
  }
  if (type.kind !== "decimal") return fromCount(seconds, MICROS_PER.second);
  const exact = `make_timestamptz(CAST(CAST(${seconds} AS DECIMAL(30,6)) * ${MICROS_PER.second} AS BIGINT))`;
  const tooFine = raise("ARITHMETIC_OVERFLOW", "The seconds {} have more than six digits after the point.", seconds);
  return type.scale <= 6 ? exact : cases([[`round(${seconds}, 6) <> ${seconds}`, tooFine]], exact);
}

function since1970(name: string, units: string, micros: bigint): FunctionDefinition {
  return scalar(name, `The whole ${units} since 1970.`, {
    "exact timestamp -> bigint": floorDivide("epoch_us($0)", micros),
  });
}

const now = (zone: string): string => toWallClock("now()", zone);

export const CONVERSION_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("date_format", "A timestamp written by a [pattern](#datetime-patterns).", {
    "timestamp, const string -> string": withConstants(([timestamp], { constants, timeZone }) =>
      formatTimestamp(timestamp, constants[1] as string, timeZone),
    ),
  }),
  scalar(
    "to_char|to_varchar",
    "As `date_format`. Refuses numbers and binary values.",
    {
      "timestamp, const string -> string": {
        coerce: ({ givenTypes, types }) => (isDatetime(givenTypes[0]) ? types : undefined),
        duck: withConstants(([timestamp], { constants, timeZone }) =>
          formatTimestamp(timestamp, constants[1] as string, timeZone),
        ),
      },
      "numeric, string -> string": refused("of a number", "Use format_number or format_string."),
      "exact binary, string -> string": refused("of a binary value", "Use base64, hex or decode."),
    },
    namedAs("date_format"),
  ),
  scalar("from_unixtime", "Seconds since 1970 written by a pattern.", {
    [`bigint, const string = '${USUAL_PATTERN}' -> string`]: withConstants(([seconds], { constants, timeZone }) =>
      formatTimestamp(fromCount(seconds, MICROS_PER.second), constants[1] as string, timeZone),
    ),
  }),
  scalar("to_date", "A date, read by a [pattern](#datetime-patterns) or as a cast reads it.", conversion(DATE)),
  scalar("try_to_date", "As `to_date`, with NULL for a text that does not fit.", conversion(DATE, true), {
    since: "4.1",
  }),
  scalar(
    "to_timestamp|to_timestamp_ltz",
    "A timestamp, read by a pattern or as a cast reads it.",
    conversion(TIMESTAMP),
  ),
  scalar("try_to_timestamp", "As `to_timestamp`, with NULL for a text that does not fit.", conversion(TIMESTAMP, true)),
  scalar("to_timestamp_ntz", "As `to_timestamp`, for a timestamp without a zone.", conversion(TIMESTAMP_NTZ)),
  scalar("to_unix_timestamp", "The seconds since 1970 of a timestamp, or of a text read by a pattern.", TO_SECONDS),
  scalar(
    "unix_timestamp",
    "As `to_unix_timestamp`. Without arguments, the seconds of the query's start.",
    { ...TO_SECONDS, "-> bigint": `(epoch_us(now()) // ${MICROS_PER.second})` },
    {
      ...BY_QUERY,
      columnName: ([time = "current_timestamp()", pattern = USUAL_PATTERN]) => `unix_timestamp(${time}, ${pattern})`,
    },
  ),
  since1970("unix_seconds", "seconds", MICROS_PER.second),
  since1970("unix_millis", "milliseconds", 1000n),
  since1970("unix_micros", "microseconds", 1n),
  scalar("unix_date", "The days since 1970.", { "exact date -> int": "CAST($0 - DATE '1970-01-01' AS INTEGER)" }),
  scalar("date_from_unix_date", "The date some days after 1970.", { "int -> date": "(DATE '1970-01-01' + $0)" }),
  scalar("timestamp_seconds", "The timestamp some seconds after 1970.", { "exact numeric -> timestamp": fromSeconds }),
  scalar("timestamp_millis", "The timestamp some milliseconds after 1970.", {
    "integral -> timestamp": fromCount("$0", 1000n),
  }),
  scalar("timestamp_micros", "The timestamp some microseconds after 1970.", {
    "integral -> timestamp": fromCount("$0", 1n),
  }),
  scalar("current_timestamp|now", "When the query started.", { "-> timestamp": "now()" }, BY_QUERY),
  scalar(
    "localtimestamp",
    "When the query started, on the session's clocks.",
    { "-> timestamp_ntz": (_, { timeZone }) => now(timeZone) },
    BY_QUERY,
  ),
  scalar(
    "current_date|curdate",
    "The date on which the query started.",
    { "-> date": (_, { timeZone }) => `CAST(${now(timeZone)} AS DATE)` },
    { ...BY_QUERY, ...namedAs("current_date") },
  ),
  scalar("current_timezone", "The session's time zone.", {
    "-> string": { duck: (_, { timeZone }) => duckString(timeZone), fold: (_, { timeZone }) => timeZone },
  }),
];
