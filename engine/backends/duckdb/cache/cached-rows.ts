import { BlockHistory } from "../../../cache/eviction/block-history.js";
import type { Resident } from "../../../cache/eviction/policy.js";
import type { Level } from "../../../plan/plan.js";
import type { DataType } from "../../../sql/types/index.js";
import type { Copy } from "./copies.js";

/** About what it takes to compress a table. */
const COMPRESS_MS_PER_BYTE = 4 / 2 ** 20;
/** Compression that leaves more than this share of a table is not tried again. */
const USEFUL_COMPRESSION = 0.5;
/**
 * A table is compressed only when it is whole, and until then may be this many times as large as it can stay. That is
 * less where the user did not ask for compression, since the excess is paged out to disk.
 */
const OVERSIZE = { asked: 10, unasked: 3 };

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
  /** Set while it is compressed though its level is deserialized. */
  #plainBytes: number | undefined;
  #isIncompressible = false;

  constructor(public rdd: number) {}

  get readers(): number {
    return this.copy?.readers ?? 0;
  }

  get isCompressed(): boolean {
    return !this.level.deserialized || this.#plainBytes !== undefined;
  }

  /** How many times the room that it can keep it may take while it is filled. */
  get oversize(): number {
    if (!this.isCompressed) return 1;
    return this.level.deserialized ? OVERSIZE.unasked : OVERSIZE.asked;
  }

  /** For rows that found no room. Says whether the next fill compresses them, which it does if they are costly. */
  startCompressing(): boolean {
    const isCostly = (this.history.computeMs ?? 0) > COMPRESS_MS_PER_BYTE * this.memoryBytes;
    if (this.isCompressed || this.#isIncompressible || this.level.automatic || !isCostly) return false;
    this.#plainBytes = this.memoryBytes;
    return true;
  }

  /** Notes the size that a fill came to, and its time. */
  measure(bytes: number): void {
    this.memoryBytes = bytes;
    this.history.measure(bytes, performance.now() - this.missedAt);
    if (this.#plainBytes === undefined || bytes <= USEFUL_COMPRESSION * this.#plainBytes) return;
    this.#plainBytes = undefined;
    this.#isIncompressible = true;
  }
}
