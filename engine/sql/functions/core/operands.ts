/** How Spark brings the two operands of an operator to types that go together. */
import {
  asDecimal,
  type DataType,
  DOUBLE,
  decimalType,
  isIntegral,
  isNumeric,
  raise,
  widerType,
} from "../../types/index.js";
import type { Call, DuckCall } from "../definition.js";

/** The given types, with an integer that meets a decimal taken as a decimal: a literal with the digits it needs. */
export function promoteToDecimal({ givenTypes, constants, isLiteral }: Call): DataType[] {
  const meetsDecimal = givenTypes.some(({ kind }) => kind === "decimal");
  return givenTypes.map((type, index) => {
    if (!meetsDecimal || !isIntegral(type)) return type;
    const isMinimal = isLiteral[index] && type.kind !== "tinyint" && constants[index] !== null;
    return isMinimal ? decimalType(String(constants[index]).replace("-", "").length, 0) : asDecimal(type);
  });
}

/** The types that the operands of arithmetic are cast to. They are the same, unless both are decimals. */
export function arithmeticOperands(call: Call): DataType[] | undefined {
  const [left, right] = promoteToDecimal(call);
  if (left.kind === "decimal" && right.kind === "decimal") return [left, right];
  const common = widerType(left, right);
  if (common?.kind === "void") return [DOUBLE, DOUBLE];
  return common !== undefined && isNumeric(common) ? [common, common] : undefined;
}

/** The text that stands for the result where an operator fails. */
export function failure(call: DuckCall, errorClass: string, message: string): string {
  return call.orNull ? "NULL" : raise(errorClass, message);
}

const BY_ZERO = {
  DIVIDE_BY_ZERO: "Division by zero. `try_divide` gives NULL instead.",
  REMAINDER_BY_ZERO: "Remainder by zero. `try_mod` gives NULL instead.",
  INTERVAL_DIVIDED_BY_ZERO: "Division of an interval by zero. `try_divide` gives NULL instead.",
};

/** `result`, or a failure where the divisor is zero. A NULL divided by zero is NULL. */
export function unlessByZero(
  [dividend, divisor]: readonly string[],
  call: DuckCall,
  errorClass: keyof typeof BY_ZERO,
  result: string,
): string {
  const constant = call.constants[1];
  if (constant !== undefined && Number(constant) !== 0) return result;
  const failed = failure(call, errorClass, BY_ZERO[errorClass]);
  return `CASE WHEN ${divisor} = 0 AND ${dividend} IS NOT NULL THEN ${failed} ELSE ${result} END`;
}
