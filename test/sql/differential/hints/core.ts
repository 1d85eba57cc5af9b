import { DATE_TEXTS, NUMBER_TEXTS, quoted } from "../values.js";
import type { Hints } from "./hint.js";

const SCALES = ["0", "1", "2", "2", "3", "6", "-1", "-2", "-5", "25", "NULL"];
const FRACTIONS = ["0", "0.25", "0.3", "0.5", "0.9", "1", "1.5"];
const NUMBER_TYPES = ["INT", "BIGINT", "TINYINT", "DOUBLE", "FLOAT", "DECIMAL(7,2)", "DECIMAL(38,10)", "BOOLEAN"];

const casts = (keyword: string) => [
  `${keyword}({atomic} AS {type})`,
  `${keyword}({numeric} AS {type})`,
  `${keyword}({any} AS STRING)`,
  `${keyword}({interval} AS STRING)`,
  ...NUMBER_TYPES.flatMap((type) => [`${keyword}({0} AS ${type})`, `${keyword}({numeric} AS ${type})`]),
  ...["DATE", "TIMESTAMP", "TIMESTAMP_NTZ"].map((type) => `${keyword}({1} AS ${type})`),
  `${keyword}({array} AS ARRAY<{type}>)`,
  `${keyword}({map} AS MAP<STRING, STRING>)`,
  `${keyword}({struct} AS STRUCT<b: BIGINT, a: STRING>)`,
];

const sums = (name: string, mostDigits = 38) => ({
  args: {
    1: ["9223372036854775807L", "4611686018427387904L", "1L", "0L", "NULL"],
    2: [`${"9".repeat(mostDigits)}BD`, `${"3".repeat(34)}BD`, "1BD", "0BD", "NULL"],
    3: ["1.7e308", "double('NaN')", "double('Infinity')", "1D", "NULL"],
    4: ["9999999999999.99", "123456789.01", "0.05", "NULL"],
  },
  calls: ["{1}", "{2}", "{3}", "{4} * {4}", "{4} * (1 - {decimal(15,2)}) * 1.5"].map((value) => `${name}(${value})`),
});

