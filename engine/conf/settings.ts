import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { MAX_PARTITIONS } from "../plan/plan.js";
import { thisMachine } from "../util/machine.js";
import type { Conf } from "./conf.js";
import {
  DEFAULT_MEMORY_FRACTION,
  DEFAULT_STORAGE_FRACTION,
  defaultExecutorMemory,
  defaultExecutors,
  MIB,
  RESERVED_BYTES,
} from "./sizing.js";
import { parseChoice, parseCount, parseFraction, parseSize } from "./values.js";

export { MIB };

/** On one machine. */
const MAX_EXECUTORS = 1024;
const MAX_JAVA_INT = 2 ** 31 - 1;

export interface Setting<T> {
  readonly help: string;
  /** The text that stands when the user gives none; null leaves the setting unset. */
  readonly fallback: (conf: Conf) => string | null;
  readonly parse: (text: string) => T;
  /** Where Apache Spark takes values that one machine does not. */
  readonly parseOnCluster?: (text: string) => T;
  /** Whether a change takes effect without new executors. */
  readonly live?: true;
}

export type Master = { embedded: true; cores: number; maxFailures: number | null } | { embedded: false };

function parseMaster(text: string): Master {
  const local = /^local(?:\[(\*|\d+)(?:,\s*(\d+))?\])?$/.exec(text);
  if (local) {
    const [, cores = "1", failures] = local;
    return {
      embedded: true,
      cores: cores === "*" ? defaultExecutors(thisMachine()) : parseCount(cores, MAX_EXECUTORS),
      maxFailures: failures ? parseCount(failures, 100) : null,
    };
  }
  if (text === "" || /^local\b(?!-cluster)/i.test(text))
    throw new Error("local, local[N], spark://HOST:PORT, yarn or k8s://URL");
  return { embedded: false };
}

function parseExecutorMemory(text: string): number {
  const bytes = parseSize(text, "m");
  if (bytes < 1.5 * RESERVED_BYTES) throw new Error("at least 450m; for a smaller cache, lower spark.memory.fraction");
  return bytes;
}

/** Every spelling of UTC becomes "UTC". */
function parseTimeZone(text: string): string {
  if (/^((Etc\/)?(UTC|GMT)|Z|[+-]00:00)$/.test(text)) return "UTC";
  if (/^[+-](0\d|1[0-7]):[0-5]\d$/.test(text)) return text;
  try {
    // An abbreviation such as CST means different zones to different programs.
    if (/^[A-Z]\w+\/[A-Z]/.test(text) && new Intl.DateTimeFormat("en", { timeZone: text })) return text;
  } catch {
    // The zone is unknown.
  }
  throw new Error("UTC, a region such as Europe/Oslo, or an offset such as +05:30");
}

function executorMemoryFor(conf: Conf): string {
  return conf.isEmbedded ? `${defaultExecutorMemory(thisMachine(), conf.executors) / MIB}m` : "1g";
}

/** Spark does not release an idle executor that holds a block, so a cache that nobody asked for would keep it. */
function cachePolicyFor(conf: Conf): string {
  const isDynamic = !conf.isEmbedded && conf.get("spark.dynamicAllocation.enabled")?.toLowerCase() === "true";
  return isDynamic && !conf.get("spark.dynamicAllocation.cachedExecutorIdleTimeout") ? "manual" : "auto";
}

