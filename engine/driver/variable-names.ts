import { RDDCore } from "../api/rdd/core.js";
import { Broadcast } from "../closure/broadcast.js";
import type { Post } from "../plan/events.js";
import type { Lineage } from "./lineage.js";

/** Follows which of a host's variables hold RDDs, and posts the changes. */
export class VariableNames {
  #bound = new Map<number, string>();

  constructor(private readonly post: Post) {}

  /** Gives the RDDs and the ids of the broadcasts that the variables hold directly. */
  update(variables: Iterable<readonly [string, unknown]>): { rdds: Lineage[]; broadcasts: number[] } {
    const rdds: Lineage[] = [];
    const broadcasts: number[] = [];
    const bound = new Map<number, string>();
    for (const [name, value] of variables) {
      if (value instanceof Broadcast) broadcasts.push(value.id);
      if (!(value instanceof RDDCore)) continue;
      rdds.push(value.lineage);
      // An RDD with two names keeps the one that it had.
      if (!bound.has(value.id) || this.#bound.get(value.id) === name) bound.set(value.id, name);
    }
    for (const rdd of this.#bound.keys()) if (!bound.has(rdd)) this.post({ type: "rddBound", rdd, variable: null });
    for (const [rdd, variable] of bound)
      if (this.#bound.get(rdd) !== variable) this.post({ type: "rddBound", rdd, variable });
    this.#bound = bound;
    return { rdds, broadcasts };
  }
}
