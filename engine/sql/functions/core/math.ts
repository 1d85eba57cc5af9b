import { duckDouble, unsupported } from "../../types/index.js";
import {
  type DuckText,
  type FromDraws,
  type FunctionDefinition,
  type FunctionOptions,
  namedAs,
  scalar,
} from "../definition.js";

const UPPER_CASE: FunctionOptions = { columnName: (args, { name }) => `${name.toUpperCase()}(${args.join(", ")})` };

function ofDouble(name: string, doc: string, duck: DuckText = `${name}($0)`): FunctionDefinition {
  return scalar(name, doc, { "double -> double": duck }, UPPER_CASE);
}

function constant(name: string, doc: string, value: number): FunctionDefinition {
  return scalar(name, doc, { "-> double": { duck: duckDouble(value), fold: () => value } }, UPPER_CASE);
}

/** DuckDB has no `log1p`. The last factor makes up for the digits of x that 1 + x loses. */
function log1p(x: string): string {
  return `CASE WHEN 1 + ${x} = 1 OR ${x} = ${duckDouble(Infinity)} THEN ${x} ELSE ln(1 + ${x}) * (${x} / (1 + ${x} - 1)) END`;
}

const NATURAL_LOGARITHM = "CASE WHEN $0 > 0 THEN ln($0) END";
const SIGN = "CASE WHEN $0 = 0 OR isnan($0) THEN $0 ELSE CAST(sign($0) AS DOUBLE) END";
const INTERVAL_SIGN = "CAST(sign($0) AS DOUBLE)";

/** Spark's own formula, which loses some digits, wherever the square does not overflow. */
function inverseHyperbolic(name: "asinh" | "acosh"): string {
  const formula = `ln($0 + sqrt($0 * $0 ${name === "asinh" ? "+" : "-"} 1))`;
  const isOutside = name === "asinh" ? "" : " OR $0 < 1";
  return `CASE WHEN abs($0) >= ${duckDouble(Math.sqrt(Number.MAX_VALUE))}${isOutside} THEN ${name}($0) ELSE ${formula} END`;
}

/** Java's power of 1 or -1 to NaN or an infinity is NaN, where C's is 1. */
const POWER = `CASE WHEN abs($0) = 1 AND NOT isfinite($1) THEN ${duckDouble(NaN)} ELSE pow($0, $1) END`;

/** Scaling by a power of two is exact, and keeps the squares from overflowing or vanishing. */
function hypot([a, b]: string[]): string {
  const larger = `greatest(abs(${a}), abs(${b}))`;
  const scaled = (factor: number): string =>
    `sqrt(pow(${a} * ${duckDouble(factor)}, 2) + pow(${b} * ${duckDouble(factor)}, 2)) / ${duckDouble(factor)}`;
  return (
    `CASE WHEN ${a} IS NULL OR ${b} IS NULL THEN NULL WHEN isinf(${a}) OR isinf(${b}) THEN ${duckDouble(Infinity)} ` +
    `WHEN ${larger} > 1e150 THEN ${scaled(2 ** -600)} WHEN ${larger} < 1e-150 THEN ${scaled(2 ** 600)} ` +
    `ELSE sqrt(${a} * ${a} + ${b} * ${b}) END`
  );
}

function widthBucket([value, start, end, count]: string[]): string {
  const isValid = `${count} > 0 AND ${count} < ${2n ** 63n - 1n} AND NOT isnan(${value}) AND ${start} <> ${end}`;
  const ascends = `(${start} < ${end})`;
  const within = `TRY_CAST(trunc(${count} * (${value} - ${start}) / (${end} - ${start})) AS BIGINT) + 1`;
  return (
    `CASE WHEN ${isValid} AND isfinite(${start}) AND isfinite(${end}) THEN ` +
    `CASE WHEN ${value} <> ${start} AND (${value} < ${start}) = ${ascends} THEN 0 ` +
    `WHEN ${value} = ${end} OR (${value} > ${end}) = ${ascends} THEN ${count} + 1 ELSE ${within} END END`
  );
}

function random(names: string, doc: string, fromDraws: FromDraws): FunctionDefinition {
  const seeded = (): never => {
    const remedy = "Spark's numbers depend on its partitions. Leave the seed out, or use a hash of the row's key.";
    throw unsupported("A seed for random numbers", remedy);
  };
  const overloads = {
    "-> double": fromDraws.text(Array(fromDraws.count).fill("random()")),
    "integral -> double": seeded,
  };
  return scalar(names, doc, overloads, { ...namedAs(names.split("|")[0]), varies: "by row", fromDraws });
}

