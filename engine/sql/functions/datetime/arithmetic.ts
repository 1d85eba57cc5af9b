/** Moving dates and timestamps, and the distances between them. */
import {
  AnalysisException,
  DATE,
  type DataType,
  fromWallClock,
  INT,
  MICROS_PER,
  raise,
  shiftTimestamp,
  toWallClock,
} from "../../types/index.js";
import { isIndex } from "../collection/arrays.js";
import {
  type Call,
  type DuckCall,
  type FunctionDefinition,
  type FunctionOptions,
  namedAs,
  type Overloads,
  scalar,
} from "../definition.js";
import { asInt, cases, unlessNull, using, usingAll } from "../text/pieces.js";

/** A unit is a number of months or a number of microseconds. */
interface Unit {
  readonly months?: number;
  readonly micros?: bigint;
}

const UNITS: Readonly<Record<string, Unit>> = {
  YEAR: { months: 12 },
  QUARTER: { months: 3 },
  MONTH: { months: 1 },
  WEEK: { micros: 7n * MICROS_PER.day },
  DAY: { micros: MICROS_PER.day },
  DAYOFYEAR: { micros: MICROS_PER.day },
  HOUR: { micros: MICROS_PER.hour },
  MINUTE: { micros: MICROS_PER.minute },
  SECOND: { micros: MICROS_PER.second },
  MILLISECOND: { micros: 1000n },
  MICROSECOND: { micros: 1n },
};

function unknownUnit({ name, constants }: Call): AnalysisException {
  return new AnalysisException("INVALID_PARAMETER_VALUE.DATETIME_UNIT", `\`${name}\` has no unit ${constants[0]}.`);
}

function unitName(call: Call): string {
  const name = String(call.constants[0]).toUpperCase();
  if (name in UNITS) return name;
  throw unknownUnit(call);
}

/** No timestamp is this far from another. */
const MOST_MICROS = 2n ** 63n - 1n;
const MOST_MONTHS = 600_000 * 12;

/** Days and longer units are added on the session's clocks, and shorter ones as time that passes. */
function timestampAdd([, count, start]: string[], call: DuckCall): string {
  const { months, micros = 0n } = UNITS[unitName(call)];
  const most = months === undefined ? MOST_MICROS / micros : MOST_MONTHS / months;
  const overflow = raise("DATETIME_OVERFLOW", `Adding {} times a ${unitName(call)} leads too far.`, count);
  const checked = cases(
    [[`${count} NOT BETWEEN -${most} AND ${most}`, cases([[`${start} IS NOT NULL`, overflow]])]],
    count,
  );
  const step =
    months === undefined ? `to_microseconds(${checked} * ${micros})` : `to_months(${asInt(`${checked} * ${months}`)})`;
  if (call.type.kind === "timestamp_ntz") return `(${start} + ${step})`;
  return shiftTimestamp(start, step, months !== undefined || micros >= MICROS_PER.day ? call.timeZone : "UTC");
}

function calendarMonths(from: string, to: string): string {
  return `((year(${to}) - year(${from})) * 12 + month(${to}) - month(${from}))`;
}

/** Whole units on the session's clocks. From 31 January to 29 February is no month, though DuckDB says one. */
function timestampDiff([, start, end]: string[], call: DuckCall): string {
  if (unitName(call) === "DAYOFYEAR") throw unknownUnit(call);
  const { months, micros } = UNITS[unitName(call)];
  return usingAll([toWallClock(start, call.timeZone), toWallClock(end, call.timeZone)], ([from, to]) => {
    if (months === undefined) return `((epoch_us(${to}) - epoch_us(${from})) // ${micros})`;
    // Java first moves the end a day towards the start if its time of day falls short.
    const shortfall = cases(
      [
        [`CAST(${to} AS DATE) > CAST(${from} AS DATE) AND CAST(${to} AS TIME) < CAST(${from} AS TIME)`, "-1"],
        [`CAST(${to} AS DATE) < CAST(${from} AS DATE) AND CAST(${to} AS TIME) > CAST(${from} AS TIME)`, "1"],
      ],
      "0",
    );
    return using(
      `(CAST(${to} AS DATE) + ${shortfall})`,
      (last) => `((${calendarMonths(from, last)} * 32 + day(${last}) - day(${from})) // ${32 * months})`,
    );
  });
}

