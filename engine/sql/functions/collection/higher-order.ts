/** The functions that take a lambda. */
import {
  AnalysisException,
  arrayType,
  type DataType,
  duckCast,
  INT,
  innerTypes,
  lambda,
  type MapType,
  mapType,
  typeSql,
} from "../../types/index.js";
import { type Call, type DuckCall, type FunctionDefinition, type Implementation, scalar } from "../definition.js";
import { asInt, cases, filterList, foldList, mapList, unlessNull, using, usingAll } from "../text/pieces.js";
import { eachPosition, elementType, typedCollections } from "./arrays.js";
import { checkKeyType } from "./constructors.js";
import { distinct } from "./sets.js";

type Parameters = NonNullable<Implementation["lambda"]>;

const ofElement: Parameters = (types) => [elementType({ types })];
const ofElementAndIndex: Parameters = (types, _, arity) => [elementType({ types }), ...(arity === 2 ? [INT] : [])];
const ofEntry: Parameters = ([map]) => innerTypes(map);

function mismatch({ name }: Call, wanted: DataType, given: DataType): AnalysisException {
  const detail = `The lambda of \`${name}\` must give ${typeSql(wanted)}, and gives ${typeSql(given)}. Add a CAST.`;
  return new AnalysisException("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", detail);
}

/** The body of the second argument, which must be a condition. */
function condition(call: DuckCall, parameters: readonly string[]): string {
  const type = call.types[1];
  if (type.kind !== "boolean" && type.kind !== "void") throw mismatch(call, { kind: "boolean" }, type);
  return duckCast(call.body(1, parameters), type, { kind: "boolean" }, call);
}

/** A DuckDB lambda for the second argument. Spark counts the index from 0. */
function overElements(call: DuckCall, body: (parameters: string[]) => string): string {
  return lambda(call.arity(1), ([item, position]) => body(position ? [item, asInt(`${position} - 1`)] : [item]));
}

/** As Spark does, it stops at the first element that decides. */
function quantifier(operator: "AND" | "OR"): Implementation {
  const [start, decided] = operator === "AND" ? ["TRUE", "FALSE"] : ["FALSE", "TRUE"];
  return {
    coerce: typedCollections,
    lambda: ofElement,
    duck: ([array], call) =>
      foldList(array, start, (result, item) =>
        cases([[`${result} = ${decided}`, decided]], `(${result} ${operator} ${condition(call, [item])})`),
      ),
  };
}

/** Whether two types differ at most in the names of fields. */
function sameShape(a: DataType, b: DataType): boolean {
  const [inA, inB] = [innerTypes(a), innerTypes(b)];
  if (inA.length === 0 || a.kind !== b.kind) return typeSql(a) === typeSql(b);
  return inA.length === inB.length && inA.every((type, index) => sameShape(type, inB[index]));
}

const AGGREGATE: Implementation = {
  coerce: typedCollections,
  lambda: (types, index) => (index === 2 ? [types[1], elementType({ types })] : [types[1]]),
  type: ({ types }) => types[3] ?? types[1],
  duck([array, start, , finish], call) {
    const [, state, merged] = call.types;
    if (!sameShape(state, merged)) throw mismatch(call, state, merged);
    const result = foldList(array, start, (sum, item) => duckCast(call.body(2, [sum, item]), merged, state, call));
    if (finish === undefined) return result;
    return unlessNull([array], `invoke(${lambda(1, (parameters) => call.body(3, parameters))}, ${result})`);
  },
};

const entryParts = (entry: string): string[] => ["key", "value"].map((part) => `struct_extract(${entry}, '${part}')`);

function eachEntry(map: string, call: DuckCall): string {
  return mapList(`map_entries(${map})`, (entry) => call.body(1, entryParts(entry)));
}

const mapOf = ({ types }: Pick<Call, "types">, index = 0): MapType => types[index] as MapType;

