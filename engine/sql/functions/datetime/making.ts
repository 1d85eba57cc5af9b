/** Making dates, timestamps and intervals from their fields. */
import { fromWallClock, MICROS_PER, raise } from "../../types/index.js";
import { checkedInterval } from "../core/time-arithmetic.js";
import { type DuckCall, type FunctionDefinition, type FunctionOptions, type Overloads, scalar } from "../definition.js";
import { cases, orFail, unlessNull, using } from "../text/pieces.js";
import { zoneOf } from "./zones.js";

const FIELDS = "int, int, int, int, int, decimal(16,6)";
const NO_SECONDS = "decimal(18,6) = 0.000000";

function outOfBounds(fields: readonly string[]): string {
  const message = `(${fields.map(() => "{}").join(", ")}) is no date or time.`;
  return raise("DATETIME_FIELD_OUT_OF_BOUNDS", message, ...fields);
}

function makeDate(fields: string[], call: DuckCall): string {
  return unlessNull(fields, orFail(`try(make_date(${fields.join(", ")}))`, outOfBounds(fields), call));
}

function inMicros(seconds: string): string {
  return `CAST(CAST(${seconds} AS DECIMAL(30,6)) * ${MICROS_PER.second} AS BIGINT)`;
}

/** Second 60 is the start of the next minute. */
function makeWallClock(fields: string[], orNull: boolean): string {
  const [year, month, day, hour, minute, seconds] = fields;
  const isTime = `${hour} BETWEEN 0 AND 23 AND ${minute} BETWEEN 0 AND 59 AND ${seconds} BETWEEN 0 AND 60`;
  const micros = `(CAST(${hour} AS BIGINT) * 60 + ${minute}) * ${MICROS_PER.minute} + ${inMicros(seconds)}`;
  const clock = cases([[isTime, `try(make_date(${year}, ${month}, ${day}) + to_microseconds(${micros}))`]]);
  if (orNull) return clock;
  const fraction = raise("INVALID_FRACTION_OF_SECOND", "The seconds {} are past 60.", seconds);
  const failure = cases([[`${seconds} > 60 AND ${seconds} < 61`, fraction]], outOfBounds(fields.slice(0, 6)));
  return unlessNull(fields, `coalesce(${clock}, ${failure})`);
}

function makeTimestamp(orNull: boolean): Overloads {
  return {
    [`${FIELDS}, string? -> timestamp`]: (args, { constants, timeZone }) =>
      using(makeWallClock(args, orNull), (clock) =>
        args.length === 6 ? fromWallClock(clock, timeZone) : zoneOf(args[6], constants[6]).read(clock),
      ),
  };
}

function makeWithoutZone(orNull: boolean): Overloads {
  return { [`${FIELDS} -> timestamp_ntz`]: (args) => makeWallClock(args, orNull) };
}

/** The sum of each amount times its unit, in a type that cannot overflow. */
function total(amounts: readonly string[], units: readonly (number | bigint)[]): string {
  return `(${amounts.map((amount, index) => `CAST(${amount} AS HUGEINT) * ${units[index]}`).join(" + ")})`;
}

function makeDayTime([days, hours, minutes, seconds]: string[], call: DuckCall): string {
  const { day, hour, minute } = MICROS_PER;
  return checkedInterval(total([days, hours, minutes, inMicros(seconds)], [day, hour, minute, 1]), call);
}

function makeInterval([years, months, weeks, days, hours, minutes, seconds]: string[]): string {
  const micros = total([hours, minutes, inMicros(seconds)], [MICROS_PER.hour, MICROS_PER.minute, 1]);
  return `(to_months(${years} * 12 + ${months}) + to_days(${weeks} * 7 + ${days}) + to_microseconds(CAST(${micros} AS BIGINT)))`;
}

const SINCE_4: FunctionOptions = { since: "4.0" };
const zeros = (count: number): string => Array(count).fill("int = 0").join(", ");

export const MAKING_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("make_date", "The date of a year, a month and a day.", { "int, int, int -> date": makeDate }),
  scalar(
    "make_timestamp|make_timestamp_ltz",
    "The timestamp of a year, month, day, hour, minute and second, in a zone or the session's.",
    makeTimestamp(false),
  ),
  scalar("make_timestamp_ntz", "As `make_timestamp`, without a zone.", makeWithoutZone(false)),
  scalar(
    "try_make_timestamp|try_make_timestamp_ltz",
    "As `make_timestamp`, with NULL for fields out of range.",
    makeTimestamp(true),
    {
      ...SINCE_4,
      columnName: (args, { name }) => `${name}(${args.slice(0, name.endsWith("ltz") ? 7 : 6).join(", ")})`,
    },
  ),
  scalar("try_make_timestamp_ntz", "As `try_make_timestamp`, without a zone.", makeWithoutZone(true), SINCE_4),
  scalar("make_ym_interval", "An interval of years and months.", {
    [`${zeros(2)} -> interval year to month`]: (args, call) => checkedInterval(total(args, [12, 1]), call),
  }),
  scalar("make_dt_interval", "An interval of days, hours, minutes and seconds.", {
    [`${zeros(3)}, ${NO_SECONDS} -> interval day to second`]: makeDayTime,
  }),
  scalar("make_interval", "An interval of years, months, weeks, days, hours, minutes and seconds.", {
    [`${zeros(6)}, ${NO_SECONDS} -> interval`]: makeInterval,
  }),
];
