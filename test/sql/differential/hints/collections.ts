import type { Hints } from "./hint.js";

const only = (...calls: string[]) => ({ onlyCalls: true, tame: true, calls });

const INTS = "{array<int>}";
const MAP = "{map<string,int>}";
const NESTED = ["{array<struct<a:int,b:string>>}", "{array<array<int>>}"];

export const COLLECTION_HINTS: Hints = {
  "array_repeat array_insert": { tame: true },
  // For a length near the largest int, Spark's generated code and its interpreter disagree.
  slice: { tame: true },
  map: only("map()", "map({key}, {any})", "map({int}, {int}, {bigint}, {double})", "map('a', {string}, 'b', {string})"),
  struct: only("struct({any})", "struct({int} AS x, {string}, 1)"),
  named_struct: only("named_struct('a', {any}, 'b c', {atomic})"),
  sequence: only(
    "sequence({int}, {int})",
    "sequence({integral}, {integral}, {integral})",
    "sequence(DATE '2024-01-31', DATE '2024-01-31' + {int})",
    "sequence(DATE '2024-01-31', DATE '2024-01-31' + {int}, INTERVAL 3 DAYS)",
    "sequence(DATE '2024-01-31', DATE '2024-01-31' + {int} * 9, {year_month_interval})",
    "sequence(TIMESTAMP '2024-03-09 02:30:00', TIMESTAMP '2024-03-09 02:30:00' + {int} * INTERVAL 1 HOUR, INTERVAL 5 HOURS)",
    "sequence(TIMESTAMP '2024-03-09 02:30:00', TIMESTAMP '2024-03-09 02:30:00' + {int} * INTERVAL 1 DAY)",
    "sequence(TIMESTAMP_NTZ '2024-01-31 10:00:00', TIMESTAMP_NTZ '2025-01-31 09:00:00', {year_month_interval})",
  ),
  array_distinct: { calls: ["array_distinct(flatten(array_repeat({array}, 60)))"] },
  array_except: { calls: [`array_except(flatten(array_repeat(${INTS}, 60)), ${INTS})`] },
  flatten: { calls: ["flatten({array<array<int>>})"] },
  array_sort: only("array_sort({array})", ...NESTED.map((array) => `array_sort(${array})`)),
  sort_array: { calls: NESTED.flatMap((array) => [`sort_array(${array})`, `sort_array(${array}, false)`]) },
  "array_min array_max": { calls: NESTED.flatMap((array) => [`array_min(${array})`, `array_max(${array})`]) },
  "element_at try_element_at": {
    calls: [
      "element_at({array}, {int})",
      `try_element_at(${MAP}, {string})`,
      "element_at({map<int,string>}, {bigint})",
    ],
  },
  map_contains_key: {
    calls: [`map_contains_key(${MAP}, {string})`, "map_contains_key({map<int,string>}, {integral})"],
  },
  map_from_arrays: { calls: ["map_from_arrays(array({int}, {int}), array({string}, 'b'))"] },
  map_from_entries: { calls: ["map_from_entries({array<struct<a:int,b:string>>})"] },
  transform: only(
    `transform(${INTS}, x -> x * {int})`,
    "transform({array}, (x, n) -> struct(x, n))",
    "transform({array<array<int>>}, x -> transform(x, y -> y + size(x)))",
    "transform({array<string>}, x -> upper(concat(x, {string})))",
  ),
  filter: only(`filter(${INTS}, x -> x > {int})`, "filter({array}, (x, n) -> n % 2 = 0)", `filter(${INTS}, x -> x)`),
  exists: only(`exists(${INTS}, x -> x > {int})`, "exists({array}, x -> x IS NULL)"),
  forall: only(`forall(${INTS}, x -> x > {int})`, "forall({array<boolean>}, x -> x)"),
  aggregate: only(
    `aggregate(${INTS}, {int}, (s, x) -> s + x)`,
    `reduce(${INTS}, 0D, (s, x) -> s + coalesce(x, 0), s -> s / 2)`,
    "aggregate({array<string>}, 0, (s, x) -> s + length(x), s -> coalesce(s, -1))",
    `aggregate(${INTS}, '', (s, x) -> concat_ws('-', x, s))`,
    `aggregate(${INTS}, named_struct('n', 0, 't', 0), (s, x) -> struct(s.n + 1, s.t + x))`,
    "aggregate({array<double>}, 0, (s, x) -> s + x)",
  ),
  zip_with: only(`zip_with(${INTS}, ${INTS}, (x, y) -> x + y)`, "zip_with({array}, {array}, (x, y) -> struct(y, x))"),
  map_filter: only(`map_filter(${MAP}, (k, v) -> v > length(k))`),
  transform_keys: only(`transform_keys(${MAP}, (k, v) -> concat(k, '!'))`, `transform_keys(${MAP}, (k, v) -> v)`),
  transform_values: only(`transform_values(${MAP}, (k, v) -> concat(k, v))`),
  map_zip_with: only("map_zip_with({map<int,string>}, {map<int,int>}, (k, a, b) -> concat_ws('-', k, a, b))"),
};
