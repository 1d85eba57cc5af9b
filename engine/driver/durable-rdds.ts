// Durable RDDs. An entry has an object file for each partition, and stands in for the RDD's lineage in every plan. The
// lineage stays, so that the RDD can be computed after all.

import { TaskAborted } from "../backends/backend.js";
import type { Manifest } from "../cache/durable/manifest.js";
import type { Entry } from "../cache/durable/store.js";
import { versionOf } from "../io/ranges.js";
import type { Split } from "../io/source.js";
import type { IoRequest, WrittenFile } from "../io/write.js";
import type { ActionCall } from "../lineage/context.js";
import { type Fingerprint, pinFingerprint } from "../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../lineage/lineage.js";
import { isPlainHash } from "../lineage/partitioner.js";
import type { NodeBody } from "../plan/plan.js";
import { decodeBatch, encodeBatch } from "../values/codec.js";
import type { Driver } from "./driver.js";
import type { DurableCaches, DurableCopy } from "./durable.js";
import { TaskError } from "./errors.js";
import { prepareLineage } from "./planner.js";

/** What a `RangePartitioner` has beyond other partitioners. */
interface RangePlacement {
  bounds: unknown[] | undefined;
  readonly ascending: boolean;
}

export class DurableRdds {
  readonly #bodies = new WeakMap<Entry, NodeBody>();
  /** The jobs that load an entry, which must not wait for themselves. */
  readonly #loads = new WeakSet<ActionCall>();

  constructor(
    private readonly driver: Driver,
    private readonly caches: DurableCaches,
  ) {}

  /** For a call of `persist` with DURABLE, once the level is set. */
  request(node: Lineage, key: string | undefined): void {
    const fingerprint = (): Fingerprint => this.driver.reuse.fingerprintOf(node);
    const pin = (id: string): void => pinFingerprint(node, id);
    const copy = this.caches.request({ kind: "rdd", lineage: node, fingerprint, pin }, key);
    // A key's entry is part of the fingerprints of descendants, and `lookup` asks for ranges before it runs a job.
    if (copy && (key !== undefined || rangesOf(node))) this.caches.searchEarly(copy, () => this.#search(copy));
  }

  /** The files that a plan reads in place of the RDD's lineage, if it has an entry. */
  bodyOf(node: Lineage): NodeBody | undefined {
    const entry = this.caches.copyOf(node)?.entry;
    return entry && this.#bodies.get(entry);
  }

  /**
   * Before a job, fills the caches of the nearest durable RDDs from their entries. That is a job of its own, so that
   * damage comes to light before anything has used a part of the data.
   */
  async restore(root: Lineage, call: ActionCall): Promise<void> {
    if (this.#loads.has(call)) return;
    // The loop also visits what it adds.
    const nodes = new Set([root]);
    for (const node of nodes) {
      const copy = this.caches.copyOf(node);
      if (copy) await this.#restore(copy, call);
      if (!copy?.entry) for (const { parent } of node.recipe.edges) nodes.add(parent);
    }
  }

  /** After a job, writes the entries that the durable RDDs in it lack. */
  async keep(root: Lineage, { site }: ActionCall): Promise<void> {
    for (const node of ancestry([root], (found) => this.bodyOf(found) !== undefined)) {
      const copy = this.caches.copyOf(node);
      if (!copy) continue;
      if (this.caches.needsWriting(copy)) copy.writing = this.#write(copy, { action: "persist", site });
      await copy.writing;
    }
  }

  /** Says whether a job on `root` failed for an entry that it read after a block was lost. It can then run again. */
  recover(root: Lineage, call: ActionCall, error: unknown): boolean {
    if (!(error instanceof TaskAborted) || this.#loads.has(call)) return false;
    const copy = ancestry([root])
      .map((node) => this.caches.copyOf(node))
      .find((found) => found?.entry && error.failure.message.includes(found.entry.id));
    if (copy) this.#abandon(copy);
    return copy !== undefined;
  }

  async #restore(copy: DurableCopy, { site }: ActionCall): Promise<void> {
    const { lineage } = copy;
    // Ranges that were drawn from another RDD are part of the fingerprint.
    if (copy.name === undefined && awaitsRanges(lineage)) await prepareLineage(this.driver, lineage);
    this.#search(copy);
    if (!copy.entry) return;
    const call = { action: "restore", site };
    this.#loads.add(call);
    copy.loading ??= this.driver.jobs.runOnly(lineage, call, { action: { kind: "count" } }).then(
      () => {},
      (error) => {
        copy.loading = undefined;
        if (!(error instanceof TaskError)) throw error;
        this.#abandon(copy);
      },
    );
    await copy.loading;
  }

  #search(copy: DurableCopy): void {
    const { lineage } = copy;
    // Lists the files, so that a missing one is reported as that.
    void lineage.numPartitions;
    const entry = this.caches.search(copy, (manifest, digest) => fits(lineage, manifest, digest));
    if (!entry) return;
    if (!this.#open(entry)) {
      this.caches.abandon(copy);
      return;
    }
    const ranges = rangesOf(lineage);
    if (ranges) ranges.bounds ??= decodeBatch(new Uint8Array(Buffer.from(entry.manifest.bounds ?? "", "base64")));
    if (copy.key !== undefined && (lineage.wasUsed || this.driver.catalog.heldPartitions(lineage.id) > 0)) {
      this.#startOver(copy);
    }
  }

  /** Says whether its files are still there. */
  #open(entry: Entry): boolean {
    const splits: Split[][] = [];
    for (const { name, size } of entry.manifest.files) {
      const file = this.driver.fileSystem.status(`${entry.folder}/${name}`);
      if (file?.size !== size) return false;
      splits.push([{ format: "object", ...versionOf(file), stamp: undefined, start: 0, end: size }]);
    }
    this.#bodies.set(entry, { kind: "source", splits });
    return true;
  }

