/** A sample of Spark's answers, so that `npm test` compares with Spark where there is none. */
import { readFileSync, writeFileSync } from "node:fs";
import type { Comparison } from "./compare.js";

const FILE = new URL("recorded.jsonl", import.meta.url);

export type Recorded = Pick<Comparison, "name" | "sql" | "timeZone" | "leeway" | "expected">;

export function readRecorded(): Recorded[] {
  return readFileSync(FILE, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/**
 * Replaces the answers of the functions that were asked. For each it keeps the query with the most distinct rows, and
 * one for each way that it fails as it runs.
 */
export function record(comparisons: readonly Comparison[]) {
  const variety = ({ expected }: Recorded) => new Set(expected.rows?.map((row) => JSON.stringify(row.at(-1)))).size;
  const kept = new Map<string, Recorded>();
  for (const { name, sql, timeZone, leeway, expected, outcome } of comparisons) {
    if (!outcome.startsWith("same") || expected.columns === undefined) continue;
    const entry = { name, sql, timeZone, leeway, expected: { ...expected, message: undefined } };
    // Casts and operators have many overloads, so they keep a query for each type of result.
    const resultKind = /^(cast|\W+)$/.test(name) ? expected.columns[0][1].split(/\W/)[0] : "";
    const key = `${name} ${expected.error ?? resultKind}`;
    const best = kept.get(key);
    if (best === undefined || variety(entry) > variety(best)) kept.set(key, entry);
  }
  const asked = new Set(comparisons.map(({ name }) => name));
  const others = readRecorded().filter(({ name }) => !asked.has(name));
  const lines = [...others, ...kept.values()].map((entry) => JSON.stringify(entry)).sort();
  writeFileSync(FILE, `${lines.join("\n")}\n`);
}
