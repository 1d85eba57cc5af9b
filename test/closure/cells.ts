import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A new folder in which the test packages can be imported. */
export function packageFolder() {
  const folder = mkdtempSync(join(tmpdir(), "kindling-world-"));
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), join(folder, "node_modules"));
  return { folder, remove: () => rmSync(folder, { recursive: true }) };
}

/** Ways to try code in a kernel that has run `PRELUDE`. */
export function cellsOf(kernel) {
  const evaluate = async (code) =>
    JSON.parse((await kernel().run(`console.log(JSON.stringify(await (${code})))`)).stdout);
  const refusal = async (code) => (await kernel().execute(code)).error?.message;
  return {
    run: (code) => kernel().run(code),
    everywhere: (code) => kernel().run(`%%everywhere\n${code};\nundefined`),
    evaluate,
    refusal,
    /** What an expression gives in tasks, which must all agree. */
    inTasks: (expression) => evaluate(`agreed(pair.map(() => (${expression})))`),
    refusalInTasks: (expression) => refusal(`pair.map(() => (${expression})).count()`),
  };
}

export const PRELUDE = `
  const pair = sc.parallelize([0, 1], 2);
  async function agreed(rdd) {
    const answers = await rdd.collect();
    if (new Set(answers.map((answer) => JSON.stringify(answer))).size > 1) throw new Error("Tasks disagree: " + answers);
    return answers[0];
  }`;
