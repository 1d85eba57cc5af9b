import { createRequire } from "node:module";
import type { BackendFactory, BackendHost, OutputListener, Scheduler } from "../backend.js";
import { ConsistentBackend } from "../consistency/consistent-backend.js";
import { Application } from "./application.js";
import { hadoopFileSystem } from "./hadoop-file-system.js";
import type * as Sql from "./sql/backend.js";

/** Runs plans on Apache Spark. Its JVM starts at first use, and again at the next use if it fails or ends. */
function sparkScheduler(host: BackendHost, outputs: OutputListener): Scheduler {
  let current: Application | null = null;
  let stopped = false;

  const application = (): Application => {
    if (stopped) throw new Error("The SparkContext was stopped.");
    if (current?.link.closedBecause !== null)
      current = new Application(host, outputs, (view) => sql?.caches.idOf(view));
    return current as Application;
  };

  const fileSystem = hadoopFileSystem((request, parts) => application().link.call(request, parts));
  let sql: Sql.SparkSqlBackend | undefined;

  return {
    get defaultParallelism(): number {
      return application().link.call({ type: "parallelism" }).message.value as number;
    },
    fileSystem,
    // Loaded at first use, so that launch is no slower for those who use no SQL.
    get sql(): Sql.SparkSqlBackend {
      const { SparkSqlBackend } = createRequire(import.meta.url)("./sql/backend.js") as typeof Sql;
      sql ??= new SparkSqlBackend(host, fileSystem, () => application().queries);
      return sql;
    },
    warmUp: () => void application(),
    runJob: async (job, listener) => application().runJob(job, listener),
    release: async (resources) => current?.release(resources),
    // A level reaches Spark with the next job that uses the RDD.
    moveBlocks: (from, to) => current?.fragments.moveBlocks(from, to),
    async stop(): Promise<void> {
      // Removing its files may need the JVM.
      await sql?.stop().catch(() => {});
      stopped = true;
      await current?.stop();
    },
  };
}

export const createSparkBackend: BackendFactory = (host) =>
  new ConsistentBackend(host, (outputs) => sparkScheduler(host, outputs));
