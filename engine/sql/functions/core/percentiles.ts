import {
  AnalysisException,
  DOUBLE,
  duckDouble,
  duckNull,
  duckType,
  isAnsiInterval,
  isDatetime,
  isNumeric,
  lambda,
  unsupported,
  type Value,
} from "../../types/index.js";
import {
  aggregate,
  type Call,
  type DuckCall,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  type Overloads,
} from "../definition.js";
import { allPresent } from "./aggregates.js";

/** Gives `percentile` a checked fraction, or does so for each in an array. */
function atFractions(fractions: Value | undefined, call: DuckCall, percentile: (fraction: number) => string): string {
  const one = (value: Value | undefined): string => {
    if (typeof value === "number" && value >= 0 && value <= 1) return percentile(value);
    const subclass = value === null ? "UNEXPECTED_NULL" : "VALUE_OUT_OF_RANGE";
    throw new AnalysisException(`DATATYPE_MISMATCH.${subclass}`, `The percentage ${value} is not between 0 and 1.`);
  };
  if (!Array.isArray(fractions)) return one(fractions);
  const results = fractions.map(one);
  return results.length === 0
    ? duckNull(call.type)
    : `CASE WHEN ${results[0]} IS NOT NULL THEN [${results.join(", ")}] END`;
}

/** DuckDB counts a negative fraction from the top. */
function quantile(kind: "cont" | "disc", value: string, fraction: number, call: DuckCall, descending: boolean): string {
  const fromTop = fraction === 0 ? 1 : -fraction;
  return call.aggregate(`quantile_${kind}`, [value, duckDouble(descending ? fromTop : fraction)]);
}

/**
 * Gives `percentile` the sorted values, for Spark's own arithmetic: DuckDB's can differ in the last bit. Over a window
 * that would take time that grows with the square of the partition, so there DuckDB's has to do.
 */
function fromSorted(
  value: string,
  call: DuckCall,
  descending: boolean,
  percentile: (sorted: string) => string,
): string {
  const values = call.aggregate("list", [value], { filter: allPresent([value]) });
  const sorted = `list_sort(${values}, '${descending ? "DESC" : "ASC"}')`;
  return `invoke(${lambda(1, ([list]) => percentile(list))}, ${sorted})`;
}

/** Far less than one rank, and far more than a rounding error. */
const NUDGE = 1e-12;

/** Where the rank is nearly whole, as 0.07 of 100 is, DuckDB rounds it otherwise than Spark. A nudge picks the side. */
function discreteInWindow(value: string, fraction: number, call: DuckCall, descending: boolean): string {
  const rank = `(${call.aggregate("count", [value])} * ${duckDouble(fraction)})`;
  const below = quantile("disc", value, Math.max(0, fraction - NUDGE), call, descending);
  const above = quantile("disc", value, Math.min(1, fraction + NUDGE), call, descending);
  return `CASE WHEN ${rank} > round(${rank}) THEN ${above} ELSE ${below} END`;
}

function discrete(value: string, fractions: Value | undefined, call: DuckCall, descending = false): string {
  if (call.windowed) return atFractions(fractions, call, (at) => discreteInWindow(value, at, call, descending));
  return fromSorted(value, call, descending, (sorted) =>
    atFractions(
      fractions,
      call,
      (at) => `list_extract(${sorted}, greatest(CAST(ceil(len(${sorted}) * ${duckDouble(at)}) AS BIGINT), 1))`,
    ),
  );
}

function interpolated(value: string, fractions: Value | undefined, call: DuckCall, descending = false): string {
  if (call.windowed) {
    return atFractions(fractions, call, (at) => {
      const between = quantile("cont", value, at, call, descending);
      const nearest = quantile("disc", value, at, call, descending);
      // Between two equal values, DuckDB's weighted sum can miss that value.
      return `CASE WHEN abs(${between} - ${nearest}) <= abs(${nearest}) * 3e-16 THEN ${nearest} ELSE ${between} END`;
    });
  }
  return fromSorted(value, call, descending, (sorted) =>
    atFractions(fractions, call, (at) => {
      const position = `((len(${sorted}) - 1) * ${duckDouble(at)})`;
      const [low, high] = ["floor", "ceil"].map(
        (round) => `list_extract(${sorted}, CAST(${round}(${position}) AS BIGINT) + 1)`,
      );
      const weighted = `(ceil(${position}) - ${position}) * ${low} + (${position} - floor(${position})) * ${high}`;
      return `CASE WHEN ${low} = ${high} THEN ${low} ELSE ${weighted} END`;
    }),
  );
}

