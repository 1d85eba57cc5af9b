import type { CallSite } from "../../closure/closure.js";
import type { ChangedCapture, PartitionWork } from "../../plan/events.js";
import type { Cache } from "../cache.js";
import { Pace } from "./pace.js";

/** A long-lived RDD is needed again by ever new descendants, so only the latest are remembered. */
const MAX_REPEATS = 100;

/** Equal for two calls from one place in the code. */
export function originKey(method: string, site: CallSite): string {
  return `${method}@${site.cell ?? site.file}:${site.line}:${site.column}`;
}

/** The level that the user asked for, or "automatic" for a cache that Kindling made. */
export function levelNameOf({ owner, level }: Cache): string {
  return owner === "user" ? String(level) : "automatic";
}

/** Why work was done again. The RDD that was needed again decides it, for its ancestors too. */
export type RepeatCause = "reuse" | "checkpoint" | "not-held";

/** Whether the user has unpersisted an RDD, and whether that was only to give it another level. */
export type Phase = "initial" | "unpersisted" | "relevelled";

/** Work on an RDD that was done again, because the same descendant, or the RDD itself, was needed again. */
export interface Repeats {
  /** Stands for the RDD that was needed again, and for its like in other iterations of a loop. */
  readonly needed: string;
  readonly phase: Phase;
  readonly cause: RepeatCause;
  /** Whole passes over the RDD. */
  passes: number;
  /** Wall time, the ancestors' included. */
  wallMs: number;
  /** The same work in task time. */
  taskMs: number;
  /** The wall time within the latest cell that repeated it. */
  latest: { readonly cell: number | null; readonly wallMs: number };
  /** The bytes that were made again, divided by how many tasks ran at once. */
  serialBytes: number;
  /** The sum over passes of 1 divided by how many tasks ran at once. */
  serialPasses: number;
  /** The latest few actions that caused it. */
  actions: { readonly action: string; readonly site: CallSite; readonly cell: number | null }[];
}

/** What has been measured of computing one RDD, whether or not it is cached. */
export class RddCosts {
  numPartitions: number | null = null;
  /** The variable that holds it now. */
  variable: string | null = null;
  /** Known once a slow job has used it, and only if its work is repeatable. */
  fingerprint: string | null = null;
  /** A captured value that its function changed. */
  changedCapture: ChangedCapture | null = null;
  /** Its latest cache, the user's or Kindling's, which may have ended. */
  cache: Cache | null = null;
  isMarkedForCheckpoint = false;
  phase: Phase = "initial";
  /** Where the user last unpersisted it. */
  unpersistedAt: CallSite | null = null;
  /** Task time in its own operator, to compute each partition once. */
  ownMs = 0;
  /** The same for all the times that it was computed. */
  spentMs = 0;
  /** The records of the partitions that have been computed. */
  totalRecords = 0;
  /** Whether a job has asked for all the records of a partition, as `take` does not. */
  readInFull = false;
  /** One for each cause, phase and RDD that was needed again. */
  repeats: Map<string, Repeats> | null = null;
  /** The most records that each partition has given. */
  #records: number[] = [];
  #pace: Pace | undefined;
  #seenPartitions = 0;
  #seenBytes = 0;

  /** `origin` is equal for the RDDs that one call in the code made. A checkpoint empties `parents`. */
  constructor(
    readonly id: number,
    readonly origin: string,
    public parents: readonly { readonly rdd: RddCosts; readonly isNarrow: boolean }[],
  ) {}

  /** The times of its partitions, and of those of equal RDDs. */
  get pace(): Pace {
    this.#pace ??= new Pace();
    return this.#pace;
  }

  /** Its latest cache, if the user asked for that. It may have ended. */
  get usersCache(): Cache | null {
    return this.cache?.owner === "user" ? this.cache : null;
  }

  /** Its cache, the user's or Kindling's, until that ends. */
  get persisted(): Cache | null {
    return this.cache?.ended ? null : this.cache;
  }

  /** What it would take in a deserialized cache, as measured there, or else going by samples of its records. */
  get bytes(): number {
    const measured = this.cache?.level.deserialized ? this.cache.use.measured : null;
    if (measured && measured.partitions === this.numPartitions) return measured.bytes;
    if (this.#seenPartitions === 0) return 0;
    return (this.#seenBytes * (this.numPartitions ?? this.#seenPartitions)) / this.#seenPartitions;
  }

  /** Itself and all that a job on it may go back to, the nearest first. */
  ancestry(): Set<RddCosts> {
    const found = new Set<RddCosts>([this]);
    for (const { parents } of found) for (const { rdd } of parents) found.add(rdd);
    return found;
  }

  recordsIn(partition: number): number {
    return this.#records[partition] ?? 0;
  }

  /** Notes a computed partition, and gives the fraction of that work which had been done before. */
  compute({ partition, records, bytes, ms, changedCapture }: PartitionWork): number {
    if (changedCapture) this.changedCapture = changedCapture;
    const before = this.#records[partition];
    if (before === undefined) this.#seenPartitions++;
    const repeated = before === undefined ? 0 : records <= before ? 1 : before / records;
    this.#records[partition] = Math.max(before ?? 0, records);
    this.#seenBytes += bytes * (1 - repeated);
    this.totalRecords += records * (1 - repeated);
    this.spentMs += ms;
    this.ownMs += ms * (1 - repeated);
    return repeated;
  }

  /** The entry that takes its repeated work from now on. */
  repeatsFor(cause: RepeatCause, needed: string): Repeats {
    const { phase } = this;
    const key = `${cause} ${phase} ${needed}`;
    const none = {
      passes: 0,
      wallMs: 0,
      taskMs: 0,
      latest: { cell: null, wallMs: 0 },
      serialBytes: 0,
      serialPasses: 0,
      actions: [],
    };
    this.repeats ??= new Map();
    const repeats = this.repeats.get(key) ?? { cause, phase, needed, ...none };
    this.repeats.delete(key);
    this.repeats.set(key, repeats);
    const [oldest] = this.repeats.keys();
    if (this.repeats.size > MAX_REPEATS) this.repeats.delete(oldest);
    return repeats;
  }

  /** For when no cache could have helped, as after a restart: what is computed next is not a repeat. */
  forgetWork(): void {
    this.forgetPartitions();
    this.#seenPartitions = 0;
    this.#seenBytes = 0;
    this.ownMs = 0;
    this.totalRecords = 0;
  }

  /** Keeps the totals. */
  forgetPartitions(): void {
    this.#records = [];
  }
}
