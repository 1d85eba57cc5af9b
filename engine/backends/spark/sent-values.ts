import { serialize } from "node:v8";
import type { Job, Resources } from "../backend.js";
import type { Link } from "./jvm/link.js";
import { keys } from "./messages.js";

/** Tracks what the driver's JVM holds for workers to fetch, so that each thing is sent to it once. */
export class SentValues {
  /** The broadcasts that have not been released. */
  readonly broadcasts = new Set<number>();
  private readonly sent = new Set<string>();
  /** The number of slices of each collection. */
  private readonly collections = new Map<number, number>();
  /** What goes at the next sweep, unless a job needs it first. */
  private readonly unwanted = new Set<string>();

  constructor(private readonly link: Pick<Link, "send">) {}

  provide(job: Job): void {
    for (const node of job.plan.values()) {
      if (node.kind !== "collection" || this.collections.has(node.id)) continue;
      for (const [index, slice] of node.slices.entries()) this.share("put", keys.slice(node.id, index), () => slice);
      this.collections.set(node.id, node.slices.length);
    }
    for (const id of job.broadcasts) {
      this.share("broadcast", keys.closure(id), () => [serialize(job.closures.get(id))]);
      this.broadcasts.add(id);
    }
    for (const id of job.classes) {
      this.share("put", keys.closure(id), () => [serialize(job.closures.get(id))]);
      this.unwanted.add(keys.closure(id));
    }
  }

  release({ rdds = [], broadcasts = [] }: Resources): void {
    for (const rdd of rdds) {
      for (let index = 0; index < (this.collections.get(rdd) ?? 0); index++) this.unwanted.add(keys.slice(rdd, index));
      this.collections.delete(rdd);
    }
    for (const id of broadcasts) if (this.broadcasts.delete(id)) this.unwanted.add(keys.closure(id));
  }

  /** For when no job runs, since a running one may still fetch what has been released. */
  sweep(): void {
    if (this.unwanted.size === 0) return;
    this.link.send({ type: "remove", keys: [...this.unwanted] });
    for (const key of this.unwanted) this.sent.delete(key);
    this.unwanted.clear();
  }

  private share(type: "put" | "broadcast", key: string, parts: () => readonly Uint8Array[]): void {
    this.unwanted.delete(key);
    if (this.sent.has(key)) return;
    this.link.send({ type, key }, parts());
    this.sent.add(key);
  }
}
