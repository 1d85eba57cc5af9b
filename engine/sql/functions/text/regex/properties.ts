/** What can be known about a regular expression without running it. */
import { type CharacterSet, onlyCharacter } from "./character-set.js";
import type { RegexNode } from "./parse.js";

export function children(node: RegexNode): readonly RegexNode[] {
  if ("parts" in node) return node.parts;
  return "body" in node ? [node.body] : [];
}

export function descendants(node: RegexNode): RegexNode[] {
  return [node, ...children(node).flatMap(descendants)];
}

export function hasKind(node: RegexNode, ...kinds: RegexNode["kind"][]): boolean {
  return descendants(node).some(({ kind }) => kinds.includes(kind));
}

export function setsOf(node: RegexNode): CharacterSet[] {
  return descendants(node).flatMap((inner) => (inner.kind === "set" ? [inner.set] : []));
}

export function canBeEmpty(node: RegexNode): boolean {
  switch (node.kind) {
    case "set":
      return false;
    case "choice":
      return node.parts.some(canBeEmpty);
    case "repeat":
      return node.min === 0 || canBeEmpty(node.body);
    case "sequence":
    case "group":
      return children(node).every(canBeEmpty);
    default:
      return true;
  }
}

/** Whether it matches only at the start of the text. */
export function isAnchored(node: RegexNode): boolean {
  if (node.kind === "choice") return node.parts.every(isAnchored);
  if (node.kind === "sequence" || node.kind === "group") return children(node).slice(0, 1).some(isAnchored);
  return node.kind === "start";
}

/** The sets that can match the first character of a match that does not begin at the start of the text. */
export function firstSets(node: RegexNode): CharacterSet[] {
  if (node.kind === "set") return [node.set];
  if (isAnchored(node)) return [];
  if (node.kind !== "sequence") return children(node).flatMap(firstSets);
  const firstSolid = node.parts.findIndex((part) => !canBeEmpty(part));
  return (firstSolid < 0 ? node.parts : node.parts.slice(0, firstSolid + 1)).flatMap(firstSets);
}

/** The set that a node ends by taking as many of as it can, as `(a\s+)` does `\s`. */
export function greedyEnd(node: RegexNode | undefined): CharacterSet | undefined {
  if (node?.kind === "sequence" || node?.kind === "group") return greedyEnd(children(node).at(-1));
  const isGreedy = node?.kind === "repeat" && !node.lazy && node.max === Infinity;
  return isGreedy && node.body.kind === "set" ? node.body.set : undefined;
}

/** The text, if the expression matches one text only and has no groups. */
export function literalText(node: RegexNode): string | undefined {
  if (node.kind === "set") return onlyCharacter(node.set);
  if (node.kind !== "sequence") return undefined;
  const parts = node.parts.map(literalText);
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** The product of the counts of nested repetitions, which RE2 limits. */
export function largestCount(node: RegexNode): number {
  const inner = Math.max(1, ...children(node).map(largestCount));
  return node.kind === "repeat" ? inner * Math.max(1, node.max === Infinity ? node.min : node.max) : inner;
}
