import { serialize } from "node:v8";
import type { Job, Resources } from "../backend.js";
import type { Link } from "./jvm/link.js";
import { keys } from "./messages.js";

/** Tracks what the driver's JVM holds for workers to fetch, so that each thing is sent to it once. */
export class SentValues {
  /** The broadcasts that have not been released. */
  readonly broadcasts = new Set<number>();
  private readonly sent = new Set<string>();
  /** The keys of each collection's slices. */
  private readonly collections = new Map<number, { edition?: number; sliceKeys: string[] }>();
  /** What goes at the next sweep, unless a job needs it first. */
  private readonly unwanted = new Set<string>();

  constructor(private readonly link: Pick<Link, "send">) {}

  provide(job: Job): void {
    for (const node of job.plan.values()) {
      if (node.kind !== "collection") continue;
      const known = this.collections.get(node.id);
      if (known && known.edition === node.edition) continue;
      this.release({ rdds: [node.id] });
      const sliceKeys = node.slices.map((_, index) => keys.slice(node, index));
      for (const [index, key] of sliceKeys.entries()) this.share("put", key, () => node.slices[index]);
      this.collections.set(node.id, { edition: node.edition, sliceKeys });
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
      for (const key of this.collections.get(rdd)?.sliceKeys ?? []) this.unwanted.add(key);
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
