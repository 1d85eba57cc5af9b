import { closest, distance } from "fastest-levenshtein";

/** A sentence that offers the candidate that `typed` may be a slip for, or nothing if none is close. */
export function didYouMean(typed: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return "";
  const nearest = candidates.find((candidate) => candidate.startsWith(typed)) ?? closest(typed, candidates);
  const isClose = nearest.startsWith(typed) || distance(typed, nearest) <= Math.max(2, Math.min(4, typed.length / 3));
  return isClose ? ` Did you mean ${nearest}?` : "";
}
