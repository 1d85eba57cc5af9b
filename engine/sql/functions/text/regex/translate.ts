/**
 * Turns a Java regular expression into one for RE2, which DuckDB uses. Both prefer the same match, but RE2 cannot
 * look around without consuming. So a lookbehind at the start, a lookahead at the end, and the line break that `$` may
 * stand before are consumed, and are left out of group 0. What else could differ is refused.
 */
import { duckString, NOT_SUPPORTED, raise } from "../../../types/index.js";
import { cases, hasMatch, isAscii } from "../pieces.js";
import { isAsciiSet, LINE_ENDS, printSet, setHas } from "./character-set.js";
import { type Regex, type RegexNode, type Repeat, refuseRegex } from "./parse.js";
import {
  canBeEmpty,
  children,
  descendants,
  firstSets,
  greedyEnd,
  hasKind,
  isAnchored,
  largestCount,
  setsOf,
} from "./properties.js";

export interface RegexUse {
  /** Whether the caller asks if there is a match, for the first, or for each in turn. */
  readonly finds: "any" | "first" | "all";
  /** The groups that the caller reads. */
  readonly groups?: readonly number[];
  /** Set where a match of nothing has no effect, as when matches are deleted. */
  readonly ignoresEmpty?: boolean;
  /** Set to capture each line break that a `$` consumes. */
  readonly capturesLineEnds?: boolean;
}

export interface Translation {
  /** A DuckDB string literal. */
  readonly pattern: string;
  /** RE2's number for each group that the caller reads. */
  readonly groups: ReadonlyMap<number, number>;
  /** RE2's numbers for the groups that hold what `$` consumed. */
  readonly lineEnds: readonly number[];
}

const RE2_LARGEST_COUNT = 1000;
/** DuckDB names groups by one digit. */
const MOST_GROUPS = 9;
const LINE_BREAK = `\\r\\n|${printSet({ ranges: LINE_ENDS })}`;
const USE_END = "Write `\\z` for the very end of the text.";

/** The DuckDB text that `apply` makes of the translated expression, for searching `text`. */
export function withRegex(regex: Regex, use: RegexUse, text: string, apply: (found: Translation) => string): string {
  checkRepetitions(regex, use);
  const root = markWholeMatch(regex, use);
  checkLineEnds(regex, root, use);
  const translated = (lineBreak: string): string => apply(new PatternPrinter(regex, use, lineBreak).translate(root));
  // `$` does not hold between the two characters of a last "\r\n".
  const splitsBreak = hasKind(root, "lineEnd") && setsOf(root).some((set) => setHas(set, "\r"));
  const result = splitsBreak
    ? cases([[`suffix(${text}, chr(13) || chr(10))`, translated("\\r\\n")]], translated(LINE_BREAK))
    : translated(LINE_BREAK);
  return hasKind(root, "boundary", "notBoundary") ? guardBoundaries(regex, root, text, result) : result;
}

function checkRepetitions({ source, root }: Regex, use: RegexUse): void {
  if (largestCount(root) > RE2_LARGEST_COUNT) throw refuseRegex(source, `A count above ${RE2_LARGEST_COUNT}`);
  if (use.finds === "any") return;
  const loopsOnNothing = (node: RegexNode): boolean => node.kind === "repeat" && node.max > 1 && canBeEmpty(node.body);
  if (descendants(root).some(loopsOnNothing)) throw refuseRegex(source, "Repeating a group that can match nothing");
  if (use.finds === "all" && canBeEmpty(root) && !isAnchored(root) && !use.ignoresEmpty) {
    throw refuseRegex(source, "Finding all matches of a pattern that can match nothing", "Write `+` for `*`.");
  }
}

/** Puts group 0 round all but what is only looked at. */
function markWholeMatch({ source, root }: Regex, use: RegexUse): RegexNode {
  const parts = root.kind === "sequence" ? [...root.parts] : [root];
  const mayLook = use.finds !== "all";
  const [first, last] = [parts[0], parts.at(-1)];
  const before = mayLook && first?.kind === "lookbehind" && hasOneLength(first.body) ? children(first) : [];
  const ahead = mayLook && last?.kind === "lookahead" ? children(last) : [];
  const after = last?.kind === "lineEnd" ? [last] : ahead;
  const body: RegexNode = { kind: "sequence", parts: parts.slice(before.length, parts.length - after.length) };
  const marked: RegexNode = { kind: "sequence", parts: [...before, { kind: "group", index: 0, body }, ...after] };
  if (hasKind(marked, "negativeLookahead")) {
    throw refuseRegex(source, "A negative lookahead in this place", "`rlike` takes one straight after `^`.");
  }
  if (!hasKind(marked, "lookahead", "lookbehind")) return marked;
  const remedy = "A search for the first match may start with a lookbehind of one length, and end with a lookahead.";
  throw refuseRegex(source, "A lookahead or a lookbehind in this place", remedy);
}

