/** The aggregates of statistics: moments, regression, percentiles and the mode. */
import {
  AnalysisException,
  DOUBLE,
  duckLiteral,
  duckNull,
  duckSortKey,
  duckType,
  isAnsiInterval,
  isDatetime,
  isNumeric,
  lambda,
  raise,
  unsupported,
  type Value,
} from "../../types/index.js";
import {
  aggregate,
  type Call,
  type DuckCall,
  type DuckText,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  type Overloads,
} from "../definition.js";
import { allPresent, average, averageType } from "./aggregates.js";

function ofOne(duck: DuckText): Overloads {
  return { "double -> double": duck };
}

/** DuckDB's own skewness and kurtosis add up raw powers, and lose every digit where the mean is large. */
function standardMoment(power: number, offset: number): Overloads {
  return ofOne(([value], call) => {
    if (call.windowed) throw unsupported(`\`${call.name}\` over a window`);
    const values = call.aggregate("list", [value], { filter: allPresent([value]) });
    const [mean, variance] = ["avg", "var_pop"].map((name) => call.aggregate(name, [value]));
    const standardised = lambda(1, ([item]) => `pow((${item} - ${mean}) / sqrt(${variance}), ${power})`);
    return `CASE WHEN ${variance} <> 0 THEN list_avg(list_transform(${values}, ${standardised})) - ${offset} END`;
  });
}

/** The aggregates over the rows where neither y nor x is NULL. */
interface Pairs {
  readonly count: string;
  readonly covariance: string;
  readonly mean: { readonly y: string; readonly x: string };
  readonly variance: { readonly y: string; readonly x: string };
}

function ofPairs(formula: (pairs: Pairs) => string): Overloads {
  return {
    "double, double -> double"([y, x], call) {
      if (call.distinct) throw unsupported(`\`${call.name}\` with DISTINCT`);
      const over = (name: string, ...args: string[]): string =>
        call.aggregate(name, args, { filter: allPresent([y, x]) });
      const each = (name: string) => ({ y: over(name, y), x: over(name, x) });
      return formula({
        count: over("count", x),
        covariance: over("covar_pop", y, x),
        mean: each("avg"),
        variance: each("var_pop"),
      });
    },
  };
}

function correlation({ count, covariance, variance }: Pairs): string {
  const undefinedCorrelation = raise("DIVIDE_BY_ZERO", "A column whose values are all equal has no correlation.");
  const product = `${variance.x} * ${variance.y}`;
  return `CASE WHEN ${count} < 2 THEN NULL WHEN ${product} = 0 THEN ${undefinedCorrelation} ELSE ${covariance} / sqrt(${product}) END`;
}

function slope({ covariance, variance }: Pairs): string {
  return `(${covariance} / nullif(${variance.x}, 0))`;
}

function determination({ covariance, variance }: Pairs): string {
  const squared = `pow(${covariance} / sqrt(${variance.x} * ${variance.y}), 2)`;
  return `CASE WHEN ${variance.x} = 0 THEN NULL WHEN ${variance.y} = 0 THEN 1 ELSE ${squared} END`;
}

function pairedMean(index: number): Overloads {
  return {
    "numeric, numeric -> ?": {
      type: ({ types }) => averageType(types[index]),
      duck(args, call) {
        if (call.distinct) throw unsupported(`\`${call.name}\` with DISTINCT`);
        return average(args[index], call.types[index], call.type, call, { filter: allPresent(args) });
      },
    },
  };
}

/** Gives `quantile` a checked fraction, or does so for each in an array. */
function atFractions(fractions: Value | undefined, call: DuckCall, quantile: (fraction: string) => string): string {
  const one = (value: Value | undefined): string => {
    if (typeof value === "number" && value >= 0 && value <= 1) return quantile(duckLiteral({ type: DOUBLE, value }));
    const subclass = value === null ? "UNEXPECTED_NULL" : "VALUE_OUT_OF_RANGE";
    throw new AnalysisException(`DATATYPE_MISMATCH.${subclass}`, `The percentage ${value} is not between 0 and 1.`);
  };
  if (!Array.isArray(fractions)) return one(fractions);
  const results = fractions.map(one);
  return results.length === 0
    ? duckNull(call.type)
    : `CASE WHEN ${results[0]} IS NOT NULL THEN [${results.join(", ")}] END`;
}

function interpolated(value: string, fractions: Value | undefined, call: DuckCall): string {
  return atFractions(fractions, call, (fraction) => {
    const between = call.aggregate("quantile_cont", [value, fraction]);
    if (fractions === 0.5) return between;
    // Between two equal values, DuckDB's weighted sum can miss that value by its last bit.
    const nearest = call.aggregate("quantile_disc", [value, fraction]);
    return `CASE WHEN abs(${between} - ${nearest}) <= abs(${nearest}) * 3e-16 THEN ${nearest} ELSE ${between} END`;
  });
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
    return atFractions(call.constants[1], call, (fraction) => call.aggregate("quantile_disc", [value, fraction]));
  },
};

function isDescending({ name, withinGroup = [] }: Call): boolean {
  if (withinGroup.length === 1) return withinGroup[0].descending;
  const detail = `\`${name}\` needs WITHIN GROUP (ORDER BY ...) with one key.`;
  throw new AnalysisException("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", detail);
}

