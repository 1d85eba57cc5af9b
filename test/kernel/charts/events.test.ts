// Histories that a small machine cannot make on demand, fed to a real store as events.

import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { chartBundle } from "#kernel/charts/bundle.js";
import { dagChart, dagText, stageTable } from "#kernel/charts/dag/chart.js";
import { jobsView, lineageView } from "#kernel/charts/dag/flow.js";
import { graphOf } from "#kernel/charts/dag/graph.js";
import { layOut } from "#kernel/charts/dag/layout.js";
import { storageChart } from "#kernel/charts/storage/chart.js";
import { storageTable, storageText } from "#kernel/charts/storage/text.js";
import { storageView } from "#kernel/charts/storage/view.js";
import { sparkUiBundle } from "#kernel/charts/table.js";
import { showProgress } from "#kernel/progress.js";
import { expectChart, labelsOf, rowsOf, savedBytes, tipsOf } from "../../support/charts.js";
import type { Json } from "../../support/kernel.js";
import { Observers } from "../../support/status.js";

const MB = 2 ** 20;
const at = (line: number) => ({ cell: 1, file: "cell-1", line, column: 1 });

class History extends Observers {
  constructor(executors = 2) {
    super();
    this.post({ type: "cellStarted", cell: 1 });
    this.post({ type: "backendStarted", master: "spark://cluster:7077", uiUrl: "http://driver:4040" });
    for (let id = 0; id < executors; id++) {
      this.post({
        type: "executorAdded",
        executor: `${id}`,
        poolBytes: 4096 * MB,
        protectedBytes: MB,
        offHeapBytes: 0,
      });
    }
  }

  post(event: Json) {
    this.bus.post(event as never, Date.now());
  }

  subscribe(listener, types?) {
    return this.bus.subscribe(listener, types);
  }

  rdd(rdd: number, numPartitions: number, parents: object[] = []) {
    const made = { operator: "map", detail: null, site: at(rdd + 1), closureBytes: 0, largestCapture: null };
    this.post({ type: "rddCreated", rdd, parents, ...made });
    this.post({ type: "rddPartitioned", rdd, numPartitions });
    this.post({ type: "rddBound", rdd, variable: `rdd${rdd}` });
  }

  persist(rdd: number) {
    this.persistAt(rdd, "MEMORY_AND_DISK", at(1));
  }

  startJob(job: number) {
    const stage = { id: job, rdds: [0], shuffle: null, parents: [], numTasks: 1, skipped: null };
    this.post({ type: "jobStarted", job, action: "count", site: at(1), rdd: 0, numPartitions: 1 });
    this.post({ type: "stageStarted", job, stage });
  }

  /** Its task reports no metrics. */
  endJob(job: number, outcome = "succeeded") {
    const task = { job, stage: job, partition: 0, attempt: 0, executor: "0", outcome, durationMs: 5, error: null };
    this.post({ type: "taskEnded", ...task, metrics: null, blockReads: [], peakExecutionBytes: null });
    this.post({ type: "jobEnded", job, outcome, resultBytes: 0 });
  }

  async storage() {
    const view = storageView(this.store.storage());
    const chart = await chartBundle(storageChart(view), storageText(view));
    expectChart(chart);
    return { chart, table: storageTable(view) };
  }
}

afterEach(() => void vi.useRealTimers());

test("a figure that the backend does not give is unknown, not zero", async () => {
  const history = new History();
  history.rdd(0, 1);
  history.persist(0);
  history.startJob(0);
  history.post({ type: "blockStored", rdd: 0, partition: 0, executor: "0", memoryBytes: MB, diskBytes: 0 });
  history.post({ type: "blockEvicted", rdd: 0, partition: 0, executor: "0", diskBytes: 0, cause: null });
  history.endJob(0);
  const status = history.store.snapshot();
  const view = jobsView(status, "Cell 1", status.jobs);
  const chart = await chartBundle(dagChart(view), dagText(view));
  expectChart(chart);
  const unknown = { Records: "unknown", Spill: "unknown", GC: "unknown" };
  expect(rowsOf(stageTable(view) as Json)).toMatchObject([{ ...unknown, Tasks: "1", "Shuffle read": "unknown" }]);
  expect(tipsOf(chart).find((tip) => tip.title === "Partition 0")).toMatchObject(unknown);
  expect((await history.storage()).chart["text/plain"]).toContain("1 block (1.0 MB) dropped, cause unknown");
});

test("the Spark UI is linked only at a web address", () => {
  expect(sparkUiBundle({ uiUrl: "http://driver:4040" }, "jobs/")?.["text/html"]).toContain(
    'href="http://driver:4040/jobs/"',
  );
  for (const uiUrl of [null, "javascript:void 0"]) expect(sparkUiBundle({ uiUrl }, "jobs/")).toBeNull();
});

