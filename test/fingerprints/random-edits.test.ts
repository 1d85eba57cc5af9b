// Edits a notebook at random in a kernel that reuses work. Each answer must be that of a kernel under
// `kindling.cache=manual` which builds every RDD and DataFrame afresh, and which is a new one after every few edits.
//
// KINDLING_EDITS sets the number of edits, KINDLING_SEED the seed, and KINDLING_NEW_KERNEL_EVERY how many edits one
// reference kernel serves.

import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { seededRandom } from "#engine/values/random.js";
import { scratchFolder } from "../support/folders.js";
import type { TestKernel } from "../support/kernel.js";
import { CELLS, pick, RandomNotebook } from "./random-notebook.js";
import { kernelIn, lastValue, linkPackages } from "./support.js";

const EDITS = Number(process.env.KINDLING_EDITS ?? 20);
const SEED = Number(process.env.KINDLING_SEED ?? 1);
const NEW_KERNEL_EVERY = Number(process.env.KINDLING_NEW_KERNEL_EVERY ?? 50);
const RESTART_EVERY = Math.min(40, Math.ceil(EDITS * 0.7));
const SETUP = CELLS.indexOf("setup");

const COUNT_REUSE = `const reused = [];
  sc.driver.subscribe(({ what }) => void reused.push(what), ["workReused"]);`;

/** Runs the cells from one of them on, and asks. Starting a cell takes longer than most of these do, so they are joined. */
async function answersOf(kernel: TestKernel, cells: string[], from: number, asking: string, asksApart = false) {
  for (const cell of cells.slice(from, SETUP + 1)) await kernel.run(cell);
  const rest = cells.slice(Math.max(from, SETUP + 1)).join("\n");
  if (asksApart) await kernel.run(rest);
  return lastValue(kernel, `${asksApart ? "" : rest}\n[${asking}, reused.splice(0)]`);
}

test(`${EDITS} random edits give the answers of a new kernel, and reuse work`, {
  timeout: 60_000 + EDITS * 10_000,
}, async () => {
  const folder = scratchFolder();
  const random = seededRandom(SEED);
  linkPackages(folder, ["lodash"]);
  const notebook = new RandomNotebook(folder, random);
  const kernels: { reusing?: TestKernel; reference?: TestKernel } = {};
  onTestFinished(async () => void (await Promise.all(Object.values(kernels).map((kernel) => kernel.shutdown()))));
  const restart = async (which: keyof typeof kernels) => {
    await kernels[which]?.shutdown();
    const cache = which === "reusing" ? "auto" : "manual";
    kernels[which] = await kernelIn(folder, { "kindling.cache": cache, "kindling.cache.dir": join(folder, cache) });
    await kernels[which].run(COUNT_REUSE);
  };

  const reuses: Record<string, number> = {};
  let editsWithReuse = 0;
  const story: string[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    const restarts = edit % RESTART_EVERY === 0;
    const reinstalls = restarts && edit > 0 && random() < 0.3;
    if (reinstalls) notebook.reinstall();
    const isReferenceOld = reinstalls || edit % NEW_KERNEL_EVERY === 0;
    await Promise.all([restarts && restart("reusing"), isReferenceOld && restart("reference")]);
    const { reusing, reference } = kernels as Required<typeof kernels>;

    const { knob, from: edited } = notebook.edit();
    // People often run again more than they must.
    const from = restarts ? 0 : random() < 0.4 ? Math.floor(random() * (edited + 1)) : edited;
    const dropped = !restarts && random() < 0.1 ? pick(["rows", "shaped", "values", "frame"], random) : undefined;
    const questions = notebook.questions(CELLS[edited] === "frames" || random() < 0.25);
    const asking = `[${questions.join(", ")}]`;
    story.push(`${edit}: ${knob}=${notebook.at[knob]}, from ${CELLS[from]}${dropped ? `, unpersist ${dropped}` : ""}`);

    if (dropped) await reusing.run(`await ${dropped}.unpersist();`);
    const [[answers, reused], [expected, reusedByReference]] = await Promise.all([
      answersOf(reusing, notebook.cells(false), from, asking, random() < 0.3),
      answersOf(reference, notebook.cells(true), isReferenceOld || edited <= SETUP ? 0 : SETUP + 1, asking),
    ]);
    const context = [`Seed ${SEED}`, ...story.slice(-12), ...notebook.cells(false), asking].join("\n");
    expect(answers, context).toEqual(expected);
    expect(reusedByReference).toEqual([]);
    if (reused.length > 0) editsWithReuse++;
    for (const what of reused) reuses[what] = (reuses[what] ?? 0) + 1;
  }

  if (process.env.KINDLING_EDITS) console.log(`${editsWithReuse} of ${EDITS} edits reused work`, reuses);
  expect(editsWithReuse / EDITS).toBeGreaterThan(0.3);
});
