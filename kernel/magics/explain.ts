import { prospectsOf } from "../../engine/host.js";
import { noteExplained } from "../advice-lines.js";
import { jobsView } from "../charts/dag/flow.js";
import { sparkUiBundle } from "../charts/table.js";
import { explainDryRun } from "./explain-dry-run.js";
import { explainJobs, explainPlan, LAZY, lookUp } from "./explain-plan.js";
import { type Explanation, explanationBundle } from "./explain-render.js";
import { type Magic, type MagicCall, UsageError } from "./magic.js";
import { rddNamed } from "./rdd-named.js";

export const explainCellMagic: Magic = {
  name: "%%explain",
  usage: "%%explain [--dry-run]",
  help: `Runs the cell, then shows its plan with what really happened, and advice.
  --dry-run  stops at the first action and shows its plan, without running a task`,

  async run(call) {
    const flags = call.args.join(" ");
    if (flags !== "" && flags !== "--dry-run") throw new UsageError(`Usage: ${explainCellMagic.usage}`);
    if (call.body.trim() === "")
      throw new UsageError("%%explain needs code on the lines below it. For an RDD, use %explain NAME.");
    call.output.display(explanationBundle(await (flags === "" ? explainRun(call) : explainDryRun(call))));
    noteExplained(call.output);
    const link = flags === "" && sparkUiBundle(call.driver.store.storage().backend, "jobs/");
    if (link) call.output.display(link);
  },
};

export const explainLineMagic: Magic = {
  name: "%explain",
  usage: "%explain NAME",
  help: "Shows the plan of an RDD or a DataFrame, what an action would read from the cache, and the advice on its lineage.",

  run(call) {
    if (call.args.length !== 1)
      throw new UsageError(`Usage: ${explainLineMagic.usage}. To explain a whole cell, start it with %%explain.`);
    const id = rddNamed(call, call.args[0]);
    const prospects = prospectsOf(call.driver, id);
    const { status } = prospects;
    const rdd = lookUp(status, id);
    const lineage = new Set([rdd.id]);
    for (const { id, parents } of status.rdds.toReversed()) {
      if (lineage.has(id)) for (const parent of parents) lineage.add(parent.rdd);
    }
    call.output.display(
      explanationBundle({
        title: `Plan of ${rdd.label}`,
        notes: [],
        jobs: [explainPlan(prospects, id, null, call.driver.planOf(id))],
        advice: status.advice.filter((advice) => lineage.has(advice.rdd)),
      }),
    );
  },
};

async function explainRun({ driver, cell, runBody }: MagicCall): Promise<Explanation> {
  driver.store.wantsOperators = true;
  try {
    await runBody();
    await driver.commandsDone();
  } finally {
    driver.store.wantsOperators = false;
  }
  // Whether a later cell could still read a cache decides some of the advice.
  await driver.releaseUnreachable();
  const status = driver.store.snapshot();
  const jobs = status.jobs.filter((job) => job.cell === cell);
  const advice = status.advice.filter(({ cells }) => cells.includes(cell));
  if (jobs.length === 0) return { title: "This cell ran no job", notes: [LAZY], jobs: [], advice };
  const started = status.cells.findLast((entry) => entry.cell === cell)?.jobs ?? 0;
  const view = jobsView(status, `Cell ${cell}`, jobs, started - jobs.length);
  const allClear = "No advice: no rule found a change worth making.";
  return { title: view.title, notes: view.notes, jobs: explainJobs(view), advice, allClear };
}
