import { wholeDigits } from "../../types/decimal.js";
import {
  bind,
  type DataType,
  type DecimalType,
  DOUBLE,
  decimalType,
  duckCast,
  duckNull,
  duckType,
  isFloating,
  MAX_PRECISION,
  orElse,
  raise,
  unsupported,
} from "../../types/index.js";
import { type Call, type DuckCall, type FunctionDefinition, type Implementation, scalar } from "../definition.js";

/** The powers of ten up to this one are exact as doubles. */
const EXACT_POWER = 22;

/** DuckDB's function for each way to round a half. */
type HalfRule = "round" | "round_even";

/** The type of a decimal rounded to `scale` digits. It has room for a carry. */
function roundedType(type: DecimalType, scale: number): DecimalType {
  const whole = Math.max(wholeDigits(type) + 1, -scale + 1);
  const kept = Math.max(Math.min(type.scale, scale), 0);
  return decimalType(Math.min(whole + kept, MAX_PRECISION), kept);
}

function resultType({ types: [type], constants: [, scale] }: Call): DataType {
  return type.kind === "decimal" ? roundedType(type, Number(scale)) : type;
}

/** Rounded to the left of its first digit, every decimal is zero to DuckDB: even NULL. */
function atScale(rule: HalfRule | "trunc", decimal: string, scale: number): string {
  const rounded = `${rule}(${decimal}, ${scale})`;
  return scale < 0 ? `CASE WHEN ${decimal} IS NOT NULL THEN ${rounded} END` : rounded;
}

/** Spark rounds the digits that a double prints as: 1.005 is a half, although the double is a little less. */
function roundDouble(value: string, scale: number, rule: HalfRule): string {
  const text = `CAST(${value} AS VARCHAR)`;
  const exponent = `coalesce(TRY_CAST(split_part(${text}, 'e', 2) AS INTEGER), 0) + (${scale})`;
  const shifted = `TRY_CAST(split_part(${text}, 'e', 1) || 'e' || (${exponent}) AS DECIMAL(38,20))`;
  // What is too large for that decimal has no digits to round away.
  const byDigits = `coalesce(CAST(CAST(${rule}(${shifted}, 0) AS VARCHAR) || 'e${-scale}' AS DOUBLE), ${value})`;
  if (Math.abs(scale) > EXACT_POWER) return `(${byDigits} + 0e0)`;
  const [up, down] = scale < 0 ? ["/", "*"] : ["*", "/"];
  const scaled = `(${value} ${up} 1e${Math.abs(scale)})`;
  const isClear = `abs(abs(${scaled} - trunc(${scaled})) - 0.5e0) > abs(${scaled}) * 1e-15 AND isfinite(${scaled})`;
  // Adding zero turns -0.0 into 0.0.
  return `(CASE WHEN ${isClear} THEN round(${scaled}) ${down} 1e${Math.abs(scale)} ELSE ${byDigits} END + 0e0)`;
}

function round(rule: HalfRule): Implementation {
  return {
    type: resultType,
    duck([value], call) {
      const { type, constants } = call;
      const scale = constants[1] as number | null;
      if (scale === null) return duckNull(type);
      if (isFloating(type)) {
        const rounded = bind([duckCast(value, type, DOUBLE, call)], ([double]) => roundDouble(double, scale, rule));
        return duckCast(rounded, DOUBLE, type, call);
      }
      if (type.kind === "decimal") return `CAST(${atScale(rule, value, scale)} AS ${duckType(type)})`;
      if (scale >= 0) return value;
      const rounded = `TRY_CAST(${atScale(rule, `CAST(${value} AS DECIMAL(38,0))`, scale)} AS ${duckType(type)})`;
      return orElse(rounded, value, raise("ARITHMETIC_OVERFLOW", "Rounding {} overflows.", value));
    },
  };
}

function towardsInfinity(name: "ceil" | "floor"): Record<string, Implementation> {
  const toScale = ([value]: string[], { type, types, constants }: DuckCall): string => {
    const scale = constants[1] as number | null;
    if (scale === null || scale <= -MAX_PRECISION) throw unsupported(`\`${name}\` to the scale ${scale}`);
    if (scale >= (types[0] as DecimalType).scale) return `CAST(${value} AS ${duckType(type)})`;
    const cut = atScale("trunc", value, scale);
    const [beyond, step] = name === "ceil" ? [">", "+"] : ["<", "-"];
    const unit = `CAST(CASE WHEN ${value} ${beyond} ${cut} THEN '1e${-scale}' ELSE '0' END AS ${duckType(type)})`;
    return `CAST(CAST(${cut} AS ${duckType(type)}) ${step} ${unit} AS ${duckType(type)})`;
  };
  // Java's cast to a long gives 0 for NaN, and the nearest long for what is out of range.
  const nearestLong = `CASE WHEN isnan($0) THEN 0 WHEN $0 > 0 THEN ${2n ** 63n - 1n} WHEN $0 < 0 THEN ${-(2n ** 63n)} END`;
  return {
    "double -> bigint": { duck: `coalesce(TRY_CAST(${name}($0) AS BIGINT), CAST(${nearestLong} AS BIGINT))` },
    "exact bigint -> bigint": { duck: "$0" },
    "exact decimal -> ?": {
      type: ({ types: [type] }) => ((type as DecimalType).scale === 0 ? type : roundedType(type as DecimalType, 0)),
      duck: ([value], { type }) => `CAST(${name}(${value}) AS ${duckType(type)})`,
    },
    "decimal, const exact int -> ?": { type: resultType, duck: toScale },
  };
}

function upperCaseAlone(args: string[], { name }: Call): string {
  return `${args.length === 1 && name !== "ceiling" ? name.toUpperCase() : name}(${args.join(", ")})`;
}

export const ROUNDING_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("round", "A number rounded to some digits after the point, with halves away from zero.", {
    "numeric, const int = 0 -> ?": round("round"),
  }),
  scalar("bround", "A number rounded to some digits after the point, with halves to the even digit.", {
    "numeric, const int = 0 -> ?": round("round_even"),
  }),
  scalar("ceil|ceiling", "A number rounded up.", towardsInfinity("ceil"), { columnName: upperCaseAlone }),
  scalar("floor", "A number rounded down.", towardsInfinity("floor"), { columnName: upperCaseAlone }),
  scalar("rint", "The nearest whole number as a double, with halves to the even one.", {
    "double -> double": "CASE WHEN abs($0 - trunc($0)) = 0.5e0 THEN round($0 / 2) * 2 ELSE round($0) END",
  }),
];
