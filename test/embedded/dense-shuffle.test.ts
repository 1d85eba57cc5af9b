// Shuffles between so many partitions that maps write bundles, and reducers read ahead.

import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../values/arbitraries.js";
import { corrupt, range, startCluster } from "./cluster.js";

const { sc, files, observe } = startCluster();

const [MAPS, REDUCERS] = [128, 130];

/** A map with a record for each reducer writes bundles. One with few records, or with a large one, does not. */
function pairsOf(map: number, kinds: string[]) {
  const kind = kinds[map % kinds.length];
  const count = { none: 0, sparse: 3, dense: 150, large: 150 }[kind];
  return Array.from({ length: count }, (_, i) => [
    (map + 47 * i) % REDUCERS,
    kind === "large" && i === 70 ? "x".repeat(40_000) : i % 50 === 0 ? { map, at: new Date(i) } : map * 1000 + i,
  ]);
}

const shuffleOf = (kinds: string[]) =>
  sc
    .parallelize(range(MAPS), MAPS)
    .flatMap((map) => pairsOf(map, kinds))
    .partitionBy(REDUCERS);

function expectedOf(kinds: string[]) {
  const pairs = range(MAPS).flatMap((map) => pairsOf(map, kinds));
  return pairs.sort(([a], [b]) => a - b);
}

test("each reducer gets its records by map and in the order written, whichever maps wrote bundles", async () => {
  const kinds = fc.array(fc.constantFrom("none", "sparse", "dense", "large"), { minLength: 2, maxLength: 6 });
  const property = fc.asyncProperty(kinds, async (kinds) => {
    expect(await shuffleOf(kinds).collect()).toEqual(expectedOf(kinds));
  });
  await fc.assert(property, { ...seeded(3), examples: [[["dense", "dense", "sparse", "dense", "large", "none"]]] });
});

test("bundles take fewer bytes than a batch for each reducer, and damaged ones are written again", async () => {
  const before = new Set(files("shuffle"));
  const shuffled = sc
    .range(0, MAPS * REDUCERS, 1, MAPS)
    .map((n) => [n % REDUCERS, n])
    .partitionBy(REDUCERS);
  const { of } = await observe(() => shuffled.first());
  const written = of("taskEnded").reduce((bytes, { metrics }) => bytes + metrics.shuffleWriteBytes, 0);
  expect(written / (MAPS * REDUCERS)).toBeLessThan(20);
  const made = files("shuffle").filter((path) => !before.has(path));
  expect(made).toHaveLength(MAPS);
  for (const path of made.slice(0, 2)) corrupt(path);
  const all = range(MAPS * REDUCERS).map((n) => [n % REDUCERS, n]);
  expect(await shuffled.collect()).toEqual(all.sort(([a], [b]) => a - b));
});