const ZIP_MAPS: Implementation = {
  coerce({ givenTypes, types }) {
    const [a, b] = givenTypes as MapType[];
    return a.kind === "map" && b.kind === "map" && sameShape(a.key, b.key) ? types : undefined;
  },
  lambda: (types) => [...innerTypes(types[0]), mapOf({ types }, 1).value],
  type: (call) => mapType(mapOf(call).key, call.types[2]),
  duck: (maps, call) =>
    usingAll(maps.slice(0, 2), ([a, b]) =>
      using(distinct(`(map_keys(${a}) || map_keys(${b}))`, mapOf(call).key), (keys) => {
        const merged = (key: string): string =>
          call.body(2, [key, ...[a, b].map((map) => `map_extract_value(${map}, ${key})`)]);
        return `map(${keys}, ${mapList(keys, merged)})`;
      }),
    ),
};

const IDENTITY = "lambdafunction(namedlambdavariable(), namedlambdavariable())";

export const HIGHER_ORDER_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("transform", "An array with `x -> y` or `(x, index) -> y` applied to each element.", {
    "array, lambda -> array<$1>": {
      coerce: typedCollections,
      lambda: ofElementAndIndex,
      duck: ([array], call) => `list_transform(${array}, ${overElements(call, (values) => call.body(1, values))})`,
    },
  }),
  scalar("filter", "The elements for which `x -> test` or `(x, index) -> test` holds.", {
    "array, lambda -> $0": {
      coerce: typedCollections,
      lambda: ofElementAndIndex,
      duck: ([array], call) => `list_filter(${array}, ${overElements(call, (values) => condition(call, values))})`,
    },
  }),
  scalar("exists", "Whether `x -> test` holds for some element.", { "array, lambda -> boolean": quantifier("OR") }),
  scalar("forall", "Whether `x -> test` holds for every element.", { "array, lambda -> boolean": quantifier("AND") }),
  scalar(
    "aggregate|reduce",
    "A start value merged with each element by `(sum, x) -> sum`, and then perhaps passed to `sum -> y`.",
    { "array, any, lambda, lambda? -> ?": AGGREGATE },
    {
      columnName: ([array, start, merge, finish = IDENTITY], { name }) =>
        `${name}(${array}, ${start}, ${merge}, ${finish})`,
    },
  ),
  scalar("zip_with", "An array of `(x, y) -> z` for the elements that two arrays have at each position.", {
    "array, array, lambda -> ?": {
      coerce: typedCollections,
      lambda: (types) => [elementType({ types }), elementType({ types }, 1)],
      type: ({ types }) => arrayType(types[2]),
      duck: ([a, b], call) => eachPosition([a, b], (items) => call.body(2, items)),
    },
  }),
  scalar("map_filter", "The entries for which `(key, value) -> test` holds.", {
    "map, lambda -> $0": {
      coerce: typedCollections,
      lambda: ofEntry,
      duck: ([map], call) =>
        `map_from_entries(${filterList(`map_entries(${map})`, (entry) => condition(call, entryParts(entry)))})`,
    },
  }),
  scalar("transform_keys", "A map with the keys that `(key, value) -> key` gives.", {
    "map, lambda -> ?": {
      coerce: typedCollections,
      lambda: ofEntry,
      type: (call) => mapType(checkKeyType(call.types[1]), mapOf(call).value),
      duck: ([map], call) => `map(${eachEntry(map, call)}, map_values(${map}))`,
    },
  }),
  scalar("transform_values", "A map with the values that `(key, value) -> value` gives.", {
    "map, lambda -> ?": {
      coerce: typedCollections,
      lambda: ofEntry,
      type: (call) => mapType(mapOf(call).key, call.types[1]),
      duck: ([map], call) => `map(map_keys(${map}), ${eachEntry(map, call)})`,
    },
  }),
  scalar("map_zip_with", "A map of `(key, a, b) -> value` for each key of two maps, whose keys have one type.", {
    "map, map, lambda -> ?": ZIP_MAPS,
  }),
];
