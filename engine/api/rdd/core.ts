import { inspect } from "node:util";
import { callSite } from "../../closure/call-site.js";
import type { ActionCall, JobRequest } from "../../driver/jobs.js";
import type { Lineage } from "../../driver/lineage.js";
import { StorageLevel, storageLevelOf } from "../../plan/storage-level.js";
import type { SparkContext } from "../context.js";
import { debugString } from "./debug-string.js";
import type { PartitionerLike } from "./partitioner.js";
import type { RDD } from "./rdd.js";

const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

/** An RDD's identity, persistence and checkpoints. The rest of its methods are added in layers on this class. */
export abstract class RDDCore<out T> {
  readonly #lineage: Lineage;

  /** @internal */
  constructor(lineage: Lineage) {
    this.#lineage = lineage;
    lineage.handle = this as unknown as RDD<unknown>;
  }

  /** Unique in its SparkContext. */
  get id(): number {
    return this.#lineage.id;
  }

  /** The SparkContext that made it. */
  get context(): SparkContext {
    return this.#lineage.driver.context;
  }

  /** The name that `setName` gave it. */
  get name(): string | null {
    return this.#lineage.name ?? null;
  }

  /** How its keys are placed in partitions, if that is known. */
  get partitioner(): PartitionerLike<T extends readonly [infer K, unknown] ? K : never> | null {
    return (this.#lineage.partitioner as PartitionerLike) ?? null;
  }

  /** Names it in charts and messages, in place of its variable. */
  setName(name: string): this {
    this.#lineage.name = String(name);
    this.#lineage.driver.post({ type: "rddNamed", rdd: this.id, name: String(name) });
    return this;
  }

  /** Runs no job, but lists the files that it reads. */
  getNumPartitions(): number {
    return this.#lineage.numPartitions;
  }

  /**
   * Keeps each partition from when a job first computes it. It runs nothing itself, and RDDs derived from this
   * one are not persisted with it. To change a level, unpersist first.
   */
  persist(level: StorageLevel = StorageLevel.MEMORY_ONLY): this {
    if (!(level instanceof StorageLevel))
      throw new TypeError(`persist needs a StorageLevel, and was given ${inspect(level)}`);
    const { level: old, checkpoint, driver } = this.#lineage;
    if (checkpoint?.local) return this.#setLevel(storageLevelOf({ ...level, useDisk: true }));
    if (old && !old.equals(level)) {
      throw new Error(
        `${driver.store.label(this.id)} is already persisted as ${old}. Unpersist it before changing to ${level}.`,
      );
    }
    return level.isValid ? this.#setLevel(level) : this;
  }

  /** Persists it as MEMORY_ONLY. */
  cache(): this {
    return this.persist();
  }

  /** Drops its blocks and its level. Later jobs see that at once; await it to know that the memory is free. */
  async unpersist(_blocking?: boolean): Promise<this> {
    const { driver, level, checkpoint } = this.#lineage;
    if (!level) return this;
    this.#lineage.level = undefined;
    if (checkpoint?.local && !checkpoint.done) this.#lineage.checkpoint = undefined;
    driver.cleaner.setPersisted(this.#lineage, false);
    driver.post({ type: "rddUnpersisted", rdd: this.id, site: callSite() });
    await driver.release({ rdds: [this.id] });
    return this;
  }

  /** NONE unless it is persisted. */
  getStorageLevel(): StorageLevel {
    return this.#lineage.level ?? StorageLevel.NONE;
  }

  /**
   * Marks it to be written to `sc.setCheckpointDir` after the first job that uses it; the files then replace its
   * lineage. Persist it too, or it is computed twice. Call it before any job has used the RDD.
   */
  checkpoint(): this {
    const { checkpointDirectory } = this.#lineage.driver;
    if (!checkpointDirectory) throw new Error("checkpoint needs a directory. Call sc.setCheckpointDir first.");
    return this.#mark({ local: false, done: false, directory: `${checkpointDirectory}/rdd-${this.id}` });
  }

  /**
   * Persists it with disk, and cuts its lineage after the first job that uses it. That is faster than
   * `checkpoint`, but the data is gone for good with an executor or after `unpersist`.
   */
  localCheckpoint(): this {
    if (this.isCheckpointed()) return this;
    this.#setLevel(storageLevelOf({ ...(this.#lineage.level ?? StorageLevel.MEMORY_ONLY), useDisk: true }));
    return this.#mark({ local: true, done: false });
  }

  /** Whether a checkpoint has replaced its lineage. */
  isCheckpointed(): boolean {
    return this.#lineage.checkpoint?.done ?? false;
  }

  /** The directory that `checkpoint` wrote, which `sc.objectFile` can read. */
  getCheckpointFile(): string | null {
    return (this.isCheckpointed() && this.#lineage.checkpoint?.directory) || null;
  }

  /** Its lineage as text, in Spark's layout. */
  toDebugString(): string {
    return debugString(this.#lineage);
  }

  /** A summary that runs no job and lists no file. */
  toString(): string {
    const { driver, operator, level, knownPartitions: count } = this.#lineage;
    driver.nameVariables();
    const label = driver.store.label(this.id);
    const facts = [
      label.startsWith(operator) ? undefined : operator,
      count === undefined ? undefined : `${count} partition${count === 1 ? "" : "s"}`,
      level && `${level}, ${driver.store.heldPartitions(this.id)} cached`,
      this.isCheckpointed() ? "checkpointed" : undefined,
    ].filter(Boolean);
    return `RDD[${this.id}] ${label}${facts.length > 0 ? `: ${facts.join(", ")}` : ""}`;
  }

  /** @internal */
  [inspect.custom](): string {
    return this.toString();
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "An RDD cannot be used inside a task. Join the two RDDs, or collect this one and broadcast the result";
  }

  /** @internal */
  get lineage(): Lineage {
    return this.#lineage;
  }

  /** @internal */
  protected wrap<U>(lineage: Lineage): RDD<U> {
    return new (this.constructor as new (lineage: Lineage) => RDD<U>)(lineage);
  }

  /** @internal */
  protected call(action: string): ActionCall {
    return { action, site: callSite() };
  }

  /** @internal */
  protected run<R>(call: ActionCall, request: JobRequest): Promise<R[][]> {
    return this.#lineage.driver.jobs.run(this.#lineage, call, request) as Promise<R[][]>;
  }

  #setLevel(level: StorageLevel): this {
    const { driver, level: old } = this.#lineage;
    if (old?.equals(level)) return this;
    this.#lineage.level = level;
    driver.cleaner.setPersisted(this.#lineage, true);
    driver.post({
      type: "rddPersisted",
      rdd: this.id,
      level: { ...level },
      levelName: String(level),
      site: callSite(),
    });
    return this;
  }

  #mark(mark: NonNullable<Lineage["checkpoint"]>): this {
    const { driver, settling, checkpoint } = this.#lineage;
    if (!settling) {
      this.#lineage.checkpoint = mark;
      driver.post({ type: "rddCheckpointMarked", rdd: this.id, local: mark.local, site: callSite() });
    } else if (!checkpoint) {
      driver.notice(
        `${driver.store.label(this.id)} will not be checkpointed: mark an RDD before the first job that uses it.`,
      );
    }
    return this;
  }
}
