import { afterAll, beforeAll, test } from "vitest";
import { SparkContext } from "#engine/index.js";
import { checkChains, checkEndings } from "../rdd/chains/properties.js";
import { useCluster } from "./support.js";

const cluster = useCluster();
const SLOW = { timeout: 900_000 };

let sc: SparkContext;
beforeAll(() => {
  sc = new SparkContext(cluster.settings);
});
afterAll(() => sc.stop());

test("a random chain gives what plain arrays give, and the same again from the cache", SLOW, () =>
  checkChains(sc, [0, 7, 300], 12),
);

test("every save and action sees each record as it was given", SLOW, () => checkEndings(sc, cluster.directory, 1));
