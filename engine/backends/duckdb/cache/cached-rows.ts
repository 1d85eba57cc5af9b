import { BlockHistory } from "../../../cache/eviction/block-history.js";
import type { Resident } from "../../../cache/eviction/policy.js";
import type { Level } from "../../../plan/plan.js";
import type { DataType } from "../../../sql/types/index.js";
import type { Copy } from "./copies.js";

/** The record of a cached DataFrame, from when a query first looks for it. */
export class CachedRows implements Resident {
  readonly history = new BlockHistory();
  /** Set by its first fill. */
  level!: Level;
  types: readonly DataType[] = [];
  copy: Copy | undefined;
  /** What it took in memory when it was last there. */
  memoryBytes = 0;
  /** When a query last missed it. Its cost counts from there, so that the jobs which feed the fill are included. */
  missedAt = performance.now();

  constructor(public rdd: number) {}

  get readers(): number {
    return this.copy?.readers ?? 0;
  }
}
