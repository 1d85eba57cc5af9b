// Jobs and lineage in the user's own steps. Some calls, such as `df.rdd` and `distinct`, make RDDs on the way to the
// one that they give, and those are folded into a neighbour.

import { formatSite, type JobStatus, type RddStatus, type StageStatus, type Status } from "../../../engine/host.js";

export class UserSteps {
  /** The RDDs that remain, with their parents among them. */
  readonly rdds: RddStatus[];
  /** For each inner step, the parent that stands for it, or null if it is a source. */
  readonly #standIns = new Map<number, number | null>();

  constructor({ rdds, jobs }: Pick<Status, "rdds" | "jobs">) {
    const hasNarrowChild = new Set(
      rdds.flatMap(({ parents }) => parents.flatMap((p) => (p.shuffle === null ? p.rdd : []))),
    );
    for (const { id, kind, internal, levelName, parents } of rdds) {
      if (!internal || kind !== "rdd" || levelName !== null) continue;
      if (parents.some(({ shuffle }) => shuffle !== null) || parents.length > 1) continue;
      const parent = parents.length === 1 ? this.#standIn(parents[0].rdd) : null;
      if (parent !== null || hasNarrowChild.has(id)) this.#standIns.set(id, parent);
    }
    const frames = new Map(
      jobs.filter(({ action }) => action === "rdd").map((job) => [formatSite(job.site), job.label]),
    );
    this.rdds = rdds
      .filter(({ id }) => !this.#standIns.has(id))
      .map((rdd) => ({
        ...rdd,
        operator: rdd.operator === "rdd" ? rowsOf(frames.get(formatSite(rdd.site))) : rdd.operator,
        parents: rdd.parents.flatMap((edge) => {
          const parent = this.#standIn(edge.rdd);
          return parent === null ? [] : { ...edge, rdd: parent };
        }),
      }));
  }

  job(job: JobStatus): JobStatus {
    if (this.#standIns.size === 0) return job;
    return { ...job, rdd: this.#standIn(job.rdd) ?? job.rdd, stages: job.stages.map((stage) => this.#stage(stage)) };
  }

  #standIn(rdd: number): number | null {
    const standIn = this.#standIns.get(rdd);
    return standIn === undefined ? rdd : standIn;
  }

  /** The time of an inner step goes to the RDD that it was made from, or else to the stage's first. */
  #stage(stage: StageStatus): StageStatus {
    const rdds = stage.rdds.filter(({ rdd }) => !this.#standIns.has(rdd)).map((use) => ({ ...use }));
    if (rdds.length === stage.rdds.length || rdds.length === 0) return stage;
    for (const { rdd, ms } of stage.rdds.filter((use) => this.#standIns.has(use.rdd))) {
      const heir = rdds.find((use) => use.rdd === this.#standIn(rdd)) ?? rdds[rdds.length - 1];
      if (heir.computed > 0) heir.ms += ms;
    }
    return { ...stage, rdds, metrics: stage.metrics && { ...stage.metrics, records: rdds[0].records } };
  }
}

/** Such as "flights.rdd", where the DataFrame has a name. */
function rowsOf(frame: string | undefined): string {
  return `${frame !== undefined && !frame.includes(" ") ? frame : "DataFrame"}.rdd`;
}
