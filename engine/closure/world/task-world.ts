// Makes an executor's process, for one task, what the driver's was: its environment, its set-ups and its modules.

import { formatSite, siteOf } from "../call-site.js";
import type { Closure } from "../closure.js";
import { type Header, splitClosure } from "../format.js";
import { whileLoading } from "../loading.js";
import { isEngineModule } from "../modules.js";
import { noteChanges, StateGuard } from "../state/guard.js";
import type { SetupOrder } from "./declared.js";
import { runNewSetups, runSetupCode, type SetupCode } from "./run-setups.js";
import { TaskProcess } from "./task-process.js";
import { type World, worldIn } from "./world.js";

export type Lookup = (id: number) => Closure;

/** Restores a closure apart from the task, and without holding it to the driver's state. */
type RestoreApart = (lookup: Lookup, id: number) => Promise<unknown>;

function siteIn({ units: [first] }: Header): string {
  return first ? formatSite(siteOf(first.file, first.line + 1, 0)) : "an import";
}

export class TaskWorld {
  private readonly guard = new StateGuard();
  private world: World | undefined;
  private process = new TaskProcess(undefined);
  /** A module may set up another as it is imported, so checks wait until all are. */
  private readonly unchecked: [id: number, header: Header][] = [];

  /** Enters the world among a job's classes, and gives those that are left. */
  async enter(ids: readonly number[], lookup: Lookup, restore: RestoreApart): Promise<number[]> {
    const worldId = ids.find((id) => worldIn(lookup(id)) !== null);
    if (worldId === undefined) return [...ids];
    const world = worldIn(lookup(worldId)) as World;
    if (world.setups.length > 0) await runNewSetups(world.setups, (order) => runSetup(world, order, lookup, restore));
    this.world = world;
    this.process = new TaskProcess(world);
    const isSetup = (id: number): boolean => world.setups.some(({ parts }) => Object.values(parts).includes(id));
    return ids.filter((id) => id !== worldId && !isSetup(id));
  }

  /** Takes in a closure, before its modules are imported. */
  admit(id: number, header: Header): void {
    const { environment, subjects, checks } = header.needs;
    if (environment) this.process.provide(environment, siteIn(header));
    if (
      !header.modules.every(isEngineModule) ||
      header.units.some(({ expression }) => expression.includes("process"))
    ) {
      this.process.mayChange();
    }
    this.guard.use(subjects);
    if (!header.onlyImports && subjects.length + checks.length > 0) this.unchecked.push([id, header]);
  }

  /** Throws unless the modules of the job's classes are as the driver's. */
  async checkClasses(): Promise<void> {
    const checks = this.world?.checks ?? [];
    this.guard.expect(checks);
    if (this.unchecked.length > 0) await this.checkAdmitted();
    if (checks.length > 0) await this.guard.checkJob();
  }

  /** Throws unless the modules are as they were on the driver when a closure was made. */
  async checkClosure(codeKey: string): Promise<void> {
    this.guard.willRun(codeKey);
    if (this.unchecked.length > 0) await this.checkAdmitted();
  }

  private async checkAdmitted(): Promise<void> {
    for (const [id, { needs }] of this.unchecked.splice(0)) {
      await this.guard.checkClosure(id, needs.subjects, needs.checks);
    }
  }
}

async function runSetup(world: World, order: SetupOrder, lookup: Lookup, restore: RestoreApart): Promise<void> {
  const lookupPart: Lookup = (id) => lookup(order.parts[id]);
  const { header } = splitClosure(lookupPart(order.closure).bytes);
  const { environment, checks } = header.needs;
  const process = new TaskProcess(world);
  // A set-up may look through the executor's own variables.
  if (environment) process.provide({ ...environment, everything: undefined }, order.change.line);
  await process.runSetup(async () => {
    const code = (await restore(lookupPart, order.closure)) as SetupCode;
    await noteChanges(checks, order.altered, order.change, () =>
      whileLoading(order.module, () => runSetupCode(code, order.module)),
    );
  });
}
