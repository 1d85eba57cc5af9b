import type { Conf } from "../../conf/conf.js";
import type { Post } from "../../plan/events.js";

const NOTICE_AFTER_MS = 20_000;

export function noExecutorMessage(master: string, waitedMs: number): string {
  const cause = master === "yarn" ? "It may be down, its queue may be full" : "Other applications may hold its cores";
  return (
    `${master} gave this application no executor in ${waitedMs / 1000} s. ${cause}, or no worker may be as large as ` +
    "spark.executor.memory and spark.executor.cores ask. " +
    "Free the cluster, lower those, or raise kindling.cluster.executorTimeout to wait longer."
  );
}

/** Bounds the wait for an executor. Spark itself waits for ever, and says so only in its log. */
export class ResourceWatch {
  private timers: NodeJS.Timeout[] = [];

  constructor(
    private readonly conf: Conf,
    private readonly post: Post,
    private readonly giveUp: (error: Error) => void,
  ) {}

  /** `starved` is whether a job is waiting while there is no executor. */
  set(starved: boolean): void {
    if (!starved) for (const timer of this.timers.splice(0)) clearTimeout(timer);
    if (!starved || this.timers.length > 0) return;
    const { master, executorTimeoutMs } = this.conf;
    this.timers = [
      setTimeout(
        () => this.post({ type: "notice", text: `Waiting for ${master} to give an executor` }),
        NOTICE_AFTER_MS,
      ),
      setTimeout(() => this.giveUp(new Error(noExecutorMessage(master, executorTimeoutMs))), executorTimeoutMs),
    ];
  }
}
