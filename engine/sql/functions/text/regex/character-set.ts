/** The sets of characters that a Java regular expression can name, written so that RE2 means the same by them. */

export type Range = readonly [first: number, last: number];

export interface CharacterSet {
  readonly ranges: readonly Range[];
  /** Unicode categories, such as `\p{L}` or `\P{Nd}`. */
  readonly categories?: readonly string[];
  readonly negated?: boolean;
}

const LAST_CODE_POINT = 0x10ffff;

/** Reads ranges from pairs of characters: "az09" is `[a-z0-9]`. */
function ranges(pairs: string): Range[] {
  return Array.from({ length: pairs.length / 2 }, (_, index) => [
    pairs.charCodeAt(2 * index),
    pairs.charCodeAt(2 * index + 1),
  ]);
}

export const LINE_ENDS = ranges("\n\n\r\r\x85\x85\u2028\u2029");

/** What `\d` and its like stand for. The capital letter stands for all other characters. */
export const SHORTHANDS: Readonly<Record<string, Range[]>> = {
  d: ranges("09"),
  w: ranges("09AZ__az"),
  s: ranges("\t\r  "),
  h: ranges("\t\t  \xa0\xa0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"),
  v: ranges("\n\r\x85\x85\u2028\u2029"),
};

export const POSIX_CLASSES: ReadonlyMap<string, Range[]> = new Map(
  Object.entries({
    Lower: "az",
    Upper: "AZ",
    ASCII: "\0\x7f",
    Alpha: "AZaz",
    Digit: "09",
    Alnum: "09AZaz",
    Punct: "!/:@[`{~",
    Graph: "!~",
    Print: " ~",
    Blank: "\t\t  ",
    Cntrl: "\0\x1f\x7f\x7f",
    XDigit: "09AFaf",
    Space: "\t\r  ",
  }).map(([name, pairs]) => [name, ranges(pairs)]),
);

export function complement(included: readonly Range[]): Range[] {
  const gaps: Range[] = [];
  let next = 0;
  for (const [first, last] of included.toSorted((a, b) => a[0] - b[0])) {
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  return next > LAST_CODE_POINT ? gaps : [...gaps, [next, LAST_CODE_POINT]];
}

/** Java's `(?i)` joins the cases of ASCII letters only, where RE2's would join those of all letters. */
export function inBothCases(included: readonly Range[]): Range[] {
  const [capitals, small] = ranges("AZaz");
  const counterparts = (from: Range, to: Range): Range[] =>
    included
      .map(([first, last]): Range => [Math.max(first, from[0]), Math.min(last, from[1])])
      .filter(([first, last]) => first <= last)
      .map(([first, last]) => [first - from[0] + to[0], last - from[0] + to[0]]);
  return [...included, ...counterparts(capitals, small), ...counterparts(small, capitals)];
}

/** The one character of a set that has only one. */
export function onlyCharacter({
  ranges: [range, ...others],
  categories = [],
  negated,
}: CharacterSet): string | undefined {
  const isSingle = !negated && categories.length === 0 && others.length === 0 && range[0] === range[1];
  return isSingle ? String.fromCodePoint(range[0]) : undefined;
}

export function printCharacter(character: string): string {
  return /^[\w ]$/.test(character) ? character : `\\x{${character.codePointAt(0)?.toString(16)}}`;
}

function printClass({ ranges: included, categories = [], negated }: CharacterSet): string {
  const print = (code: number): string => printCharacter(String.fromCodePoint(code));
  const parts = included.map(([first, last]) => (first === last ? print(first) : `${print(first)}-${print(last)}`));
  return `[${negated ? "^" : ""}${parts.join("")}${categories.join("")}]`;
}

export function printSet(set: CharacterSet): string {
  const character = onlyCharacter(set);
  return character === undefined ? printClass(set) : printCharacter(character);
}

export function setHas(set: CharacterSet, character: string): boolean {
  // JavaScript spells code points and scripts in its own way.
  const spelled = printClass(set)
    .replaceAll("\\x{", "\\u{")
    .replace(/\{(?=[A-Z][a-z]{2})/g, "{Script=");
  return new RegExp(spelled, "u").test(character);
}

export function isAsciiSet({ ranges: included, categories = [], negated }: CharacterSet): boolean {
  return !negated && categories.length === 0 && included.every(([, last]) => last < 0x80);
}
