// The closures of one task. Captured values are restored afresh for each task, unless nothing could have changed them;
// code, classes, broadcasts and functions that capture nothing last.

import { Recent } from "../values/recent.js";
import { forgetCopies, registerCopy } from "../values/value-classes.js";
import { encodeValues, refuseLocalClasses } from "../values/value-codec.js";
import type { Class } from "../values/value-layout.js";
import { pathTo } from "../values/value-path.js";
import type { AccumulatorV2 } from "./accumulator.js";
import "./classes.js";
import { ClosureReader, type KeptClass, type Restored } from "./closure-reader.js";
import { compileUnits } from "./compile.js";
import { ANY_EFFECTS, type Effects, HANDS_ON, jointEffects } from "./effects.js";
import { loadModule } from "./exports.js";
import { type Header, splitClosure } from "./format.js";
import { expectPackageCode } from "./loading.js";
import { isEngineModule, isModelModule, isPackageFile } from "./modules.js";
import { Snapshot } from "./snapshot.js";
import { type Lookup, TaskWorld } from "./world/task-world.js";

interface Loaded extends Restored {
  readonly header: Header;
  readonly snapshot: Snapshot;
  /** What it took from the closures of classes, or null if it holds state that lasts for one task. */
  readonly borrowed: readonly (readonly [closure: number, index: number, object: object])[] | null;
}

/** Whether a task has loaded any code that could change a broadcast. */
interface TaskCode {
  mayMutate: boolean;
}

const namespaces = new Map<string, object>();
const keptClasses = new Recent<number, Map<number, KeptClass>>(1000);
const keptValues = new Map<number, { loaded: Loaded; lastUse: TaskCode }>();
/** The last few small closures whose tasks could change nothing, since V8 compiles a loop for the helpers it has met. */
const lastRestored = new Recent<number, { loaded: Loaded; lastUse: TaskCode }>(8);
const LARGEST_KEPT_BYTES = 2 ** 20;

/** Drops what the worker has kept of these closures. */
export function forgetClosures(ids: Iterable<number>): void {
  for (const id of ids) {
    keptClasses.delete(id);
    keptValues.delete(id);
    lastRestored.delete(id);
  }
}

function isSelfContained({ header: { units }, objects, value }: Loaded): boolean {
  const isLambda = typeof value === "function" && !Object.hasOwn(value, "prototype");
  return isLambda && objects.length === 1 && units.length === 1 && units[0].names.length === 0;
}

/** The code of a module is not analysed, so it may do anything, unless it is a model's. */
function ownEffects({ units, modules, onlyImports }: Header): Effects {
  if (!modules.every(isModelModule)) return ANY_EFFECTS;
  const parts = units.map((unit) => unit.effects);
  // A model's methods give new values, but a helper beside it may give back its argument.
  return jointEffects(modules.length > 0 && !onlyImports ? [...parts, HANDS_ON] : parts);
}

/** A broadcast as a task sees it. */
class BroadcastValue {
  constructor(
    readonly id: number,
    readonly value: unknown,
  ) {}
}

export class TaskScope {
  private readonly loading = new Map<number, Promise<Loaded>>();
  private readonly loaded = new Map<number, Loaded>();
  private readonly accumulators = new Map<number, AccumulatorV2<unknown, unknown>>();
  private readonly taskCode: TaskCode = { mayMutate: false };

  /** The ids among the job's classes that hold no class: its world and its set-ups. */
  private notClasses = new Set<number>();

  /** A set-up is restored with no `world`, since it is what makes the executor's state the driver's. */
  constructor(
    private readonly lookup: Lookup,
    private readonly world: TaskWorld | null = new TaskWorld(),
  ) {
    forgetCopies();
    refuseLocalClasses();
  }