test("every state of a partition is drawn and named", async () => {
  const history = new History();
  history.rdd(0, 6);
  history.persist(0);
  const block = (partition: number) => ({ rdd: 0, partition, executor: partition === 4 ? "1" : "0" });
  for (const partition of [0, 1, 2, 4])
    history.post({ type: "blockStored", ...block(partition), memoryBytes: MB, diskBytes: 0 });
  history.post({ type: "blockEvicted", ...block(1), diskBytes: MB, cause: null });
  history.post({ type: "blockEvicted", ...block(2), diskBytes: 0, cause: null });
  history.post({ type: "blockRefused", ...block(3), bytes: null });
  history.post({ type: "executorLost", executor: "1", reason: "killed", mapOutputs: null });
  const { chart } = await history.storage();
  const states = ["in memory", "on disk", "evicted", "did not fit", "lost", "never computed"];
  expect(tipsOf(chart).map((tip) => tip.title)).toEqual(
    expect.arrayContaining(states.map((state, n) => `Partition ${n}: ${state}`)),
  );
  expect(labelsOf(chart)).toEqual(expect.arrayContaining([...states, "lost: killed"]));
});

test("30 RDDs of 200 partitions in mixed states stay under 300 KB", async () => {
  const history = new History(8);
  for (let rdd = 0; rdd < 30; rdd++) {
    history.rdd(rdd, 200);
    history.persist(rdd);
    for (let partition = 0; partition < 200; partition++) {
      const block = { rdd, partition, executor: `${partition % 8}` };
      history.post({ type: "blockStored", ...block, memoryBytes: MB, diskBytes: 0 });
      if (partition % (10 * rdd + 2) === 0) history.post({ type: "blockEvicted", ...block, diskBytes: 0, cause: null });
    }
  }
  const { chart, table } = await history.storage();
  expect(rowsOf(table)).toHaveLength(30);
  expect(labelsOf(chart)).toContain("100 in memory, 100 evicted (grouped by state)");
  expect(savedBytes([chart, table])).toBeLessThan(300_000);
});

test("in any lineage, nodes lie inside their stages and cover no other", () => {
  const parents = fc.array(fc.record({ back: fc.integer({ min: 1, max: 4 }), wide: fc.boolean() }), {
    minLength: 1,
    maxLength: 2,
  });
  const property = fc.property(fc.array(parents, { maxLength: 70, size: "max" }), (lineage) => {
    const history = new History();
    history.rdd(0, 2);
    let shuffles = 0;
    lineage.forEach((own, index) => {
      history.rdd(
        index + 1,
        2,
        own.map(({ back, wide }) => ({ rdd: Math.max(0, index + 1 - back), shuffle: wide ? shuffles++ : null })),
      );
    });
    const status = history.store.snapshot();
    const view = lineageView(status, status.rdds[lineage.length]);
    const graph = graphOf(view, view.flows[0]);
    const layout = layOut(graph, 750, () => 30);
    const boxes = [...layout.nodes.values()];
    const overlap = (a: Json, b: Json) =>
      a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    expect(boxes.length).toBeLessThanOrEqual(48);
    for (const box of boxes) expect(boxes.filter((other) => overlap(box, other))).toHaveLength(1);
    graph.clusters.forEach(({ nodes }, index) => {
      for (const { id } of nodes) {
        expect(layout.clusters.filter((stage) => overlap(stage, layout.nodes.get(id) as Json))).toEqual([
          layout.clusters[index],
        ]);
      }
    });
  });
  fc.assert(property, { seed: 4, numRuns: 8 });
});

function watch() {
  vi.useFakeTimers();
  const history = new History();
  history.rdd(0, 1);
  const shown: string[] = [];
  const output = {
    display: (bundle: Json) => shown.push(bundle["text/plain"]),
    update: (_id: string, bundle: Json) => shown.push(bundle["text/plain"]),
  };
  return { history, shown, endCell: showProgress(history as never, output as never) };
}

test("jobs under half a second show no progress, however many, and leave no timer", () => {
  const { history, shown, endCell } = watch();
  for (let job = 0; job < 20; job++) {
    history.startJob(job);
    vi.advanceTimersByTime(490);
    history.endJob(job);
  }
  endCell();
  expect(shown).toEqual([]);
  expect(vi.getTimerCount()).toBe(0);
});

test("progress follows a job that outlasts its cell, and no later one", () => {
  const { history, shown, endCell } = watch();
  history.startJob(0);
  endCell();
  history.startJob(1);
  vi.advanceTimersByTime(500);
  expect(shown).toEqual([expect.stringMatching(/^Job 0: rdd0 → count · 500 ms\n.*0\/1 task[^\n]*$/)]);
  history.endJob(0, "cancelled");
  expect(shown.at(-1)).toBe("✗ rdd0 → count cancelled · 0 tasks · 500 ms");
  expect(vi.getTimerCount()).toBe(0);
});