export const SETTINGS = {
  "spark.master": {
    help: "local or local[N] runs on this machine; anything else names an Apache Spark cluster",
    fallback: () => "local[*]",
    parse: parseMaster,
  },
  "spark.executor.instances": {
    help: "Executor processes; on this machine each runs one task at a time",
    fallback: (conf: Conf): string | null => {
      const master = parseMaster(conf.master);
      return master.embedded ? String(master.cores) : null;
    },
    parse: (text: string) => parseCount(text, MAX_EXECUTORS),
    parseOnCluster: (text: string) => parseCount(text, MAX_JAVA_INT, 0),
  },
  "spark.executor.memory": {
    help: "Memory for each executor",
    fallback: executorMemoryFor,
    parse: parseExecutorMemory,
  },
  "spark.memory.fraction": {
    help: "The share of an executor's memory, less 300 MiB, that the cache and execution use",
    fallback: () => String(DEFAULT_MEMORY_FRACTION),
    parse: parseFraction,
  },
  "spark.memory.storageFraction": {
    help: "The share of that pool that execution cannot take back from the cache",
    fallback: () => String(DEFAULT_STORAGE_FRACTION),
    parse: parseFraction,
  },
  "spark.memory.offHeap.size": {
    help: "Each executor's own budget for OFF_HEAP blocks; with none they go to disk",
    fallback: () => "0",
    parse: parseSize,
  },
  "spark.default.parallelism": {
    help: "Partitions for parallelize and shuffles when none are given",
    fallback: () => null,
    parse: (text: string) => parseCount(text, MAX_PARTITIONS),
    live: true,
  },
  "spark.task.maxFailures": {
    help: "Attempts at a task before its job fails",
    fallback: (conf: Conf): string => {
      const master = parseMaster(conf.master);
      return String((master.embedded && master.maxFailures) || 4);
    },
    parse: (text: string) => parseCount(text, 100),
    parseOnCluster: (text: string) => parseCount(text, MAX_JAVA_INT),
  },
  "spark.driver.maxResultSize": {
    help: "The most that one job may send to the driver; 0 is no limit",
    fallback: () => "1g",
    parse: (text: string) => parseSize(text) || Number.POSITIVE_INFINITY,
  },
  "spark.local.dir": {
    help: "Where shuffle, spill and cache files go",
    fallback: () => tmpdir(),
    parse: String,
  },
  "spark.sql.session.timeZone": {
    help: "The time zone in which SQL reads and shows timestamps",
    fallback: () => "UTC",
    parse: parseTimeZone,
    live: true,
  },
  "spark.sql.warehouse.dir": {
    help: "Where saveAsTable and CREATE TABLE keep tables",
    fallback: () => "spark-warehouse",
    parse: String,
    live: true,
  },
  "kindling.cache": {
    help: "auto reuses and caches repeated work unasked, and evicts by cost; manual follows Spark's rules exactly",
    fallback: cachePolicyFor,
    parse: (text: string) => parseChoice(text, ["auto", "manual"]),
    live: true,
  },
  "kindling.cache.dir": {
    help: "Where DURABLE caches are kept; on a cluster, any Hadoop path",
    fallback: () => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kindling", "durable"),
    parse: String,
    live: true,
  },
  "kindling.cache.size": {
    help: "The most that DURABLE caches may take there together",
    fallback: () => "10g",
    parse: parseSize,
    live: true,
  },
  "kindling.typecheck": {
    help: "What a type error in a cell does: error, warn or off",
    fallback: () => "error",
    parse: (text: string) => parseChoice(text, ["error", "warn", "off"]),
    live: true,
  },
  "kindling.heartbeat.timeout": {
    help: "The seconds that an executor or a worker may give no sign of life before it is replaced. A busy one gives them",
    fallback: () => "20",
    parse: (text: string) => parseCount(text, 86_400),
  },
  "kindling.node.path": {
    help: "On Apache Spark, the Node that executors run",
    fallback: () => "node",
    parse: String,
  },
  "kindling.worker.memory": {
    help: "On Apache Spark, the heap of each Node worker; an executor runs one for each of its cores",
    fallback: () => "1g",
    parse: (text: string) => parseSize(text, "m"),
  },
  "kindling.cluster.timeout": {
    help: "On Apache Spark, the seconds to wait for it to start or to reach a file",
    fallback: () => "120",
    parse: (text: string) => parseCount(text, 86_400),
  },
  "kindling.cluster.executorTimeout": {
    help: "On Apache Spark, the seconds that a job waits while the cluster gives it no executor",
    fallback: () => "120",
    parse: (text: string) => parseCount(text, 86_400),
  },
} satisfies Record<string, Setting<unknown>>;

export type SettingKey = keyof typeof SETTINGS;