export const CORE_HINTS: Hints = {
  cast: {
    onlyCalls: true,
    calls: [...casts("CAST"), ...casts("TRY_CAST")],
    args: { 0: quoted(NUMBER_TEXTS), 1: quoted(DATE_TEXTS) },
  },
  "+": { calls: ["({decimal} + {decimal})", "({numeric} + {numeric})", "({decimal} + 1)"] },
  "-": { calls: ["({decimal} - {decimal})", "({numeric} - {numeric})", "(1 - {decimal})"] },
  "*": { calls: ["({decimal} * {decimal})", "({decimal} * 100)"] },
  "/": { calls: ["({decimal} / {decimal})", "({decimal} / 3)"] },
  "%": { calls: ["({decimal} % {decimal})"] },

  between: {
    onlyCalls: true,
    calls: ["({numeric} BETWEEN {numeric} AND 5)", "({date} BETWEEN '2000-01-01' AND {timestamp})"],
  },
  in: {
    onlyCalls: true,
    calls: [
      "({numeric} IN (1, {numeric}, 0.5))",
      "({string} IN ('a', NULL, {atomic}))",
      "({struct} IN ({struct}))",
      "({array<int>} IN (array(), {array<int>}))",
    ],
  },
  case: {
    onlyCalls: true,
    calls: [
      "CASE WHEN {boolean} THEN {any} END",
      "CASE WHEN {boolean} THEN {numeric} WHEN {boolean} THEN {numeric} ELSE {atomic} END",
    ],
  },
  "[]": {
    onlyCalls: true,
    calls: [
      "{array}[{integral}]",
      "{array}[0]",
      "{map}[{key}]",
      "{map<string,int>}['a']",
      "{column struct}['a']",
      "{column array<struct<a:int,b:string>>}['B']",
    ],
  },
  "round bround ceil floor": { args: { 1: SCALES } },
  "cbrt exp expm1 ln log log10 log2 log1p pow power hypot": { approximate: true },
  "sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh asinh acosh atanh": { approximate: true },
  conv: {
    args: {
      0: quoted(["0", "101", "ff", "-1", " 12 ", "zz", "", "9x", "18446744073709551616"]),
      1: ["2", "10", "16", "36", "1"],
      2: ["2", "10", "16", "36"],
    },
  },
  unhex: { args: { 0: quoted(["", "6", "61", "C3a9", "xyz"]) } },
  raise_error: { calls: ["if({boolean} AND i < 0, raise_error('never'), {int})"] },
  stack: {
    onlyCalls: true,
    calls: ["stack(2, {int}, {string}, {int}, {string})", "stack(3, {double}, NULL, {double}, {numeric})"],
  },
  "inline inline_outer": {
    calls: ["inline({array<struct<a:int,b:string>>})", "inline_outer({array<struct<a:int,b:string>>})"],
  },
  // Whether a sum with both signs overflows on the way depends on the order of the rows, so large values have one sign.
  "sum try_sum avg try_avg": { approximate: true, tame: true },
  sum: sums("sum"),
  try_sum: sums("try_sum"),
  // The class of the error for a total past 38 digits depends on how Spark runs the query.
  avg: sums("avg", 36),
  try_avg: sums("try_avg"),
  "stddev stddev_pop variance var_pop skewness kurtosis covar_samp covar_pop corr": { approximate: true, tame: true },
  "regr_avgx regr_avgy regr_slope regr_intercept regr_r2 regr_sxx regr_syy regr_sxy": { approximate: true, tame: true },
  "collect_set collect_list": { unordered: true },
  // Among equal keys, and among values that are equally common, Spark may give any.
  min_by: { onlyCalls: true, calls: ["min_by({any}, nullif(i * 5 % 11, 0))", "min_by(i, array({int}, i))"] },
  max_by: { onlyCalls: true, calls: ["max_by({any}, nullif(i * 5 % 11, 0))", "max_by(i, struct({string}, i))"] },
  mode: {
    onlyCalls: true,
    calls: ["mode({element}, true)", "mode() WITHIN GROUP (ORDER BY {element} DESC)", "mode(i * 0)"],
  },
  first: { onlyCalls: true, calls: ["first({any})", "first_value({any}, true)", "first({any}) IGNORE NULLS"] },
  last: { onlyCalls: true, calls: ["last({any})", "last_value({any}, true)", "last({any}) IGNORE NULLS"] },
  any_value: { onlyCalls: true, calls: ["any_value({any})", "any_value({any}, true)"] },
  listagg: {
    onlyCalls: true,
    calls: [
      "listagg({element})",
      "string_agg({string}, ', ')",
      "listagg({string}, '-') WITHIN GROUP (ORDER BY {int} DESC, i)",
    ],
  },
  count: { calls: ["count(*)"] },
  percentile: {
    calls: ["percentile({numeric}, {const 1})", "percentile({double}, {const 1})"],
    args: { 1: [...FRACTIONS, "array(0.1, 0.5)"], 2: ["1"] },
  },
  percentile_approx: {
    calls: ["percentile_approx({numeric}, {const 1})", "approx_percentile({date}, 0.5)"],
    args: { 1: [...FRACTIONS, "array(0.1, 0.5)"], 2: ["10000", "100", "0"] },
  },
  percentile_cont: {
    onlyCalls: true,
    args: { 0: FRACTIONS },
    calls: ["ASC", "DESC"].map((order) => `percentile_cont({const 0}) WITHIN GROUP (ORDER BY {numeric} ${order})`),
  },
  percentile_disc: {
    onlyCalls: true,
    args: { 0: FRACTIONS },
    calls: ["ASC", "DESC"].map((order) => `percentile_disc({const 0}) WITHIN GROUP (ORDER BY {numeric} ${order})`),
  },
  lag: { calls: ["lag({any}) IGNORE NULLS", "lag({int}, 2, {int})"] },
  lead: { calls: ["lead({any}, 2) IGNORE NULLS", "lead({string}, 1, 'none')"] },
  nth_value: { calls: ["nth_value({any}, 2) IGNORE NULLS"] },
};
