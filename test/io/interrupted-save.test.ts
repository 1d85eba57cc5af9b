import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { startKernel } from "../support/kernel.js";
import { folder } from "./support.js";

test("an interrupt that terminates a save among its renames leaves the path as it was", async () => {
  const cwd = folder({ "old/part-00000": "before\n", "old/_SUCCESS": "" });
  const kernel = await startKernel({ cwd, settings: { "spark.master": "local", "kindling.typecheck": "off" } });
  try {
    // The rename that puts the output in place is done, and then never returns.
    await kernel.run(`
      const disk = sc.driver.fileSystem;
      const { rename } = disk;
      const stall = () => {
        disk.rename = (from, to) => {
          rename(from, to);
          if (!from.endsWith("output")) return;
          disk.rename = rename;
          console.log("stalled");
          for (;;);
        };
      };`);
    for (const [path, mode] of [
      ["new", "error"],
      ["old", "overwrite"],
    ]) {
      const stalled = kernel.printed("stalled");
      const cell = kernel.execute(
        `stall(); await sc.parallelize(["after"]).saveAsTextFile("${path}", { mode: "${mode}" })`,
      );
      await stalled;
      await kernel.interrupt();
      expect((await cell).error?.traceback).toMatch(/interrupt/i);
      await expect.poll(() => readdirSync(cwd), { timeout: 30_000 }).toEqual(["old"]);
    }
    const again = await kernel.run(`
      await sc.parallelize(["again"]).saveAsTextFile("new");
      (await sc.textFile("old,new").collect()).join()`);
    expect(again.text).toContain("before,again");
  } finally {
    await kernel.shutdown();
  }
});
