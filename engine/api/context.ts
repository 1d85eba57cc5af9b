import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { Accumulator, type AccumulatorV2, CollectionAccumulator, registerAccumulator } from "../closure/accumulator.js";
import { Broadcast } from "../closure/broadcast.js";
import { callSite } from "../closure/call-site.js";
import { collectClasses, knownClasses } from "../closure/capture.js";
import { runEverywhere } from "../closure/world/everywhere.js";
import { redact, type Settings } from "../conf/conf.js";
import { SettingsInForce } from "../conf/settings-in-force.js";
import { Driver } from "../driver/driver.js";
import type { Source } from "../io/source.js";
import { FileInput } from "../lineage/file-input.js";
import { Lineage, type Recipe } from "../lineage/lineage.js";
import { checkPartitions } from "../lineage/partitioner.js";
import { sliceBounds } from "../plan/partitions.js";
import type { NodeBody } from "../plan/plan.js";
import { type StorageLevel, storageLevelOf } from "../plan/storage-level.js";
import type { RDDStorageInfo, Status } from "../status/snapshot.js";
import { inBatches } from "../values/batcher.js";
import { lineageOf } from "./rdd/checks.js";
import { RDD } from "./rdd/rdd.js";
import { union } from "./rdd/transformations/partitions.js";
import type { Element, Untyped } from "./rdd/types.js";
import { FileReaders } from "./readers.js";
import { type SparkConf, settingsOf } from "./spark-conf.js";

const DRIVER_ONLY = Symbol.for("kindling.driverOnly");

/** What `getOrCreate` gives: the first context that was made, until it is stopped. */
let active: SparkContext | undefined;

/** The way in to the engine: it makes RDDs and shared variables, and owns the executors and their cache. */
export class SparkContext extends FileReaders {
  readonly #driver: Driver;

  /** Takes settings such as `{ "spark.master": "local[2]" }`. Executors start with the first job. */
  constructor(settings: Settings | SparkConf = {}) {
    super();
    this.#driver = new Driver(settingsOf(settings));
    active ??= this;
  }

  /**
   * The context that is running, which in a cell is `sc`, or else a new one. A running context takes those of the
   * settings that need no new executors, and says so of the others.
   */
  static getOrCreate(settings: Settings | SparkConf = {}): SparkContext {
    if (!active) return new SparkContext(settings);
    const driver = active.#driver;
    for (const [key, value] of Object.entries(settingsOf(settings))) {
      const next = driver.conf.with({ [key]: value });
      if (!driver.conf.needsRestartFor(next)) driver.conf = next;
      else driver.notice(`${key} is left as it was, since the SparkContext is running. In a cell, %config changes it.`);
    }
    return active;
  }

  /** The version of Apache Spark that runs the jobs, or on one machine the version whose answers SQL gives. */
  get version(): string {
    return this.#driver.sparkVersion;
  }

  /** The value of `spark.app.name`. */
  get appName(): string {
    return this.#driver.conf.get("spark.app.name") ?? "Kindling";
  }

  /** The value of `spark.master`. */
  get master(): string {
    return this.#driver.conf.master;
  }

  /** How many partitions `parallelize` and `range` make when not told. */
  get defaultParallelism(): number {
    return this.#driver.defaultParallelism;
  }

  /** The settings in force, with secrets hidden. To change one, use `%config` or a new SparkContext. */
  getConf(): Map<string, string> {
    return new SettingsInForce(
      this.#driver.conf.list().flatMap(({ key, value }) => (value === null ? [] : [[key, value]])),
    );
  }

  /** An RDD of a copy of `records`, cut into `numSlices` even partitions. */
  parallelize<T extends Element = Untyped>(records: Iterable<T>, numSlices: number = this.defaultParallelism): RDD<T> {
    const all = Array.isArray(records) ? records : [...records];
    const encoded = collectClasses(() =>
      Array.from({ length: checkPartitions(numSlices) }, (_, i) => [
        ...inBatches([all.slice(...sliceBounds(all.length, numSlices, i))]),
      ]),
    );
    return this.#leaf("parallelize", numSlices, { kind: "collection", slices: encoded.result }, [encoded]);
  }

  /** Another name for `parallelize`. */
  makeRDD<T extends Element = Untyped>(records: Iterable<T>, numSlices?: number): RDD<T> {
    return this.parallelize(records, numSlices);
  }

