import { describe, expect, test } from "vitest";
import { conformanceTests } from "../conformance/suite.js";
import { checkFlights } from "../notebooks/flights.js";
import { about, runNotebook } from "../notebooks/support.js";
import { useCluster } from "./support.js";

const cluster = useCluster();

describe("conformance on Apache Spark", () => conformanceTests(() => ({ settings: cluster.settings })));

test("the KMeans notebook gives the embedded backend's results", { timeout: 600_000 }, async () => {
  const embedded = await runNotebook("kmeans");
  const spark = await runNotebook("kmeans", cluster.settings);
  expect(await spark.value("sc.status().backend!.master")).toBe(cluster.master);

  expect(spark.cells.load.text).toBe(embedded.cells.load.text);
  for (const exact of ["runs.map((run) => run.rowsParsed)", "squares"]) {
    expect(await spark.value(exact)).toEqual(await embedded.value(exact));
  }
  for (const centers of ["centers.flat()", "again.flat()", "model.clusterCenters.flat()"]) {
    expect(await spark.value(centers)).toEqual((await embedded.value(centers)).map(about));
  }
  expect(spark.shown("dag")).toContain("points");
  expect(spark.shown("explain")).toContain("uncached");
  expect(spark.shown("storage")).toContain("points");
});

test("flights.ipynb finds the same bad days on Spark SQL", async () => {
  await checkFlights(await runNotebook("flights", cluster.settings));
});
