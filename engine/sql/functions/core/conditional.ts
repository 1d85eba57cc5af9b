/** Functions that choose among values, and those that fail on purpose. */
import {
  BOOLEAN,
  commonType,
  duckSortKey,
  duckString,
  INT,
  isNested,
  lambda,
  parseType,
  raise,
  typeName,
} from "../../types/index.js";
import { resolveCast } from "../casts.js";
import { type Call, type FunctionDefinition, type Implementation, scalar } from "../definition.js";
import { delegate } from "../resolve.js";
import { EQUAL, parsesString, requireOrderable, written } from "./comparison.js";

/** The arguments of CASE are conditions and results in turn, and then perhaps the result of ELSE. */
function isCondition(index: number, count: number): boolean {
  return index % 2 === 0 && index < count - 1;
}

function caseText(args: string[]): string {
  const keyword = (index: number): string => (index % 2 === 1 ? "THEN" : index < args.length - 1 ? "WHEN" : "ELSE");
  return `CASE ${args.map((arg, index) => `${keyword(index)} ${arg}`).join(" ")} END`;
}

const CASE: Implementation = {
  coerce({ types }) {
    const conditions = types.filter((_, index) => isCondition(index, types.length));
    const result = commonType(types.filter((_, index) => !isCondition(index, types.length)));
    if (result === undefined || conditions.some(({ kind }) => kind !== "boolean")) return undefined;
    return types.map((_, index) => (isCondition(index, types.length) ? BOOLEAN : result));
  },
  type: ({ types }) => types[1],
  duck: caseText,
};

function extreme(name: "greatest" | "least"): Implementation {
  return {
    coerce(call) {
      const [common] = call.types;
      if (call.givenTypes.some((type) => parsesString(type, common))) return undefined;
      return call.types.map(() => requireOrderable(common, call));
    },
    duck(args, { type }) {
      if (!isNested(type)) return `${name}(${args.join(", ")})`;
      const better = lambda(2, ([best, next]) => {
        const wins = `${duckSortKey(next, type)} ${name === "greatest" ? ">" : "<"} ${duckSortKey(best, type)}`;
        return `CASE WHEN ${best} IS NULL OR ${wins} THEN ${next} ELSE ${best} END`;
      });
      return `list_reduce([${args.join(", ")}], ${better})`;
    },
  };
}

function nullIf([value, other]: string[], call: Call): string {
  return `CASE WHEN ${delegate(EQUAL, call, [0, 1]).duck([value, other])} THEN NULL ELSE ${value} END`;
}

/** The call, with the literal 0 as its second argument. */
function withZero(call: Call): Call {
  return { ...call, types: [call.types[0], INT], constants: [call.constants[0], 0], isLiteral: [false, true] };
}

const COALESCE = scalar("coalesce", "The first value that is not NULL.", {
  "T, T... -> T": (args) => `coalesce(${args.join(", ")})`,
});

function userError(message: string): string {
  return `CAST(${raise("USER_RAISED_EXCEPTION", "{}", message)} AS INTEGER)`;
}

/** `int(x)` and its like are casts. Their column has the name of the argument. */
function castFunction(name: string): FunctionDefinition {
  const type = parseType(name);
  const cast = (call: Call) =>
    resolveCast({ type: call.types[0], constant: call.constants[0] }, type, { timeZone: call.timeZone });
  const implementation: Implementation = {
    duck: (args, call) => cast(call).duck(args),
    fold: (_, call) => cast(call).constant,
  };
  const overloads = { [`any -> ${typeName(type)}`]: implementation };
  return scalar(name, `A value cast to ${name.toUpperCase()}.`, overloads, { columnName: ([value]) => value });
}

const CAST_NAMES = "boolean tinyint smallint int bigint float double decimal string binary date timestamp".split(" ");

