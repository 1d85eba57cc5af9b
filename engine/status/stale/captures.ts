// Tells whether a variable that an RDD's functions copied has changed since. A loop that makes an RDD in each round
// means each to keep the values of its round, so such a change counts only if the RDD is then used again and again.

import { cellValueAt } from "../../closure/classes.js";
import type { CapturedVariable } from "../../closure/closure.js";
import { closureCount } from "../../closure/format.js";
import { localsOf, signatureOf, variablesStandingFor } from "../../closure/signature.js";
import type { ActionCall } from "../../lineage/context.js";
import type { Lineage, Shipped } from "../../lineage/lineage.js";
import { keyOfSite, type Maker, type Run } from "./runs.js";

export interface ChangedCapture {
  readonly name: string;
  /** The run that copied it, if that came before the RDD's, as a udf's may. */
  readonly earlierRun?: Run;
  /** The run that made the RDD changed it, so running that cell again would not help. */
  readonly inOwnRun: boolean;
}

/** An RDD whose functions copied variables. */
interface Copier {
  readonly run: Run;
  readonly maker: Maker;
  readonly variables: readonly (CapturedVariable & { readonly earlierRun?: Run })[];
  /** For each line with an action on it: the last call, and how many there have been. */
  readonly actions: Map<string, { last: WeakRef<ActionCall>; count: number }>;
  /** A variable that changed between two runs of one action. */
  moved?: string;
}

const pathOf = ({ keys }: CapturedVariable): string => keys.join(".");
export const isPowerOfTwo = (count: number): boolean => (count & (count - 1)) === 0;

function shippedFor({ recipe }: Lineage): Shipped[] {
  return [...(recipe.shipped ?? []), ...recipe.edges.flatMap(({ shuffle }) => shuffle?.shipped ?? [])];
}

export class Captures {
  readonly #copiers = new WeakMap<Lineage, Copier>();
  readonly #starts: { readonly firstClosure: number; readonly run: Run }[] = [];
  /** What the running cell has captured, by path. */
  readonly #captured = new Map<string, CapturedVariable>();
  /** The signatures that have been taken since the user's code last ran. */
  readonly #present = new Map<string, string>();

  startRun(run: Run): Run {
    this.#starts.push({ firstClosure: closureCount(), run });
    return run;
  }

  add(node: Lineage, run: Run): void {
    // The step that calls a udf is made by an action on a DataFrame, which is the one to name.
    const shipped = node.operator === "udf" ? [] : shippedFor(node);
    const variables = shipped.flatMap((part) => this.#variablesOf(part, run));
    const locals = shipped.flatMap(({ locals: part }) => {
      const fn = part?.fn.deref();
      return part && fn ? { fn, signatures: part.signatures } : [];
    });
    if (variables.length + locals.length === 0) return;
    const maker = Object.assign(run.makerAt(node.site), { latest: node.id, locals });
    for (const variable of variables) this.#captured.set(pathOf(variable), variable);
    this.#copiers.set(node, { run, maker, variables, actions: new Map() });
  }

  /** Says that the user's code has run since the last question. */
  forgetValues(): void {
    this.#present.clear();
  }

  endRun(run: Run): void {
    for (const [path, variable] of this.#captured) run.atEnd.set(path, this.#signatureNow(variable));
    this.#captured.clear();
  }

  /** Notes an action in the run that made the RDD. The same action again, with no newer RDD, is a loop that reuses it. */
  noteAction(node: Lineage, call: ActionCall, run: Run): void {
    const copier = this.#copiers.get(node);
    if (copier?.run !== run || copier.maker.latest !== node.id || copier.moved) return;
    const key = keyOfSite(call.site);
    const before = copier.actions.get(key);
    if (before?.last.deref() === call) return;
    const count = (before?.count ?? 0) + 1;
    copier.actions.set(key, { last: new WeakRef(call), count });
    if (count === 1) return;
    const changed = copier.variables.find((variable) => this.#signatureNow(variable) !== variable.signature);
    // Reading a function's scopes takes as long as a small job, so a long loop is looked at less and less often.
    copier.moved = changed ? pathOf(changed) : isPowerOfTwo(count) ? changedLocal(copier.maker) : undefined;
  }

  /** `isRenewed` says that a step after this one, in the same run, has copied the new value on purpose. */
  changeIn(node: Lineage, isRenewed: (path: string, run: Run) => boolean): ChangedCapture | undefined {
    const copier = this.#copiers.get(node);
    if (!copier) return undefined;
    const { run, variables, moved } = copier;
    if (moved) return { name: moved, inOwnRun: true };
    for (const variable of variables) {
      const [path, now] = [pathOf(variable), this.#signatureNow(variable)];
      if (now === variable.signature) continue;
      if (variable.earlierRun) return { name: path, inOwnRun: false, earlierRun: variable.earlierRun };
      const inOwnRun = (run.atEnd.get(path) ?? now) !== variable.signature;
      if (!inOwnRun || (run.madeOnce(node) && !isRenewed(path, run))) return { name: path, inOwnRun };
    }
    return undefined;
  }

  /** Whether `node` was made in `run`, and copied the variable as it is now. */
  hasCopied(node: Lineage, path: string, run: Run): boolean {
    const copier = this.#copiers.get(node);
    const isCurrent = (variable: CapturedVariable): boolean =>
      pathOf(variable) === path && variable.signature === this.#signatureNow(variable);
    return copier?.run === run && copier.variables.some(isCurrent);
  }

  #variablesOf({ closure, variables = [] }: Shipped, run: Run): Copier["variables"] {
    if (!closure) return [];
    const madeIn = this.#starts.findLast(({ firstClosure }) => firstClosure <= closure.id)?.run ?? run;
    const copied = madeIn === run ? variables : variables.map((variable) => ({ ...variable, earlierRun: madeIn }));
    return [...variablesStandingFor(closure), ...copied];
  }

  #signatureNow(variable: CapturedVariable): string {
    const path = pathOf(variable);
    const signature = this.#present.get(path) ?? signatureOf(cellValueAt(variable.keys));
    this.#present.set(path, signature);
    return signature;
  }
}

function changedLocal({ locals }: Maker): string | undefined {
  for (const { fn, signatures } of locals) {
    for (const [name, signature] of localsOf(fn)) if (signatures.get(name) !== signature) return name;
  }
  return undefined;
}