  /** The numbers from `start` up to but not including `end`. They are made in the executors. */
  range(start: number, end: number, step = 1, numSlices: number = this.defaultParallelism): RDD<number> {
    const length = Math.max(0, Math.ceil((end - start) / step));
    if (step === 0 || !Number.isSafeInteger(length)) {
      throw new RangeError(
        `range needs a finite start and end and a step other than 0, not (${start}, ${end}, ${step})`,
      );
    }
    return this.#leaf("range", checkPartitions(numSlices), {
      kind: "pipe",
      operator: { kind: "range", start, step, length },
    });
  }

  /** An RDD with no partitions. */
  emptyRDD<T = Untyped>(): RDD<T> {
    return this.#leaf("emptyRDD", 0, { kind: "collection", slices: [] });
  }

  /** The records of all the RDDs, which may be given in an array or one by one. */
  union<T>(...rdds: (RDD<T> | readonly RDD<T>[])[]): RDD<T> {
    const parents = rdds.flat().map(lineageOf);
    return parents.length === 0 ? this.emptyRDD() : RDD.of(this, union(parents));
  }

  /** Copies a value once to each executor, where tasks read it as `.value`. Use it for large lookup tables. */
  broadcast<T>(value: T): Broadcast<T> {
    const driver = this.#driver;
    const broadcast = new Broadcast(value, (id) => driver.release({ broadcasts: [id] }));
    driver.cleaner.trackBroadcast(broadcast);
    return broadcast;
  }

  /**
   * Runs `fn` on the driver and on every executor, later ones too, and gives its result. Use it to configure a package,
   * or to make what cannot be copied: tasks that use the result, or one of its members, get their executor's own.
   */
  everywhere<T>(fn: () => T): Promise<Awaited<T>> {
    return runEverywhere(fn, () => this.reachExecutors());
  }

  /** @internal */
  reachExecutors(): Promise<unknown> {
    return this.range(0, this.defaultParallelism).count();
  }

  /** A sum that tasks add to and the driver reads. A partition that is computed again adds again. */
  accumulator(initial = 0, name?: string): Accumulator {
    return new Accumulator(initial, name);
  }

  /** An accumulator that starts at 0. */
  longAccumulator(name?: string): Accumulator {
    return this.accumulator(0, name);
  }

  /** An accumulator that starts at 0. */
  doubleAccumulator(name?: string): Accumulator {
    return this.accumulator(0, name);
  }

  /** A list that tasks add to and the driver reads, such as of the records that could not be parsed. */
  collectionAccumulator<T>(name?: string): CollectionAccumulator<T> {
    return this.register(new CollectionAccumulator<T>(), name);
  }

  /** Takes in an accumulator of your own class, and gives it back. */
  register<A extends AccumulatorV2<never, unknown>>(accumulator: A, name?: string): A {
    registerAccumulator(accumulator, name);
    return accumulator;
  }

  /** Sets where `checkpoint` writes, in a new folder of its own. On a cluster, every executor must reach it. */
  setCheckpointDir(directory: string): void {
    const { fileSystem } = this.#driver;
    const own = `${fileSystem.resolve(directory)}/${randomUUID()}`;
    fileSystem.makeDirectories(own);
    this.#driver.checkpointDirectory = own;
  }

  /** The folder that `setCheckpointDir` made. */
  getCheckpointDir(): string | null {
    return this.#driver.checkpointDirectory ?? null;
  }

  /** The RDDs that are marked as persisted, by id, whether or not they hold a block yet. */
  getPersistentRDDs(): Map<number, RDD<unknown>> {
    const { catalog, cleaner } = this.#driver;
    const persisted = catalog.list().filter(({ kind, owner }) => kind === "rdd" && owner === "user");
    const lineages = persisted.flatMap(({ id }) => cleaner.lineage(id) ?? []);
    return new Map(lineages.map((lineage) => [lineage.id, RDD.of(this, lineage)]));
  }

  /** The RDDs that hold a block, with their sizes in bytes. */
  async getRDDStorageInfo(): Promise<(RDDStorageInfo & { readonly storageLevel: StorageLevel })[]> {
    this.#driver.nameVariables();
    return this.#driver.store
      .storageInfo()
      .map((info) => ({ ...info, storageLevel: storageLevelOf(info.storageLevel) }));
  }

  /** All that `%storage` and `%dag` draw, as plain data: executors, caches (evicted ones too), jobs and history. */
  status(): Status {
    this.#driver.nameVariables();
    return this.#driver.store.snapshot();
  }

  /** Names the jobs that are started from now on, wherever jobs are shown. `null` goes back to naming their actions. */
  setJobDescription(description: string | null): void {
    this.#driver.jobs.description = description ? String(description) : undefined;
  }

  /** Cancels every running job. Their actions reject with `JobCancelled`. */
  cancelAllJobs(): void {
    this.#driver.cancelJobs();
  }

  /** Ends the executors and removes their files. The context cannot be used again. */
  stop(): Promise<void> {
    if (active === this) active = undefined;
    return this.#driver.stop();
  }

  /** @internal */
  [inspect.custom](): string {
    return `SparkContext(${redact("spark.master", this.master)})`;
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "the SparkContext cannot be used inside a task, since only the driver can make RDDs and run jobs";
  }

  /** @internal */
  get driver(): Driver {
    return this.#driver;
  }

  /** @internal */
  protected fromSource<T>(operator: string, source: Source, minPartitions?: number): RDD<T> {
    if (minPartitions !== undefined) checkPartitions(minPartitions);
    // No closure in the lineage of an object file names the classes of its records.
    const recipe = new FileInput(
      this.#driver,
      source,
      minPartitions,
      operator === "objectFile" ? [knownClasses()] : [],
    );
    return RDD.of(this, new Lineage(this.#driver, { operator, site: callSite(), detail: source.description }, recipe));
  }

  #leaf<T>(operator: string, numPartitions: number, body: NodeBody, shipped?: Recipe["shipped"]): RDD<T> {
    const recipe = { edges: [], shipped, countPartitions: () => numPartitions, body: () => body };
    const rdd = RDD.of<T>(this, new Lineage(this.#driver, { operator, site: callSite() }, recipe));
    rdd.getNumPartitions();
    return rdd;
  }
}