/** Whole months between equal days or last days of months. Otherwise every month counts as 31 days. */
function monthsBetween([end, start, rounds]: string[], { timeZone }: DuckCall): string {
  return usingAll([toWallClock(start, timeZone), toWallClock(end, timeZone)], ([from, to]) => {
    const isLastDay = (clock: string): string => `CAST(${clock} AS DATE) = last_day(${clock})`;
    const seconds = (instant: string, clock: string): string => {
      const sinceMidnight = `epoch_us(${instant}) - epoch_us(${fromWallClock(`date_trunc('day', ${clock})`, timeZone)})`;
      return `(day(${clock}) * 86400 + (${sinceMidnight}) // ${MICROS_PER.second})`;
    };
    const months = `CAST(${calendarMonths(from, to)} AS DOUBLE)`;
    const fractional = using(
      `(${months} + (${seconds(end, to)} - ${seconds(start, from)}) / ${31 * 86_400})`,
      (exact) => cases([[rounds, `floor(${exact} * 1e8 + 0.5) / 1e8`]], exact),
    );
    const isWhole = `day(${from}) = day(${to}) OR ${isLastDay(from)} AND ${isLastDay(to)}`;
    return unlessNull([rounds], cases([[isWhole, months]], fractional));
  });
}

const DAY_NAMES = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];

function nextDay([date, name]: string[]): string {
  const branches = DAY_NAMES.map((day, index) => {
    const spellings = `'${day.slice(0, 2)}', '${day.slice(0, 3)}', '${day}'`;
    return [`upper(${name}) IN (${spellings})`, String(index + 1)] as const;
  });
  const wanted = cases(branches, raise("ILLEGAL_DAY_OF_WEEK", "'{}' is no day of the week.", name));
  return unlessNull([date, name], `${date} + ${asInt(`(${wanted} + 6 - isodow(${date})) % 7 + 1`)}`);
}

function addDays(sign: "+" | "-"): Overloads {
  const isCount = (type: DataType): boolean => isIndex(type) || type.kind === "string";
  return {
    "date, int -> date": {
      coerce: ({ givenTypes }) => (isCount(givenTypes[1]) ? [DATE, INT] : undefined),
      duck: `($0 ${sign} $1)`,
    },
  };
}

/** Spark wants the unit as a word, and not as a string. */
const UNIT_FIRST: FunctionOptions = {
  spark: ([, ...args], call) => `${call.name}(${unitName(call)}, ${args.join(", ")})`,
};

export const DATE_ARITHMETIC_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("date_add|dateadd", "The date some days later.", addDays("+"), namedAs("date_add")),
  scalar("date_sub", "The date some days earlier.", addDays("-")),
  scalar("datediff|date_diff", "The days from the second date to the first.", {
    "date, date -> int": asInt("$0 - $1"),
  }),
  scalar("add_months", "The date some months later, or the last day of that month if it is too short.", {
    "date, int -> date": "CAST($0 + to_months($1) AS DATE)",
  }),
  scalar("months_between", "The months from the second timestamp to the first, to 8 digits unless told otherwise.", {
    "timestamp, timestamp, boolean = true -> double": monthsBetween,
  }),
  scalar("last_day", "The last day of a date's month.", { "date -> date": "last_day($0)" }),
  scalar("next_day", "The first later date that is the named day of the week.", { "date, string -> date": nextDay }),
  scalar(
    "timestampadd",
    "A timestamp some units later, as in `timestampadd(HOUR, 2, t)`.",
    {
      "const string, bigint, timestamp -> timestamp": timestampAdd,
      "const string, bigint, exact timestamp_ntz -> timestamp_ntz": timestampAdd,
    },
    UNIT_FIRST,
  ),
  scalar(
    "timestampdiff",
    "The whole units from the first timestamp to the second, as in `timestampdiff(HOUR, a, b)`.",
    { "const string, timestamp, timestamp -> bigint": timestampDiff },
    UNIT_FIRST,
  ),
];
