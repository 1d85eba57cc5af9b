import { dirname } from "node:path";
import type { Conf } from "../../conf/conf.js";
import { MIB } from "../../conf/settings.js";
import { workerFlags } from "../../task/node-flags.js";
import { WORKER_ENTRY } from "./layout.js";

/** What Spark is started with. The installation's spark-defaults.conf ranks between the two. */
export interface SparkProperties {
  readonly defaults: Readonly<Record<string, string>>;
  readonly settings: Readonly<Record<string, string>>;
}

/** What a worker is started with. */
export interface WorkerLimits {
  readonly heapBytes: number;
  /** A worker that takes more than this is killed. */
  readonly residentLimit: number;
  readonly encryptsSpills: boolean;
  /** 0 is no limit. */
  readonly maxResultSize: number;
}

const JVM_OVERHEAD_BYTES = 384 * MIB;
/** Spark walks and serializes a chain of persisted RDDs by recursion. */
const DEEP_STACK = "-Xss32m";

export function sparkProperties(conf: Conf): SparkProperties {
  const given = Object.entries(conf.explicit()).filter(([key]) => key.startsWith("spark."));
  const cores = Number(conf.get("spark.executor.cores") ?? 1);
  const limits: WorkerLimits = {
    heapBytes: conf.workerMemory,
    residentLimit: 256 * MIB + 2 * conf.workerMemory,
    encryptsSpills: conf.get("spark.io.encryption.enabled")?.toLowerCase() === "true",
    maxResultSize: Number.isFinite(conf.maxResultSize) ? conf.maxResultSize : 0,
  };
  return {
    defaults: {
      "spark.app.name": "Kindling",
      "spark.log.level": "WARN",
      // The codec's checksum is all that tells a corrupt cache file from a good one.
      "spark.rdd.compress": "true",
      "spark.ui.showConsoleProgress": "false",
      "spark.driver.defaultJavaOptions": DEEP_STACK,
      "spark.executor.defaultJavaOptions": DEEP_STACK,
      // YARN and Kubernetes count the workers against the executor's container.
      "spark.executor.memoryOverhead": `${Math.ceil((JVM_OVERHEAD_BYTES + cores * conf.workerMemory) / MIB)}m`,
      ...(conf.offHeapBytes > 0 && { "spark.memory.offHeap.enabled": "true" }),
    },
    settings: {
      ...Object.fromEntries(given),
      "spark.submit.deployMode": "client",
      // Spark drops events when this queue is full, and a job ends by its events.
      "spark.scheduler.listenerbus.eventqueue.shared.capacity": "10000000",
      // Worker.java reads these.
      "spark.kindling.node": conf.get("kindling.node.path") as string,
      "spark.kindling.nodeDirectory": dirname(process.execPath),
      "spark.kindling.flags": workerFlags(conf.workerMemory).join(" "),
      "spark.kindling.entry": WORKER_ENTRY,
      "spark.kindling.heartbeatTimeout": conf.get("kindling.heartbeat.timeout") as string,
      "spark.kindling.limits": JSON.stringify(limits),
    },
  };
}
