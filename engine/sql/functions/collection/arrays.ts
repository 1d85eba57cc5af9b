/** Reading, searching and rearranging arrays. */
import {
  AnalysisException,
  type ArrayType,
  arrayType,
  commonType,
  type DataType,
  duckStruct,
  isNested,
  raise,
  type StructType,
  structType,
  typeDdl,
  typeSql,
} from "../../types/index.js";
import { requireOrderable } from "../core/comparison.js";
import {
  type Call,
  type DuckCall,
  type DuckText,
  type FunctionDefinition,
  type Implementation,
  scalar,
} from "../definition.js";
import { asInt, atLeast, cases, filterList, joinList, mapList, unlessNull, using, usingAll } from "../text/pieces.js";

export function elementType({ types }: Pick<Call, "types">, index = 0): DataType {
  return (types[index] as ArrayType).element;
}

/** For a function that, unlike most, rejects the literal NULL in the place of an array or a map. */
export const typedCollections: Implementation["coerce"] = ({ types, givenTypes }) =>
  types.some((type, index) => isNested(type) && givenTypes[index].kind === "void") ? undefined : types;

/** Whether Spark takes a type as an index: an INT or a smaller integer. */
export function isIndex({ kind }: DataType): boolean {
  return ["tinyint", "smallint", "int", "void"].includes(kind);
}

export const ZERO_INDEX = raise("INVALID_INDEX_OF_ZERO", "The index 0 is invalid: the first element has the index 1.");

export function hasNull(list: string): string {
  return `list_position(${list}, NULL) IS NOT NULL`;
}

/**
 * For a function of an array and a value, or of two arrays. Spark widens their types, but reads no string as a number.
 */
export function alike(duck: DuckText, { compares = true } = {}): Implementation {
  return {
    duck,
    coerce(call) {
      const last = call.types.length - 1;
      const [first, second] = [call.givenTypes[0], call.givenTypes[last]];
      const isPair = typeSql(call.types[0]) === typeSql(call.types[last]);
      if (first.kind !== "array" || (isPair && second.kind !== "array")) return undefined;
      const given = [first.element, isPair ? (second as ArrayType).element : second];
      const strings = given.filter(({ kind }) => kind === "string").length;
      if (strings === 1 && given.every(({ kind }) => kind !== "void")) {
        const detail = `\`${call.name}\` needs elements of one type, and not ${given.map(typeSql).join(" and ")}.`;
        throw new AnalysisException("DATATYPE_MISMATCH.ARRAY_FUNCTION_DIFF_TYPES", detail);
      }
      if (compares) requireOrderable(commonType(given) as DataType, call);
      return call.types;
    },
  };
}

/** As `alike`, for a function whose second argument must also pass a test. */
function alikeIf(test: (second: DataType) => boolean, duck: DuckText, options?: { compares: boolean }): Implementation {
  const { coerce } = alike(duck, options);
  return { duck, coerce: (call) => (test(call.givenTypes[1]) ? coerce?.(call) : undefined) };
}

function slice([array, start, length]: string[]): string {
  const first = cases([[`${start} < 0`, `len(${array}) + ${start} + 1`]], `CAST(${start} AS BIGINT)`);
  const part = using(first, (from) =>
    cases([[`${from} < 1`, `${array}[1:0]`]], `${array}[${from}:${from} + ${length} - 1]`),
  );
  const checked = cases(
    [
      [
        `${start} = 0`,
        raise("INVALID_PARAMETER_VALUE.START", "`slice` starts at 1, or from the end at -1, and not at 0."),
      ],
      [`${length} < 0`, raise("INVALID_PARAMETER_VALUE.LENGTH", "`slice` cannot take the length {}.", length)],
    ],
    part,
  );
  return unlessNull([array, start, length], checked);
}

/** A position beyond either end leaves NULLs between the array and the new element. */
function insert([array, position, item]: string[]): string {
  const at = `CAST(${position} AS BIGINT)`;
  const gap = `list_resize(${array}[1:0], ${atLeast(0, `abs(${at}) - len(${array}) - 1`)})`;
  const around = (before: string, after: string): string => `${before} || [${item}] || ${after}`;
  const split = (count: string): string => around(`${array}[1:${count}]`, `${array}[${count} + 1:]`);
  const inserted = cases(
    [
      [`${at} > len(${array})`, `${array} || ${gap} || [${item}]`],
      [`${at} > 0`, split(`${at} - 1`)],
      [`- ${at} > len(${array})`, `[${item}] || ${gap} || ${array}`],
    ],
    split(`len(${array}) + ${at} + 1`),
  );
  return unlessNull([array, position], cases([[`${at} = 0`, ZERO_INDEX]], inserted));
}

