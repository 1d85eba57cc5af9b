// The settings of Apache Spark's own that Kindling changes.

import type { Conf } from "./conf.js";
import { MIB } from "./sizing.js";
import { parseSize } from "./values.js";

/** Nobody can change these. */
export const FIXED_SETTINGS: Readonly<Record<string, string>> = {
  "spark.submit.deployMode": "client",
  // Spark drops events when this queue is full, and a job ends by its events.
  "spark.scheduler.listenerbus.eventqueue.shared.capacity": "10000000",
};

/** What makes Spark 3.5, and a site's own defaults, answer as the analyzer expects. Each query runs under them. */
export const FIXED_SQL_SETTINGS: Readonly<Record<string, string>> = {
  "spark.sql.ansi.enabled": "true",
  "spark.sql.caseSensitive": "false",
  // The bounds by which Spark skips cached batches leave out NaN, which is the greatest value.
  "spark.sql.inMemoryColumnarStorage.partitionPruning": "false",
  "spark.sql.legacy.timeParserPolicy": "CORRECTED",
  "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
  "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
  "spark.sql.parquet.int96RebaseModeInRead": "CORRECTED",
  "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
};

/** Spark walks and serializes a chain of persisted RDDs by recursion. */
const DEEP_STACK = "-Xss32m";
/** Node itself, its young generation and compiled code. */
const WORKER_BASE_BYTES = 256 * MIB;

/** A worker that takes more than this is killed. Buffers are outside its heap, and get as much again. */
export function workerResidentLimit(conf: Conf): number {
  return WORKER_BASE_BYTES + 2 * conf.workerMemory;
}

/** What Spark itself would reserve for the JVM, and then the workers, which count against the same container. */
function memoryOverhead(conf: Conf): string {
  const kubernetesFactor = conf.master.startsWith("k8s:") ? conf.get("spark.kubernetes.memoryOverheadFactor") : null;
  const factor = Number(conf.get("spark.executor.memoryOverheadFactor") ?? kubernetesFactor ?? 0.1);
  const least = parseSize(conf.get("spark.executor.minMemoryOverhead") ?? "384m", "m");
  const jvm = Math.max(least, Math.floor((conf.executorMemory / MIB) * factor) * MIB);
  const tasks = Number(conf.get("spark.executor.cores") ?? 1) / Number(conf.get("spark.task.cpus") ?? 1);
  return `${Math.ceil((jvm + Math.max(1, Math.floor(tasks)) * workerResidentLimit(conf)) / MIB)}m`;
}

/** These stand unless the user or spark-defaults.conf gives another value. Undefined leaves Spark's own. */
export const CLUSTER_DEFAULTS: Readonly<Record<string, (conf: Conf) => string | undefined>> = {
  "spark.app.name": () => "Kindling",
  "spark.log.level": () => "WARN",
  // The codec's checksum is all that tells a corrupt cache file from a good one.
  "spark.rdd.compress": () => "true",
  "spark.ui.showConsoleProgress": () => "false",
  // A limit and not a reservation. Results, `parallelize` and broadcasts pass through this heap.
  "spark.driver.memory": () => "4g",
  "spark.driver.defaultJavaOptions": () => DEEP_STACK,
  "spark.executor.defaultJavaOptions": () => DEEP_STACK,
  "spark.executor.memoryOverhead": (conf) => {
    try {
      return memoryOverhead(conf);
    } catch {
      // One of its terms is malformed, which Spark reports as it starts.
      return undefined;
    }
  },
  "spark.memory.offHeap.enabled": (conf) =>
    "spark.memory.offHeap.size" in conf.explicit() && conf.offHeapBytes > 0 ? "true" : undefined,
};
