import { isAnsiInterval, type Value } from "../../types/index.js";
import { fitsIntegral } from "../../types/parse-literal.js";
import {
  type DuckText,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  infix,
  type Overloads,
  scalar,
  type TypedCall,
} from "../definition.js";
import {
  ADD,
  DIVIDE,
  INTEGRAL_DIVIDE,
  MULTIPLY,
  POSITIVE_REMAINDER,
  REMAINDER,
  SUBTRACT,
} from "./number-arithmetic.js";
import {
  checkedInterval,
  INTERVAL_PRODUCTS,
  INTERVAL_QUOTIENTS,
  operatorName,
  TIME_ADDITIONS,
  TIME_SUBTRACTIONS,
} from "./time-arithmetic.js";

const NUMBERS = "numeric, numeric -> ?";
const ADDITIONS = { [NUMBERS]: ADD, ...TIME_ADDITIONS };
const SUBTRACTIONS = { [NUMBERS]: SUBTRACT, ...TIME_SUBTRACTIONS };
const PRODUCTS = { [NUMBERS]: MULTIPLY, ...INTERVAL_PRODUCTS };
const QUOTIENTS = { [NUMBERS]: DIVIDE, ...INTERVAL_QUOTIENTS };

function operator(symbol: string): FunctionOptions {
  return { ...infix(symbol), columnName: operatorName(symbol) };
}

/** The overloads of an operator, with NULL for its failures. Those in plain text fail only where Kindling refuses. */
function orNull(overloads: Overloads): Overloads {
  const guard = (duck: DuckText): DuckText =>
    typeof duck === "string"
      ? duck
      : (args, call) => {
          const text = duck(args, { ...call, orNull: true });
          // Parsing a string can refuse it, and DuckDB allows no `error` inside a TRY.
          return call.types.some(({ kind }) => kind === "string") ? text : `try(${text})`;
        };
  const entries = Object.entries(overloads).map(([signature, overload]) => {
    const implementation = typeof overload === "object" ? overload : { duck: overload };
    return [signature, { ...implementation, duck: guard(implementation.duck), castsOrNull: true }];
  });
  return Object.fromEntries(entries);
}

function negate([value]: readonly Value[], { type }: TypedCall): Value | undefined {
  if (value === null) return null;
  if (isAnsiInterval(type)) return Math.abs(Number(value)) < 2 ** 31 || typeof value === "bigint" ? -value : undefined;
  const isWhole = /int$/.test(type.kind);
  if (isWhole && !fitsIntegral(-BigInt(value as number), type)) return undefined;
  return isWhole && value === 0 ? 0 : -(value as number);
}

/** The overloads of a function of one number or one interval, whose result has the same type. */
function signed(number: Implementation, interval: Implementation): Overloads {
  return { "numeric -> $0": number, "year_month_interval -> $0": interval, "day_time_interval -> $0": interval };
}

const IDENTITY: Implementation = { duck: "$0", fold: ([value]) => value };

const NEGATIONS: Overloads = {
  ...signed(
    { duck: "(- $0)", fold: negate },
    { duck: ([value], call) => checkedInterval(`(- CAST(${value} AS HUGEINT))`, call), fold: negate },
  ),
  "exact interval -> interval": "(- $0)",
};

/** A minus sign stands between two operands, or before one. */
const MINUS: FunctionOptions = {
  syntax: true,
  spark: (args) => (args.length === 1 ? `(- ${args[0]})` : `(${args[0]} - ${args[1]})`),
  columnName: (args, call) => (args.length === 1 ? `(- ${args[0]})` : operatorName("-")(args, call)),
};

export const ARITHMETIC_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("+", "The sum of two numbers or intervals, or a later date or time.", ADDITIONS, operator("+")),
  scalar(
    "-",
    "The difference of two numbers, times or intervals, or an earlier time.",
    { ...SUBTRACTIONS, ...NEGATIONS },
    MINUS,
  ),
  scalar(
    "*",
    "The product of two numbers, or of an interval and a number. Refuses the result of make_interval.",
    PRODUCTS,
    operator("*"),
  ),
  scalar(
    "/",
    "The quotient, as a decimal for decimals and as a double for other numbers. Refuses the result of make_interval.",
    QUOTIENTS,
    infix("/"),
  ),
  scalar("%", "The remainder, with the sign of the dividend.", { [NUMBERS]: REMAINDER }, infix("%")),
  scalar("mod", "The remainder, with the sign of the dividend.", { [NUMBERS]: REMAINDER }),
  scalar("pmod", "The remainder, which is not negative for a positive divisor.", { [NUMBERS]: POSITIVE_REMAINDER }),
  scalar(
    "div",
    "The whole part of the quotient.",
    {
      "numeric, numeric -> bigint": INTEGRAL_DIVIDE,
      "year_month_interval, year_month_interval -> bigint": "(CAST($0 AS BIGINT) // $1)",
      "day_time_interval, day_time_interval -> bigint": "($0 // $1)",
    },
    infix("div"),
  ),
  scalar("negative", "The value with the other sign.", NEGATIONS),
  scalar("positive", "The value itself.", signed(IDENTITY, IDENTITY), { columnName: ([value]) => `(+ ${value})` }),
  scalar("abs", "The value without its sign.", signed({ duck: "abs($0)" }, { duck: "abs($0)" })),
  scalar("try_add", "The sum, or NULL if it overflows.", orNull(ADDITIONS)),
  scalar("try_subtract", "The difference, or NULL if it overflows.", orNull(SUBTRACTIONS)),
  scalar("try_multiply", "The product, or NULL if it overflows.", orNull(PRODUCTS)),
  scalar("try_divide", "The quotient, or NULL if the divisor is zero.", orNull(QUOTIENTS)),
  scalar("try_mod", "The remainder, or NULL if the divisor is zero.", orNull({ [NUMBERS]: REMAINDER }), {
    since: "4.0",
  }),
];
