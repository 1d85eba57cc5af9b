// A real context, with its events and temporary files in view.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, vi } from "vitest";
import { driverOf } from "#engine/host.js";
import { SparkContext } from "#engine/index.js";
import { sharedFolder } from "../support/folders.js";

export const range = (length) => Array.from({ length }, (_, i) => i);
export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 5 });

/** The settings for a pool of about this many bytes on each executor. */
export const poolOf = (bytes) => ({ "spark.executor.memory": "556m", "spark.memory.fraction": bytes / 2 ** 28 });

/** Changes one byte in every hundred. */
export function corrupt(path) {
  writeFileSync(
    path,
    readFileSync(path).map((byte, i) => (i % 100 === 0 ? ~byte : byte)),
    { flag: "r+" },
  );
}

/** Lasts until the file or suite that calls it ends. It follows Spark's rules, so that tests can count its work. */
export function startCluster(settings = {}) {
  const folder = sharedFolder();
  const local = join(folder, "local");
  const sc = new SparkContext({
    "spark.master": "local[2]",
    "spark.local.dir": local,
    "kindling.cache": "manual",
    ...settings,
  });
  const driver = driverOf(sc);
  let markers = 0;
  afterAll(async () => {
    await driver.stop();
  });

  /** Collects events until `stop` is called. */
  function record() {
    const events = [];
    const of = (type) => events.filter((event) => event.type === type);
    return {
      of,
      stop: driver.subscribe((event) => events.push(event)),
      /** The partitions of an RDD that tasks computed, rather than read from a block. */
      computed: ({ id }) =>
        of("taskEnded")
          .flatMap(({ metrics }) => metrics?.computed ?? [])
          .filter(({ rdd }) => rdd === id)
          .map(({ partition }) => partition)
          .sort((a, b) => a - b),
      reads: () => of("taskEnded").flatMap(({ blockReads }) => blockReads.map(({ from }) => from)),
    };
  }

  /** What `body` gave or threw, and the events meanwhile. */
  async function observe(body) {
    const seen = record();
    try {
      return { ...seen, value: await body(seen), error: null };
    } catch (error) {
      return { ...seen, value: null, error };
    } finally {
      seen.stop();
    }
  }

  /** The temporary files whose names start with `prefix`. */
  function files(prefix = "") {
    try {
      return readdirSync(local, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && entry.name.startsWith(prefix))
        .map(({ parentPath, name }) => join(parentPath, name));
    } catch (error) {
      // A dead executor's folder went while it was being listed.
      if (error.code === "ENOENT" && error.path !== local) return files(prefix);
      throw error;
    }
  }

  return {
    sc,
    driver,
    local,
    observe,
    /** A path that does not exist yet, by which a task and a test can signal each other. */
    marker: () => join(folder, `${markers++}.marker`),
    files,
    untilNoFiles: () => until(() => driver.releaseUnreachable().then(() => files().length === 0)),
    /** Resolves once the driver has noticed. */
    kill: (pid) =>
      observe(({ of }) => {
        process.kill(pid, "SIGKILL");
        return until(() => of("executorLost").length > 0);
      }),
  };
}
