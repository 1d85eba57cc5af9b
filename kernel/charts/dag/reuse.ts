// What jobs took over, or would, from equal work, in words.

import {
  formatDuration,
  formatSite,
  groups,
  type JobStatus,
  type Prospects,
  type RddStatus,
  type ReusedWork,
  sumKnown,
} from "../../../engine/host.js";
import { andMore } from "../list.js";

const MAX_LINES = 4;

const WHAT: Record<ReusedWork["what"], string> = {
  blocks: "the cached partitions of",
  shuffle: "the shuffle output for",
  result: "the result for",
};

/** A sentence for each thing that the jobs of one call reused, and for each line that kept them from it. */
export function describeReuse(jobs: readonly JobStatus[]): string[] {
  const reused = groups(
    jobs.flatMap((job) => job.reused),
    ({ what, from }) => `${what} ${formatSite(from)} ${from.column}`,
  ).map((group) => {
    const [{ what, label, from }] = group;
    const savedMs = sumKnown(group, (each) => each.savedMs);
    const times = group.length > 1 ? `, ${group.length} times` : "";
    const clock = what === "result" ? "wall" : "task";
    const saving = savedMs ? ` That work had taken ${formatDuration(savedMs)} of ${clock} time.` : "";
    return `Reused ${WHAT[what]} ${label} from equal work at ${formatSite(from)}${times}.${saving}`;
  });
  const prevented = jobs.flatMap(({ notReused }) => (notReused ? describeObstacle(notReused) : []));
  return abridged([...reused, ...new Set(prevented)]);
}

/** The same for a job that has not run. `planned` are the RDDs that it would compute or read. */
export function describeProspects({ status, offers, obstacle }: Prospects, planned: readonly RddStatus[]): string[] {
  const labels = new Map(planned.map(({ id, label }) => [id, label]));
  const offered = offers.flatMap(({ rdd, from, what }) => {
    if (!labels.has(rdd)) return [];
    const site = status.rdds.find(({ id }) => id === from)?.site;
    return `Would reuse ${WHAT[what]} ${labels.get(rdd)} from equal work${site ? ` at ${formatSite(site)}` : ""}.`;
  });
  return abridged([...new Set(offered), ...(obstacle ? [describeObstacle(obstacle)] : [])]);
}

function describeObstacle({ site, reason }: NonNullable<Prospects["obstacle"]>): string {
  return `Not reused or cached unasked, since ${formatSite(site)} ${reason}.`;
}

function abridged(lines: string[]): string[] {
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), andMore(lines.length - MAX_LINES)] : lines;
}