/** A version 4 UUID. One draw has too few bits for it. */
function uuidFromDraws(draws: string[]): string {
  const bits = `md5(concat_ws(' ', ${draws.map((draw) => `CAST(${draw} AS STRING)`).join(", ")}))`;
  const digits = (from: number, count: number): string => `substring(${bits}, ${from}, ${count})`;
  const variant = `translate(${digits(17, 1)}, '01234567cdef', '89ab89ab89ab')`;
  const parts = [
    digits(1, 8),
    "'-'",
    digits(9, 4),
    "'-4'",
    digits(14, 3),
    "'-'",
    variant,
    digits(18, 3),
    "'-'",
    digits(21, 12),
  ];
  return `concat(${parts.join(", ")})`;
}

export const CONDITIONAL_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar(
    "case",
    "The result of the first condition that is true.",
    { "any, any, any... -> ?": CASE },
    written(caseText),
  ),
  scalar(
    "if",
    "The second argument if the first is true, or else the third.",
    { "exact boolean, T, T -> T": caseText },
    { columnName: (args) => `(IF(${args.join(", ")}))` },
  ),
  COALESCE,
  scalar("nvl|ifnull", "The first value, or the second if the first is NULL.", { "T, T -> T": "coalesce($0, $1)" }),
  scalar("nvl2", "The second argument if the first is not NULL, or else the third.", {
    "any, T, T -> T": "CASE WHEN $0 IS NOT NULL THEN $1 ELSE $2 END",
  }),
  scalar("nullif", "NULL if two values are equal, or else the first.", {
    "T, T -> $0": { coerce: ({ givenTypes }) => givenTypes, duck: nullIf },
  }),
  scalar(
    "nullifzero",
    "NULL if a number is zero, or else the number.",
    { "exact numeric -> $0": ([value], call) => nullIf([value, "0"], withZero(call)) },
    { since: "4.0" },
  ),
  scalar(
    "zeroifnull",
    "Zero if a number is NULL, or else the number.",
    {
      "any -> ?": {
        type: (call) => delegate(COALESCE, withZero(call), [0, 1]).type,
        duck: ([value], call) => delegate(COALESCE, withZero(call), [0, 1]).duck([value, "0"]),
      },
    },
    { since: "4.0" },
  ),
  scalar("isnan", "Whether a number is NaN.", { "double -> boolean": "coalesce(isnan($0), FALSE)" }),
  scalar("nanvl", "The first number, or the second if the first is NaN.", {
    "exact float, exact float -> float": {
      coerce: ({ givenTypes, types }) => (givenTypes[0].kind === "float" ? types : undefined),
      duck: "CASE WHEN isnan($0) THEN $1 ELSE $0 END",
    },
    "double, double -> double": "CASE WHEN isnan($0) THEN $1 ELSE $0 END",
  }),
  scalar("greatest", "The greatest of the values that are not NULL.", { "T, T, T... -> T": extreme("greatest") }),
  scalar("least", "The least of the values that are not NULL.", { "T, T, T... -> T": extreme("least") }),
  scalar(
    "uuid",
    "A random UUID.",
    { "-> string": "CAST(uuid() AS VARCHAR)" },
    { varies: "by row", fromDraws: { count: 3, text: uuidFromDraws } },
  ),
  scalar("typeof", "The name of a value's type.", {
    "any -> string": (_, { types }) => duckString(typeName(types[0])),
  }),
  scalar(
    "raise_error",
    "Fails the query with a message.",
    { "string -> void": ([message]) => userError(message) },
    { columnName: ([message]) => `raise_error(USER_RAISED_EXCEPTION, map(errorMessage, ${message}))` },
  ),
  scalar(
    "assert_true",
    "NULL if a condition is true. Otherwise it fails the query.",
    {
      "exact boolean, string? -> void": ([condition, message = "'The condition is not true!'"]) =>
        `CASE WHEN ${condition} THEN NULL ELSE ${userError(message)} END`,
    },
    { columnName: ([condition, message = `'${condition}' is not true!`]) => `assert_true(${condition}, ${message})` },
  ),
  ...CAST_NAMES.map(castFunction),
];