export const MATH_FUNCTIONS: readonly FunctionDefinition[] = [
  constant("pi", "The number π.", Math.PI),
  constant("e", "The base of natural logarithms.", Math.E),
  ofDouble("sqrt", "The square root."),
  ofDouble("cbrt", "The cube root."),
  ofDouble("exp", "e to the power of a number."),
  ofDouble(
    "expm1",
    "exp(x) - 1, accurate near zero.",
    "CASE WHEN exp($0) = 1 THEN $0 WHEN abs($0) < 1 THEN (exp($0) - 1) * ($0 / ln(exp($0))) ELSE exp($0) - 1 END",
  ),
  scalar("ln", "The natural logarithm, or NULL if the number is not positive.", {
    "double -> double": NATURAL_LOGARITHM,
  }),
  scalar(
    "log",
    "The natural logarithm or, with two arguments, the logarithm of the second to the base of the first.",
    {
      "double -> double": NATURAL_LOGARITHM,
      "double, double -> double": "CASE WHEN $0 > 0 AND $1 > 0 THEN ln($1) / ln($0) END",
    },
    { columnName: (args) => `LOG(${(args.length === 1 ? ["E()", ...args] : args).join(", ")})` },
  ),
  ofDouble("log10", "The logarithm to base 10.", "CASE WHEN $0 > 0 THEN log10($0) END"),
  ofDouble("log2", "The logarithm to base 2.", "CASE WHEN $0 > 0 THEN ln($0) / ln(2) END"),
  ofDouble("log1p", "ln(1 + x), accurate near zero.", `CASE WHEN $0 > -1 THEN ${log1p("$0")} END`),
  scalar("pow", "The first number to the power of the second.", { "double, double -> double": POWER }),
  scalar("power", "The first number to the power of the second.", { "double, double -> double": POWER }, UPPER_CASE),
  scalar(
    "sign|signum",
    "-1.0, 0.0 or 1.0, by the sign of a number or an interval.",
    {
      "double -> double": SIGN,
      "year_month_interval -> double": INTERVAL_SIGN,
      "day_time_interval -> double": INTERVAL_SIGN,
    },
    { columnName: ([value], { name }) => `${name === "sign" ? name : "SIGNUM"}(${value})` },
  ),
  ofDouble("sin", "The sine."),
  ofDouble("cos", "The cosine."),
  ofDouble("tan", "The tangent."),
  ofDouble("cot", "The cotangent.", "(1 / tan($0))"),
  ofDouble("sec", "The secant.", "(1 / cos($0))"),
  ofDouble("csc", "The cosecant.", "(1 / sin($0))"),
  ofDouble("asin", "The inverse sine."),
  ofDouble("acos", "The inverse cosine."),
  ofDouble("atan", "The inverse tangent."),
  scalar(
    "atan2",
    "The angle of the point (x, y), from y and x.",
    { "double, double -> double": "atan2($0 + 0e0, $1 + 0e0)" },
    UPPER_CASE,
  ),
  ofDouble("sinh", "The hyperbolic sine."),
  ofDouble("cosh", "The hyperbolic cosine."),
  ofDouble("tanh", "The hyperbolic tangent."),
  ofDouble("asinh", "The inverse hyperbolic sine.", inverseHyperbolic("asinh")),
  ofDouble("acosh", "The inverse hyperbolic cosine.", inverseHyperbolic("acosh")),
  ofDouble("atanh", "The inverse hyperbolic tangent."),
  ofDouble("degrees", "An angle in degrees, from radians.", `($0 * ${duckDouble(180 / Math.PI)})`),
  ofDouble("radians", "An angle in radians, from degrees.", `($0 * ${duckDouble(Math.PI / 180)})`),
  scalar("hypot", "The square root of the sum of two squares.", { "double, double -> double": hypot }, UPPER_CASE),
  scalar("factorial", "The factorial of a number from 0 to 20, or else NULL.", {
    "int -> bigint": "CAST(factorial(CASE WHEN $0 BETWEEN 0 AND 20 THEN $0 END) AS BIGINT)",
  }),
  scalar("width_bucket", "Which of some equal buckets between two bounds a value falls in, from 1.", {
    "double, double, double, bigint -> bigint": widthBucket,
  }),
  random("rand|random", "A random number from 0 up to 1. Refuses a seed.", { count: 1, text: ([draw]) => draw }),
  random("randn", "A random number from the standard normal distribution. Refuses a seed.", {
    count: 2,
    text: ([radius, angle]) => `(sqrt(-2 * ln(1 - ${radius})) * cos(2 * pi() * ${angle}))`,
  }),
];
