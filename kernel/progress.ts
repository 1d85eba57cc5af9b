// Live progress in a cell: one output, which all the cell's long jobs share.

import { randomUUID } from "node:crypto";
import { type Driver, type JobProgress, sum } from "../engine/host.js";
import { type Finished, progressBundle } from "./charts/progress-bars.js";
import type { CellOutput } from "./protocol/language.js";
import { throttle } from "./throttle.js";

const QUIET_MS = 500;
const REFRESH_MS = 200;

/** Follows the jobs that start from now until the returned function is called, each to its end. */
export function showProgress(driver: Pick<Driver, "store" | "subscribe">, output: CellOutput): () => void {
  /** The start of each running job. */
  const running = new Map<number, number>();
  const finished: Finished = { jobs: 0, tasks: 0, ms: 0, last: null };
  let displayId: string | null = null;
  let cellEnded = false;

  const draw = (): void => {
    const jobs = [...running.keys()].flatMap((job) => driver.store.progress(job) ?? []);
    const bundle = progressBundle(jobs, finished, Date.now());
    if (displayId) {
      output.update(displayId, bundle);
    } else {
      displayId = randomUUID();
      output.display(bundle, { displayId });
    }
  };

  const refresh = throttle(() => {
    const [oldest] = running.values();
    const wait = oldest === undefined ? Number.POSITIVE_INFINITY : oldest + QUIET_MS - Date.now();
    if (displayId || wait <= 0) draw();
    if (running.size > 0) refresh.request(displayId ? REFRESH_MS : wait);
  });

  const note = (job: JobProgress, ms: number): void => {
    finished.jobs++;
    finished.tasks += sum(job.stages, (stage) => stage.succeededTasks);
    finished.ms += ms;
    // A failure stays in view, though later jobs succeed.
    if (job.state !== "succeeded" || (finished.last?.state ?? "succeeded") === "succeeded") finished.last = job;
  };

  const settle = (): void => {
    if (displayId) draw();
    if (running.size > 0) return;
    refresh.cancel();
    unsubscribe();
  };

  let busySince = 0;
  const unsubscribe = driver.subscribe((event) => {
    if (event.type === "jobStarted" && !cellEnded) {
      if (running.size === 0) busySince = event.time;
      running.set(event.job, event.time);
      refresh.request(displayId ? REFRESH_MS : QUIET_MS);
    } else if (event.type === "jobEnded" && running.delete(event.job)) {
      const job = driver.store.progress(event.job);
      // Jobs that overlap share their time.
      if (job) note(job, event.time - busySince);
      busySince = event.time;
      if (cellEnded) settle();
    }
  });

  return () => {
    cellEnded = true;
    settle();
  };
}
