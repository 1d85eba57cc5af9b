import {
  AnalysisException,
  arrayType,
  duckStruct,
  isNested,
  STRING,
  type StructType,
  structType,
  typeSql,
} from "../../../types/index.js";
import { type Call, type DuckCall, type FunctionDefinition, generator, scalar } from "../../definition.js";
import { asInt, cases, mapList, refused, using, withConstants } from "../pieces.js";
import { asText, isObject, strictJson, withFields } from "./document.js";
import { valueAtPath } from "./path.js";
import { fromJson, parseJsonSchema } from "./read.js";
import { toJson } from "./write.js";

function withDocument(text: string, body: (json: string) => string): string {
  return using(strictJson(text, "control characters"), body);
}

function tupleType({ types }: Call): StructType {
  return structType(types.slice(1).map((_, index) => ({ name: `c${index}`, type: STRING })));
}

function tuple([text, ...keys]: string[], call: DuckCall): string {
  const found = withDocument(text, (json) =>
    withFields(json, (valuesOf) => `[${keys.map((key) => `list_extract(${valuesOf(key)}, -1)`).join(", ")}]`),
  );
  return using(mapList(found, asText), (values) => {
    const cells = keys.map((_, index) => `${values}[${index + 1}]`);
    return `[${duckStruct(tupleType(call), cells)}]`;
  });
}

function write([value]: string[], call: DuckCall): string {
  const [type] = call.types;
  if (isNested(type) || type.kind === "void") return toJson(value, type, call);
  const detail = `\`to_json\` takes a struct, an array or a map, and not ${typeSql(type)}.`;
  throw new AnalysisException("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA", detail);
}

export const JSON_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("get_json_object", "The value at a path such as `$.a[0].b` or `$.a[*].b`. Refuses `.*`, and a second `[*]`.", {
    "exact string, const exact string -> string": withConstants(([text], { constants }) =>
      valueAtPath(text, constants[1] as string),
    ),
  }),
  generator("json_tuple", "One row with the values that a JSON object has for some keys.", {
    "exact string, exact string, exact string... -> ?": {
      coerce: ({ givenTypes }) => (givenTypes.every(({ kind }) => kind === "string") ? givenTypes : undefined),
      type: (call) => arrayType(tupleType(call)),
      duck: tuple,
    },
  }),
  scalar("json_array_length", "The number of elements of a JSON array.", {
    "exact string -> int": ([text]) =>
      withDocument(text, (json) => cases([[`json_type(${json}) = 'ARRAY'`, asInt(`json_array_length(${json})`)]])),
  }),
  scalar("json_object_keys", "The keys of a JSON object.", {
    "exact string -> array<string>": ([text]) =>
      withDocument(text, (json) => cases([[isObject(json), `json_keys(${json})`]])),
  }),
  scalar(
    "from_json",
    "A struct, an array or a map read by a schema such as 'a INT, b ARRAY<STRING>'. " +
      "Refuses options, more than 8 levels, and the types DECIMAL, TINYINT, BINARY and INTERVAL.",
    {
      "exact string, const exact string -> ?": {
        type: ({ constants }) => parseJsonSchema(String(constants[1])),
        duck: ([text], call) => fromJson(text, call.type, call),
      },
      "exact string, exact string, map -> string": refused("with options"),
    },
    { columnName: ([text], { type }) => (type.kind === "map" ? "entries" : `from_json(${text})`) },
  ),
  scalar(
    "to_json",
    "A struct, an array or a map as JSON. Refuses options, and keys that are not strings or integers.",
    {
      "any -> string": write,
      "any, map -> string": refused("with options"),
    },
  ),
];
