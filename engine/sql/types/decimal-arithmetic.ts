/**
 * Exact arithmetic on decimals in DuckDB, rounded half up to the result's scale.
 *
 * Spark computes with any number of digits and then rounds. DuckDB has 38, and divides decimals as doubles. So what
 * does not fit in 38 digits is computed digit by digit, on values without their point ("unscaled").
 */
import { bind, lambda } from "./bind.js";
import { type DecimalType, decimalType, MAX_PRECISION } from "./data-type.js";
import { decimalText, wholeDigits } from "./decimal.js";
import { duckType } from "./duck.js";

export interface DecimalOperand {
  readonly sql: string;
  readonly type: DecimalType;
}

/** DuckDB keeps decimals of up to 18 digits in 64 bits, and never widens a result beyond that by itself. */
export const NARROW_PRECISION = 18;

function cast(sql: string, type: DecimalType): string {
  return `CAST(${sql} AS ${duckType(type)})`;
}

function unit(scale: number, count = 1n): string {
  return cast(`'${decimalText(count, scale)}'`, decimalType(Math.max(scale, 1), scale));
}

function unsigned(integer: string | bigint): string {
  return `CAST(${integer} AS UHUGEINT)`;
}

function powerOfTen(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

/** A decimal without its point, as a HUGEINT. */
export function unscaled({ sql, type }: DecimalOperand): string {
  if (type.scale === 0) return `CAST(${sql} AS HUGEINT)`;
  return `CAST(replace(CAST(${sql} AS VARCHAR), '.', '') AS HUGEINT)`;
}

export function fromUnscaled(integer: string, scale: number): string {
  const whole = cast(integer, decimalType(MAX_PRECISION, 0));
  return scale === 0 ? whole : `(${whole} * ${unit(scale)})`;
}

/** The left operand, widened if the result needs it. */
function widened({ sql, type }: DecimalOperand, result: DecimalType): string {
  const staysNarrow = result.precision > NARROW_PRECISION && type.precision <= NARROW_PRECISION;
  return staysNarrow ? cast(sql, decimalType(NARROW_PRECISION + 1, type.scale)) : sql;
}

export function addDecimals(a: DecimalOperand, operator: "+" | "-", b: DecimalOperand, result: DecimalType): string {
  if (Math.max(wholeDigits(a.type), wholeDigits(b.type)) <= wholeDigits(result)) return add(a, operator, b, result);
  // An operand that is too large for the result is no failure beside a NULL.
  return bindAlways(
    [a.sql, b.sql],
    ([x, y]) =>
      `CASE WHEN ${x} IS NOT NULL AND ${y} IS NOT NULL THEN ${add({ ...a, sql: x }, operator, { ...b, sql: y }, result)} END`,
  );
}

function add(a: DecimalOperand, operator: "+" | "-", b: DecimalOperand, result: DecimalType): string {
  const { scale } = result;
  if (Math.max(a.type.scale, b.type.scale) === scale) return cast(`${widened(a, result)} ${operator} ${b.sql}`, result);
  // Add the digits that the result keeps apart from those that it rounds away.
  return bind([a.sql, b.sql], ([x, y]) => {
    const kept = (value: string): string => cast(`trunc(${value}, ${scale})`, result);
    const dropped = (value: string, type: DecimalType): string =>
      cast(`${value} - trunc(${value}, ${scale})`, decimalType(MAX_PRECISION, type.scale));
    const rest = `${dropped(x, a.type)} ${operator} ${dropped(y, b.type)}`;
    return bind([`(${kept(x)} ${operator} ${kept(y)})`], ([sum]) => {
      // A half rounds away from zero, so the rest is rounded with the sign of the whole sum.
      const bias = `CASE sign(${sum}) WHEN 1 THEN ${unit(scale, 2n)} WHEN -1 THEN ${unit(scale, -2n)} ELSE ${unit(scale, 0n)} END`;
      return cast(`${sum} + (${cast(`${rest} + ${bias}`, result)} - ${bias})`, result);
    });
  });
}

export function multiplyDecimals(a: DecimalOperand, b: DecimalOperand, result: DecimalType): string {
  const exactScale = a.type.scale + b.type.scale;
  const direct = (x: string, y: string): string => cast(`${widened({ ...a, sql: x }, result)} * ${y}`, result);
  if (exactScale === result.scale || a.type.precision + b.type.precision <= MAX_PRECISION) return direct(a.sql, b.sql);
  return bindAlways([a.sql, b.sql], ([x, y]) => {
    const long = withSign({ ...a, sql: x }, { ...b, sql: y }, result, (left, right) =>
      longMultiply(left, right, exactScale - result.scale),
    );
    if (exactScale >= MAX_PRECISION) return long;
    const fits = `abs(CAST(${x} AS DOUBLE) * CAST(${y} AS DOUBLE)) < 9e${MAX_PRECISION - 1 - exactScale}`;
    return `CASE WHEN ${fits} THEN ${direct(x, y)} ELSE ${long} END`;
  });
}

/** The divisor must not be zero. */
export function divideDecimals(a: DecimalOperand, b: DecimalOperand, result: DecimalType): string {
  const shift = result.scale - a.type.scale + b.type.scale;
  // The digits that a dividend may have for DuckDB's own division, which is ten times as fast as the long one.
  const room = MAX_PRECISION - 1 - shift;
  if (a.type.precision <= room) return shortDivide(a, b, result);
  const long = (x: string, y: string): string =>
    withSign({ ...a, sql: x }, { ...b, sql: y }, result, (dividend, divisor) => longDivide(dividend, divisor, shift));
  if (room <= a.type.scale) return long(a.sql, b.sql);
  return bind([a.sql, b.sql], ([x, y]) => {
    const type = decimalType(room, a.type.scale);
    const short = shortDivide({ sql: `TRY_CAST(${x} AS ${duckType(type)})`, type }, { ...b, sql: y }, result);
    return `coalesce(${short}, ${long(x, y)})`;
  });
}

/** DuckDB rounds a half to the even digit. Where that was towards zero, this takes the step away from it. */
function shortDivide(a: DecimalOperand, b: DecimalOperand, result: DecimalType): string {
  const wide = (sql: string, scale: number): string => cast(sql, decimalType(MAX_PRECISION, scale));
  const step = unit(result.scale);
  return bindAlways([a.sql, b.sql], ([x, y]) => {
    const rounded = wide(`decimal_division(${x}, ${y}, ${result.scale})`, result.scale);
    const fixed = bindAlways([rounded], ([quotient]) => {
      const isHalfShort = `(abs(${x}) - abs(${quotient} * ${y})) * 2 = ${wide(`abs(${y})`, b.type.scale)} * ${step}`;
      return `CASE WHEN ${isHalfShort} THEN ${quotient} + ${step} * ${signOfProduct(x, y)} ELSE ${quotient} END`;
    });
    return cast(fixed, result);
  });
}

/** The whole part of the quotient. The divisor must not be zero. */
export function wholeQuotient(a: DecimalOperand, b: DecimalOperand): string {
  const shift = b.type.scale - a.type.scale;
  return withSign(a, b, decimalType(MAX_PRECISION, 0), (dividend, divisor) =>
    shift > 0
      ? `struct_extract(${divisionSteps(dividend, divisor, shift, true)}, 'quotient')`
      : `(${dividend} // ${divisor} // ${unsigned(powerOfTen(-shift))})`,
  );
}

/** The divisor must not be zero. The remainder has the sign of the dividend. */
export function decimalRemainder(a: DecimalOperand, b: DecimalOperand, result: DecimalType): string {
  const digits = Math.max(wholeDigits(a.type), wholeDigits(b.type)) + result.scale;
  if (digits <= MAX_PRECISION) return cast(`${a.sql} % ${b.sql}`, result);
  const shift = b.type.scale - a.type.scale;
  return withSign(a, { ...b, sql: `abs(${b.sql})` }, result, (dividend, divisor) => {
    if (shift >= 0) return `struct_extract(${divisionSteps(dividend, divisor, shift, false)}, 'remainder')`;
    const factor = unsigned(powerOfTen(-shift));
    return `((${dividend} // ${factor}) % ${divisor} * ${factor} + ${dividend} % ${factor})`;
  });
}

/** Runs `compute` on the unscaled magnitudes, as UHUGEINTs, and gives its result the sign of the product. */
function withSign(
  a: DecimalOperand,
  b: DecimalOperand,
  result: DecimalType,
  compute: (a: string, b: string) => string,
): string {
  return bindAlways([unscaled(a), unscaled(b)], ([x, y]) => {
    const magnitude = bind([unsigned(`abs(${x})`), unsigned(`abs(${y})`)], ([left, right]) => compute(left, right));
    return cast(`${fromUnscaled(magnitude, result.scale)} * ${signOfProduct(x, y)}`, result);
  });
}

/** Hides values from DuckDB, which computes a constant even in a branch that is not taken, and fails if it overflows. */
function bindAlways(values: readonly string[], body: (names: string[]) => string): string {
  return `invoke(${lambda(values.length, body)}, ${values.join(", ")})`;
}

/** `a * b / 10^dropped`, rounded. Each step takes the next digit of `b`, from the last, and drops one of the sum. */
function longMultiply(a: string, b: string, dropped: number): string {
  const ten = unsigned(10n);
  const state = (sum: string, digits: string): string => `struct_pack(sum := ${sum}, digits := ${digits})`;
  const step = lambda(2, ([before, position]) => {
    const [sum, digits] = [`struct_extract(${before}, 'sum')`, `struct_extract(${before}, 'digits')`];
    const half = unsigned(`CASE WHEN ${position} = ${dropped - 1} THEN 5 ELSE 0 END`);
    const digit = `(${digits} % ${ten})`;
    return state(
      `${a} // ${ten} * ${digit} + (${sum} + ${a} % ${ten} * ${digit} + ${half}) // ${ten}`,
      `${digits} // ${ten}`,
    );
  });
  return bind(
    [`list_reduce(range(${dropped}), ${step}, ${state(unsigned(0n), b)})`],
    ([last]) => `(struct_extract(${last}, 'sum') + ${a} * struct_extract(${last}, 'digits'))`,
  );
}

/** `a * 10^shift / b`, rounded. */
function longDivide(a: string, b: string, shift: number): string {
  const half = `${b} // ${unsigned(2n)}`;
  return bind(
    [divisionSteps(a, b, shift, true)],
    ([last]) => `(struct_extract(${last}, 'quotient') + (struct_extract(${last}, 'remainder') + ${half}) // ${b})`,
  );
}

/** Long division of `a * 10^shift` by `b`. Ten times a remainder can overflow, so it is taken as 3 * 3r + r. */
function divisionSteps(a: string, b: string, shift: number, keepQuotient: boolean): string {
  const state = (quotient: string, remainder: string): string =>
    `struct_pack(quotient := ${keepQuotient ? quotient : 0}, remainder := ${remainder})`;
  const step = lambda(2, ([before]) => {
    const [quotient, remainder] = [`struct_extract(${before}, 'quotient')`, `struct_extract(${before}, 'remainder')`];
    const three = unsigned(3n);
    const threefold = `(${remainder} * ${three})`;
    const ninefold = `(${threefold} % ${b} * ${three})`;
    const tenfold = `(${ninefold} % ${b} + ${remainder})`;
    const digit = `${threefold} // ${b} * ${three} + ${ninefold} // ${b} + ${tenfold} // ${b}`;
    return state(`${quotient} * ${unsigned(10n)} + ${digit}`, `${tenfold} % ${b}`);
  });
  return `list_reduce(range(${shift}), ${step}, ${state(`${a} // ${b}`, `${a} % ${b}`)})`;
}

function signOfProduct(a: string, b: string): string {
  return `CAST(sign(${a}) * sign(${b}) AS DECIMAL(1,0))`;
}