function join([array, separator, forNull]: string[]): string {
  if (forNull === undefined) return unlessNull([array], joinList(array, separator));
  return unlessNull(
    [array, forNull],
    joinList(
      mapList(array, (item) => `coalesce(${item}, ${forNull})`),
      separator,
    ),
  );
}

function zippedType({ types, argumentNames }: Call): StructType {
  return structType(
    types.map((_, index) => ({ name: argumentNames[index] ?? String(index), type: elementType({ types }, index) })),
  );
}

/** `body` for each position, from 1 to the length of the longest list. NULL if one of the lists is. */
export function eachPosition(lists: readonly string[], body: (items: string[]) => string): string {
  return usingAll(lists, (bound) => {
    const positions = `generate_series(1, greatest(${bound.map((list) => `len(${list})`).join(", ")}))`;
    return unlessNull(
      bound,
      mapList(positions, (position) => body(bound.map((list) => `${list}[${position}]`))),
    );
  });
}

function zip(arrays: string[], call: DuckCall): string {
  return eachPosition(arrays, (items) => duckStruct(zippedType(call), items));
}

export const ARRAY_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("size|cardinality", "The number of elements of an array, or of entries of a map.", {
    "array -> int": asInt("len($0)"),
    "map -> int": asInt("cardinality($0)"),
  }),
  scalar("array_size", "The number of elements.", { "array -> int": asInt("len($0)") }),
  scalar("get", "The element at an index counted from 0, or NULL.", {
    "array<T>, int -> T": {
      coerce: typedCollections,
      duck: "CASE WHEN $1 >= 0 THEN list_extract($0, CAST($1 AS BIGINT) + 1) END",
    },
  }),
  scalar("array_contains", "Whether an array has a value. NULL if it has not, but has a NULL.", {
    "array<T>, T -> boolean": alikeIf(
      ({ kind }) => kind !== "void",
      `(list_contains($0, $1) OR CASE WHEN ${hasNull("$0")} THEN NULL ELSE FALSE END)`,
    ),
  }),
  scalar("array_position", "The position of a value, from 1, or 0.", {
    "array<T>, T -> bigint": alike(unlessNull(["$0", "$1"], "CAST(coalesce(list_position($0, $1), 0) AS BIGINT)")),
  }),
  scalar("array_remove", "An array without a value.", {
    "array<T>, T -> array<T>": alike(([array, value]) =>
      unlessNull(
        [value],
        filterList(array, (item) => `${item} IS DISTINCT FROM ${value}`),
      ),
    ),
  }),
  scalar("array_compact", "An array without its NULLs.", {
    "array -> $0": ([array]) => filterList(array, (item) => `${item} IS NOT NULL`),
  }),
  scalar("array_append", "An array with a value at its end.", {
    "array<T>, T -> array<T>": alike("($0 || [$1])", { compares: false }),
  }),
  scalar("array_prepend", "An array with a value at its start.", {
    "array<T>, T -> array<T>": alike("([$1] || $0)", { compares: false }),
  }),
  scalar("array_insert", "An array with a value at a position from 1, or from the end at -1.", {
    "array<T>, int, T -> array<T>": alikeIf(isIndex, insert, { compares: false }),
  }),
  scalar("array_repeat", "An array of a value n times over.", {
    "T, exact int -> array<T>": `repeat([$0], ${atLeast(0, "$1")})`,
  }),
  scalar("slice", "Some elements from a position from 1, or from the end at -1.", { "array, int, int -> $0": slice }),
  scalar("flatten", "The arrays of an array joined, or NULL if one is NULL.", {
    "array -> ?": {
      coerce: (call) => (elementType(call).kind === "array" ? call.types : undefined),
      type: (call) => elementType(call),
      duck: `CASE WHEN NOT ${hasNull("$0")} THEN flatten($0) END`,
    },
  }),
  scalar(
    "array_join",
    "The strings of an array joined by a separator. NULLs are left out, or replaced by a third string.",
    {
      "array<string>, exact string, exact string? -> string": join,
    },
  ),
  scalar(
    "arrays_zip",
    "An array of structs, each with the elements that the arrays have at one position.",
    {
      "array, array... -> ?": { type: (call) => arrayType(zippedType(call)), duck: zip },
    },
    // The text of an argument for Spark need not carry the name that its field is to have.
    { spark: (arrays, { type }) => `CAST(arrays_zip(${arrays.join(", ")}) AS ${typeDdl(type)})` },
  ),
];
