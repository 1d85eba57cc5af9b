/** Reads the patterns of `java.time.format.DateTimeFormatter`, such as `yyyy-MM-dd'T'HH:mm`. */
import { AnalysisException, unsupported } from "../../types/index.js";

/** A run of one letter, such as `MMM`, some text, or a bracket round an optional section. */
export type PatternPart =
  | { readonly kind: "field"; readonly letters: string }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "open" | "close" };

export function refusePattern(pattern: string, what: string, remedy?: string): AnalysisException {
  return unsupported(`${what}, as in the datetime pattern '${pattern}',`, remedy);
}

export function readPattern(pattern: string): PatternPart[] {
  let depth = 0;
  const tokens = pattern.matchAll(/'((?:[^']|'')*)'|([a-zA-Z])\2*|./gsu);
  return Array.from(tokens, ([token, quoted, letter]): PatternPart => {
    if (quoted !== undefined) return { kind: "text", text: quoted === "" ? "'" : quoted.replaceAll("''", "'") };
    if (letter !== undefined) {
      if (!"YWwu".includes(letter)) return { kind: "field", letters: token };
      const detail = `Spark 3 dropped the week-based \`${letter}\` of '${pattern}'. Write \`y\` for the year, or use extract.`;
      throw new AnalysisException("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", detail);
    }
    if (token === "[") depth++;
    if (token === "]") depth--;
    if (depth < 0 || "'#{}".includes(token)) throw refusePattern(pattern, `A stray ${token}`, "Put text in quotes.");
    if (token === "[") return { kind: "open" };
    return token === "]" ? { kind: "close" } : { kind: "text", text: token };
  });
}
