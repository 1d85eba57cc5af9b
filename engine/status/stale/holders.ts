// Follows which RDDs and DataFrames each variable and view has held, to tell when one has been replaced.

import { ancestry, type Lineage } from "../../lineage/lineage.js";
import type { Run } from "./runs.js";

export interface Holding {
  readonly name: string;
  readonly isView: boolean;
  readonly lineage: Lineage;
}

/** That one name held an RDD. */
interface Tenure {
  readonly name: string;
  readonly isView: boolean;
  /** Shared by the RDDs that the name held in turn, if each was built on the last, as by `rows = rows.filter(…)`. */
  readonly series: object;
  readonly since: Run;
}

export interface Replacement {
  readonly name: string;
  readonly by: Lineage;
  /** The view that still holds the old one, and the run that made that view. */
  readonly view: Pick<Tenure, "name" | "since"> | undefined;
}

const keyOf = ({ name, isView }: Pick<Holding, "name" | "isView">): string => (isView ? `view ${name}` : name);

export class Holders {
  readonly #tenures = new WeakMap<Lineage, Map<string, Tenure>>();
  readonly #current = new Map<string, WeakRef<Lineage>>();

  update(holdings: Iterable<Holding>, run: Run): void {
    const unseen = new Set(this.#current.keys());
    for (const { lineage, ...holder } of holdings) {
      const key = keyOf(holder);
      unseen.delete(key);
      const last = this.#current.get(key)?.deref();
      if (last === lineage) continue;
      this.#current.set(key, new WeakRef(lineage));
      const tenures = this.#tenures.get(lineage) ?? new Map<string, Tenure>();
      this.#tenures.set(lineage, tenures);
      if (!tenures.has(key)) tenures.set(key, { ...holder, series: this.#seriesOf(lineage, key, last), since: run });
    }
    for (const key of unseen) this.#current.delete(key);
  }

  /** A variable that holds it now, or else a view. */
  nameOf(node: Lineage): string | undefined {
    const held = this.#stillHeld(node);
    return (held.find(({ isView }) => !isView) ?? held[0])?.name;
  }

  /** What has taken the place of `node`, if no variable holds it and its successor was not built on it. */
  replacementOf(node: Lineage): Replacement | undefined {
    const tenures = this.#tenures.get(node);
    if (!tenures) return undefined;
    const held = this.#stillHeld(node);
    if (held.some(({ isView }) => !isView)) return undefined;
    const replacements = [...tenures].flatMap(([key, { name, series }]) => {
      const by = this.#current.get(key)?.deref();
      return by && this.#tenures.get(by)?.get(key)?.series !== series ? { name, by, view: held[0] } : [];
    });
    return replacements.sort((a, b) => b.by.id - a.by.id)[0];
  }

  /** `node`, and the RDDs before it in its series, which running the first cell of that series again would give. */
  seriesUpTo(node: Lineage, name: string): Lineage[] {
    const series = this.#tenures.get(node)?.get(name)?.series;
    if (!series) return [node];
    return ancestry([node]).filter((each) => this.#tenures.get(each)?.get(name)?.series === series);
  }

  #stillHeld(node: Lineage): Tenure[] {
    const tenures = [...(this.#tenures.get(node) ?? [])];
    return tenures.filter(([key]) => this.#current.get(key)?.deref() === node).map(([, tenure]) => tenure);
  }

  #seriesOf(node: Lineage, key: string, last: Lineage | undefined): object {
    const isBuiltOnLast = last && ancestry([node], ({ id }) => id <= last.id).includes(last);
    return (isBuiltOnLast && this.#tenures.get(last)?.get(key)?.series) || {};
  }
}
