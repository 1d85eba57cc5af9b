import type { CallSite } from "../../closure/closure.js";

/** A quicker job is not worth remembering. */
export const NOTABLE_MS = 10;
const JOBS_OF_A_LOOP = 4;

/** Notices a loop of jobs so quick that fingerprinting them would be a good part of their time. */
export class QuickLoops {
  #site: CallSite | undefined;
  #quickJobs = 0;

  /** Whether the last few jobs came from this line, and were all quick. */
  includes(site: CallSite): boolean {
    return this.#quickJobs >= JOBS_OF_A_LOOP && this.#isSame(site);
  }

  jobEnded(site: CallSite, ms: number): void {
    if (ms >= NOTABLE_MS) this.#quickJobs = 0;
    else this.#quickJobs = this.#isSame(site) ? this.#quickJobs + 1 : 1;
    this.#site = site;
  }

  #isSame({ file, cell, line, column }: CallSite): boolean {
    const last = this.#site;
    return last?.line === line && last.column === column && last.cell === cell && last.file === file;
  }
}
