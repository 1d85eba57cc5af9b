/**
 * Makes DuckDB read and write JSON as Spark's Jackson does. Jackson takes single quotes and ignores what follows the
 * first value, while DuckDB takes a comma before a closing bracket, and NaN. They also write numbers differently.
 */
import { DOUBLE, duckCast, duckString, isMatch, NOT_SUPPORTED, raise, STRING } from "../../../types/index.js";
import {
  cases,
  filterList,
  foldList,
  hasMatch,
  joinList,
  mapList,
  replaceMatches,
  using,
  usingAll,
} from "../pieces.js";

/** Spark's functions allow either line breaks and tabs in a string, or NaN and the infinities as bare words. */
export type Leniency = "control characters" | "non-finite numbers";

const IN_DOUBLE_QUOTES = String.raw`"(?:[^"\\]|\\.)*"`;
const TOKEN = String.raw`(?s)${IN_DOUBLE_QUOTES}|'(?:[^'\\]|\\.)*'|[^"'\[\]{},: \t\n\r]+|[^ \t\n\r]`;
export const NON_FINITE = "NaN|[+-]?Infinity|[+-]INF";
const ASTRAL = String.raw`[\x{10000}-\x{10ffff}]`;
/** The escape for half of a character. DuckDB rejects one that is alone, so a noncharacter takes its place. */
const HALF = String.raw`\\u[dD][89a-fA-F][[:xdigit:]]{2}`;
const FOR_HALF = "\uffff";
/** Any character that no JSON text may hold there. */
const INVALID = "'?'";

function tokens(text: string, pattern: string): string {
  return `regexp_extract_all(${text}, ${duckString(pattern)})`;
}

/** The tokens up to the one that ends the first value. */
function firstValue(all: string): string {
  const step = (token: string): string =>
    `CASE WHEN ${token} IN ('{', '[') THEN 1 WHEN ${token} IN ('}', ']') THEN -1 ELSE 0 END`;
  // The state is the number of tokens taken, and the depth after them.
  const counted = foldList(mapList(all, step), "[0, 0]", (state, change) =>
    cases([[`${state}[1] > 0 AND ${state}[2] <= 0`, state]], `[${state}[1] + 1, ${state}[2] + ${change}]`),
  );
  return `${all}[1:list_extract(${counted}, 1)]`;
}

function strictString(token: string, leniency: Leniency): string {
  const pieces = tokens(
    `${token}[2:-2]`,
    String.raw`(?s)\\u[dD][89abAB]..\\u[dD][c-fC-F]..|${HALF}|\\.|["\x00-\x1f]|[^\\"\x00-\x1f]+`,
  );
  const strict = mapList(pieces, (piece) =>
    cases(
      [
        [`${piece} = '"'`, `'\\"'`],
        [`${piece} = '\\'''`, "''''"],
        [isMatch(piece, HALF), `'${FOR_HALF}'`],
        [`${piece} < ' '`, leniency === "control characters" ? `printf('\\u%04x', ascii(${piece}))` : piece],
      ],
      piece,
    ),
  );
  return `('"' || ${joinList(strict)} || '"')`;
}

function repaired(text: string, leniency: Leniency): string {
  return using(tokens(text, TOKEN), (all) => {
    const strict = mapList(firstValue(all), (token, position) =>
      cases(
        [
          [hasMatch(token, `(?s)^["'].`), strictString(token, leniency)],
          [`${token} = ',' AND ${all}[${position} + 1] IN (']', '}')`, INVALID],
          [
            isMatch(token, NON_FINITE),
            leniency === "non-finite numbers" ? `replace(ltrim(${token}, '+'), 'INF', 'Infinity')` : INVALID,
          ],
          [hasMatch(token, "(?i)nan|inf"), INVALID],
        ],
        token,
      ),
    );
    return using(joinList(strict, "' '"), (json) => cases([[`json_valid(${json})`, json]]));
  });
}

/** The first value of a text as strict JSON, or NULL if Jackson would reject it. */
export function strictJson(text: string, leniency: Leniency): string {
  const suspect = String.raw`,\s*[\]}]|(?:^|[:,\[])\s*-?(?i:nan|inf)`;
  return cases([[`json_valid(${text}) AND NOT ${hasMatch(text, suspect)}`, text]], repaired(text, leniency));
}

export function isObject(json: string): string {
  return `json_type(${json}) = 'OBJECT'`;
}

/** The members of an array, or the values of an object, as JSON. JSON's null is the text `null`. */
export function members(json: string, of: "array" | "object"): string {
  return `CAST(json_extract(${json}, '${of === "array" ? "$[*]" : "$.*"}') AS VARCHAR[])`;
}

/** Lets `body` look up the values, other than null, that an object has for a key. A key may occur more than once. */
export function withFields(json: string, body: (valuesOf: (key: string) => string) => string): string {
  return usingAll([`json_keys(${json})`, members(json, "object")], ([keys, values]) =>
    body((key) => filterList(values, (value, position) => `${keys}[${position}] = ${key} AND ${value} <> 'null'`)),
  );
}

/** A double, which is in quotes if it is not finite. */
export function floatingJson(text: string): string {
  return replaceMatches(text, "^(NaN|-?Infinity)$", '"\\1"');
}

function surrogates(character: string): string {
  const offset = `(ascii(${character}) - 65536)`;
  return `printf('\\u%04X\\u%04X', 55296 + ${offset} // 1024, 56320 + ${offset} % 1024)`;
}

function refuseHalves(json: string): readonly [string, string] {
  const message = "Reading a JSON string that has half of a surrogate pair, as {} does, is not supported.";
  return [`contains(${json}, '${FOR_HALF}')`, raise(NOT_SUPPORTED, message, json)];
}

function javaNumber(token: string): string {
  return floatingJson(duckCast(`CAST(${token} AS DOUBLE)`, DOUBLE, STRING, { timeZone: "UTC" }));
}

/** JSON that DuckDB wrote, as Jackson writes it: with Java's doubles, and escapes for the characters past U+FFFF. */
export function rewritten(json: string): string {
  const change = (text: string, pattern: string, shape: string, replace: (token: string) => string): string =>
    joinList(mapList(tokens(text, pattern), (token) => cases([[hasMatch(token, shape), replace(token)]], token)));
  const withNumbers = change(json, TOKEN, String.raw`^-?(\d+[.eE]|NaN|Inf)`, javaNumber);
  const withEscapes = change(withNumbers, String.raw`${ASTRAL}|[\x00-\x{ffff}]+`, ASTRAL, surrogates);
  const mayDiffer = hasMatch(json, String.raw`\d[eE]|\d{8}[.]|0[.]000|NaN|Inf|${ASTRAL}`);
  return cases([refuseHalves(json), [mayDiffer, withEscapes]], json);
}

/** The characters of a JSON string, and the JSON of any other value. */
export function asText(value: string): string {
  return using(value, (json) => {
    const characters = cases([[`contains(${json}, '\\')`, `json_extract_string(${json}, '$')`]], `${json}[2:-2]`);
    return cases([refuseHalves(json), [`prefix(${json}, '"')`, characters]], rewritten(json));
  });
}
