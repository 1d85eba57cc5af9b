/** The paths of `get_json_object`, such as `$.a[0]['b c']`. */
import { duckNull, duckString, STRING, unsupported } from "../../../types/index.js";
import { cases, hasMatch, joinList, mapList, using } from "../pieces.js";
import { printCharacter } from "../regex/character-set.js";
import { asText, members, rewritten, strictJson, withFields } from "./document.js";

/** A key, an index, or every element of an array. */
type Step = { readonly key: string } | { readonly index: number | "*" };

const STEP = /\.([^.[\s*][^.[]*)|\['([^'?\s*][^'?]*)'\]|\[(\d{1,9}|\*)\]/gy;

/** Undefined for a text that is no path, for which Spark gives NULL. */
function parsePath(path: string): Step[] | undefined {
  const matches = [...path.slice(1).matchAll(STEP)];
  const isWhole = `$${matches.map(([text]) => text).join("")}` === path;
  if (isWhole && path.split("[*]").length <= 2 && !/\]\[\*\]/.test(path)) {
    return matches.map(([, dotted, quoted, index]) =>
      index === undefined ? { key: dotted ?? quoted } : { index: index === "*" ? index : Number(index) },
    );
  }
  if (/[\s*]|\d{10}/.test(path))
    throw unsupported(`The JSON path '${path}'`, "A path may have one `[*]`, after a key.");
  return undefined;
}

function take(json: string, step: Step): string {
  if ("key" in step) return withFields(json, (valuesOf) => valuesOf(duckString(step.key)));
  return members(json, "array") + (step.index === "*" ? "" : `[${step.index + 1}:${step.index + 1}]`);
}

/** The list of the values that the steps lead to from `json`. */
function follow(json: string, steps: readonly Step[]): string {
  return steps.reduce((values, step) => `flatten(${mapList(values, (value) => take(value, step))})`, `[${json}]`);
}

function firstValue(json: string, steps: readonly Step[]): string {
  const general = `list_extract(${follow(json, steps)}, 1)`;
  if (steps.some((step) => "key" in step && /["\\]/.test(step.key))) return general;
  // DuckDB's own paths read the text once, but stop at the first of equal keys, even if its value is null.
  const keys = steps.flatMap((step) => ("key" in step ? [[...step.key].map(printCharacter).join("")] : []));
  const mayRepeat = hasMatch(json, `(?s)${["null", "\\\\", ...keys.map((key) => `"${key}".*"${key}"`)].join("|")}`);
  const path = steps.map((step) => ("key" in step ? `."${step.key}"` : `[${step.index}]`)).join("");
  return `coalesce(nullif(CAST(json_extract(${json}, ${duckString(`$${path}`)}) AS VARCHAR), 'null'), ${cases([[mayRepeat, general]])})`;
}

/** With `[*]`, one value is given as JSON, and several as an array. */
function gathered(values: string): string {
  return cases([
    [`len(${values}) = 1`, `${values}[1]`],
    [`len(${values}) > 1`, `'[' || ${joinList(values, "','")} || ']'`],
  ]);
}

export function valueAtPath(text: string, path: string): string {
  const steps = parsePath(path);
  if (steps === undefined) return duckNull(STRING);
  const document = strictJson(text, "control characters");
  const hasWildcard = steps.some((step) => "index" in step && step.index === "*");
  if (hasWildcard) return using(using(follow(document, steps), gathered), rewritten);
  return asText(using(document, (json) => firstValue(json, steps)));
}
