import fc from "fast-check";
import { expect, test } from "vitest";
import { MemoryShare } from "#engine/backends/duckdb/memory-share.js";
import { Conf } from "#engine/conf/conf.js";
import { defaultExecutorMemory, defaultExecutors, MIB } from "#engine/conf/sizing.js";
import { containerLimits } from "#engine/util/machine.js";
import { folder } from "../io/support.js";

const GIB = 1024 * MIB;

test.each([
  ["no control groups", { other: "" }, Infinity, Infinity],
  [
    "version 2, inside a container",
    {
      "proc/self/cgroup": "0::/\n",
      "sys/fs/cgroup/cpu.max": "150000 100000\n",
      "sys/fs/cgroup/memory.max": `${2 * GIB}\n`,
      "sys/fs/cgroup/memory.high": "max\n",
    },
    2,
    2 * GIB,
  ],
  [
    "version 2, with the limits on a group above",
    {
      "proc/self/cgroup": "0::/pod/box\n",
      "sys/fs/cgroup/pod/cpu.max": "50000 100000\n",
      "sys/fs/cgroup/pod/memory.max": `${GIB}\n`,
      "sys/fs/cgroup/pod/box/cpu.max": "max 100000\n",
      "sys/fs/cgroup/pod/box/memory.max": "max\n",
    },
    1,
    GIB,
  ],
  [
    "version 1, with the container's group mounted as the top one",
    {
      "proc/self/cgroup": "5:cpuset:/docker/1\n4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n0::/\n",
      "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "400000\n",
      "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
      "sys/fs/cgroup/memory/memory.limit_in_bytes": `${3 * GIB}\n`,
    },
    4,
    3 * GIB,
  ],
  [
    "version 1, with no quota",
    {
      "proc/self/cgroup": "1:cpu:/\n",
      "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n",
      "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    },
    Infinity,
    Infinity,
  ],
])("the limits under %s", (_, files, cores, memoryBytes) => {
  expect(containerLimits(folder(files))).toEqual({ cores, memoryBytes });
});

function sized(cores: number, memoryBytes: number) {
  const executors = defaultExecutors({ cores, memoryBytes });
  return [executors, defaultExecutorMemory({ cores, memoryBytes }, executors) / MIB];
}

test.each([
  [64, 2, 1, 883],
  [2, 24, 2, 4096],
  [8, 16, 8, 1024],
  [16, 8, 9, 512],
])("%i cores and %i GiB get %i executors of %i MiB", (cores, gibibytes, ...expected) => {
  expect(sized(cores, gibibytes * GIB)).toEqual(expected);
});

test("full heaps, full pools and a query leave the kernel 512 MiB", () => {
  const machines = fc.tuple(fc.integer({ min: 1, max: 256 }), fc.integer({ min: 1400, max: 500_000 }));
  const fits = ([cores, mebibytes]) => {
    const [executors, memory] = sized(cores, mebibytes * MIB);
    const conf = new Conf({ "spark.master": `local[${executors}]`, "spark.executor.memory": memory });
    const full = { memoryUsed: executors * conf.poolBytes, offHeapUsed: 0 };
    const catalog = { executors: new Map([["0", {}]]), useOf: () => full, list: () => [] };
    const sql = new MemoryShare(conf, catalog as never).engineBytes;
    expect(executors).toBeLessThanOrEqual(cores);
    expect(executors * (conf.executorMemory + conf.poolBytes) + sql).toBeLessThan((mebibytes - 512) * MIB);
  };
  fc.assert(fc.property(machines, fits), { seed: 1 });
});

test("plain local is one executor, as in Spark", () => {
  expect(new Conf({ "spark.master": "local" }).executors).toBe(1);
});
