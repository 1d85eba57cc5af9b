// Which run of which cell each job belongs to, so that stopping one run leaves the others alone.

import type { Driver } from "../../engine/host.js";
import { currentOwner, type Owner } from "./owner.js";

/** How long background work counts as under way after a job, since it may be a loop. */
const BETWEEN_JOBS_MS = 1000;
/** In a loop of short jobs, the one that the panel shows is long over when its Cancel is pressed. */
const REMEMBERED_JOBS = 20_000;

/** The jobs of one run of a cell. */
export interface Run {
  readonly firstJob: number;
  /** When the first job started. */
  readonly start: number;
  readonly running: Set<number>;
  startedJobs: number;
  lastJob: number;
  lastJobEnd: number;
}

export class Runs {
  /** A run leaves when it is stopped, or when its cell ends with no job running. A later job brings it back. */
  readonly #runs = new Map<Owner, Run>();
  readonly #ownerOfJob = new Map<number, Owner>();

  constructor(private readonly driver: Pick<Driver, "subscribe" | "cancelJob">) {
    driver.subscribe(({ job }, time) => this.#jobStarted(job, time), ["jobStarted"]);
    driver.subscribe(({ job }, time) => this.#jobEnded(job, time), ["jobEnded"]);
  }

  /** The runs that are in a job or between two, oldest first. */
  underWay(now: number): Run[] {
    const isUnderWay = ([{ state }, run]: [Owner, Run]): boolean =>
      state === "running" || run.running.size > 0 || now - run.lastJobEnd < BETWEEN_JOBS_MS;
    return [...this.#runs].filter(isUnderWay).map(([, run]) => run);
  }

  /** Stops the run that started `job`, whether or not that job is over. */
  stopRunOf(job: number): void {
    const owner = this.#ownerOfJob.get(job);
    if (owner && this.#runs.has(owner)) owner.stop();
  }

  stopAll(): void {
    for (const owner of this.#runs.keys()) owner.stop();
  }

  cellEnded(owner: Owner): void {
    if (this.#runs.get(owner)?.running.size === 0) this.#runs.delete(owner);
  }

  #jobStarted(job: number, time: number): void {
    const owner = currentOwner();
    if (!owner) return;
    if (owner.signal.aborted) {
      this.driver.cancelJob(job);
      return;
    }
    const run = this.#runs.get(owner) ?? this.#add(owner, job, time);
    run.running.add(job);
    run.startedJobs++;
    run.lastJob = job;
    this.#ownerOfJob.set(job, owner);
  }

  #jobEnded(job: number, time: number): void {
    const owner = this.#ownerOfJob.get(job);
    const run = owner && this.#runs.get(owner);
    if (run?.running.delete(job)) run.lastJobEnd = time;
    this.#forget(job - REMEMBERED_JOBS);
  }

  #forget(job: number): void {
    const owner = this.#ownerOfJob.get(job);
    if (owner && !this.#runs.get(owner)?.running.has(job)) this.#ownerOfJob.delete(job);
  }

  #add(owner: Owner, firstJob: number, start: number): Run {
    const run = { firstJob, start, running: new Set<number>(), startedJobs: 0, lastJob: firstJob, lastJobEnd: start };
    this.#runs.set(owner, run);
    owner.signal.addEventListener("abort", () => {
      this.#runs.delete(owner);
      for (const job of run.running) this.driver.cancelJob(job);
    });
    return run;
  }
}
