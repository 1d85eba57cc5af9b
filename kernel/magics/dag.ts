import { prospectsOf, type Status } from "../../engine/host.js";
import { displayChart } from "../charts/bundle.js";
import { type DagView, jobsView, lineageView } from "../charts/dag/flow.js";
import { sparkUiBundle } from "../charts/table.js";
import { type Magic, type MagicCall, UsageError } from "./magic.js";
import { rddNamed } from "./rdd-named.js";

const USAGE = "%dag [NAME | --job N | --all]";

const NO_JOBS = "No job has run yet. Run an action such as count(), or draw an RDD's lineage with %dag NAME.";

export const dagMagic: Magic = {
  name: "%dag",
  usage: USAGE,
  help: `Draws the stages and RDDs of the last cell that ran jobs, with its task timeline.
  NAME     the lineage of that RDD, with the stages that an action would now skip
  --job N  one job, such as one iteration of a loop
  --all    all recent jobs`,

  async run(call) {
    const { driver, output } = call;
    const status = driver.store.snapshot();
    const view = select(call, status);
    if (!view) return output.display({ "text/plain": NO_JOBS });
    // The layout library is loaded on first use, to keep the kernel's start quick.
    const { dagChart, dagText, stageTable } = await import("../charts/dag/chart.js");
    await displayChart(output, dagChart(view), dagText(view));
    for (const more of [stageTable(view), sparkUiBundle(status.backend, "jobs/")]) if (more) output.display(more);
  },
};

function select(call: MagicCall, status: Status): DagView | null {
  const words = call.args.join(" ");
  const number = /^--job[ =](\d+)$/.exec(words)?.[1];
  if (number !== undefined) return oneJob(status, Number(number));
  if (call.args.length === 1 && !words.startsWith("--")) {
    const id = rddNamed(call, words);
    const expected = prospectsOf(call.driver, id).status;
    const rdd = expected.rdds.find((entry) => entry.id === id);
    if (!rdd) throw new UsageError(`The lineage of ${words} is no longer known, since nothing can use it.`);
    return lineageView(expected, rdd);
  }
  if (words !== "" && words !== "--all") throw new UsageError(`Usage: ${USAGE}`);
  const last = status.jobs.at(-1);
  if (!last) return null;
  if (words === "--all") return jobsView(status, "All cells", status.jobs, status.droppedJobs);
  const jobs = status.jobs.filter((job) => job.cell === last.cell);
  const started = status.cells.findLast(({ cell }) => cell === last.cell)?.jobs ?? 0;
  return jobsView(status, last.cell === null ? "Between cells" : `Cell ${last.cell}`, jobs, started - jobs.length);
}

function oneJob(status: Status, id: number): DagView | null {
  const job = status.jobs.find((entry) => entry.id === id);
  if (job) return jobsView(status, `Job ${id}`, [job]);
  if (status.jobs.length === 0) return null;
  throw new UsageError(
    `There is no job ${id}. The jobs on record are ${status.jobs[0].id} to ${status.jobs.at(-1)?.id}.`,
  );
}
