// Gives a task the driver's variables, time zone and working folder: those of its job, and over them those that each
// of its closures had at the call.

import { existsSync } from "node:fs";
import { digestOf, type Environment } from "./environment.js";
import type { World } from "./world.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** The variables themselves. Once a task is watched, `process.env` is a wrapper, which is slower. */
const ownEnvironment = process.env;

const DIRECTORY = "The working folder";

/** On a cluster, what this process had before any task, with what set-ups have added. */
let ownVariables: Variables | undefined;
/** The world that the process is known to match. */
let entered: World | undefined;

function setVariable(name: string, value: string | undefined): void {
  // Assigning TZ empties the caches of dates, even if it is unchanged.
  if (ownEnvironment[name] === value) return;
  if (value === undefined) delete ownEnvironment[name];
  else ownEnvironment[name] = value;
  entered = undefined;
}

function setDirectory(directory: string): void {
  if (process.cwd() === directory) return;
  process.chdir(directory);
  entered = undefined;
}

function enter(world: World): void {
  if (entered === world) return;
  ownVariables ??= { ...ownEnvironment };
  const variables: Variables = world.machine?.variables ?? { ...ownVariables, TZ: world.zone };
  for (const name of Object.keys({ ...ownEnvironment, ...variables })) setVariable(name, variables[name]);
  // The driver may have left a folder and removed it.
  if (world.machine && existsSync(world.machine.directory)) setDirectory(world.machine.directory);
  entered = world;
}

/** The process, as one task or set-up has it. */
export class TaskProcess {
  /** What the closures so far rely on, by name. One process cannot have two values. */
  private readonly reliedOn = new Map<string, { readonly value: string | null; readonly site: string }>();

  constructor(private readonly world: World | undefined) {
    if (world) enter(world);
  }

  /** Runs a set-up. The variables that it sets stay, which on a cluster they otherwise would not. */
  async runSetup(run: () => Promise<void>): Promise<void> {
    const before = { ...ownEnvironment };
    entered = undefined;
    await run();
    const changed = Object.entries(ownEnvironment).filter(([name, value]) => before[name] !== value);
    ownVariables = { ...ownVariables, ...Object.fromEntries(changed) };
  }

  /** Says that the task has code which could change the process, so that the next task starts afresh. */
  mayChange(): void {
    entered = undefined;
  }

  /** `site` is where the closure's function was written. */
  provide({ variables, directory, everything }: Environment, site: string): void {
    const { world } = this;
    const onCluster = world !== undefined && world.machine === null;
    for (const [name, value] of Object.entries(variables)) {
      this.rely(name === "TZ" ? "The time zone" : `process.env.${name}`, value, site);
      // What the driver lacks may be one of Spark's variables, or have come from spark.executorEnv.
      const ownValue = name === "TZ" ? world?.systemZone : ownVariables?.[name];
      setVariable(name, value ?? (onCluster ? ownValue : undefined));
    }
    if (directory !== undefined && !onCluster) {
      this.rely(DIRECTORY, directory, site);
      setDirectory(directory);
    }
    if (everything === undefined || !world) return;
    if (!world.machine) {
      throw new Error(
        `The function at ${site} reads process.env without naming a variable, and a cluster is sent only those that ` +
          "are named. Write process.env.NAME, or copy the values to a constant first.",
      );
    }
    if (everything !== digestOf(world.machine.variables)) {
      throw new Error(
        `process.env has changed since the function at ${site}, which reads it without naming a variable, was given ` +
          "to its RDD. Define the RDD again.",
      );
    }
  }

  private rely(what: string, value: string | null, site: string): void {
    const earlier = this.reliedOn.get(what);
    if (earlier && earlier.value !== value) {
      throw new Error(
        `${what} was changed between the calls that were given the functions at ${earlier.site} and at ${site}, ` +
          "and one task cannot have both values. Define the earlier RDD again.",
      );
    }
    this.reliedOn.set(what, { value, site });
  }
}
