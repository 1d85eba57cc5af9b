/** Sorting arrays, and taking them as sets. Spark keeps the first of equal elements, where DuckDB keeps no order. */
import { type DataType, duckSortKey, isFloating, isNested } from "../../types/index.js";
import { requireOrderable } from "../core/comparison.js";
import { type DuckCall, type FunctionDefinition, type Implementation, scalar } from "../definition.js";
import { cases, filterList, mapList, refused, unlessNull, using, withConstants } from "../text/pieces.js";
import { alike, elementType, hasNull, typedCollections } from "./arrays.js";

function sorted(array: string, element: DataType, direction: "ASC" | "DESC", nulls: "FIRST" | "LAST"): string {
  const order = `'${direction}', 'NULLS ${nulls}'`;
  // DuckDB's own sort would turn -0.0 into 0.0, and would not keep the order of the two.
  if (!isNested(element) && !isFloating(element)) return `list_sort(${array}, ${order})`;
  const keys = mapList(array, (item, position) =>
    unlessNull([item], `row(${duckSortKey(item, element)}, ${direction === "ASC" ? position : `- ${position}`})`),
  );
  return `list_select(${array}, list_grade_up(${keys}, ${order}))`;
}

/** What tells the elements of a set apart. Spark's sets have both 0.0 and -0.0, though the two are equal. */
function identities(array: string, element: DataType): string {
  if (!isFloating(element)) return array;
  return mapList(array, (item) => cases([[`isnan(${item})`, "'NaN'"]], `CAST(${item} AS VARCHAR)`));
}

/** Up to this length, comparing every pair of elements is quicker than sorting them. */
const LONGEST_SEARCHED = 100;

/** The position at which each value first occurs, in order. */
function firstPositions(array: string): string {
  // DuckDB's sort does not keep the order of equal keys, so the position is part of the key.
  const keys = mapList(array, (item, position) => `row(${item}, ${position})`);
  const bySorting = using(`list_grade_up(${keys})`, (order) => {
    const isFirst = (position: string, rank: string): string =>
      `${rank} = 1 OR ${array}[${position}] IS DISTINCT FROM ${array}[${order}[${rank} - 1]]`;
    return `list_sort(${filterList(order, isFirst)})`;
  });
  const bySearching = filterList(
    `generate_series(1, len(${array}))`,
    (position) => `list_position(${array}, ${array}[${position}]) = ${position}`,
  );
  return cases([[`len(${array}) > ${LONGEST_SEARCHED}`, bySorting]], bySearching);
}

export function distinct(array: string, element: DataType): string {
  return using(array, (items) => `list_select(${items}, ${using(identities(items, element), firstPositions)})`);
}

function except(array: string, unwanted: string, element: DataType): string {
  return using(unwanted, (others) =>
    using(`(${others} || ${array})`, (both) => {
      const kept = filterList(
        using(identities(both, element), firstPositions),
        (position) => `${position} > len(${others})`,
      );
      return `list_select(${both}, ${kept})`;
    }),
  );
}

function overlap([a, b]: string[], call: DuckCall): string {
  const mayOverlap = `len(${a}) > 0 AND len(${b}) > 0 AND (${hasNull(a)} OR ${hasNull(b)})`;
  const result = cases(
    [
      [`list_has_any(${identities(a, elementType(call))}, ${identities(b, elementType(call))})`, "TRUE"],
      [mayOverlap, "NULL"],
    ],
    "FALSE",
  );
  return unlessNull([a, b], result);
}

/** For a function whose first argument is an array of values that can be compared. */
function ordered(duck: Implementation["duck"]): Implementation {
  return {
    duck,
    coerce(call) {
      requireOrderable(elementType(call), call);
      return call.types;
    },
  };
}

function extreme(name: "min" | "max"): Implementation {
  return ordered(([array], call) => {
    const element = elementType(call);
    const best = `list_${name}(${array})`;
    // Of 0.0 and -0.0, Spark takes the one that comes first.
    if (isFloating(element)) return `list_extract(${array}, list_position(${array}, ${best}))`;
    if (!isNested(element)) return best;
    return `list_extract(${sorted(array, element, name === "min" ? "ASC" : "DESC", "LAST")}, 1)`;
  });
}

/** How Spark names the comparison that `array_sort` makes when it is given none. */
const NATURAL_ORDER = (
  "lambdafunction((IF(((# IS NULL) AND (# IS NULL)), 0, (IF((# IS NULL), 1, (IF((# IS NULL), -1, " +
  "(IF((# < #), -1, (IF((# > #), 1, 0)))))))))), #, #)"
).replaceAll("#", "namedlambdavariable()");

export const SET_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("sort_array", "An array sorted with NULLs first, or with `false` in the opposite order.", {
    "array, const exact boolean = true -> $0": ordered(
      withConstants(([array], call) =>
        call.constants[1]
          ? sorted(array, elementType(call), "ASC", "FIRST")
          : sorted(array, elementType(call), "DESC", "LAST"),
      ),
    ),
  }),
  scalar(
    "array_sort",
    "An array sorted with NULLs last. Refuses a comparator.",
    {
      "array -> $0": {
        coerce: (call) => requireOrderable(elementType(call), call) && typedCollections?.(call),
        duck: ([array], call) => sorted(array, elementType(call), "ASC", "LAST"),
      },
      "array, lambda -> $0": {
        lambda: (types) => [elementType({ types }), elementType({ types })],
        duck: refused("with a comparator", "Sort an array of structs that have the key as their first field."),
      },
    },
    { columnName: ([array]) => `array_sort(${array}, ${NATURAL_ORDER})` },
  ),
  scalar("array_min", "The least element.", { "array<T> -> T": extreme("min") }),
  scalar("array_max", "The greatest element.", { "array<T> -> T": extreme("max") }),
  scalar("array_distinct", "An array with only the first of equal elements.", {
    "array -> $0": ordered(([array], call) => distinct(array, elementType(call))),
  }),
  scalar("array_union", "The distinct elements of two arrays.", {
    "array<T>, array<T> -> array<T>": alike(([a, b], call) => distinct(`(${a} || ${b})`, elementType(call))),
  }),
  scalar("array_intersect", "The distinct elements of the first array that the second has.", {
    "array<T>, array<T> -> array<T>": alike(([a, b], call) =>
      except(a, except(a, b, elementType(call)), elementType(call)),
    ),
  }),
  scalar("array_except", "The distinct elements of the first array that the second has not.", {
    "array<T>, array<T> -> array<T>": alike(([a, b], call) => except(a, b, elementType(call))),
  }),
  scalar("arrays_overlap", "Whether two arrays share a value. NULL if they do not, but a NULL could be one.", {
    "array<T>, array<T> -> boolean": alike(overlap),
  }),
];
