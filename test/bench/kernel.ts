// What the kernel itself costs: its launch, and a cell that does nothing much.

import { createRequire } from "node:module";
import { kernelCommand } from "#kernel/cli/kernelspec.js";
import { startKernel } from "../support/kernel.js";
import { here, median, runPeer, SETTINGS } from "./measure.js";
import { checkAgreement, ms, table, times } from "./report.js";

export async function launch() {
  const ours: number[] = [];
  const theirs: number[] = [];
  for (let run = 0; run < 3; run++) {
    const start = performance.now();
    const kernel = await startKernel({ settings: SETTINGS });
    const { text } = await kernel.run("sc.range(0, 100).map((x) => x + 1).sum()");
    ours.push(performance.now() - start);
    await kernel.shutdown();
    const peer = (await runPeer("python3", [here("peers/pyspark_launch.py"), String(Date.now())])).launch;
    theirs.push(peer.ms);
    checkAgreement("launch", { Kindling: Number(text), PySpark: peer.check });
  }
  table([
    {
      "": "Launch to the first result",
      Kindling: ms(median(ours)),
      PySpark: `${ms(median(theirs))} (${times(median(theirs) / median(ours))})`,
    },
  ]);
}

export async function cells() {
  const tslab = createRequire(import.meta.url).resolve("tslab/bin/tslab");
  const kernels = {
    Kindling: kernelCommand("{connection_file}"),
    tslab: [process.execPath, tslab, "kernel", "--config-path", "{connection_file}"],
  };
  const rows = [];
  for (const [name, args] of Object.entries(kernels)) {
    const results = await runPeer("python3", [here("peers/time_cells.py"), ...args]);
    for (const [workload, { check }] of Object.entries(results))
      checkAgreement(workload, { [name]: check, expected: Number(workload) + 1 });
    rows.push({ Kernel: name, "Around cell 10": ms(results[10].ms), "Around cell 300": ms(results[300].ms) });
  }
  table(rows);
}
