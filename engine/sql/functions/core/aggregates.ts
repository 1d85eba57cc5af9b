import { AnalysisException, containsType, duckSortKey, duckType, isNested, unsupported } from "../../types/index.js";
import {
  aggregate,
  type Call,
  type DuckCall,
  type FunctionDefinition,
  type FunctionOptions,
  type Implementation,
  type Overloads,
} from "../definition.js";
import { averages, sums } from "./sums.js";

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
  aggregate("sum", "The sum.", sums(false)),
  aggregate("try_sum", "The sum, or NULL if it overflows.", sums(true)),
  aggregate("avg|mean", "The mean.", averages(false)),
  aggregate("try_avg", "The mean, or NULL if it overflows.", averages(true)),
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
    "The strings that are not NULL, joined with a delimiter. Refuses binary values.",
    { "string, any... -> string": LISTAGG },
    { since: "4.0", allows: ["withinGroup"], columnName: listaggName },
  ),
  aggregate("bool_and|every", "Whether every value is true.", { "boolean -> boolean": "bool_and" }),
  aggregate("bool_or|any|some", "Whether any value is true.", { "boolean -> boolean": "bool_or" }),
  aggregate("bit_and", "The bits that are set in every value.", { "integral -> $0": "bit_and" }),
  aggregate("bit_or", "The bits that are set in any value.", { "integral -> $0": "bit_or" }),
  aggregate("bit_xor", "The bits that are set in an odd number of values.", { "integral -> $0": "bit_xor" }),
];
