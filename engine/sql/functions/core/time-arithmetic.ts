/** The operators on dates, timestamps and intervals. */

import { fixedOffset } from "../../types/datetime-text.js";
import { divideDecimals, multiplyDecimals } from "../../types/decimal-arithmetic.js";
import {
  asDecimal,
  bind,
  DATE,
  DAY_TO_SECOND,
  type DataType,
  decimalType,
  duckCast,
  duckType,
  type IntervalType,
  intervalType,
  isAnsiInterval,
  isDatetime,
  isFloating,
  MAX_PRECISION,
  MICROS_PER,
  orElse,
  STRING,
  shiftTimestamp,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  toDuckInterval,
  toWallClock,
  unsupported,
  widerType,
  YEAR_TO_MONTH,
} from "../../types/index.js";
import type { Call, DuckCall, Implementation, Overloads } from "../definition.js";
import { failure, unlessByZero } from "./operands.js";

type Sign = "+" | "-";

/** The same implementation, for the operands in the other order. */
function swapped({ coerce, duck, type }: Implementation): Implementation {
  const swap = <C extends Call>(call: C): C => ({
    ...call,
    types: call.types.toReversed(),
    givenTypes: call.givenTypes.toReversed(),
    constants: call.constants.toReversed(),
  });
  return {
    coerce: coerce && ((call) => coerce(swap(call))?.toReversed()),
    type: type && ((call) => type(swap(call))),
    duck: (args, call) => (duck as Exclude<typeof duck, string>)(args.toReversed(), swap(call)),
  };
}

/** A count of months or microseconds as the result's interval type, which may be too small for it. */
export function checkedInterval(amount: string, call: DuckCall): string {
  const overflow = failure(call, "INTERVAL_ARITHMETIC_OVERFLOW", "The interval is too long.");
  return bind([amount], ([value]) => orElse(`TRY_CAST(${value} AS ${duckType(call.type)})`, value, overflow));
}

/** Adds months and days on the session's clocks, and then microseconds as time that passes. */
function addToTimestamp(start: string, step: string, type: DataType, zone: string): string {
  if (fixedOffset(zone) !== undefined || type.kind === "year_month_interval") {
    return shiftTimestamp(start, toDuckInterval(step, type), zone);
  }
  const [calendar, micros] =
    type.kind === "interval"
      ? [`date_trunc('day', ${step})`, `epoch_us(${step} - date_trunc('day', ${step}))`]
      : [`to_days(CAST(${step} // ${MICROS_PER.day} AS INTEGER))`, `${step} % ${MICROS_PER.day}`];
  return `make_timestamptz(epoch_us(${shiftTimestamp(start, calendar, zone)}) + ${micros})`;
}

/** A date stays a date unless the interval has hours, minutes or seconds. */
function staysDate([start, step]: readonly DataType[]): boolean {
  return start.kind === "date" && (step.kind !== "day_time_interval" || step.end === "day");
}

function addInterval(sign: Sign): Implementation {
  return {
    coerce: ({ types, givenTypes }) =>
      types[0].kind === "string" && givenTypes.some(({ kind }) => kind === "void") ? undefined : types,
    type: ({ types }) => (types[0].kind === "date" && !staysDate(types) ? TIMESTAMP : types[0]),
    duck([start, interval], call) {
      const [from, stepType] = call.types;
      const step = sign === "+" ? interval : `(- ${interval})`;
      if (from.kind === "timestamp_ntz") return `(${start} + ${toDuckInterval(step, stepType)})`;
      if (!staysDate(call.types)) {
        const sum = addToTimestamp(duckCast(start, from, TIMESTAMP, call), step, stepType, call.timeZone);
        return duckCast(sum, TIMESTAMP, call.type, call);
      }
      if (stepType.kind === "day_time_interval") return `(${start} + CAST(${step} // ${MICROS_PER.day} AS INTEGER))`;
      const date = `CAST(${start} + ${toDuckInterval(step, stepType)} AS DATE)`;
      if (stepType.kind !== "interval") return date;
      const hasTime = `hour(${step}) <> 0 OR minute(${step}) <> 0 OR microsecond(${step}) <> 0`;
      const refusal = failure(call, "INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", "A date has no time to add to.");
      return `CASE WHEN ${start} IS NOT NULL AND (${hasTime}) THEN ${refusal} ELSE ${date} END`;
    },
  };
}

function addIntervals(sign: Sign): Overloads {
  const sum: Implementation = {
    type: ({ givenTypes: [a, b] }) => widerType(a, b) as DataType,
    duck: ([a, b], call) => checkedInterval(`(CAST(${a} AS HUGEINT) ${sign} ${b})`, call),
  };
  return {
    "year_month_interval, year_month_interval -> ?": sum,
    "day_time_interval, day_time_interval -> ?": sum,
    "exact interval, exact interval -> interval": `($0 ${sign} $1)`,
  };
}

/** The pairs of a point in time and an interval that can be added to it. */
const SHIFTS = [
  ...["exact date", "exact timestamp", "exact timestamp_ntz"].flatMap((point) =>
    ["day_time_interval", "year_month_interval", "exact interval"].map((interval) => [point, interval]),
  ),
  ["exact string", "day_time_interval"],
  ["exact string", "exact interval"],
];

