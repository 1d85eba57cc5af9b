// Notes what a task does that makes its work unrepeatable, and charges it to the RDD that the task was working for.

import { innermostUserSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import { onResolved } from "../../closure/exports.js";
import type { Header } from "../../closure/format.js";
import { isEngineModule, isNodeModule, moduleLabel } from "../../closure/modules.js";
import { isLocalModule, subjectOf } from "../../closure/state/subjects.js";
import type { Action } from "../../plan/operators.js";
import { nodeOf } from "../../plan/plan.js";
import { Recent } from "../../values/recent.js";
import type { Meter } from "../metrics/meter.js";
import type { RunningTask } from "../task-context.js";
import { inputOf } from "./module-inputs.js";
import { ModuleState } from "./module-state.js";
import { type Effect, encodeEffects } from "./report.js";

/** Some modules that a task uses. */
interface ModuleUse {
  readonly state: ModuleState;
  readonly modules: readonly string[];
  /** The packages, local modules and set-ups whose own values it relies on. */
  readonly subjects: readonly string[];
}

/** Finding the state that some code can reach takes far longer than comparing it, so later tasks reuse it. */
const moduleStates = new Recent<string, ModuleState>(200);

export class TaskEffects {
  /** The first effect of each meter's work. */
  readonly #effects = new Map<Meter, Effect>();
  /** By the id of the closure that holds the modules' values. */
  readonly #usesOfClosures = new Map<number, ModuleUse>();
  /** By the class of some records, whose methods any function may call. */
  readonly #usesOfClasses = new Map<object, ModuleUse>();
  #lastNoted: Meter | undefined;
  #trustsCaches = true;

  constructor(private readonly running: RunningTask) {
    onResolved((type, module) => {
      if (isEngineModule(module) || this.#usesOfClasses.has(type) || running.closed) return;
      const state = stateOf(`${module} ${type.name}`, [type], "");
      this.#usesOfClasses.set(type, { state, modules: [module], subjects: [subjectOf(module) ?? module] });
    });
  }

  /** Whether an effect of the running work would be news. A reader of files runs none of the user's code. */
  get isCurious(): boolean {
    const meter = this.running.currentMeter;
    if (meter === undefined || meter === this.#lastNoted || this.#effects.has(meter)) return false;
    return meter.work !== "compute" || nodeOf(this.running.task.plan, meter.rdd).kind !== "source";
  }

  note(reason: string): void {
    if (!this.isCurious) return;
    this.#lastNoted = this.running.currentMeter as Meter;
    this.#charge(this.#lastNoted, reason, innermostUserSite());
  }

  /** Says that a package has read something from outside, so that what it has cached is no longer harmless. */
  distrustCaches(): void {
    this.#trustsCaches = false;
  }

  /** Call it once a closure has been restored, before any of its code runs. */
  watchClosure(id: number): void {
    const parts = this.running.scope.partsOf(id);
    const imported = parts.flatMap((part) => part.imported).filter(({ module }) => isForeign(module));
    if (imported.length === 0 || this.#usesOfClosures.has(id)) return;
    const code = parts.flatMap(({ header }) => header.units.map(({ expression }) => expression)).join("\n");
    const key = JSON.stringify([imported.map(({ module, path }) => [module, path]), code]);
    const roots = imported.map(({ value }) => value);
    this.#usesOfClosures.set(id, {
      state: stateOf(key, roots, code),
      modules: imported.map(({ module }) => module),
      subjects: parts.flatMap(({ header }) => subjectsRun(header)),
    });
  }

  /** All effects so far, for the driver. `isLast` says that the task will run no more of the user's code. */
  report(isLast: boolean): Uint8Array[] {
    const { meters, scope, task } = this.running;
    const lasting = new Map<number, string | undefined>();
    const lastingEffectOf = (id: number): string | undefined => {
      if (!lasting.has(id)) lasting.set(id, this.#lastingEffectOf(id, isLast));
      return lasting.get(id);
    };
    const ofRecords =
      first(task.classes, lastingEffectOf) ?? first(this.#usesOfClasses.values(), (use) => this.#effectOf(use));
    if (ofRecords || scope.mayMutate) {
      for (const meter of meters) {
        const { closures } = this.#workOf(meter);
        const reason = closures.length > 0 ? (first(closures, lastingEffectOf) ?? ofRecords) : undefined;
        if (reason && meter.work !== "cache" && !this.#effects.has(meter)) this.#charge(meter, reason, null);
      }
    }
    return this.#effects.size > 0 ? [encodeEffects([...this.#effects.values()])] : [];
  }

  /**
   * A change that other work could see. Even that of a captured value is one: after `coalesce`, a task computes several
   * partitions with one copy, unless they come from a cache.
   */
  #lastingEffectOf(id: number, isLast: boolean): string | undefined {
    const use = this.#usesOfClosures.get(id);
    const changed = this.running.scope.changedValue(id, isLast);
    return (use && this.#effectOf(use)) ?? (changed && `changes ${changed}, which it captured`);
  }

  #effectOf({ state, modules, subjects }: ModuleUse): string | undefined {
    if (!state.hasChanged(this.#trustsCaches)) return inputOf(subjects);
    return `uses state that ${[...new Set(modules.map(moduleLabel))].join(" or ")} keeps between tasks`;
  }

  #charge(meter: Meter, reason: string, site: CallSite | null): void {
    this.#effects.set(meter, { reason, site, ...this.#workOf(meter) });
  }

  #workOf({ work, rdd }: Meter): Omit<Effect, "reason" | "site"> {
    const { plan, output, rdd: last } = this.running.task;
    if (work === "mapSide" && output.kind === "shuffle") {
      return { seed: nodeOf(plan, last).seed, isMapSide: true, closures: output.shuffle.closures };
    }
    if (work === "action" && output.kind === "action") {
      return { seed: null, isMapSide: false, closures: closuresOf(output.action) };
    }
    const { seed, closures } = nodeOf(plan, rdd);
    return { seed, isMapSide: false, closures };
  }
}

const isForeign = (module: string): boolean => !isEngineModule(module) && !isNodeModule(module);

function first<T>(items: Iterable<T>, find: (item: T) => string | undefined): string | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}

function stateOf(key: string, roots: readonly object[], code: string): ModuleState {
  const create = (): ModuleState => new ModuleState(roots, code);
  if (moduleStates.obtain(key, create).isOutdated) moduleStates.delete(key);
  return moduleStates.obtain(key, create);
}

/** A local module that was only copied from is imported too, but its values are the driver's. */
function subjectsRun({ needs: { subjects, checks } }: Header): readonly string[] {
  const importsLocal = checks.some(({ rules }) => rules.kind === "own");
  return importsLocal ? subjects : subjects.filter((subject) => !isLocalModule(subject));
}

function closuresOf(action: Action): number[] {
  const parts = action.kind === "aggregateByKey" ? [action.aggregator, action.step] : [action];
  return parts.flatMap((part) => (part && "fn" in part ? (part.fn ?? []) : []));
}
