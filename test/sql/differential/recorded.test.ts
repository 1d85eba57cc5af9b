import { afterAll, beforeAll, expect, test } from "vitest";
import { difference } from "./answer.js";
import { DEFINITIONS, generateCases } from "./generate.js";
import { startKindling } from "./kindling.js";
import { readRecorded } from "./recorded.js";

const recorded = readRecorded();
let kindling: Awaited<ReturnType<typeof startKindling>>;

beforeAll(async () => {
  kindling = await startKindling();
});
afterAll(() => kindling.stop());

test("functions give the answers recorded from Spark", async () => {
  const differences: string[] = [];
  for (const each of recorded) {
    const detail = difference(await kindling.ask(each), each.expected, each.leeway);
    if (detail !== undefined) differences.push(`${each.sql}\n  ${detail}`);
  }
  expect(differences).toEqual([]);
});

// A new function needs a run of test/spark/sql-differential.test.ts with SQL_FUNCTIONS=name and SQL_RECORD=1.
test("every function has a generated query that Spark ran", () => {
  const covered = new Set(recorded.map(({ name }) => name));
  expect(DEFINITIONS.map(({ names }) => names[0]).filter((name) => !covered.has(name))).toEqual([]);
});

test("no two functions have one name", () => {
  const names = DEFINITIONS.flatMap((definition) => definition.names);
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});

test("a seed decides the queries", () => {
  const texts = (seed: number) => generateCases(seed, 50).map((each) => each.sql(each.rows));
  expect(texts(7)).toEqual(texts(7));
  expect(texts(7)).not.toEqual(texts(8));
});
