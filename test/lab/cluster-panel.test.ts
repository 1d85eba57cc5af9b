import { expect, onTestFinished, test } from "vitest";
import { runLabCommand, startLab } from "../support/lab.js";
import { QUICK_JVM, startCluster } from "../support/spark.js";

test("on a Spark cluster, the panel shows caches and jobs, and its buttons work", async () => {
  const [cluster, lab] = await Promise.all([startCluster({ workers: 1 }), startLab()]);
  onTestFinished(async () => {
    await lab.stop();
    await cluster.stop();
  });
  const settings = {
    ...cluster.settings,
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
    "kindling.cluster.timeout": "220",
  };
  const words = Object.entries(settings).map(([key, value]) => JSON.stringify(`${key}=${value}`));
  const page = await lab.open("cluster.ipynb", [
    `%config ${words.join(" ")}\nconst numbers = sc.range(0, 1000, 1, 3).cache(); await numbers.count()`,
    "for (;;) try { await numbers.map((n) => { while (n === 999); }).count() } catch {}",
    "[await numbers.sum(), (await sc.getRDDStorageInfo()).length]",
  ]);
  const panel = page.locator("#kindling-panel");
  const section = (name: string) => panel.locator(`[data-section="${name}"]`);
  const output = (index: number) => page.locator(".jp-Cell").nth(index).locator(".jp-OutputArea");
  await page.getByTitle("Kindling: cache and jobs").click();

  await runLabCommand(page, "notebook:run-cell-and-select-next");
  await section("Cache").getByText("3 in memory").waitFor();
  await section("Executors").getByText("executor 0").waitFor();
  const ui = await panel.getByRole("link", { name: "Spark UI" }).getAttribute("href");
  const [{ id }] = await (await fetch(`${ui}/api/v1/applications`)).json();
  const sparkSays = async (path: string) => (await fetch(`${ui}/api/v1/applications/${id}/${path}`)).json();
  expect(await sparkSays("storage/rdd")).toMatchObject([{ numCachedPartitions: 3 }]);

  const looping = runLabCommand(page, "notebook:run-cell-and-select-next");
  await section("Jobs").getByText("2/3 tasks").waitFor();
  await section("Jobs").getByRole("button", { name: "Cancel" }).click();
  await looping;
  await output(1).getByText("cancelled from the side panel").waitFor();
  await expect.poll(() => sparkSays("jobs?status=running"), { timeout: 60_000 }).toEqual([]);

  await panel.getByRole("button", { name: "Unpersist numbers" }).click();
  await expect.poll(() => sparkSays("storage/rdd"), { timeout: 60_000 }).toEqual([]);
  await runLabCommand(page, "notebook:run-cell");
  await output(2).getByText("[ 499500, 0 ]").waitFor();
});
