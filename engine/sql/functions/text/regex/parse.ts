/** Reads a regular expression by the syntax of `java.util.regex.Pattern`, and refuses what RE2 cannot do. */
import { AnalysisException, unsupported } from "../../../types/index.js";
import {
  type CharacterSet,
  complement,
  inBothCases,
  LINE_ENDS,
  POSIX_CLASSES,
  type Range,
  SHORTHANDS,
} from "./character-set.js";

export type RegexNode =
  | { readonly kind: "set"; readonly set: CharacterSet }
  | { readonly kind: "sequence" | "choice"; readonly parts: readonly RegexNode[] }
  | { readonly kind: "group"; readonly index: number; readonly body: RegexNode }
  | { readonly kind: "lookahead" | "negativeLookahead" | "lookbehind"; readonly body: RegexNode }
  | Repeat
  /** `lineEnd` is `$`, which also holds before a line break that ends the text. `end` is `\z`. */
  | { readonly kind: "start" | "end" | "lineEnd" | "boundary" | "notBoundary" };

export interface Repeat {
  readonly kind: "repeat";
  readonly body: RegexNode;
  readonly min: number;
  readonly max: number;
  readonly lazy: boolean;
}

export interface Regex {
  readonly source: string;
  readonly root: RegexNode;
  /** The name of each group, if it has one. Group 0 is the whole match. */
  readonly groups: readonly (string | undefined)[];
}

export function parseRegex(source: string): Regex {
  return new RegexParser(source).parse();
}

export function refuseRegex(source: string, what: string, remedy?: string): AnalysisException {
  return unsupported(`${what}, as in the regular expression '${source}',`, remedy);
}

const ANCHORS = { A: "start", z: "end", Z: "lineEnd", b: "boundary", B: "notBoundary" } as const;
const LOOKS = { "?=": "lookahead", "?!": "negativeLookahead", "?<=": "lookbehind" } as const;
const CONTROLS: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f", a: "\x07", e: "\x1b" };
const CATEGORY = /^(?:Is)?(L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cf])$/;
const SCRIPT = /^Is(Latin|Greek|Cyrillic|Arabic|Hebrew|Han|Hiragana|Katakana|Hangul|Thai|Devanagari)$/;
const QUANTIFIERS: Readonly<Record<string, Range>> = { "*": [0, Infinity], "+": [1, Infinity], "?": [0, 1] };

class RegexParser {
  private rest: string;
  private readonly groups: (string | undefined)[] = [undefined];
  private flags = new Set<string>();

  constructor(private readonly source: string) {
    // Java too turns \Q...\E into escaped characters before it reads anything else.
    this.rest = source.replace(/\\Q(.*?)(?:\\E|$)|\\./gs, (whole, quoted?: string) =>
      quoted === undefined ? whole : quoted.replace(/./gsu, (each) => `\\x{${each.codePointAt(0)?.toString(16)}}`),
    );
  }

  parse(): Regex {
    const root = this.choice();
    if (this.rest !== "") throw this.invalid("a `)` closes no group");
    return { source: this.source, root, groups: this.groups };
  }

  private choice(): RegexNode {
    const parts = [this.sequence()];
    while (this.take(/^\|/)) parts.push(this.sequence());
    return parts.length === 1 ? parts[0] : { kind: "choice", parts };
  }

