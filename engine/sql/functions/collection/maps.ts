/** Taking maps apart and putting them together. DuckDB, like Spark, fails for a key that is NULL or repeated. */
import {
  arrayType,
  commonType,
  type DataType,
  duckField,
  duckLiteral,
  INT,
  type MapType,
  mapType,
  raise,
  type StructType,
  structType,
} from "../../types/index.js";
import {
  type Call,
  type DuckCall,
  type FunctionDefinition,
  type Implementation,
  type Overloads,
  scalar,
} from "../definition.js";
import { cases, mapList, unlessNull } from "../text/pieces.js";
import { elementType, hasNull, isIndex, typedCollections, ZERO_INDEX } from "./arrays.js";
import { checkKeyType } from "./constructors.js";

/** A key is widened with the map's keys, but no string is read as a number, nor a number as a string. */
const withKey: Implementation["coerce"] = ({ givenTypes: [map, key] }) => {
  if (map.kind !== "map") return undefined;
  const { key: stored, value } = map;
  const common = commonType([stored, key]);
  const isMixed = (stored.kind === "string") !== (key.kind === "string") && ![stored.kind, key.kind].includes("void");
  return common === undefined || isMixed ? undefined : [mapType(common, value), common];
};

function elementAt(orNull: boolean): Overloads {
  return {
    "array<T>, int -> T": {
      coerce: ({ givenTypes: [array, index] }) =>
        array.kind === "array" && index.kind !== "void" && isIndex(index) ? [array, INT] : undefined,
      duck([array, index]) {
        const message = "The index {} is out of bounds for {} elements. `try_element_at` gives NULL instead.";
        const outside = orNull ? "NULL" : raise("INVALID_ARRAY_INDEX_IN_ELEMENT_AT", message, index, `len(${array})`);
        const checks = [
          [`${array} IS NULL`, "NULL"],
          [`abs(CAST(${index} AS BIGINT)) > len(${array})`, outside],
          [`${index} = 0`, ZERO_INDEX],
        ] as const;
        return cases(checks, `list_extract(${array}, ${index})`);
      },
    },
    "map, any -> ?": {
      coerce: withKey,
      type: ({ types }) => (types[0] as MapType).value,
      duck: "map_extract_value($0, $1)",
    },
  };
}

function entryType({ types }: Call): DataType {
  const { key, value } = types[0] as MapType;
  return structType([
    { name: "key", type: key },
    { name: "value", type: value },
  ]);
}

function fromArrays([keys, values]: string[]): string {
  const message = "A map needs as many values as keys, and has {} keys and {} values.";
  const unequal = raise("UNEQUAL_MAP_ARRAYS", message, `len(${keys})`, `len(${values})`);
  return `map(${keys}, ${cases([[`len(${keys}) <> len(${values})`, unequal]], values)})`;
}

const FROM_ENTRIES: Implementation = {
  coerce(call) {
    const entry = elementType(call);
    return entry.kind === "struct" && entry.fields.length === 2 ? call.types : undefined;
  },
  type(call) {
    const [key, value] = (elementType(call) as StructType).fields;
    return mapType(checkKeyType(key.type), value.type);
  },
  duck([entries], call) {
    const complete = cases([[`NOT ${hasNull(entries)}`, entries]]);
    const column = (index: number): string =>
      mapList(complete, (entry) => duckField(entry, elementType(call) as StructType, index));
    return `map(${column(0)}, ${column(1)})`;
  },
};

function concatenate(maps: string[], { type }: DuckCall): string {
  if (maps.length === 0) return duckLiteral({ type, value: [] });
  return `map_from_entries(${maps.map((map) => `map_entries(${map})`).join(" || ")})`;
}

export const MAP_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar(
    "element_at",
    "An array's element at a position from 1, or from the end at -1, or a map's value.",
    elementAt(false),
  ),
  scalar("try_element_at", "As `element_at`, with NULL for a position outside the array.", elementAt(true)),
  scalar("map_keys", "The keys of a map.", { "map<K,V> -> array<K>": "map_keys($0)" }),
  scalar("map_values", "The values of a map.", { "map<K,V> -> array<V>": "map_values($0)" }),
  scalar("map_entries", "The keys and values of a map, as structs.", {
    "map -> ?": { type: (call) => arrayType(entryType(call)), duck: "map_entries($0)" },
  }),
  scalar("map_contains_key", "Whether a map has a key.", {
    "map, any -> boolean": {
      coerce: (call) => (call.givenTypes[1].kind === "void" ? undefined : withKey?.(call)),
      duck: unlessNull(["$1"], "map_contains($0, $1)"),
    },
  }),
  scalar("map_from_arrays", "A map of an array of keys and an array of values.", {
    "array, array -> ?": {
      type: (call) => mapType(checkKeyType(elementType(call)), elementType(call, 1)),
      duck: fromArrays,
    },
  }),
  scalar("map_from_entries", "A map of an array of structs, each with a key and a value.", {
    "array -> ?": FROM_ENTRIES,
  }),
  scalar("map_concat", "The entries of some maps in one. A key that two of them have fails the query.", {
    "map<K,V>, map<K,V>... -> map<K,V>": { coerce: typedCollections, duck: concatenate },
    "-> map<string,string>": concatenate,
  }),
];
