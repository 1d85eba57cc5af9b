import { describe, test } from "vitest";
import { poolOf, startCluster } from "../embedded/cluster.js";
import { sharedFolder } from "../support/folders.js";
import { checkChains, checkEndings } from "./chains/properties.js";

const SLOW = { timeout: 900_000 };

describe("with the default pool", () => {
  const { sc } = startCluster();
  const folder = sharedFolder();

  test("a random chain gives what plain arrays give, and the same again from the cache", SLOW, () =>
    checkChains(sc, [0, 1, 7, 300], 80),
  );

  test("every save and action sees each record as it was given", SLOW, () => checkEndings(sc, folder, 8));
});

describe("with a pool of 100 KB", () => {
  const { sc } = startCluster({ ...poolOf(100_000), "spark.memory.offHeap.size": "30k" });

  test("a random chain gives what plain arrays give, spilled or not", SLOW, () => checkChains(sc, [4000, 6000], 12));
});
