import { defineConfig } from "vitest/config";

// Tests import the build (`#engine/...`), since executors and kernels are real processes that run it.
const common = { server: { deps: { external: [/\/dist\//] } }, testTimeout: 60_000, hookTimeout: 120_000 };

/** A suite that needs more than Node. Its files share heavy processes, so they run one at a time. */
const external = (name) => ({
  test: { ...common, name, include: [`test/${name}/**/*.test.ts`], testTimeout: 240_000, fileParallelism: false },
});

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
          exclude: ["test/{docs,notebooks,lab,spark,hadoop,package}/**"],
        },
      },
      { test: { ...common, name: "examples", include: ["test/{docs,notebooks}/**/*.test.ts"] } },
      external("lab"),
      external("spark"),
      external("hadoop"),
      external("package"),
    ],
  },
});
