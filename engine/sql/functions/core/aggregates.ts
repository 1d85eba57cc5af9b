/** The aggregates that count, add up, pick and collect. */
import { boundedDecimal } from "../../types/decimal.js";
import { divideDecimals, unscaled } from "../../types/decimal-arithmetic.js";
import {
  AnalysisException,
  asDecimal,
  BIGINT,
  containsType,
  DAY_TO_SECOND,
  type DataType,
  DOUBLE,
  decimalType,
  duckCast,
  duckSortKey,
  duckType,
  isAnsiInterval,
  isIntegral,
  isNested,
  MAX_PRECISION,
  unsupported,
  YEAR_TO_MONTH,
} from "../../types/index.js";
import {
  type AggregateOptions,
  aggregate,
  type Call,
  type DuckCall,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  type Overloads,
} from "../definition.js";
import { narrowProduct } from "./narrow-product.js";
import { checkedInterval } from "./time-arithmetic.js";

/** The digits that a double is sure to hold. */
const DOUBLE_DIGITS = 15;
/** The digits that Spark adds to a decimal for its sum. */
const SUM_DIGITS = 10;

/** The name of a column, for an aggregate that Spark shows under another name or with only its first arguments. */
export function shownAs(name: string | undefined, count = Infinity): FunctionOptions {
  return {
    columnName: (args, call) =>
      `${name ?? call.name}(${call.distinct ? "DISTINCT " : ""}${args.slice(0, count).join(", ")})`,
  };
}

export function allPresent(args: readonly string[]): string {
  return args.map((arg) => `${arg} IS NOT NULL`).join(" AND ");
}

function count(args: string[], call: DuckCall): string {
  if (args.length <= 1) return call.aggregate("count", args.length === 0 ? ["*"] : args);
  return call.aggregate("count", [`row(${args.join(", ")})`], { filter: allPresent(args) });
}

function total(value: string, call: DuckCall): string {
  const product = call.distinct ? undefined : narrowProduct(call.inner(0));
  if (product === undefined) return call.aggregate("sum", [value]);
  const narrow = call.aggregate("sum", [`CASE WHEN ${product.fits} THEN ${product.sql} END`]);
  const wide = call.aggregate("sum", [`CASE WHEN ${product.fits} THEN NULL ELSE ${value} END`]);
  return `coalesce(${narrow} + ${wide}, ${narrow}, ${wide})`;
}

function sum(orNull: boolean): Overloads {
  const interval: Implementation = {
    duck: (args, call) => checkedInterval(call.aggregate("sum", args), { ...call, orNull }),
  };
  return {
    "numeric -> ?": {
      type({ types: [type] }) {
        if (type.kind === "decimal") return boundedDecimal(type.precision + SUM_DIGITS, type.scale);
        return isIntegral(type) ? BIGINT : DOUBLE;
      },
      duck: ([value], call) => `${orNull ? "TRY_CAST" : "CAST"}(${total(value, call)} AS ${duckType(call.type)})`,
    },
    "year_month_interval -> $0": interval,
    "day_time_interval -> $0": interval,
  };
}

export function averageType(type: DataType): DataType {
  return type.kind === "decimal" ? boundedDecimal(type.precision + 4, type.scale + 4) : DOUBLE;
}

/** The mean of a number, or of an interval's count, as `result`. */
export function average(
  value: string,
  type: DataType,
  result: DataType,
  call: DuckCall,
  options?: AggregateOptions,
): string {
  const [added, rows] = ["sum", "count"].map((name) => call.aggregate(name, [value], options));
  if (result.kind === "double") return `(CAST(${added} AS DOUBLE) / ${rows})`;
  const scale = type.kind === "decimal" ? type.scale : 0;
  const totalType = boundedDecimal(asDecimal(isAnsiInterval(type) ? BIGINT : type).precision + SUM_DIGITS, scale);
  const dividend = { sql: `CAST(${added} AS ${duckType(totalType)})`, type: totalType };
  if (result.kind === "decimal" && result.precision <= DOUBLE_DIGITS) {
    // Spark averages short decimals as doubles, which shows in how a half is rounded.
    return duckCast(`(CAST(${unscaled(dividend)} AS DOUBLE) / ${rows} / 1e${scale})`, DOUBLE, result, call);
  }
  const quotientType = result.kind === "decimal" ? result : decimalType(MAX_PRECISION, 0);
  const quotient = divideDecimals(
    dividend,
    { sql: `CAST(nullif(${rows}, 0) AS DECIMAL(20,0))`, type: decimalType(20, 0) },
    quotientType,
  );
  return `CAST(${quotient} AS ${duckType(result)})`;
}

const MEAN: Implementation["duck"] = ([value], call) => average(value, call.types[0], call.type, call);
const AVERAGES: Overloads = {
  "numeric -> ?": { type: ({ types }) => averageType(types[0]), duck: MEAN },
  "year_month_interval -> ?": { type: () => YEAR_TO_MONTH, duck: MEAN },
  "day_time_interval -> ?": { type: () => DAY_TO_SECOND, duck: MEAN },
  "exact timestamp -> double": { coerce: () => [DOUBLE], duck: MEAN },
};

function extreme(name: "min" | "max"): Overloads {
  return {
    "orderable -> $0": ([value], call) =>
      isNested(call.type)
        ? call.aggregate(`arg_${name}`, [value, duckSortKey(value, call.type)], { distinct: false })
        : call.aggregate(name, [value], { distinct: false }),
  };
}

function extremeBy(name: "min" | "max"): Overloads {
  return {
    "any, orderable -> $0": ([value, key], call) =>
      call.aggregate(`arg_${name}_null`, [value, duckSortKey(key, call.types[1])]),
  };
}

