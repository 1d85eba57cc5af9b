// The executor's half of keeping modules alike: a task runs only on the state that the driver had, and what a task
// changes does not outlast it.

import { writeSync } from "node:fs";
import { loadModule } from "../exports.js";
import { EVERYWHERE } from "../format.js";
import { BUILT_INS } from "./changes.js";
import { type LateChange, readNow, type StateCheck } from "./checks.js";
import { type Reading, sameState } from "./reading.js";

/** The last set-up that changed each subject in this process. */
const changedBySetup = new Map<string, LateChange>();
/** Subjects with a variable that a task has changed, each with the code that the task ran. */
const spoilt = new Map<string, { readonly label: string; readonly codeKeys: ReadonlySet<string> }>();
let lastGuard: StateGuard | undefined;

async function read(check: StateCheck): Promise<Reading> {
  for (const { module } of check.roots) await loadModule(module);
  return readNow(check);
}

/** Runs a set-up, and notes which of these subjects it changes, and those that the driver saw it change. */
export async function noteChanges(
  checks: readonly StateCheck[],
  altered: readonly string[],
  change: LateChange,
  run: () => Promise<void>,
): Promise<void> {
  const before: Reading[] = [];
  for (const check of checks) before.push(await read(check));
  await run();
  const changed = checks.filter((check, i) => !sameState(before[i].state, readNow(check).state));
  for (const subject of [...altered, ...changed.map((check) => check.subject)]) changedBySetup.set(subject, change);
}

/** Guards one task. */
export class StateGuard {
  private readonly found = new Map<Reading, StateCheck>();
  private readonly codeKeys = new Set<string>();
  private readonly subjects = new Set([BUILT_INS]);
  private jobChecks: readonly StateCheck[] = [];

  /** The last task may have been terminated, so its changes are undone now. */
  constructor() {
    lastGuard?.undo();
    lastGuard = this;
  }

  /** Notes that the task has code or records of these subjects. */
  use(subjects: readonly string[]): void {
    for (const subject of subjects) this.subjects.add(subject);
  }

  /** Takes the state that the driver had when the job started. */
  expect(jobChecks: readonly StateCheck[]): void {
    this.jobChecks = jobChecks;
  }

  /** Checks the job's state too, since records bring methods that no closure names. */
  async checkJob(): Promise<void> {
    for (const check of this.jobChecks) if (this.subjects.has(check.subject)) await this.verify(check);
  }

  /** Checks the state that the driver had when closure number `id` was made. */
  async checkClosure(id: number, subjects: readonly string[], checks: readonly StateCheck[]): Promise<void> {
    const lateChange = (subject: string): LateChange | undefined => {
      const imported = this.jobChecks.find((check) => check.subject === subject)?.lastImport;
      return [changedBySetup.get(subject), imported].find((change) => change && id < change.time);
    };
    for (const subject of subjects) {
      const change = lateChange(subject);
      if (change && !checks.some((check) => check.subject === subject && check.state)) throw tooEarly(change);
    }
    for (const check of checks) await this.verify(check, lateChange(check.subject));
  }

  /** Ends this process if another task's code has spoilt a module that this task uses. The backend replaces it. */
  willRun(codeKey: string): void {
    this.codeKeys.add(codeKey);
    for (const [subject, { label, codeKeys }] of spoilt) {
      if (!this.subjects.has(subject) || codeKeys.has(codeKey)) continue;
      writeSync(2, `${label} was changed by a task, so this executor must be replaced. Change it in ${EVERYWHERE}.\n`);
      process.exit(1);
    }
  }

  private async verify(check: StateCheck, change?: LateChange): Promise<void> {
    if (spoilt.has(check.subject)) return;
    const reading = await read(check);
    if (check.state && !sameState(check.state, reading.state)) throw change ? tooEarly(change) : differs(check);
    if (check.rules.setters.length > 0) this.found.set(reading, check);
  }

  private undo(): void {
    for (const [reading, check] of this.found) {
      const isIntact = (): boolean => sameState(reading.state, readNow(check).state);
      if (isIntact()) continue;
      reading.restore();
      if (!isIntact()) spoilt.set(check.subject, { label: check.label, codeKeys: this.codeKeys });
    }
  }
}

function refusal(message: string): Error {
  return Object.assign(new Error(message), { name: "ClosureError" });
}

function differs({ label, lines }: StateCheck): Error {
  const start = `${label} is not the same on the driver as on the executors, so a task could give another answer.`;
  if (lines.length === 0) {
    return refusal(
      `${start} Its file was edited after its import, or it holds a value that differs in each process, such as the ` +
        "time. Restart the kernel, or pass that value as an argument.",
    );
  }
  const those = lines.length === 1 ? "that line" : "those lines";
  return refusal(`${start} It was changed on the driver alone, at ${lines.join("; ")}. Run ${those} in ${EVERYWHERE}.`);
}

function tooEarly({ line }: LateChange): Error {
  return refusal(
    `This function was given to its RDD before ${line} changed what it uses, and executors no longer have the ` +
      "earlier state. Define the RDD again.",
  );
}
