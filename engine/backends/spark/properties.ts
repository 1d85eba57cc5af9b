import { dirname } from "node:path";
import { CLUSTER_DEFAULTS, FIXED_SETTINGS, workerResidentLimit } from "../../conf/cluster-settings.js";
import type { Conf } from "../../conf/conf.js";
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

export function sparkProperties(conf: Conf): SparkProperties {
  const given = Object.entries(conf.explicit()).filter(([key]) => key.startsWith("spark."));
  const defaults = Object.keys(CLUSTER_DEFAULTS).flatMap((key) => {
    const value = conf.get(key);
    return value === undefined ? [] : [[key, value]];
  });
  const limits: WorkerLimits = {
    heapBytes: conf.workerMemory,
    residentLimit: workerResidentLimit(conf),
    encryptsSpills: conf.get("spark.io.encryption.enabled")?.toLowerCase() === "true",
    maxResultSize: Number.isFinite(conf.maxResultSize) ? conf.maxResultSize : 0,
  };
  return {
    defaults: Object.fromEntries(defaults),
    settings: {
      ...Object.fromEntries(given),
      ...FIXED_SETTINGS,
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
