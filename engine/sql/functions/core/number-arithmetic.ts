/** The operators on numbers. DuckDB's integers and decimals overflow where Spark's do, so most need no check. */
import { decimalProductType, decimalQuotientType, decimalRemainderType, decimalSumType } from "../../types/decimal.js";
import {
  addDecimals,
  type DecimalOperand,
  decimalRemainder,
  divideDecimals,
  multiplyDecimals,
  wholeQuotient,
} from "../../types/decimal-arithmetic.js";
import {
  BIGINT,
  bind,
  type DataType,
  type DecimalType,
  DOUBLE,
  duckType,
  isFloating,
  isIntegral,
  orElse,
  raise,
  type Value,
} from "../../types/index.js";
import { fitsIntegral, integralLiteral } from "../../types/parse-literal.js";
import type { Call, DuckCall, Implementation } from "../definition.js";
import { arithmeticOperands, unlessByZero } from "./operands.js";

interface Operator {
  readonly decimalType: (a: DecimalType, b: DecimalType) => DecimalType;
  readonly decimal: (a: DecimalOperand, b: DecimalOperand, result: DecimalType) => string;
  readonly other: (a: string, b: string, call: DuckCall) => string;
  /** The result for two constant integers. */
  readonly integer?: (a: bigint, b: bigint) => bigint;
}

function decimalOperands(args: readonly string[], { types }: Call): [DecimalOperand, DecimalOperand] {
  const operand = (index: number): DecimalOperand => ({ sql: args[index], type: types[index] as DecimalType });
  return [operand(0), operand(1)];
}

function implement(operator: Operator, byZero?: "DIVIDE_BY_ZERO" | "REMAINDER_BY_ZERO"): Implementation {
  return {
    coerce: arithmeticOperands,
    type: ({ types: [a, b] }) => (a.kind === "decimal" ? operator.decimalType(a, b as DecimalType) : a),
    duck(args, call) {
      const result =
        call.type.kind === "decimal"
          ? operator.decimal(...decimalOperands(args, call), call.type)
          : operator.other(args[0], args[1], call);
      return byZero === undefined ? result : unlessByZero(args, call, byZero, result);
    },
    fold([a, b], { type }): Value | undefined {
      if (a === null || b === null || !isIntegral(type)) return undefined;
      const result = operator.integer?.(BigInt(a as number), BigInt(b as number));
      return result !== undefined && fitsIntegral(result, type) ? integralLiteral(result, type).value : undefined;
    },
  };
}

export const ADD = implement({
  decimalType: decimalSumType,
  decimal: (a, b, result) => addDecimals(a, "+", b, result),
  other: (a, b) => `(${a} + ${b})`,
  integer: (a, b) => a + b,
});

export const SUBTRACT = implement({
  decimalType: decimalSumType,
  decimal: (a, b, result) => addDecimals(a, "-", b, result),
  other: (a, b) => `(${a} - ${b})`,
  integer: (a, b) => a - b,
});

export const MULTIPLY = implement({
  decimalType: decimalProductType,
  decimal: multiplyDecimals,
  other: (a, b) => `(${a} * ${b})`,
  integer: (a, b) => a * b,
});

export const DIVIDE: Implementation = {
  ...implement(
    { decimalType: decimalQuotientType, decimal: divideDecimals, other: (a, b) => `(${a} / ${b})` },
    "DIVIDE_BY_ZERO",
  ),
  coerce(call) {
    const types = arithmeticOperands(call);
    return types?.[0].kind === "decimal" && call.givenTypes[0].kind !== "void" ? types : types?.map(() => DOUBLE);
  },
  fold: ([a, b]) => (typeof a === "number" && typeof b === "number" && b !== 0 ? a / b : undefined),
};

function remainder(a: string, b: string, { type, constants }: DuckCall): string {
  // DuckDB overflows on the least integer modulo -1.
  const mayBeMinusOne = isIntegral(type) && (constants[1] === undefined || Number(constants[1]) === -1);
  return mayBeMinusOne
    ? `(${a} % CASE WHEN ${b} = -1 THEN CAST(1 AS ${duckType(type)}) ELSE ${b} END)`
    : `(${a} % ${b})`;
}

export const REMAINDER = implement(
  { decimalType: decimalRemainderType, decimal: decimalRemainder, other: remainder },
  "REMAINDER_BY_ZERO",
);

/** Spark adds the divisor to a negative remainder and takes the remainder again, which a negative divisor undoes. */
export const POSITIVE_REMAINDER = implement(
  {
    decimalType: decimalRemainderType,
    decimal: (a, b, result) =>
      bind([decimalRemainder(a, b, result)], ([rest]) => {
        const sum = `CAST(${rest} + ${b.sql} AS ${duckType(result)})`;
        return `CASE WHEN ${rest} < 0 AND ${b.sql} > 0 THEN ${sum} ELSE ${rest} END`;
      }),
    other: (a, b, call) =>
      bind([remainder(a, b, call)], ([rest]) => {
        if (isFloating(call.type)) return `CASE WHEN ${rest} < 0 THEN (${rest} + ${b}) % ${b} ELSE ${rest} END`;
        // Java's sum wraps around. It adds smaller integers as ints, where they cannot.
        const bits = call.type.kind === "bigint" ? 64n : 32n;
        const sum = `(CAST(${rest} AS HUGEINT) + ${b})`;
        const wrapped = `CASE WHEN ${sum} < ${-(2n ** (bits - 1n))} THEN ${sum} + ${2n ** bits} ELSE ${sum} END`;
        return `CASE WHEN ${rest} < 0 THEN CAST(${wrapped} % ${b} AS ${duckType(call.type)}) ELSE ${rest} END`;
      }),
  },
  "REMAINDER_BY_ZERO",
);

export const INTEGRAL_DIVIDE: Implementation = {
  coerce(call) {
    if (call.givenTypes.every(({ kind }) => kind === "void")) return [BIGINT, BIGINT];
    const types = arithmeticOperands(call);
    if (types === undefined || isFloating(types[0])) return undefined;
    return types.map((type): DataType => (isIntegral(type) ? BIGINT : type));
  },
  duck(args, call) {
    if (call.types[0].kind !== "decimal") return `(${args[0]} // ${args[1]})`;
    const quotient = wholeQuotient(...decimalOperands(args, call));
    const overflow = raise("ARITHMETIC_OVERFLOW", "The quotient of `div` does not fit in a BIGINT.");
    const whole = bind([quotient], ([value]) => orElse(`TRY_CAST(${value} AS BIGINT)`, value, overflow));
    return unlessByZero(args, call, "DIVIDE_BY_ZERO", whole);
  },
};