  private sequence(): RegexNode {
    const parts: RegexNode[] = [];
    while (!/^($|[|)])/.test(this.rest)) {
      const flags = this.take(/^\(\?([a-zA-Z-]*)\)/);
      if (flags) this.setFlags(flags[1]);
      else parts.push(this.repeated(this.atom()));
    }
    return { kind: "sequence", parts };
  }

  private repeated(body: RegexNode): RegexNode {
    const quantifier = this.take(/^(?:([*+?])|\{(\d+)(,(\d*))?\})([?+]?)/);
    if (!quantifier) return body;
    const [, symbol, least, comma, most, mode] = quantifier;
    if (mode === "+") throw this.refuse("A possessive quantifier");
    const [min, max] = QUANTIFIERS[symbol] ?? [Number(least), comma ? Number(most || Infinity) : Number(least)];
    if (min > max) throw this.invalid("a repetition's range is backwards");
    return { kind: "repeat", body, min, max, lazy: mode === "?" };
  }

  private atom(): RegexNode {
    if (this.take(/^\(/)) return this.group();
    if (this.take(/^\[/)) return { kind: "set", set: this.characterClass() };
    if (this.take(/^\./)) return { kind: "set", set: { ranges: complement(this.flags.has("s") ? [] : LINE_ENDS) } };
    if (/^\{\d+,?\d*\}/.test(this.rest)) throw this.refuse("A count that follows no character or group");
    if (/^[*+?{]/.test(this.rest)) throw this.invalid(`\`${this.rest[0]}\` has nothing to repeat`);
    if (/^\\b\{g/.test(this.rest)) throw this.refuse("`\\b{g}`");
    const anchor = this.take(/^(?:[$^]|\\([AzZbB]))/);
    if (!anchor) return { kind: "set", set: this.member() };
    if (anchor[1] !== undefined) return { kind: ANCHORS[anchor[1] as keyof typeof ANCHORS] };
    if (this.flags.has("m")) throw this.refuse("`^` or `$` with the flag m");
    return { kind: anchor[0] === "^" ? "start" : "lineEnd" };
  }

  private group(): RegexNode {
    if (/^\?<!/.test(this.rest)) throw this.refuse("A negative lookbehind");
    if (/^\?>/.test(this.rest)) throw this.refuse("An atomic group");
    const outerFlags = this.flags;
    const [opening, flags, name] = this.take(/^\?(?:<?=|!|([a-zA-Z-]*):|<([a-zA-Z][a-zA-Z\d]*)>)/) ?? [""];
    if (flags !== undefined) this.setFlags(flags);
    if (name !== undefined && this.groups.includes(name)) throw this.invalid(`two groups are named ${name}`);
    const index = opening === "" || name !== undefined ? this.groups.push(name) - 1 : undefined;
    const body = this.choice();
    if (!this.take(/^\)/)) throw this.invalid("a group is not closed");
    this.flags = outerFlags;
    if (index !== undefined) return { kind: "group", index, body };
    return flags !== undefined ? body : { kind: LOOKS[opening as keyof typeof LOOKS], body };
  }

  private setFlags(written: string): void {
    if (!/^[idmsuxUc]*(-[idmsuxUc]*)?$/.test(written)) throw this.invalid(`(?${written}) has an unknown flag`);
    const [on, off = ""] = written.split("-");
    const other = /[^ims]/.exec(on);
    if (other) throw this.refuse(`The flag ${other[0]}`);
    this.flags = new Set([...this.flags, ...on].filter((flag) => !off.includes(flag)));
  }

  private characterClass(): CharacterSet {
    const negated = this.take(/^\^/) !== null;
    const members: CharacterSet[] = [];
    // A `]` that comes first is a member.
    do {
      if (this.rest === "") throw this.invalid("a `[` is not closed");
      if (this.rest.startsWith("&&")) throw this.refuse("An intersection of classes");
      members.push(this.take(/^\[/) ? this.characterClass() : this.member(true));
    } while (!this.take(/^\]/));
    if (members.some((member) => member.negated)) throw this.refuse("A negated class inside a class");
    return {
      negated,
      ranges: members.flatMap((member) => member.ranges),
      categories: members.flatMap((member) => member.categories ?? []),
    };
  }

  /** A character or a named set of them, or inside a class also a range. */
  private member(inClass = false): CharacterSet {
    const shorthand = this.take(/^\\([dwshvDWSHV])/);
    if (shorthand) {
      if (inClass && /^\\v-[^\]]/.test(shorthand[0] + this.rest)) throw this.refuse("A range from `\\v`");
      const letter = shorthand[1];
      return { ranges: SHORTHANDS[letter] ?? complement(SHORTHANDS[letter.toLowerCase()]) };
    }
    const property = this.take(/^\\([pP])(?:\{([^}]*)\}|(\w))/);
    if (property) return this.property(property[1], property[2] ?? property[3]);
    const first = this.character();
    const last = inClass && this.take(/^-(?=[^[\]])/) ? this.character() : first;
    if (last < first) throw this.invalid("a range of characters is backwards");
    return { ranges: this.cased([[first, last]]) };
  }

  private property(sign: string, name: string): CharacterSet {
    const posix = POSIX_CLASSES.get(name);
    if (posix) return { ranges: sign === "p" ? this.cased(posix) : complement(this.cased(posix)) };
    const known = (CATEGORY.exec(name) ?? SCRIPT.exec(name))?.[1];
    if (known === undefined) throw this.refuse(`\`\\${sign}{${name}}\``);
    if (this.flags.has("i") && /^L[ult]$/.test(known)) throw this.refuse(`\`\\${sign}{${name}}\` with the flag i`);
    return { ranges: [], categories: [`\\${sign}{${known}}`] };
  }

  private cased(ranges: readonly Range[]): readonly Range[] {
    return this.flags.has("i") ? inBothCases(ranges) : ranges;
  }

  private character(): number {
    const coded = this.take(/^\\(?:x([\da-fA-F]{2})|x\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|0([0-3]?[0-7]{1,2}))/);
    if (coded) {
      const code = coded[4] ? Number.parseInt(coded[4], 8) : Number.parseInt(coded[1] ?? coded[2] ?? coded[3], 16);
      if (code > 0x10ffff) throw this.invalid("a code point is too large");
      if (code >= 0xd800 && code <= 0xdfff) throw this.refuse("Half of a surrogate pair", "Write `\\x{1F600}`.");
      return code;
    }
    const plain = this.take(/^(?:[^\\]|\\([^a-zA-Z\d]))/u);
    if (plain) return (plain[1] ?? plain[0]).codePointAt(0) as number;
    const letter = this.take(/^\\(.?)/)?.[1] as string;
    if (letter in CONTROLS) return CONTROLS[letter].charCodeAt(0);
    if (/[1-9k]/.test(letter)) throw this.refuse("A backreference");
    if (/[cGNRXv]/.test(letter)) throw this.refuse(`\`\\${letter}\``);
    throw this.invalid(`\`\\${letter}\` means nothing there`);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.rest);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }

  private refuse(what: string, remedy?: string): AnalysisException {
    return refuseRegex(this.source, what, remedy);
  }

  private invalid(reason: string): AnalysisException {
    const detail = `The regular expression '${this.source}' is invalid: ${reason}.`;
    return new AnalysisException("INVALID_PARAMETER_VALUE.PATTERN", detail);
  }
}