  /** Enters the job's world, and lets the task decode records that are instances of its classes. */
  async installClasses(ids: readonly number[]): Promise<void> {
    const restoreApart = (lookup: Lookup, id: number): Promise<unknown> => new TaskScope(lookup, null).restore(id);
    const classes = (await this.world?.enter(ids, this.lookup, restoreApart)) ?? ids;
    this.notClasses = new Set(ids.filter((id) => !classes.includes(id)));
    for (const id of classes.toSorted((a, b) => a - b)) await this.load(id);
    await this.world?.checkClasses();
  }

  /** Gives the same value each time within a task. */
  async restore(id: number): Promise<unknown> {
    const { value } = await this.load(id);
    await this.world?.checkClosure(this.lookup(id).codeKey);
    return value;
  }

  /** What a restored closure may do, with its classes, broadcasts and modules. */
  effects(id: number): Effects {
    if (this.notClasses.has(id)) return jointEffects([]);
    const header = this.loaded.get(id)?.header;
    if (!header) return ANY_EFFECTS;
    const parts = [...header.classes, ...header.broadcasts];
    return jointEffects([ownEffects(header), ...parts.map((part) => this.effects(part))]);
  }

  /** Whether the task has loaded any code that could change what it captured or imported. */
  get mayMutate(): boolean {
    return this.taskCode.mayMutate;
  }

  /** A restored closure, and the classes and broadcasts that it leads to. */
  partsOf(id: number): Pick<Loaded, "header" | "imported">[] {
    return [...this.idsUnder(id)].map((part) => this.loaded.get(part) as Loaded);
  }

  /** The variables that a restored closure captured. */
  variables(id: number): Restored["variables"] {
    return this.loaded.get(id)?.variables ?? [];
  }

  /** Throws if the task has changed a value that this closure captured. */
  assertUnchanged(id: number): void {
    const path = this.firstChange(id, this.idsUnder(id));
    if (path === undefined) return;
    throw new Error(
      `The function changed ${path}, but each task has its own copy and the change would be lost. ` +
        "Use an accumulator (sc.accumulator, sc.collectionAccumulator) or an action such as collect.",
    );
  }

  /**
   * The path of a value that a closure of the user's captured, and that the task has changed. If the task runs no more
   * code, which `isLast` says, the next need not compare its broadcasts again.
   */
  changedValue(id: number, isLast: boolean): string | undefined {
    const units = this.loaded.get(id)?.header.units;
    if (!this.mayMutate || !units || units.every(({ file }) => isEngineModule(file))) return undefined;
    const parts = this.idsUnder(id);
    const path = this.firstChange(id, parts);
    for (const part of path === undefined && isLast ? parts : []) {
      const kept = keptValues.get(part);
      if (kept) kept.lastUse = { mayMutate: false };
    }
    return path;
  }

  private idsUnder(id: number): Set<number> {
    const ids = new Set(this.loaded.has(id) ? [id] : []);
    for (const each of ids) {
      const { classes, broadcasts } = (this.loaded.get(each) as Loaded).header;
      for (const part of [...classes, ...broadcasts]) ids.add(part);
    }
    return ids;
  }

  private firstChange(id: number, parts: Iterable<number>): string | undefined {
    for (const part of parts) {
      const { snapshot, variables, value } = this.loaded.get(part) as Loaded;
      const changed = snapshot.firstChanged();
      if (!changed) continue;
      const named = [...(this.loaded.get(id) as Loaded).variables, ...variables];
      return pathTo(changed, named) ?? pathTo(changed, [["value", value]]) ?? "a captured value";
    }
    return undefined;
  }

  /** What the task has added since the last call, for `mergeAccumulatorUpdates`. */
  accumulatorUpdates(): Uint8Array | null {
    if (this.accumulators.size === 0) return null;
    const updates = [...this.accumulators].filter(([, accumulator]) => !accumulator.isZero());
    if (updates.length === 0) return null;
    const encoded = encodeValues(updates.flat());
    for (const [, accumulator] of updates) accumulator.reset();
    return encoded;
  }