function shifts(sign: Sign): Overloads {
  return Object.fromEntries(SHIFTS.map(([point, interval]) => [`${point}, ${interval} -> ?`, addInterval(sign)]));
}

/** A number of days is an INT or a smaller integer. */
function days(index: number): Implementation["coerce"] {
  return ({ types }) => (types[index].kind === "bigint" ? undefined : types.with(index, { kind: "int" }));
}

export const TIME_ADDITIONS: Overloads = {
  ...addIntervals("+"),
  ...shifts("+"),
  ...Object.fromEntries(SHIFTS.map(([point, interval]) => [`${interval}, ${point} -> ?`, swapped(addInterval("+"))])),
  "exact date, integral -> date": { coerce: days(1), duck: "($0 + $1)" },
  "integral, exact date -> date": { coerce: days(0), duck: "($1 + $0)" },
};

/** Two points in time are subtracted as the wider of their types. One of them may be a string. */
function pointsAs(type: DataType): Implementation["coerce"] {
  return ({ givenTypes: [a, b] }) => (widerType(a, b)?.kind === type.kind ? [type, type] : undefined);
}

export const TIME_SUBTRACTIONS: Overloads = {
  ...addIntervals("-"),
  "date, date -> ?": {
    coerce: pointsAs(DATE),
    type: () => intervalType("day"),
    duck: `(($0 - $1) * ${MICROS_PER.day})`,
  },
  "timestamp, timestamp -> interval day to second": {
    coerce: pointsAs(TIMESTAMP),
    duck: ([a, b], { timeZone }) => `(epoch_us(${toWallClock(a, timeZone)}) - epoch_us(${toWallClock(b, timeZone)}))`,
  },
  "timestamp_ntz, timestamp_ntz -> interval day to second": {
    coerce: pointsAs(TIMESTAMP_NTZ),
    duck: "(epoch_us($0) - epoch_us($1))",
  },
  ...shifts("-"),
  "exact date, integral -> date": { coerce: days(1), duck: "($0 - $1)" },
};

/** NULL times or over a number is a number. */
const notOfNull: Implementation["coerce"] = ({ types, givenTypes }) =>
  givenTypes[0].kind === "void" ? undefined : types;

/** An interval times or over a number, rounded half up to whole months or microseconds. */
function scaleInterval(operator: "*" | "/"): Implementation {
  return {
    coerce: notOfNull,
    type: ({ types }) => (types[0].kind === "year_month_interval" ? YEAR_TO_MONTH : DAY_TO_SECOND),
    duck([interval, factor], call) {
      const asOperand = (sql: string, type: DataType) => {
        const decimal = asDecimal(type);
        return { sql: `CAST(${sql} AS ${duckType(decimal)})`, type: decimal };
      };
      const exact = operator === "*" ? multiplyDecimals : divideDecimals;
      const amount = isFloating(call.types[1])
        ? `round(CAST(${interval} AS DOUBLE) ${operator} ${factor})`
        : exact(
            asOperand(interval, { kind: "bigint" }),
            asOperand(factor, call.types[1]),
            decimalType(MAX_PRECISION, 0),
          );
      const result = checkedInterval(amount, call);
      return operator === "*" ? result : unlessByZero([interval, factor], call, "INTERVAL_DIVIDED_BY_ZERO", result);
    },
  };
}

function scalings(operator: "*" | "/"): Overloads {
  return {
    "year_month_interval, numeric -> ?": scaleInterval(operator),
    "day_time_interval, numeric -> ?": scaleInterval(operator),
    "exact interval, numeric -> interval": {
      coerce: notOfNull,
      duck() {
        throw unsupported(
          `\`${operator}\` on the result of make_interval`,
          "Use make_dt_interval or make_ym_interval.",
        );
      },
    },
  };
}

export const INTERVAL_PRODUCTS: Overloads = {
  ...scalings("*"),
  "numeric, year_month_interval -> ?": swapped(scaleInterval("*")),
  "numeric, day_time_interval -> ?": swapped(scaleInterval("*")),
};

export const INTERVAL_QUOTIENTS = scalings("/");

/** The name that Spark gives the column of an operator. It turns those on times into other expressions first. */
export function operatorName(symbol: string): (args: string[], call: Call) => string {
  const isInterval = (type: DataType): type is IntervalType => isAnsiInterval(type) || type.kind === "interval";
  const isPoint = (type: DataType): boolean => isDatetime(type) || type.kind === STRING.kind;
  return (args, { types }) => {
    const leads = symbol === "*" ? isInterval : isPoint;
    const [first, second] = leads(types[1]) && !leads(types[0]) ? [1, 0] : [0, 1];
    const [left, right, step] = [args[first], args[second], types[second]];
    if (!isPoint(types[first]) || isPoint(step)) return `(${left} ${symbol} ${right})`;
    if (step.kind === "int") return `${symbol === "+" ? "date_add" : "date_sub"}(${left}, ${right})`;
    if (step.kind !== "day_time_interval" || !staysDate([types[first], step])) return `${left} ${symbol} ${right}`;
    const count = `extractansiintervaldays(${right})`;
    return `date_add(${left}, ${symbol === "+" ? count : `(- ${count})`})`;
  };
}
