import { Broadcast } from "../closure/broadcast.js";
import type { Lineage } from "../lineage/lineage.js";
import type { Post } from "../plan/events.js";

/** Follows which of a host's variables hold RDDs, and posts the changes. */
export class VariableNames {
  readonly #lineages = new WeakMap<object, Lineage>();
  #bound = new Map<number, string>();

  constructor(private readonly post: Post) {}

  /** Says that a variable which holds `value` names this lineage. */
  register(value: object, lineage: Lineage): void {
    this.#lineages.set(value, lineage);
  }

  lineageOf(value: unknown): Lineage | undefined {
    return this.#lineages.get(value as object);
  }

  /** The variable that held an RDD at the last update. */
  variableOf(rdd: number): string | undefined {
    return this.#bound.get(rdd);
  }

  /** Gives the RDDs and the ids of the broadcasts that the variables hold directly. */
  update(variables: Iterable<readonly [string, unknown]>): { rdds: Lineage[]; broadcasts: number[] } {
    const rdds: Lineage[] = [];
    const broadcasts: number[] = [];
    const bound = new Map<number, string>();
    for (const [name, value] of variables) {
      if (value instanceof Broadcast) broadcasts.push(value.id);
      const lineage = this.lineageOf(value);
      if (!lineage) continue;
      rdds.push(lineage);
      // An RDD with two names keeps the one that it had.
      if (!bound.has(lineage.id) || this.#bound.get(lineage.id) === name) bound.set(lineage.id, name);
    }
    for (const rdd of this.#bound.keys()) {
      if (!bound.has(rdd)) this.post({ type: "rddBound", rdd, variable: null });
    }
    for (const [rdd, variable] of bound) {
      if (this.#bound.get(rdd) !== variable) this.post({ type: "rddBound", rdd, variable });
    }
    this.#bound = bound;
    return { rdds, broadcasts };
  }
}
