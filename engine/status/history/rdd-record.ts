import type { CallSite } from "../../closure/closure.js";
import type { EventOf, PartitionWork } from "../../plan/events.js";
import type { CacheRecord } from "./cache-record.js";
import type { CellSource } from "./cell-source.js";

/** A long-lived RDD is needed again by ever new descendants, so only the latest are remembered. */
const MAX_REPEATS = 100;

/** One call in the user's code, which in a loop makes many RDDs. */
export interface Origin {
  readonly key: string;
  readonly source: CellSource | undefined;
  made: number;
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
  /** The bytes that were made again, divided by how many tasks ran at once. */
  serialBytes: number;
  /** The sum over passes of 1 divided by how many tasks ran at once. */
  serialPasses: number;
  /** The latest few actions that caused it. */
  actions: { readonly action: string; readonly site: CallSite; readonly cell: number | null }[];
}

/** All that is remembered of one RDD. It refers to other RDDs by id, so that they can be forgotten. */
export class RddRecord {
  readonly id: number;
  /** Its place among the RDDs of its origin, from 1. */
  readonly ordinal: number;
  numPartitions: number | null;
  name: string | null = null;
  variable: string | null = null;
  /** The first variable that held it. */
  firstVariable: string | null = null;
  /** Its latest spell of being persisted, which may be over. */
  cache: CacheRecord | null = null;
  checkpoint: { readonly local: boolean; readonly site: CallSite; done: boolean } | null = null;
  phase: Phase = "initial";
  /** Where the user last unpersisted it. */
  unpersistedAt: CallSite | null = null;
  released = false;
  /** The latest job that had it in a stage, and that job's cell. */
  lastJob = -1;
  lastCell: number | null = null;
  /** Task time in its own operator, to compute each partition once. */
  ownMs = 0;
  /** The records of the partitions that have been computed. */
  totalRecords = 0;
  /** Whether a job has asked for all the records of a partition, as `take` does not. */
  readInFull = false;
  /** One for each cause, phase and RDD that was needed again. */
  repeats: Map<string, Repeats> | null = null;
  /** The most records that each partition has given. */
  private records: number[] = [];
  private seenPartitions = 0;
  private seenBytes = 0;

  constructor(
    public created: EventOf<"rddCreated">,
    readonly origin: Origin,
  ) {
    this.id = created.rdd;
    this.numPartitions = created.numPartitions ?? null;
    this.ordinal = ++origin.made;
  }

  /** Its cache, while it is persisted. */
  get persisted(): CacheRecord | null {
    return this.cache?.ended ? null : this.cache;
  }

  /** Whether a library such as KMeans made it, so that the user has no line of it to change. */
  get madeByLibrary(): boolean {
    return this.origin.source?.hides(this.created.operator, this.created.site) ?? false;
  }

  /** What it would take in a deserialized cache, as measured there, or else going by samples of its records. */
  get bytes(): number {
    const { cache } = this;
    if (cache?.level.deserialized && cache.measured.partitions === this.numPartitions) return cache.measured.bytes;
    return this.seenPartitions && (this.seenBytes * (this.numPartitions ?? this.seenPartitions)) / this.seenPartitions;
  }

  recordsIn(partition: number): number {
    return this.records[partition] ?? 0;
  }

  /** Notes a computed partition, and gives the share of that work which had been done before. */
  compute({ partition, records, bytes, ms }: PartitionWork): number {
    const before = this.records[partition];
    if (before === undefined) this.seenPartitions++;
    const repeated = before === undefined ? 0 : records <= before ? 1 : before / records;
    this.records[partition] = Math.max(before ?? 0, records);
    this.seenBytes += bytes * (1 - repeated);
    this.totalRecords += records * (1 - repeated);
    this.ownMs += ms * (1 - repeated);
    return repeated;
  }

  /** The entry that takes its repeated work from now on. */
  repeatsFor(cause: RepeatCause, needed: string): Repeats {
    const { phase } = this;
    const key = `${cause} ${phase} ${needed}`;
    const none = { passes: 0, wallMs: 0, serialBytes: 0, serialPasses: 0, actions: [] };
    this.repeats ??= new Map();
    const repeats = this.repeats.get(key) ?? { cause, phase, needed, ...none };
    this.repeats.delete(key);
    this.repeats.set(key, repeats);
    const [oldest] = this.repeats.keys();
    if (this.repeats.size > MAX_REPEATS) this.repeats.delete(oldest);
    return repeats;
  }

  unpersist(site: CallSite): void {
    this.phase = "unpersisted";
    this.unpersistedAt = site;
  }

  /** For when no cache could have helped, as after a restart: what is computed next is not a repeat. */
  forgetWork(): void {
    this.records = [];
    this.seenPartitions = 0;
    this.seenBytes = 0;
    this.ownMs = 0;
    this.totalRecords = 0;
  }

  release(): void {
    this.released = true;
    this.records = [];
  }
}
