/** The aggregates of statistics: moments, regression and the mode. */
import { duckSortKey, isNested, lambda, raise, unsupported } from "../../types/index.js";
import {
  aggregate,
  type Call,
  type DuckCall,
  type DuckText,
  type FunctionDefinition,
  type Overloads,
} from "../definition.js";
import { allPresent } from "./aggregates.js";
import { average, averageType } from "./sums.js";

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
        return average(args[index], call.types[index], call, { filter: allPresent(args) });
      },
    },
  };
}

/** Which of the commonest values `mode` gives: the greatest, the least, or undefined for any. */
function prefersGreatest({ withinGroup = [], constants }: Call): boolean | undefined {
  return withinGroup[0]?.descending ?? (constants[1] === true ? false : undefined);
}

/** Among equally common values, DuckDB gives the one that it saw first. */
function mode([value]: string[], call: DuckCall): string {
  const greatest = prefersGreatest(call);
  if (greatest === undefined) return call.aggregate("mode", [value]);
  const orderBy = `coalesce(${duckSortKey(value, call.type)}) ${greatest ? "DESC" : "ASC"}`;
  // Beside an order, DuckDB takes a constant argument for a percentage. Without an argument, it takes the key.
  const isOwnKey = !isNested(call.type) && !call.distinct && !call.windowed;
  return call.aggregate("mode", isOwnKey ? [] : [value], { orderBy });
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
  aggregate("skewness", "The skewness of a population. Refuses OVER.", standardMoment(3, 0)),
  aggregate("kurtosis", "The excess kurtosis of a population. Refuses OVER.", standardMoment(4, 3)),
  aggregate("covar_samp", "The covariance of a sample.", { "double, double -> double": "covar_samp" }),
  aggregate("covar_pop", "The covariance of a population.", { "double, double -> double": "covar_pop" }),
  aggregate("corr", "Pearson's correlation. Refuses DISTINCT.", ofPairs(correlation)),
  aggregate("regr_count", "The number of rows where neither y nor x is NULL.", {
    "numeric, numeric -> bigint": (args, call) =>
      call.aggregate("count", [`row(${args.join(", ")})`], { filter: allPresent(args) }),
  }),
  aggregate("regr_avgy", "The mean of y, where neither y nor x is NULL. Refuses DISTINCT.", pairedMean(0)),
  aggregate("regr_avgx", "The mean of x, where neither y nor x is NULL. Refuses DISTINCT.", pairedMean(1)),
  aggregate("regr_slope", "The slope of the least-squares line of y on x. Refuses DISTINCT.", ofPairs(slope)),
  aggregate(
    "regr_intercept",
    "The intercept of the least-squares line of y on x. Refuses DISTINCT.",
    ofPairs((pairs) => `(${pairs.mean.y} - ${slope(pairs)} * ${pairs.mean.x})`),
  ),
  aggregate("regr_r2", "The coefficient of determination of y on x. Refuses DISTINCT.", ofPairs(determination)),
  aggregate(
    "regr_sxx",
    "The sum of the squares of x about its mean. Refuses DISTINCT.",
    ofPairs(({ count, variance }) => `(${count} * ${variance.x})`),
  ),
  aggregate(
    "regr_syy",
    "The sum of the squares of y about its mean. Refuses DISTINCT.",
    ofPairs(({ count, variance }) => `(${count} * ${variance.y})`),
  ),
  aggregate(
    "regr_sxy",
    "The sum of the products of y and x about their means. Refuses DISTINCT.",
    ofPairs(({ count, covariance }) => `(${count} * ${covariance})`),
  ),
  aggregate(
    "mode",
    "The commonest value. With `true`, the least of those that are equally common.",
    { "orderable, const exact boolean? -> $0": mode },
    { allows: ["withinGroup"], columnName: modeName },
  ),
];
