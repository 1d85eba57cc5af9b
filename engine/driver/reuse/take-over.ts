// Gives a job the blocks and the map output of equal lineages, and finds what is left for it to compute.

import type { Edge, Lineage, ShuffleEdge } from "../../lineage/lineage.js";
import type { EventOf } from "../../plan/events.js";
import type { Driver } from "../driver.js";
import { computedAmong, isWhole, reachedBy } from "../horizon.js";
import type { Reuse } from "./reuse.js";

type Reused = Omit<EventOf<"workReused">, "type">;

export class TakeOver {
  readonly #taken: Reused[] = [];
  /** What the job would compute or read with no reuse. These give nothing away, since they need it themselves. */
  #needed: ReadonlySet<number> = new Set();

  constructor(
    private readonly driver: Driver,
    private readonly reuse: Reuse,
    /** Whether the job leaves out a node's parents, whatever is cached. */
    private readonly isCut: (node: Lineage) => boolean,
  ) {}

  /** Gives the nodes that a job on `root` reads or computes, and those that it must still compute, parents first. */
  run(root: Lineage): { reached: Lineage[]; computed: Lineage[] } {
    const { catalog } = this.driver;
    this.reuse.provenance.review(this.#reach(root), (rdd) => this.reuse.isBusy(rdd));
    // The review may have dropped an automatic cache.
    const needed = this.#reach(root);
    this.#needed = new Set(needed.map(({ id }) => id));
    // These would be filled by the job. They are taken even behind other reused work, so that they show as they would.
    for (const node of needed) {
      if (catalog.persisted(node.id)) this.#takeBlocks(node);
      if (!this.isCut(node)) for (const edge of node.recipe.edges) this.#takeMapOutput(node, edge);
    }
    const reached = this.#reach(root, (node) => this.#takeBlocks(node));
    const read = new Set(reached.map(({ id }) => id));
    for (const reused of this.#taken) {
      const isShown = read.has(reused.rdd) || (reused.what === "blocks" && catalog.persisted(reused.rdd));
      if (isShown) this.driver.post({ type: "workReused", ...reused });
    }
    return { reached, computed: computedAmong(this.driver, reached).filter((node) => !this.isCut(node)) };
  }

  #reach(root: Lineage, visit?: (node: Lineage) => void): Lineage[] {
    return reachedBy(this.driver, root, this.isCut, visit);
  }

  #takeBlocks(node: Lineage): void {
    if (this.driver.catalog.size === 0) return;
    const { provenance, transfers } = this.reuse;
    const fingerprint = provenance.of(node);
    const giver = fingerprint && transfers.takeOver(node, "rdd", fingerprint, this.#needed);
    if (giver) this.#taken.push({ rdd: node.id, from: giver.id, what: "blocks", savedMs: giver.use.fillMs });
  }

  #takeMapOutput(node: Lineage, { shuffle }: Edge): void {
    if (!shuffle || isWhole(this.driver, node)) return;
    const { mapOutputs, leftovers } = this.reuse;
    const own = mapOutputs.of(shuffle.id);
    if (own.isBegun || own.fingerprint === undefined || this.reuse.isBusy(node.id)) return;
    const written = mapOutputs.find(own.fingerprint);
    if (!written || this.reuse.isBusy(written.reader) || this.#needed.has(written.reader)) return;
    this.#taken.push({ rdd: node.id, from: written.reader, what: "shuffle", savedMs: written.taskMs });
    leftovers.claim(written);
    [own.reader, written.reader] = [written.reader, node.id];
    this.#swap(node, shuffle, written.shuffle, own.reader);
  }

  #swap(node: Lineage, shuffle: ShuffleEdge, written: number, giver: number): void {
    const { driver } = this;
    const empty = shuffle.id;
    driver.post({ type: "shuffleSwapped", rdd: node.id, from: empty, to: written, written: true });
    const hadOwner = driver.cleaner.swap(shuffle, written);
    if (hadOwner) driver.post({ type: "shuffleSwapped", rdd: giver, from: written, to: empty, written: false });
  }
}
