import { seededRandom } from "../../values/random.js";
import { encodedSize } from "../../values/size.js";
import { current } from "./profiler.js";

/** Computing a partition, moving it to or from the cache, or the map side of the shuffle that an RDD reads. */
export type Work = "compute" | "cache" | "mapSide" | "action";

/** Counts what one task does for one partition of one RDD. */
export class Meter {
  records = 0;
  /** The count of records at which `sample` is next due. */
  due = 1;
  /** What each record would take beyond its sample, if it was built without the fields that no function reads. */
  unreadBytes = 0;
  #sampled = 0;
  #sampledBytes = 0;
  #random: (() => number) | undefined;

  constructor(
    readonly slot: number,
    readonly work: Work,
    readonly rdd: number,
    readonly partition: number,
    private readonly seed: number,
  ) {}

  /** Charges what runs next to this meter. */
  enter(): void {
    current[0] = this.slot;
  }

  /** Each sample stands for the records since the last, and they thin out as the count grows. */
  sample(record: unknown): void {
    this.#sampledBytes += (this.records - this.#sampled) * (encodedSize(record) + this.unreadBytes);
    this.#sampled = this.records;
    this.due = this.records + Math.min(4093, 1 + (this.records >>> 2));
  }

  /** Counts records that pass by without being decoded. */
  addEncoded(records: number, bytes: number): void {
    this.records += records;
    this.#sampled += records;
    this.#sampledBytes += bytes;
  }

  get bytes(): number {
    return this.#sampled === 0 ? 0 : Math.round((this.#sampledBytes / this.#sampled) * this.records);
  }

  /** What `Math.random` gives in this RDD's functions: the same numbers whenever the partition is computed. */
  random(): number {
    this.#random ??= seededRandom(this.seed, this.partition);
    return this.#random();
  }
}
