/** LIKE and ILIKE. Spark escapes with a backslash unless told otherwise, and DuckDB has no escape unless told. */
import { AnalysisException, duckString, ParseException, raise, unsupported } from "../../types/index.js";
import { type Call, type FunctionDefinition, type FunctionOptions, scalar } from "../definition.js";
import { lower } from "./letter-case.js";
import { cases, isAscii, using, withConstants } from "./pieces.js";

function escapeCharacter({ constants }: Call): string {
  const character = (constants[2] ?? "\\") as string;
  if (character.length !== 1) throw new ParseException("INVALID_ESC", "The ESCAPE of LIKE must be one character.");
  if (!/^[ -~]$/.test(character) || "%_".includes(character)) throw unsupported(`ESCAPE '${character}'`);
  return character;
}

/** Regular expressions for a pattern that escapes only wildcards and escapes, and for one that then ends too soon. */
function shapes(character: string): { valid: string; unfinished: string } {
  const mark = `\\x${character.charCodeAt(0).toString(16)}`;
  const parts = `(?:[^${mark}]|${mark}[%_${mark}])*`;
  return { valid: `^${parts}$`, unfinished: `^${parts}${mark}$` };
}

const PROBLEMS = {
  unfinished: ["INVALID_FORMAT.ESC_AT_THE_END", "The pattern {} ends with its escape character."],
  misplaced: ["INVALID_FORMAT.ESC_IN_THE_MIDDLE", "The pattern {} escapes something other than % and _."],
} as const;

/** A plain LIKE becomes a search for a prefix or a part in DuckDB, and is pushed down to the files. */
function likeConstant(text: string, pattern: string, character: string, operator = "LIKE"): string {
  if (!pattern.includes(character)) return `(${text} ${operator} ${duckString(pattern)})`;
  const { valid, unfinished } = shapes(character);
  if (new RegExp(valid).test(pattern))
    return `(${text} ${operator} ${duckString(pattern)} ESCAPE ${duckString(character)})`;
  const [errorClass, message] = PROBLEMS[new RegExp(unfinished).test(pattern) ? "unfinished" : "misplaced"];
  throw new AnalysisException(errorClass, message.split("{}").join(`'${pattern}'`));
}

function likeComputed(text: string, pattern: string, character: string): string {
  const { valid, unfinished } = shapes(character);
  const checked = cases(
    [
      [`${text} IS NULL OR ${pattern} IS NULL`, "NULL"],
      [`regexp_matches(${pattern}, '${valid}')`, pattern],
      [`regexp_matches(${pattern}, '${unfinished}')`, raise(...PROBLEMS.unfinished, pattern)],
    ],
    raise(...PROBLEMS.misplaced, pattern),
  );
  return `(${text} LIKE ${checked} ESCAPE ${duckString(character)})`;
}

function define(name: "like" | "ilike", doc: string, columnName: FunctionOptions["columnName"]): FunctionDefinition {
  const fold = name === "ilike" ? lower : (text: string): string => text;
  const duck = withConstants(([text, pattern], call) => {
    const character = escapeCharacter(call);
    const constant = call.constants[1] as string | undefined;
    if (constant !== undefined && name === "like") return likeConstant(text, constant, character);
    if (constant !== undefined) {
      const lowered = constant.toLowerCase();
      const quick = likeConstant(text, lowered, character, "ILIKE");
      return cases([[isAscii(text), quick]], likeConstant(lower(text), lowered, character));
    }
    return using(fold(text), (folded) => using(fold(pattern), (wanted) => likeComputed(folded, wanted, character)));
  });
  const spark = ([text, pattern, character]: string[]): string =>
    `(${text} ${name.toUpperCase()} ${pattern}${character === undefined ? "" : ` ESCAPE ${character}`})`;
  return scalar(name, doc, { "string, string, const string? -> boolean": duck }, { columnName, spark });
}

export const LIKE_FUNCTIONS: readonly FunctionDefinition[] = [
  define(
    "like",
    "Whether a string fits a pattern with `%` and `_`. Refuses an ESCAPE that is one of those or not ASCII.",
    ([text, pattern, character = "\\"]) =>
      `${text} LIKE ${pattern}${character === "\\" ? "" : ` ESCAPE '${character}'`}`,
  ),
  define("ilike", "As `like`, in any letter case.", ([text, pattern]) => `ilike(${text}, ${pattern})`),
];
