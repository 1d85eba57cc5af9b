/** Joining, trimming, padding and replacing in strings. `concat` and `reverse` take arrays as well. */
import {
  AnalysisException,
  arrayType,
  BINARY,
  canCastImplicitly,
  commonType,
  type DataType,
  duckString,
  isMatch,
  NOT_SUPPORTED,
  raise,
  STRING,
  typeSql,
} from "../../types/index.js";
import { type Call, type FunctionDefinition, type Overloads, scalar } from "../definition.js";
import { atLeast, cases, characters, isAscii, joinList, mapList, refused, unlessNull } from "./pieces.js";

/** Values are joined as strings, unless all are binary or all are arrays. */
function concatenatedType(types: readonly DataType[]): DataType {
  if (types.length > 0 && types.every(({ kind }) => kind === "binary")) return BINARY;
  if (types.every((type) => canCastImplicitly(type, STRING))) return STRING;
  const common = types.every(({ kind }) => kind === "array") ? commonType(types) : undefined;
  if (common !== undefined) return common;
  const detail = `\`concat\` takes strings, binary values or arrays, and not (${types.map(typeSql).join(", ")}).`;
  const hasOther = types.some((type) => type.kind !== "array" && !canCastImplicitly(type, STRING));
  throw new AnalysisException(`DATATYPE_MISMATCH.${hasOther ? "UNEXPECTED_INPUT_TYPE" : "DATA_DIFF_TYPES"}`, detail);
}

function asStringsOrArrays({ types }: Call): DataType[] | undefined {
  const wanted = types.map((type, index) => (index > 0 && type.kind === "array" ? arrayType(STRING) : STRING));
  return types.every((type, index) => canCastImplicitly(type, wanted[index])) ? wanted : undefined;
}

function elt([index, ...choices]: string[]): string {
  const outside = raise("INVALID_ARRAY_INDEX", `The index {} is out of bounds for ${choices.length} values.`, index);
  const branches = choices.map((choice, position) => [`${index} = ${position + 1}`, choice] as const);
  return cases([...branches, [`${index} IS NOT NULL`, outside]]);
}

/** With two arguments, the characters come first. DuckDB alone would also trim spaces that do not break. */
function trim(name: string, side: string, doc: string): FunctionDefinition {
  return scalar(
    name,
    doc,
    { "string -> string": `${name}($0, ' ')`, "string, string -> string": `${name}($1, $0)` },
    {
      columnName: ([first, text]) => (text === undefined ? `${name}(${first})` : `TRIM(${side} ${first} FROM ${text})`),
    },
  );
}

function pad(name: string): Overloads {
  return {
    "string, int, string = ' ' -> string": ([text, length, filler]) =>
      cases(
        [[`${filler} = ''`, `left(${text}, ${atLeast(0, length)})`]],
        `${name}(${text}, ${length}, nullif(${filler}, ''))`,
      ),
    "exact binary, int, exact binary? -> binary": refused("of binary values"),
  };
}

/** DuckDB's `reverse` keeps an accent after its letter, and Spark's does not. */
function reverse([text]: string[]): string {
  const byCodePoint = joinList(`list_reverse(${characters(text)})`);
  return cases([[`NOT ${isAscii(text)}`, byCodePoint]], `reverse(${text})`);
}

const MASKED_CLASSES = ["\\p{Lu}", "\\p{Ll}", "\\p{Nd}"];

function mask([text, ...replacements]: string[], { constants }: Call): string {
  if (constants.slice(1).some((value) => typeof value === "string" && value.length !== 1)) {
    throw new AnalysisException("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE", "`mask` replaces with single characters.");
  }
  const masked = mapList(characters(text), (letter) => {
    // Spark masks each half of a character that takes two UTF-16 units.
    const other = `repeat(${replacements[3]}, CASE WHEN strlen(${letter}) = 4 THEN 2 ELSE length(${letter}) END)`;
    const byClass = MASKED_CLASSES.map((set, index) => [isMatch(letter, set), replacements[index]] as const);
    return `coalesce(${cases([[`strlen(${letter}) = 4`, other], ...byClass], other)}, ${letter})`;
  });
  return unlessNull([text], joinList(masked));
}

/** To Spark, a NUL among the replacements of `translate` drops the character. */
const NUL_REPLACEMENT = raise(NOT_SUPPORTED, "`translate` to the character NUL is not supported.");

export const EDITING_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("concat", "Strings, binary values or arrays joined, or NULL if one is NULL. Also written `||`.", {
    "any... -> ?": {
      coerce: ({ types }) => types.map(() => concatenatedType(types)),
      type: ({ types }) => types[0] ?? STRING,
      duck: (parts) => (parts.length === 0 ? "''" : `(${parts.join(" || ")})`),
      fold: (values) => (values.every((value) => typeof value === "string") ? values.join("") : undefined),
    },
  }),
  scalar("concat_ws", "Strings and arrays of strings joined by a separator, without the NULLs.", {
    "string, any... -> string": {
      coerce: asStringsOrArrays,
      duck: ([separator, ...parts]) => `concat_ws(${separator}, ${parts.join(", ") || "''"})`,
    },
  }),
  scalar("elt", "The nth of the strings that follow n. Refuses binary values.", {
    "int, string, string... -> string": elt,
    "int, exact binary, exact binary... -> binary": refused("of binary values"),
  }),
  trim("trim", "BOTH", "A string without the spaces, or the given characters, at both ends."),
  trim("ltrim", "LEADING", "A string without the spaces, or the given characters, at its start."),
  trim("rtrim", "TRAILING", "A string without the spaces, or the given characters, at its end."),
  scalar("btrim", "As `trim`, with the characters second.", {
    "string -> string": "trim($0, ' ')",
    "string, string -> string": "trim($0, $1)",
  }),
  scalar("lpad", "A string padded at its start, or cut, to a length. Refuses binary values.", pad("lpad")),
  scalar("rpad", "A string padded at its end, or cut, to a length. Refuses binary values.", pad("rpad")),
  scalar("replace", "A string with every occurrence of a part replaced.", {
    "string, string, string = '' -> string": "replace($0, $1, $2)",
  }),
  scalar("translate", "A string with each of some characters replaced by its counterpart, or dropped.", {
    "string, string, string -> string": `translate($0, $1, ${cases([["contains($2, chr(0))", NUL_REPLACEMENT]], "$2")})`,
  }),
  scalar("repeat", "A string n times over.", { "string, int -> string": "repeat($0, $1)" }),
  scalar("space", "A string of n spaces.", { "int -> string": "repeat(' ', $0)" }),
  scalar("reverse", "A string or an array backwards.", {
    "string -> string": reverse,
    "array -> $0": "list_reverse($0)",
  }),
  scalar(
    "mask",
    "A string with its capitals, small letters, digits and other characters replaced. NULL keeps a kind.",
    {
      "exact string, const string = 'X', const string = 'x', const string = 'n', const string = null -> string": mask,
    },
  ),
  scalar(
    "quote",
    "A string in single quotes, with a backslash before each quote in it.",
    { "string -> string": ([text]) => `('''' || replace(${text}, '''', ${duckString("\\'")}) || '''')` },
    { since: "4.1" },
  ),
];