  private load(id: number, isBroadcast = false): Promise<Loaded> {
    let loading = this.loading.get(id);
    if (!loading) {
      loading = this.reuseOrRead(id, isBroadcast);
      this.loading.set(id, loading);
    }
    return loading;
  }

  /** Reuses the value that an earlier task decoded, unless a task has changed it since. */
  private async reuseOrRead(id: number, isBroadcast: boolean): Promise<Loaded> {
    const last = lastRestored.take(id);
    const kept = keptValues.get(id) ?? (last?.lastUse.mayMutate ? undefined : last);
    const loaded = kept && (await this.isIntact(id, kept.loaded, kept.lastUse)) ? kept.loaded : await this.read(id);
    const use = { loaded, lastUse: this.taskCode };
    if (loaded.borrowed && (isBroadcast || isSelfContained(loaded))) keptValues.set(id, use);
    else if (loaded.borrowed && this.isInert(id, loaded)) lastRestored.obtain(id, () => use);
    this.loaded.set(id, loaded);
    return loaded;
  }

  private isInert(id: number, { header }: Loaded): boolean {
    return !this.mayMutate && header.classKeys.length === 0 && this.lookup(id).bytes.length <= LARGEST_KEPT_BYTES;
  }

  private async isIntact(id: number, { header, borrowed, snapshot }: Loaded, lastUse: TaskCode): Promise<boolean> {
    await this.prepare(id, header);
    if (!borrowed?.every(([closure, index, object]) => this.borrow(closure, index) === object)) return false;
    return !lastUse.mayMutate || !snapshot.firstChanged();
  }

  private async prepare(id: number, header: Header): Promise<void> {
    const { modules, classes, broadcasts } = header;
    this.taskCode.mayMutate ||= ownEffects(header).mutates;
    this.world?.admit(id, header);
    if (header.units.some(({ file }) => isPackageFile(file))) expectPackageCode();
    for (const name of modules) if (!namespaces.has(name)) namespaces.set(name, await loadModule(name));
    for (const part of classes) await this.load(part);
    for (const part of broadcasts) await this.load(part, true);
  }

  private borrow(closure: number, index: number): object {
    return (this.loaded.get(closure) as Loaded).objects[index];
  }

  private async read(id: number): Promise<Loaded> {
    const { bytes, codeKey, edition } = this.lookup(id);
    const { header, body } = splitClosure(bytes);
    await this.prepare(id, header);

    const borrowed = new Map<object, [number, number, object]>();
    let reusable = header.broadcasts.length === 0;
    const restored = new ClosureReader(body, {
      units: header.units,
      factories: compileUnits(codeKey, header.units),
      keptClasses: header.classKeys.length > 0 ? keptClasses.obtain(id, () => new Map()) : new Map(),
      namespace: (module) => namespaces.get(module) as object,
      borrow: (closure, index) => {
        const object = this.borrow(closure, index);
        if (!borrowed.has(object)) borrowed.set(object, [closure, index, object]);
        return object;
      },
      broadcast: (broadcast) => new BroadcastValue(broadcast, this.loaded.get(broadcast)?.value),
      accumulator: (accumulator, zero) => {
        reusable = false;
        if (!this.accumulators.has(accumulator))
          this.accumulators.set(accumulator, zero as AccumulatorV2<unknown, unknown>);
        return this.accumulators.get(accumulator) as object;
      },
    }).read();

    header.classKeys.forEach((key, i) => {
      registerCopy((restored.value as Class[])[i], `${key}@${edition}`);
    });
    // Merely using such an expression moves its lastIndex.
    reusable &&= !restored.objects.some((object) => object instanceof RegExp && (object.global || object.sticky));
    const snapshot = new Snapshot(restored.watched, restored.withAccessors, restored.sources);
    return { ...restored, header, snapshot, borrowed: reusable ? [...borrowed.values()] : null };
  }
}
