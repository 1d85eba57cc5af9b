import { FileFormatError, listed, quoted } from "./errors.js";

function folded(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** The positions of the names that `wanted` could mean: its exact self, or else any in another case or spacing. */
export function matchesOf(wanted: string, names: readonly string[]): number[] {
  if (names.includes(wanted)) return [names.indexOf(wanted)];
  const key = folded(wanted);
  return names.flatMap((name, index) => (folded(name) === key ? [index] : []));
}

/** The position of each wanted column among a file's own. */
export function locateColumns(path: string, wanted: readonly string[], names: readonly string[], hint = ""): number[] {
  const found = new Map<number, string>();
  for (const name of wanted) {
    const matches = matchesOf(name, names);
    const fail = (problem: string): Error => new FileFormatError(path, null, problem);
    if (matches.length === 0)
      throw fail(`there is no column ${quoted(name)}. Its columns are ${listed(names)}.${hint}`);
    if (matches.length > 1) {
      throw fail(`${quoted(name)} could be any of ${listed(matches.map((at) => names[at]))}. Spell it exactly.`);
    }
    const rival = found.get(matches[0]);
    if (rival !== undefined) throw fail(`${quoted(rival)} and ${quoted(name)} name the same column. Keep one.`);
    found.set(matches[0], name);
  }
  return [...found.keys()];
}
