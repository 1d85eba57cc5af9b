import type { BackendFactory, BackendHost, OutputListener, Scheduler } from "../backend.js";
import { ConsistentBackend } from "../consistency/consistent-backend.js";
import { Application } from "./application.js";
import { hadoopFileSystem } from "./hadoop-file-system.js";
import { SparkSqlBackend } from "./sql/backend.js";

/** Runs plans on Apache Spark. Its JVM starts at first use, and again at the next use if it fails or ends. */
function sparkScheduler(host: BackendHost, outputs: OutputListener): Scheduler {
  let current: Application | null = null;
  let stopped = false;

  const application = (): Application => {
    if (stopped) throw new Error("The SparkContext was stopped.");
    if (current?.link.closedBecause !== null) current = new Application(host, outputs);
    return current as Application;
  };

  const fileSystem = hadoopFileSystem((request, parts) => application().link.call(request, parts));
  const sql = new SparkSqlBackend(host.conf, fileSystem, () => application().queries);

  return {
    get defaultParallelism(): number {
      return application().link.call({ type: "parallelism" }).message.value as number;
    },
    fileSystem,
    sql,
    warmUp: () => void application(),
    runJob: async (job, listener) => application().runJob(job, listener),
    release: async (resources) => current?.release(resources),
    async stop(): Promise<void> {
      // Removing its files may need the JVM.
      await sql.stop().catch(() => {});
      stopped = true;
      await current?.stop();
    },
  };
}

export const createSparkBackend: BackendFactory = (host) =>
  new ConsistentBackend(host, (outputs) => sparkScheduler(host, outputs));
