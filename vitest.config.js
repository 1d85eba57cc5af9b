import { defineConfig } from "vitest/config";

// Tests import the build (`#engine/...`), since executors and kernels are real processes that run it.
const common = { server: { deps: { external: [/\/dist\//] } }, testTimeout: 60_000, hookTimeout: 120_000 };

/** A suite that needs more than Node. Its files share heavy processes, so they run one at a time. */
const external = (name) => ({
  test: { ...common, name, include: [`test/${name}/**/*.test.ts`], testTimeout: 240_000, fileParallelism: false },
});

/** They need Node alone, but would take `npm test` past five minutes. */
const SLOW = [
  "test/cache/durable.test.ts",
  "test/closure/world.test.ts",
  "test/embedded/{cancel,lifecycle,recomputation,recovery}.test.ts",
  "test/fingerprints/*.test.ts",
  "test/io/interrupted-save.test.ts",
  "test/kernel/cells/stopping.test.ts",
  "test/kernel/charts/magics.test.ts",
  "test/kernel/cli/run.test.ts",
  "test/kernel/protocol/{heap,kernel,shutdown}.test.ts",
  "test/rdd/types.test.ts",
  "test/status/true-times.test.ts",
];

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: ["test/support/cache-home.ts"],
    projects: [
      {
        test: {
          ...common,
          name: "node",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{docs,notebooks,lab,spark,hadoop,package}/**", ...SLOW],
        },
      },
      { test: { ...common, name: "slow", include: SLOW } },
      { test: { ...common, name: "examples", include: ["test/{docs,notebooks}/**/*.test.ts"] } },
      external("lab"),
      external("spark"),
      external("hadoop"),
      external("package"),
    ],
  },
});