  async #write(copy: DurableCopy, call: ActionCall): Promise<void> {
    const { lineage } = copy;
    const { memoryBytes = 0, diskBytes = 0 } = this.driver.catalog.get(lineage.id)?.blocks ?? {};
    await this.caches.write(copy, Math.max(memoryBytes, diskBytes), async ({ folder }) => {
      const request: IoRequest = { destination: folder, scratch: folder, step: { kind: "object" } };
      const parts = await this.driver.jobs.runOnly(lineage, call, { action: { kind: "io", request } });
      const files = (parts.flat() as WrittenFile[]).map(({ name, size }) => ({ name, size }));
      return { layout: layoutOf(lineage), bounds: boundsOf(lineage), files };
    });
    if (copy.entry && !this.#open(copy.entry)) copy.entry = undefined;
  }

  #abandon(copy: DurableCopy): void {
    if (!copy.entry) return;
    this.caches.abandon(copy);
    this.#startOver(copy);
  }

  /** Drops an RDD's blocks. Under a key its data may be about to change, so what was made from it goes too. */
  #startOver({ lineage: changed, key }: DurableCopy): void {
    const { catalog, cleaner } = this.driver;
    const outdated = new Set([changed]);
    for (const node of key === undefined ? [] : ancestry(cleaner.lineages())) {
      for (const { parent, shuffle } of node.recipe.edges) {
        if (!outdated.has(parent)) continue;
        outdated.add(node);
        if (shuffle) cleaner.renew(node, shuffle);
      }
    }
    for (const node of outdated) {
      const cache = catalog.get(node.id);
      if (cache?.kind !== "rdd" || (node.isLocalCheckpoint && node.checkpoint?.done)) continue;
      const { id, kind, owner, level, site, dropBlocks } = cache;
      catalog.unpersist(id, null).catch(() => {});
      if (owner === "user") catalog.persist({ id, kind, level, site, dropBlocks });
      const copy = node === changed ? undefined : this.caches.copyOf(node);
      if (copy && copy.key === undefined)
        Object.assign(copy, { name: undefined, entry: undefined, writing: undefined });
    }
  }
}

function rangesOf({ partitioner }: Lineage): RangePlacement | undefined {
  return partitioner && "bounds" in partitioner && "ascending" in partitioner
    ? (partitioner as RangePlacement)
    : undefined;
}

function boundsOf(node: Lineage): string | undefined {
  const bounds = rangesOf(node)?.bounds;
  return bounds && Buffer.from(encodeBatch(bounds)).toString("base64");
}

/** Whether a shuffle in the lineage uses the ranges of another RDD, which have not been sampled yet. */
function awaitsRanges(root: Lineage): boolean {
  return ancestry([root]).some((node) =>
    node.recipe.edges.some(
      ({ parent, shuffle }) => shuffle?.ranges && !shuffle.ranges.bounds && !shuffle.ranges.followFrom(parent),
    ),
  );
}

/** What joins and lookups take for granted about where an RDD's records are. */
function layoutOf(node: Lineage): string {
  const { numPartitions, partitioner, hashOrder } = node;
  const ranges = rangesOf(node);
  let placement = "unplaced";
  if (ranges) placement = ranges.ascending ? "ascending" : "descending";
  else if (partitioner) placement = isPlainHash(partitioner) ? "hashed" : "custom";
  return `${numPartitions} ${placement}${hashOrder ? " in hash order" : ""}`;
}

function fits(node: Lineage, { layout, bounds, lineage }: Manifest, digest: string): boolean {
  // Only the fingerprint can say that a partitioner of the user's places keys as it did.
  if (layout.includes("custom") && lineage !== digest) return false;
  const ownBounds = boundsOf(node);
  return layout === layoutOf(node) && (ownBounds === undefined || ownBounds === bounds);
}