function medianInterval([value]: string[], call: DuckCall): string {
  return `CAST(trunc(${interpolated(`CAST(${value} AS DOUBLE)`, 0.5, call)}) AS ${duckType(call.type)})`;
}

function refuseIntervals(_: string[], { name }: Call): never {
  throw unsupported(`\`${name}\` of intervals`, "Use median or percentile_approx.");
}

const PERCENTILE: Implementation = {
  duck([value], call) {
    if (call.constants[2] !== 1n) throw unsupported("`percentile` with frequencies");
    return interpolated(value, call.constants[1], call);
  },
};

/** The exact percentile is within any accuracy. Spark gives it too until a group has thousands of values. */
const APPROXIMATE: Implementation = {
  coerce({ types: [type, ...rest] }) {
    if (type.kind === "string" || type.kind === "void") return [DOUBLE, ...rest];
    return isNumeric(type) || isDatetime(type) || isAnsiInterval(type) ? [type, ...rest] : undefined;
  },
  duck([value], call) {
    if (!(Number(call.constants[2]) > 0)) {
      throw new AnalysisException("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "The accuracy must be positive.");
    }
    return discrete(value, call.constants[1], call);
  },
};

function isDescending({ name, withinGroup = [] }: Call): boolean {
  if (withinGroup.length === 1) return withinGroup[0].descending;
  const detail = `\`${name}\` needs WITHIN GROUP (ORDER BY ...) with one key.`;
  throw new AnalysisException("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", detail);
}

function ordered(percentile: typeof interpolated): Overloads {
  return {
    "const double, double -> double": ([, value], call) =>
      percentile(value, call.constants[0], call, isDescending(call)),
    "const double, year_month_interval -> $1": refuseIntervals,
    "const double, day_time_interval -> $1": refuseIntervals,
  };
}

const ORDERED: FunctionOptions = {
  wholePartition: true,
  allows: ["withinGroup"],
  columnName: ([fraction, key], call) =>
    `${call.name}(${fraction}) WITHIN GROUP (ORDER BY ${key}${isDescending(call) ? " DESC" : ""})`,
};

export const PERCENTILE_FUNCTIONS: readonly FunctionDefinition[] = [
  aggregate(
    "median",
    "The middle value, or the mean of the middle two.",
    {
      "double -> double": ([value], call) => interpolated(value, 0.5, call),
      "year_month_interval -> interval year to month": medianInterval,
      "day_time_interval -> interval day to second": medianInterval,
    },
    { wholePartition: true },
  ),
  aggregate(
    "percentile",
    "The exact percentile at a fraction, or at each in an array, between the nearest values. Refuses frequencies and intervals.",
    {
      "double, const double, const bigint = 1 -> double": PERCENTILE,
      "double, const array<double>, const bigint = 1 -> array<double>": PERCENTILE,
      "year_month_interval, any... -> $0": refuseIntervals,
      "day_time_interval, any... -> $0": refuseIntervals,
    },
  ),
  aggregate(
    "percentile_approx|approx_percentile",
    "The least value that a fraction of the values do not exceed. Without a cluster it is exact, whatever the accuracy.",
    {
      "orderable, const double, const integral = 10000 -> $0": APPROXIMATE,
      "orderable, const array<double>, const integral = 10000 -> array<$0>": APPROXIMATE,
    },
  ),
  aggregate(
    "percentile_cont",
    "The percentile of the key of WITHIN GROUP, between the nearest values. Refuses intervals.",
    ordered(interpolated),
    ORDERED,
  ),
  aggregate(
    "percentile_disc",
    "The percentile of the key of WITHIN GROUP, as one of its values. Refuses intervals.",
    ordered(discrete),
    ORDERED,
  ),
];
