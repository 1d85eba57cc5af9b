/** Sums and means. */
import { boundedDecimal } from "../../types/decimal.js";
import { divideDecimals, fromUnscaled, unscaled } from "../../types/decimal-arithmetic.js";
import {
  asDecimal,
  BIGINT,
  bind,
  DAY_TO_SECOND,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimalType,
  duckCast,
  duckType,
  isAnsiInterval,
  isIntegral,
  MAX_PRECISION,
  YEAR_TO_MONTH,
} from "../../types/index.js";
import type { AggregateOptions, DuckCall, Implementation, Overloads } from "../definition.js";
import { narrowProduct } from "./narrow-product.js";
import { checkedInterval } from "./time-arithmetic.js";

/** The digits that a double is sure to hold. */
const DOUBLE_DIGITS = 15;
/** The digits that Spark adds to a decimal for its sum. */
const SUM_DIGITS = 10;

function decimalTotalType(type: DecimalType): DecimalType {
  return boundedDecimal(type.precision + SUM_DIGITS, type.scale);
}

function total(value: string, type: DataType, call: DuckCall, options?: AggregateOptions): string {
  const sum = (operand: string): string => call.aggregate("sum", [operand], options);
  if (call.orNull && type.kind === "decimal" && decimalTotalType(type).precision === MAX_PRECISION) {
    // A sum of decimals can fail inside DuckDB's aggregate, and one of integers of any length cannot.
    const exact = sum(`CAST(${unscaled({ sql: value, type })} AS BIGNUM)`);
    return fromUnscaled(`TRY_CAST(CAST(${exact} AS VARCHAR) AS DECIMAL(38,0))`, type.scale);
  }
  const product = call.distinct || options !== undefined ? undefined : narrowProduct(call.inner(0));
  if (product === undefined || type.kind !== "decimal") return sum(value);
  const narrow = sum(`CASE WHEN ${product.fits} THEN ${product.sql} END`);
  const wide = sum(`CASE WHEN ${product.fits} THEN NULL ELSE ${value} END`);
  return `coalesce(${narrow} + ${wide}, ${narrow}, ${wide})`;
}

/** With `orNull`, a sum that overflows is NULL. */
export function sums(orNull: boolean): Overloads {
  const number: Implementation["duck"] = ([value], call) =>
    `${orNull ? "TRY_CAST" : "CAST"}(${total(value, call.types[0], { ...call, orNull })} AS ${duckType(call.type)})`;
  const interval: Implementation["duck"] = (args, call) =>
    checkedInterval(call.aggregate("sum", args), { ...call, orNull });
  return {
    "numeric -> ?": {
      type({ types: [type] }) {
        if (type.kind === "decimal") return decimalTotalType(type);
        return isIntegral(type) ? BIGINT : DOUBLE;
      },
      duck: number,
    },
    "year_month_interval -> $0": interval,
    "day_time_interval -> $0": interval,
    "exact timestamp -> double": { coerce: () => [DOUBLE], duck: number },
  };
}

export function averageType(type: DataType): DataType {
  return type.kind === "decimal" ? boundedDecimal(type.precision + 4, type.scale + 4) : DOUBLE;
}

/** The mean of numbers or intervals of the given type. */
export function average(value: string, type: DataType, call: DuckCall, options?: AggregateOptions): string {
  const result = call.type;
  const [added, rows] = [total(value, type, call, options), call.aggregate("count", [value], options)];
  if (result.kind === "double") return `(CAST(${added} AS DOUBLE) / ${rows})`;
  const totalType = decimalTotalType(asDecimal(isAnsiInterval(type) ? BIGINT : type));
  const dividend = { sql: `CAST(${added} AS ${duckType(totalType)})`, type: totalType };
  if (result.kind === "decimal" && result.precision <= DOUBLE_DIGITS) {
    // Spark averages short decimals as doubles, which shows in how a half is rounded.
    return duckCast(`(CAST(${unscaled(dividend)} AS DOUBLE) / ${rows} / 1e${totalType.scale})`, DOUBLE, result, call);
  }
  const divisor = { sql: `CAST(nullif(${rows}, 0) AS DECIMAL(20,0))`, type: decimalType(20, 0) };
  const quotientType = result.kind === "decimal" ? result : decimalType(MAX_PRECISION, 0);
  return bind([dividend.sql, divisor.sql], ([sum, count]) => {
    const quotient = divideDecimals({ ...dividend, sql: sum }, { ...divisor, sql: count }, quotientType);
    return `CAST(${call.orNull ? `try(${quotient})` : quotient} AS ${duckType(result)})`;
  });
}

/** With `orNull`, a mean that overflows is NULL. */
export function averages(orNull: boolean): Overloads {
  const duck: Implementation["duck"] = ([value], call) => average(value, call.types[0], { ...call, orNull });
  return {
    "numeric -> ?": { type: ({ types }) => averageType(types[0]), duck },
    "year_month_interval -> ?": { type: () => YEAR_TO_MONTH, duck },
    "day_time_interval -> ?": { type: () => DAY_TO_SECOND, duck },
    "exact timestamp -> double": { coerce: () => [DOUBLE], duck },
  };
}
