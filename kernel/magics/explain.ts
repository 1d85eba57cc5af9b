import { formatCount, formatSite, type RddStatus, type Status } from "../../engine/host.js";
import { jobsView } from "../charts/dag/flow.js";
import { sparkUiBundle } from "../charts/table.js";
import { explainJobs, explainPlan } from "./explain-plan.js";
import { type Explanation, explanationBundle } from "./explain-render.js";
import { type Magic, type MagicCall, UsageError } from "./magic.js";
import { rddNamed } from "./rdd-named.js";

const MAX_UNRUN_LINES = 6;
const LAZY = "Transformations are lazy. Add an action such as count(), or see an RDD's plan with %explain NAME.";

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
    const status = call.driver.store.snapshot();
    const rdd = lookUp(status, rddNamed(call, call.args[0]));
    const lineage = new Set([rdd.id]);
    for (const { id, parents } of status.rdds.toReversed()) {
      if (lineage.has(id)) for (const parent of parents) lineage.add(parent.rdd);
    }
    call.output.display(
      explanationBundle({
        title: `Plan of ${rdd.label}`,
        notes: [],
        jobs: [explainPlan(status, rdd, null, call.driver.planOf(rdd.id))],
        advice: status.advice.filter((advice) => lineage.has(advice.rdd)),
      }),
    );
  },
};

function lookUp(status: Status, id: number): RddStatus {
  const rdd = status.rdds.find((entry) => entry.id === id);
  if (!rdd) throw new UsageError("The lineage of that RDD is no longer known.");
  return rdd;
}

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

async function explainDryRun({ driver, cell, body, runBody }: MagicCall): Promise<Explanation> {
  const stop = await driver.dryRun(runBody);
  driver.nameVariables();
  const status = driver.store.snapshot();
  const advice = status.advice.filter(({ cells }) => cells.includes(cell));
  if (!stop) return { title: "Dry run: the cell ran to its end and called no action", notes: [LAZY], jobs: [], advice };
  const { rdd, action, site } = stop;
  return {
    title: `Dry run: stopped at ${action} (${formatSite(site)})`,
    notes: [
      "No task ran. That action and all that follows it were left unrun.",
      ...(site.cell === cell ? linesFrom(body, site.line) : []),
    ],
    jobs: [explainPlan(status, lookUp(status, rdd), action, driver.planOf(rdd))],
    advice,
  };
}

/** The lines of code from `first` on, with their numbers. The body starts on the cell's second line. */
function linesFrom(body: string, first: number): string[] {
  const lines = body
    .split("\n")
    .map((text, index) => ({ text: text.trim(), line: index + 2 }))
    .filter(({ text, line }) => line >= first && text !== "" && !text.startsWith("%"));
  const more = lines.length - MAX_UNRUN_LINES;
  return [
    ...lines
      .slice(0, MAX_UNRUN_LINES)
      .map(({ text, line }) => `  line ${line}: ${text.length > 100 ? `${text.slice(0, 99)}…` : text}`),
    ...(more > 0 ? [`  and ${formatCount(more, "more line")}`] : []),
  ];
}
