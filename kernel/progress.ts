// Live progress in a cell: one output, which all the cell's long jobs share.

import { randomUUID } from "node:crypto";
import type { Driver, JobProgress } from "../engine/host.js";
import { progressBundle } from "./charts/progress-bars.js";
import type { CellOutput } from "./protocol/language.js";
import { throttle } from "./throttle.js";

const QUIET_MS = 500;
const REFRESH_MS = 200;
const FOLLOWED = ["jobStarted", "taskEnded", "jobEnded"] as const;

/**
 * Follows the jobs that start from now until the returned function is called, each to its end. `isOwn` is asked as
 * a job starts, since an earlier cell may still be starting jobs too.
 */
export function showProgress(
  driver: Pick<Driver, "store" | "subscribe">,
  output: CellOutput,
  isOwn: () => boolean = () => true,
): () => void {
  const running = new Map<number, { readonly start: number; succeededTasks: number }>();
  const finished = { jobs: 0, tasks: 0, ms: 0 };
  let lastJob = -1;
  let failure: JobProgress | null = null;
  let displayId: string | null = null;
  let cellEnded = false;

  const draw = (): void => {
    const jobs = [...running.keys()].flatMap((job) => driver.store.progress(job) ?? []);
    const bundle = progressBundle(jobs, { ...finished, last: failure ?? driver.store.progress(lastJob) }, Date.now());
    if (displayId) {
      output.update(displayId, bundle);
    } else {
      displayId = randomUUID();
      output.display(bundle, { displayId });
    }
  };

  const refresh = throttle(() => {
    const [oldest] = running.values();
    const wait = oldest === undefined ? Number.POSITIVE_INFINITY : oldest.start + QUIET_MS - Date.now();
    if (displayId || wait <= 0) draw();
    if (running.size > 0) refresh.request(displayId ? REFRESH_MS : wait);
  });

  const note = ({ job, outcome }: { job: number; outcome: string }, ms: number): void => {
    finished.jobs++;
    finished.tasks += running.get(job)?.succeededTasks ?? 0;
    finished.ms += ms;
    // A failure stays in view, though later jobs succeed. A success is looked up only if it comes to be drawn.
    if (outcome !== "succeeded") failure = driver.store.progress(job);
    lastJob = job;
    running.delete(job);
  };

  const settle = (): void => {
    if (displayId) draw();
    if (running.size > 0) return;
    refresh.cancel();
    unsubscribe();
  };

  let busySince = 0;
  const unsubscribe = driver.subscribe((event, time) => {
    if (event.type === "jobStarted" && !cellEnded && isOwn()) {
      if (running.size === 0) busySince = time;
      running.set(event.job, { start: time, succeededTasks: 0 });
      refresh.request(displayId ? REFRESH_MS : QUIET_MS);
    } else if (event.type === "taskEnded" && event.outcome === "succeeded") {
      const job = running.get(event.job);
      if (job) job.succeededTasks++;
    } else if (event.type === "jobEnded" && running.has(event.job)) {
      // Jobs that overlap share their time.
      note(event, time - busySince);
      busySince = time;
      if (cellEnded) settle();
    }
  }, FOLLOWED);

  return () => {
    cellEnded = true;
    settle();
  };
}