function hasOneLength(node: RegexNode): boolean {
  return descendants(node).every(
    (inner) => inner.kind !== "choice" && (inner.kind !== "repeat" || inner.min === inner.max),
  );
}

/** A `$` may consume the last line break only if nothing would have read that break afterwards. */
function checkLineEnds({ source }: Regex, root: RegexNode, use: RegexUse): void {
  const startsWith = (character: string): boolean => firstSets(root).some((set) => setHas(set, character));
  const rereadBreaks =
    use.finds === "all" && hasKind(root, "lineEnd") ? [..."\n\r\x85\u2028\u2029"].filter(startsWith) : [];
  const visit = (node: RegexNode, isLast: boolean, previous?: RegexNode): void => {
    if (node.kind === "lineEnd") {
      if (!isLast) throw refuseRegex(source, "`$` before the end of the pattern", USE_END);
      const greedy = greedyEnd(previous);
      if (rereadBreaks.every((character) => greedy !== undefined && setHas(greedy, character))) return;
      throw refuseRegex(source, "`$` in a pattern that can start with a line break", USE_END);
    }
    const isRead = node.kind === "group" && use.groups?.includes(node.index);
    if (isRead && hasKind(node, "lineEnd")) throw refuseRegex(source, "`$` inside the group that is read", USE_END);
    const inner = children(node);
    for (const [index, child] of inner.entries()) {
      if (node.kind === "sequence") visit(child, isLast && index === inner.length - 1, inner[index - 1]);
      else visit(child, isLast && (node.kind !== "repeat" || node.max <= 1));
    }
  };
  visit(root, true);
}

/** Letters, digits and accents outside ASCII. */
const OTHER_LETTER = String.raw`[^\x00-\x7f\p{P}\p{S}\p{Z}\p{Cc}\p{Cf}]`;

/** To `\b`, "é" is part of a word on Java 17 but not on Java 21. A text for which that could matter fails the query. */
function guardBoundaries(regex: Regex, root: RegexNode, text: string, result: string): string {
  const loose = new PatternPrinter(regex, { finds: "any" }, LINE_BREAK, false).print(root);
  const mayMatter = setsOf(root).every(isAsciiSet)
    ? hasMatch(text, `${OTHER_LETTER}${loose}|${loose}${OTHER_LETTER}`)
    : `${hasMatch(text, OTHER_LETTER)} AND ${hasMatch(text, loose)}`;
  const message =
    "`\\b` beside a letter outside ASCII, as in '{}', is not supported: Spark's answer depends on its Java. " +
    "Write `(^|\\P{L})` and `(\\P{L}|$)` round the word.";
  return cases([[`NOT ${isAscii(text)} AND ${mayMatter}`, raise(NOT_SUPPORTED, message, text)]], result);
}

/** Prints RE2's syntax, in which only the groups that are read capture. */
class PatternPrinter {
  private readonly groups = new Map<number, number>();
  private readonly lineEnds: number[] = [];
  private captures = 0;

  constructor(
    private readonly regex: Regex,
    private readonly use: RegexUse,
    private readonly lineBreak: string,
    private readonly keepsBoundaries = true,
  ) {}

  translate(root: RegexNode): Translation {
    const pattern = duckString(this.print(root));
    if (this.captures > MOST_GROUPS) throw refuseRegex(this.regex.source, `Reading more than ${MOST_GROUPS} groups`);
    return { pattern, groups: this.groups, lineEnds: this.lineEnds };
  }

  print(node: RegexNode): string {
    switch (node.kind) {
      case "set":
        return printSet(node.set);
      case "sequence":
        return node.parts.map((part) => this.print(part)).join("");
      case "choice":
        return `(?:${node.parts.map((part) => this.print(part)).join("|")})`;
      case "group":
        if (!this.use.groups?.includes(node.index)) return this.print(node.body);
        this.groups.set(node.index, ++this.captures);
        return `(${this.print(node.body)})`;
      case "repeat":
        return this.repeat(node);
      case "start":
        return "^";
      case "end":
        return "$";
      case "lineEnd":
        if (!this.use.capturesLineEnds) return `(?:${this.lineBreak})?$`;
        this.lineEnds.push(++this.captures);
        return `(${this.lineBreak})?$`;
      default:
        if (!this.keepsBoundaries) return "";
        return node.kind === "boundary" ? "\\b" : "\\B";
    }
  }

  private repeat({ body, min, max, lazy }: Repeat): string {
    return `(?:${this.print(body)}){${min},${max === Infinity ? "" : max}}${lazy ? "?" : ""}`;
  }
}
