/** Spark's rules for the precision and scale of decimal results. */
import { type DataType, type DecimalType, decimalType, MAX_PRECISION } from "./data-type.js";

/** The digits after the point that a result keeps, however many it needs before the point. */
const MINIMUM_ADJUSTED_SCALE = 6;

const DECIMAL_FOR: Partial<Record<DataType["kind"], DecimalType>> = {
  tinyint: decimalType(3, 0),
  smallint: decimalType(5, 0),
  int: decimalType(10, 0),
  bigint: decimalType(20, 0),
  float: decimalType(14, 7),
  double: decimalType(30, 15),
};

/** The decimal type that stands for a numeric type. */
export function asDecimal(type: DataType): DecimalType {
  return type.kind === "decimal" ? type : (DECIMAL_FOR[type.kind] ?? decimalType(MAX_PRECISION, 18));
}

/** The digits before the point. */
export function wholeDigits(type: DecimalType): number {
  return type.precision - type.scale;
}

export function boundedDecimal(precision: number, scale: number): DecimalType {
  return decimalType(Math.min(precision, MAX_PRECISION), Math.min(scale, MAX_PRECISION));
}

/** The type that holds both. Past 38 digits, it gives up digits after the point. */
export function widerDecimal(a: DecimalType, b: DecimalType): DecimalType {
  const whole = Math.max(wholeDigits(a), wholeDigits(b));
  const scale = Math.min(Math.max(a.scale, b.scale), MAX_PRECISION - whole);
  return decimalType(whole + scale, scale);
}

/** The type of a result that would need `precision` digits to be exact. */
function adjusted(precision: number, scale: number): DecimalType {
  if (precision <= MAX_PRECISION) return decimalType(precision, scale);
  const roomAfterPoint = MAX_PRECISION - (precision - scale);
  return decimalType(MAX_PRECISION, Math.max(roomAfterPoint, Math.min(scale, MINIMUM_ADJUSTED_SCALE)));
}

export function decimalSumType(a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(a.scale, b.scale);
  return adjusted(Math.max(wholeDigits(a), wholeDigits(b)) + scale + 1, scale);
}

export function decimalProductType(a: DecimalType, b: DecimalType): DecimalType {
  return adjusted(a.precision + b.precision + 1, a.scale + b.scale);
}

export function decimalQuotientType(a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(MINIMUM_ADJUSTED_SCALE, a.scale + b.precision + 1);
  return adjusted(wholeDigits(a) + b.scale + scale, scale);
}

export function decimalRemainderType(a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(a.scale, b.scale);
  return adjusted(Math.min(wholeDigits(a), wholeDigits(b)) + scale, scale);
}

/** The digits of a decimal, from its value without the point: 1250n at scale 2 is "12.50". */
export function decimalText(unscaled: bigint, scale: number): string {
  const sign = unscaled < 0n ? "-" : "";
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  return scale === 0 ? sign + digits : `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}
