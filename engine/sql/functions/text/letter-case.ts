/**
 * Upper, lower and title case. DuckDB maps each character to one other. Spark follows Unicode's full rules, by which
 * "ß" becomes "SS" and a sigma that ends a word becomes "ς". Only a string that has such a letter takes the slow way.
 */
import { duckString } from "../../types/index.js";
import { type FunctionDefinition, scalar } from "../definition.js";
import {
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

function lettersBetween(first: number, last: number): string[] {
  return Array.from({ length: last - first + 1 }, (_, offset) => String.fromCodePoint(first + offset));
}

/** The letters whose capital is more than one character. */
const EXPANDING = [lettersBetween(0xdf, 0x587), lettersBetween(0x1e96, 0x1ffc), lettersBetween(0xfb00, 0xfb17)]
  .flat()
  .filter((letter) => letter.toUpperCase().length > 1);

/** The pairs that came with Unicode 16, which DuckDB does not know yet. */
const NEW_CAPITALS = `\ua7dc\ua7cb\u1c89\ua7cc\ua7da${lettersBetween(0x10d50, 0x10d65).join("")}`;
const NEW_SMALL = `\u019b\u0264\u1c8a\ua7cd\ua7db${lettersBetween(0x10d70, 0x10d85).join("")}`;

/** Asking first whether the text is ASCII costs next to nothing. */
function hasOneOf(text: string, letters: string): string {
  return cases([[isAscii(text), "FALSE"]], hasMatch(text, `[${letters}]`));
}

const IOTA_BELOW = "\u0345";

/** JavaScript has no title case, but for these letters it follows from their capitals. */
function expandedTitle(letter: string): string {
  const capitals = letter.toUpperCase();
  if (letter.normalize("NFD").endsWith(IOTA_BELOW)) {
    const title = capitals.slice(0, -1) + IOTA_BELOW;
    return title.normalize().length === 1 ? title.normalize() : title;
  }
  return capitals.replace(/(?<=\p{Lu}).+/u, (rest) => rest.toLowerCase());
}

/** The capital of one character, or what `replacements` has for it if it is one of `letters`. */
function capital(letter: string, letters: string, replacements: readonly string[]): string {
  const table = `string_split(${duckString(replacements.join(" "))}, ' ')`;
  return `coalesce(${table}[instr(${duckString(letters)}, nullif(${letter}, ''))], upper(translate(${letter}, '${NEW_SMALL}', '${NEW_CAPITALS}')))`;
}

function upper(text: string): string {
  const letters = EXPANDING.join("");
  const capitals = EXPANDING.map((letter) => letter.toUpperCase());
  const expanded = joinList(mapList(characters(text), (letter) => capital(letter, letters, capitals)));
  return cases([[hasOneOf(text, letters + NEW_SMALL), expanded]], `upper(${text})`);
}

/** Unicode's Cased and Case_Ignorable, which RE2 knows only by their parts. */
const CASED = String.raw`\p{Lu}\p{Ll}\p{Lt}ªºⅠ-ⅿⒶ-ⓩ🄰-🅉🅐-🅩🅰-🆉${NEW_SMALL}`;
const IGNORABLE = String.raw`\p{Mn}\p{Me}\p{Cf}\p{Lm}\p{Sk}'.:\x{b7}\x{387}\x{55f}\x{5f4}‘’․‧︓﹒﹕＇．：`;
const FINAL_SIGMA = `([${CASED}][${IGNORABLE}]*)Σ([${IGNORABLE}]*(?:[^${CASED}${IGNORABLE}]|$))`;

export function lower(text: string): string {
  const known = `translate(replace(${text}, 'İ', 'i\u0307'), '${NEW_CAPITALS}', '${NEW_SMALL}')`;
  const prepared = replaceMatches(known, FINAL_SIGMA, String.raw`\1ς\2`);
  return cases([[hasOneOf(text, `Σİ${NEW_CAPITALS}`), `lower(${prepared})`]], `lower(${text})`);
}

const DIGRAPHS = [..."ǄǅǆǇǈǉǊǋǌǱǲǳ"];

function title(letter: string): string {
  const titles = [...EXPANDING.map(expandedTitle), ...[..."ǅǅǅǈǈǈǋǋǋǲǲǲ"]];
  const isGeorgian = `${letter} BETWEEN 'ა' AND 'ჿ'`;
  return cases([[isGeorgian, letter]], capital(letter, [...EXPANDING, ...DIGRAPHS].join(""), titles));
}

function initcap([text]: string[]): string {
  const eachWord = (change: (word: string) => string): string =>
    joinList(mapList(`string_split(${text}, ' ')`, change), "' '");
  const ascii = eachWord((word) => `upper(left(${word}, 1)) || lower(substring(${word}, 2))`);
  const general = eachWord((word) =>
    using(`left(${word}, 1)`, (first) => {
      const rest = `substring(${lower(word)}, CASE WHEN ${first} = 'İ' THEN 3 ELSE 2 END)`;
      return `(${title(first)} || ${rest})`;
    }),
  );
  return unlessNull([text], cases([[isAscii(text), ascii]], general));
}

export const LETTER_CASE_FUNCTIONS: readonly FunctionDefinition[] = [
  scalar("upper|ucase", "A string in upper case.", { "string -> string": ([text]) => upper(text) }),
  scalar("lower|lcase", "A string in lower case.", { "string -> string": ([text]) => lower(text) }),
  scalar("initcap", "A string in lower case, with a capital at its start and after each space.", {
    "string -> string": initcap,
  }),
];
