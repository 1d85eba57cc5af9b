import { test } from "vitest";
import { checkFlights } from "../notebooks/flights.js";
import { runNotebook } from "../notebooks/support.js";
import { useCluster } from "./support.js";

const cluster = useCluster();

test("flights.ipynb finds the same bad days on Spark SQL", async () => {
  await checkFlights(await runNotebook("flights", cluster.settings));
});
