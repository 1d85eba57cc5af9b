/** Casts between numbers, and between numbers and the timestamps and intervals that they count. */
import { bind } from "./bind.js";
import type { CastFailure, CastOptions } from "./cast-options.js";
import {
  BIGINT,
  type DataType,
  DOUBLE,
  decimalType,
  INTEGRAL_BITS,
  type IntervalType,
  isFloating,
  isIntegral,
  MAX_PRECISION,
} from "./data-type.js";
import { asDecimal } from "./decimal.js";
import { fromUnscaled, multiplyDecimals } from "./decimal-arithmetic.js";
import { duckType, floorDivide, orElse } from "./duck.js";
import { MICROS_PER } from "./value.js";
import { intervalUnit } from "./value-text.js";

export interface NumberCast {
  readonly from: DataType;
  readonly to: DataType;
  readonly options: CastOptions;
  readonly fail: CastFailure;
}

export function castNumber(value: string, cast: NumberCast): string {
  const { from, to, options } = cast;
  const target = duckType(to);
  if (to.kind === "decimal") {
    const keyword = options.orNull ? "TRY_CAST" : "CAST";
    if (!isFloating(from)) return `${keyword}(${value} AS ${target})`;
    // Spark rounds the digits that a double prints as, and not its exact value.
    const digits = `CAST(CAST(${value} AS DOUBLE) AS VARCHAR)`;
    return `CASE WHEN isfinite(${value}) THEN ${keyword}(${withoutExponent(digits)} AS ${target}) END`;
  }
  if (from.kind === "double" && to.kind === "float") {
    return `coalesce(TRY_CAST(${value} AS FLOAT), CAST(sign(${value}) AS FLOAT) * CAST('inf' AS FLOAT))`;
  }
  if (from.kind === "decimal" && to.kind === "float") return `CAST(CAST(${value} AS VARCHAR) AS FLOAT)`;
  if (!isIntegral(to) || from.kind === "boolean") return `CAST(${value} AS ${target})`;
  if (isIntegral(from)) {
    return INTEGRAL_BITS[from.kind] <= INTEGRAL_BITS[to.kind] ? `CAST(${value} AS ${target})` : narrow(value, cast);
  }
  const whole = narrow(`trunc(${value})`, cast);
  if (!isFloating(from) || to.kind !== "bigint") return whole;
  // As a double, the greatest bigint is 2^63, which Spark therefore accepts.
  return `CASE WHEN ${value} = CAST(${2n ** 63n} AS DOUBLE) THEN ${2n ** 63n - 1n} ELSE ${whole} END`;
}

/** The text of a number with its exponent worked in. DuckDB rejects "12345e-4" as a decimal that could not hold 12345. */
export function withoutExponent(number: string): string {
  return bind([number], ([text]) => {
    const part = (pattern: string): string => `regexp_extract(${text}, '${pattern}', 1)`;
    const allDigits = `regexp_replace(${text}, '[eE].*|[-+.]', '', 'g')`;
    const wholeCount = `len(${part("([0-9]*)[.eE]")}) + TRY_CAST(${part("[eE](.*)")} AS INTEGER)`;
    const moved = bind([allDigits, `(${wholeCount})`], ([digits, point]) => {
      const zeros = (count: string): string => `repeat('0', least(${count}, ${MAX_PRECISION + 1}))`;
      const small = `'0.' || ${zeros(`- ${point}`)} || ${digits}`;
      const large = `left(${digits}, ${point}) || ${zeros(`${point} - len(${digits})`)} || '.' || substr(${digits}, ${point} + 1)`;
      return `CASE WHEN ${point} <= 0 THEN ${small} WHEN ${point} <= len(${digits}) + ${MAX_PRECISION} THEN ${large} END`;
    });
    return `CASE WHEN contains(${text}, 'e') OR contains(${text}, 'E') THEN ${part("^(-?)")} || ${moved} ELSE ${text} END`;
  });
}

/** Casts a whole number to a type that may be too small for it. */
function narrow(whole: string, { to, fail }: NumberCast): string {
  return bind([whole], ([value]) => orElse(`TRY_CAST(${value} AS ${duckType(to)})`, value, fail("CAST_OVERFLOW")));
}

/** A number counts seconds since 1970. */
export function numberToTimestamp(value: string, cast: NumberCast): string {
  const toBigint = { ...cast, to: BIGINT };
  if (isFloating(cast.from)) {
    const micros = narrow(`trunc(CAST(${value} AS DOUBLE) * ${MICROS_PER.second})`, toBigint);
    return `make_timestamptz(CASE WHEN NOT isfinite(${value}) THEN ${cast.fail("CAST_INVALID_INPUT")} ELSE ${micros} END)`;
  }
  const seconds = cast.from.kind === "decimal" ? `trunc(${value}, 6)` : value;
  return `make_timestamptz(${narrow(`(CAST(${seconds} AS DECIMAL(38,6)) * ${MICROS_PER.second})`, toBigint)})`;
}

export function timestampToNumber(value: string, cast: NumberCast): string {
  if (isIntegral(cast.to)) return narrow(floorDivide(`epoch_us(${value})`, MICROS_PER.second), cast);
  return castNumber(`(CAST(epoch_us(${value}) AS DOUBLE) / ${MICROS_PER.second})`, { ...cast, from: DOUBLE });
}

/** A number counts an interval's last field. */
export function intervalToNumber(value: string, from: IntervalType, cast: NumberCast): string {
  const count = `(${value} // ${intervalUnit(from)})`;
  if (isIntegral(cast.to)) return narrow(count, cast);
  return castNumber(from.end === "second" ? fromUnscaled(value, 6) : count, { ...cast, from: BIGINT });
}

export function numberToInterval(value: string, to: IntervalType, cast: NumberCast): string {
  const [count, unit] = [asDecimal(cast.from), decimalType(11, 0)];
  const amount = multiplyDecimals(
    { sql: `CAST(${value} AS ${duckType(count)})`, type: count },
    { sql: `CAST(${intervalUnit(to)} AS ${duckType(unit)})`, type: unit },
    decimalType(MAX_PRECISION, 0),
  );
  return `CASE WHEN abs(CAST(${value} AS DOUBLE)) > 1e19 THEN ${cast.fail("CAST_OVERFLOW")} ELSE ${narrow(amount, cast)} END`;
}