function pick(name: "first" | "last"): Overloads {
  return {
    "any, const exact boolean? -> $0"([value], call) {
      const ignoreNulls = call.ignoreNulls ?? call.constants[1] === true;
      if (call.windowed) return call.aggregate(`${name}_value`, [value], { ignoreNulls });
      return call.aggregate(name, [value], {
        filter: ignoreNulls ? allPresent([value]) : undefined,
        orderBy: call.rowOrder,
      });
    },
  };
}

function picking(name?: string): FunctionOptions {
  const { columnName } = shownAs(undefined, 1);
  return {
    allows: ["ignoreNulls"],
    // IGNORE NULLS makes Spark forget which of the function's names was written.
    columnName: (args, call) => columnName?.(args, call.ignoreNulls && name ? { ...call, name } : call) ?? "",
  };
}

function collect(distinct: boolean): Implementation {
  return {
    coerce: ({ types }) => (distinct && containsType(types[0], ({ kind }) => kind === "map") ? undefined : types),
    duck([value], call) {
      const list = call.aggregate("list", [value], {
        filter: allPresent([value]),
        distinct: distinct || call.distinct,
        orderBy: distinct ? undefined : call.rowOrder,
      });
      return `coalesce(${list}, CAST([] AS ${duckType(call.type)}))`;
    },
  };
}

/** The keys of WITHIN GROUP, which are the last arguments, with their directions. */
function withinGroup(keys: readonly string[], { withinGroup: order = [] }: Call): string[] {
  return order.map(({ descending, nullsFirst }, index) => {
    const key = keys[keys.length - order.length + index];
    return `${key} ${descending ? "DESC" : "ASC"} NULLS ${nullsFirst ? "FIRST" : "LAST"}`;
  });
}

function valueCount({ types, withinGroup: order = [] }: Call): number {
  return types.length - order.length;
}

const LISTAGG: Implementation = {
  coerce(call) {
    if (valueCount(call) > 2) throw new AnalysisException("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "Too many arguments.");
    if (call.givenTypes[0].kind === "binary") throw unsupported(`\`${call.name}\` of binary values`);
    if (valueCount(call) === 2 && call.constants[1] === undefined) throw unsupported("A delimiter that is no constant");
    return call.types.map((type, index) => (index < valueCount(call) ? call.types[0] : type));
  },
  duck(args, call) {
    const delimiter = valueCount(call) === 2 && call.constants[1] !== null ? args[1] : "''";
    const keys = withinGroup(
      args.map((arg, index) => duckSortKey(arg, call.types[index])),
      call,
    );
    return call.aggregate("string_agg", [args[0], delimiter], { orderBy: keys.join(", ") || call.rowOrder });
  },
};

function listaggName(args: string[], call: Call): string {
  const [value, delimiter = "NULL"] = args.slice(0, valueCount(call));
  const keys = withinGroup(args, call).join(", ");
  const name = `${call.name}(${call.distinct ? "DISTINCT " : ""}${value}, ${delimiter})`;
  return keys === "" ? name : `${name} WITHIN GROUP (ORDER BY ${keys})`;
}

export const AGGREGATE_FUNCTIONS: readonly FunctionDefinition[] = [
  aggregate(
    "count",
    "The number of rows, or of those where no argument is NULL.",
    { "any... -> bigint": count },
    {
      columnName: (args, call) => shownAs("count").columnName?.(args.length === 0 ? ["1"] : args, call) ?? "",
      spark: (args, { distinct }) => `count(${distinct ? "DISTINCT " : ""}${args.join(", ") || "*"})`,
    },
  ),
  aggregate("count_if", "The number of rows where a condition is true.", {
    "boolean -> bigint": ([condition], call) => call.aggregate("count", [`nullif(${condition}, FALSE)`]),
  }),
  aggregate("sum", "The sum.", sum(false)),
  aggregate("try_sum", "The sum, or NULL if it overflows.", sum(true)),
  aggregate("avg|mean|try_avg", "The mean.", AVERAGES),
  aggregate("min", "The least value.", extreme("min")),
  aggregate("max", "The greatest value.", extreme("max")),
  aggregate("min_by", "The first argument, in the row where the second is least.", extremeBy("min")),
  aggregate("max_by", "The first argument, in the row where the second is greatest.", extremeBy("max")),
  aggregate(
    "first|first_value",
    "The first value, or with `true` the first that is not NULL.",
    pick("first"),
    picking("first"),
  ),
  aggregate(
    "last|last_value",
    "The last value, or with `true` the last that is not NULL.",
    pick("last"),
    picking("last"),
  ),
  aggregate("any_value", "Some value, or with `true` one that is not NULL.", pick("first"), picking()),
  aggregate(
    "collect_list|array_agg",
    "The values that are not NULL.",
    { "any -> array<$0>": collect(false) },
    shownAs("collect_list"),
  ),
  aggregate("collect_set", "The distinct values that are not NULL, in no set order.", {
    "any -> array<$0>": collect(true),
  }),
  aggregate(
    "listagg|string_agg",
    "The strings that are not NULL, joined with a delimiter.",
    { "string, any... -> string": LISTAGG },
    { since: "4.0", allows: ["withinGroup"], columnName: listaggName },
  ),
  aggregate("bool_and|every", "Whether every value is true.", { "boolean -> boolean": "bool_and" }),
  aggregate("bool_or|any|some", "Whether any value is true.", { "boolean -> boolean": "bool_or" }),
  aggregate("bit_and", "The bits that are set in every value.", { "integral -> $0": "bit_and" }),
  aggregate("bit_or", "The bits that are set in any value.", { "integral -> $0": "bit_or" }),
  aggregate("bit_xor", "The bits that are set in an odd number of values.", { "integral -> $0": "bit_xor" }),
];
