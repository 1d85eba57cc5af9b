import { type Driver, takeOut } from "../../engine/host.js";
import type { CellOutput } from "../protocol/language.js";
import { currentOwner } from "./owner.js";

const MAX_LINES_PER_JOB = 100;
const MAX_LINE_CHARACTERS = 1000;
const FOLLOWED = ["jobStarted", "jobEnded", "taskLogged"] as const;

/** Prints what tasks log in the cell that started their job. */
export function showTaskLogs(driver: Pick<Driver, "subscribe">): void {
  const jobs: { id: number; output: CellOutput | undefined; lines: number }[] = [];
  driver.subscribe((event) => {
    if (event.type === "jobStarted") jobs.push({ id: event.job, output: currentOwner()?.output, lines: 0 });
    if (event.type === "jobEnded") takeOut(jobs, ({ id }) => id === event.job);
    if (event.type !== "taskLogged") return;
    const job = jobs.find(({ id }) => id === event.job);
    if (!job || job.lines > MAX_LINES_PER_JOB) return;
    for (const line of event.text.replace(/\n$/, "").split("\n")) {
      if (++job.lines > MAX_LINES_PER_JOB) {
        const notice = `Job ${event.job} logged more than ${MAX_LINES_PER_JOB} lines, and the rest are left out.`;
        job.output?.stream("stderr", `${notice} To see records, use take(n).\n`);
        return;
      }
      const shown = line.length > MAX_LINE_CHARACTERS ? `${line.slice(0, MAX_LINE_CHARACTERS)}…` : line;
      job.output?.stream(event.stream, `[stage ${event.stage}, partition ${event.partition}] ${shown}\n`);
    }
  }, FOLLOWED);
}
