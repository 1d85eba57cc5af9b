/** How alike two strings are, in letters or in sound. */
import { NOT_SUPPORTED, raise } from "../../types/index.js";
import { type FunctionDefinition, scalar } from "../definition.js";
import {
  asInt,
  cases,
  characters,
  hasMatch,
  isAscii,
  joinList,
  mapList,
  replaceMatches,
  unlessNull,
  using,
} from "./pieces.js";

/** The ASCII codes from 3 on, since 1 and 2 stand for what only one of two strings has. */
const MOST_SHARED = 125;

/** DuckDB compares bytes. So the characters of other strings first get an ASCII code each. */
function distance(a: string, b: string): string {
  const recoded = using(joinList(`list_intersect(${characters(a)}, ${characters(b)})`), (shared) => {
    const recode = (text: string, unshared: number): string =>
      joinList(
        mapList(
          `list_resize(${characters(text)}, length(${text}))`,
          (letter) => `chr(${asInt(`coalesce(nullif(instr(${shared}, ${letter}), 0) + 2, ${unshared})`)})`,
        ),
      );
    const message = `\`levenshtein\` of strings that share more than ${MOST_SHARED} characters is not supported.`;
    const tooMany = [`length(${shared}) > ${MOST_SHARED}`, raise(NOT_SUPPORTED, message)] as const;
    return cases([tooMany], `levenshtein(${recode(a, 1)}, ${recode(b, 2)})`);
  });
  return asInt(cases([[`NOT ${isAscii(`(${a} || ${b})`)}`, recoded]], `levenshtein(${a}, ${b})`));
}

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** The sound of each letter. A 0 keeps equal sounds apart, and a 7 does not. */
const SOUNDS = "01230127022455012623017202";

function soundex([text]: string[]): string {
  const letters = `upper(${replaceMatches(text, "[^A-Za-z]", "A")})`;
  const sounds = using(
    `translate(${letters}, '${ALPHABET}', '${SOUNDS}')`,
    (all) => `(left(${all}, 1) || replace(substring(${all}, 2), '7', ''))`,
  );
  const once = replaceMatches(sounds, "(1)+|(2)+|(3)+|(4)+|(5)+|(6)+", String.raw`\1\2\3\4\5\6`);
  const code = `upper(left(${text}, 1)) || rpad(replace(substring(${once}, 2), '0', ''), 3, '0')`;
  return cases([[hasMatch(text, "^[A-Za-z]"), code]], text);
}

export const SIMILARITY_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("levenshtein", "The number of edits between two strings, or -1 if that is above a threshold.", {
    "string, string -> int": ([a, b]) => distance(a, b),
    "string, string, int -> int": ([a, b, threshold]) =>
      unlessNull(
        [threshold],
        using(distance(a, b), (edits) => cases([[`${edits} > ${threshold}`, "-1"]], edits)),
      ),
  }),
  scalar("soundex", "The Soundex code of a string that starts with an ASCII letter.", { "string -> string": soundex }),
];