/** A percentile from the top is the negated percentile of the negated values. */
function ordered(percentile: (value: string, call: DuckCall) => string): Overloads {
  return {
    "const double, double -> double": ([, value], call) =>
      isDescending(call) ? `(- ${percentile(`(- ${value})`, call)})` : percentile(value, call),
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

/** Which of the commonest values `mode` gives: the greatest, the least, or undefined for any. */
function prefersGreatest({ withinGroup = [], constants }: Call): boolean | undefined {
  return withinGroup[0]?.descending ?? (constants[1] === true ? false : undefined);
}

/** Among equally common values, DuckDB gives the one that it saw first. */
function mode([value]: string[], call: DuckCall): string {
  const greatest = prefersGreatest(call);
  const orderBy = greatest === undefined ? undefined : `${duckSortKey(value, call.type)} ${greatest ? "DESC" : "ASC"}`;
  return call.aggregate("mode", [value], { orderBy });
}

function modeName([value]: string[], call: Call): string {
  const greatest = prefersGreatest(call);
  if (greatest === undefined) return `mode(${call.distinct ? "DISTINCT " : ""}${value})`;
  // Spark's name shows the opposite of the direction that was written.
  return `mode() WITHIN GROUP (ORDER BY ${value}${greatest ? "" : " DESC"})`;
}

export const STATISTICS_FUNCTIONS: readonly FunctionDefinition[] = [
  aggregate("stddev|std|stddev_samp", "The standard deviation of a sample.", ofOne("stddev_samp")),
  aggregate("stddev_pop", "The standard deviation of a population.", ofOne("stddev_pop")),
  aggregate("variance|var_samp", "The variance of a sample.", ofOne("var_samp")),
  aggregate("var_pop", "The variance of a population.", ofOne("var_pop")),
  aggregate("skewness", "The skewness of a population.", standardMoment(3, 0)),
  aggregate("kurtosis", "The excess kurtosis of a population.", standardMoment(4, 3)),
  aggregate("covar_samp", "The covariance of a sample.", { "double, double -> double": "covar_samp" }),
  aggregate("covar_pop", "The covariance of a population.", { "double, double -> double": "covar_pop" }),
  aggregate("corr", "Pearson's correlation.", ofPairs(correlation)),
  aggregate("regr_count", "The number of rows where neither y nor x is NULL.", {
    "numeric, numeric -> bigint": (args, call) =>
      call.aggregate("count", [`row(${args.join(", ")})`], { filter: allPresent(args) }),
  }),
  aggregate("regr_avgy", "The mean of y, where neither y nor x is NULL.", pairedMean(0)),
  aggregate("regr_avgx", "The mean of x, where neither y nor x is NULL.", pairedMean(1)),
  aggregate("regr_slope", "The slope of the least-squares line of y on x.", ofPairs(slope)),
  aggregate(
    "regr_intercept",
    "The intercept of the least-squares line of y on x.",
    ofPairs((pairs) => `(${pairs.mean.y} - ${slope(pairs)} * ${pairs.mean.x})`),
  ),
  aggregate("regr_r2", "The coefficient of determination of y on x.", ofPairs(determination)),
  aggregate(
    "regr_sxx",
    "The sum of the squares of x about its mean.",
    ofPairs(({ count, variance }) => `(${count} * ${variance.x})`),
  ),
  aggregate(
    "regr_syy",
    "The sum of the squares of y about its mean.",
    ofPairs(({ count, variance }) => `(${count} * ${variance.y})`),
  ),
  aggregate(
    "regr_sxy",
    "The sum of the products of y and x about their means.",
    ofPairs(({ count, covariance }) => `(${count} * ${covariance})`),
  ),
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
  aggregate("percentile", "The exact percentile at a fraction, or at each in an array, between the nearest values.", {
    "double, const double, const bigint = 1 -> double": PERCENTILE,
    "double, const array<double>, const bigint = 1 -> array<double>": PERCENTILE,
    "year_month_interval, any... -> $0": refuseIntervals,
    "day_time_interval, any... -> $0": refuseIntervals,
  }),
  aggregate("percentile_approx|approx_percentile", "The least value that a fraction of the values do not exceed.", {
    "orderable, const double, const integral = 10000 -> $0": APPROXIMATE,
    "orderable, const array<double>, const integral = 10000 -> array<$0>": APPROXIMATE,
  }),
  aggregate(
    "percentile_cont",
    "The percentile of the key of WITHIN GROUP, between the nearest values.",
    ordered((value, call) => interpolated(value, call.constants[0], call)),
    ORDERED,
  ),
  aggregate(
    "percentile_disc",
    "The percentile of the key of WITHIN GROUP, as one of its values.",
    ordered((value, call) =>
      atFractions(call.constants[0], call, (fraction) => call.aggregate("quantile_disc", [value, fraction])),
    ),
    ORDERED,
  ),
  aggregate(
    "mode",
    "The commonest value. With `true`, the least of those that are equally common.",
    { "orderable, const exact boolean? -> $0": mode },
    { allows: ["withinGroup"], columnName: modeName },
  ),
];
