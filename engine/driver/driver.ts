import type { Backend, Resources } from "../backends/backend.js";
import { createEmbeddedBackend } from "../backends/embedded/backend.js";
import { createSparkBackend } from "../backends/spark/backend.js";
import { findInstallation } from "../backends/spark/jvm/installation.js";
import { CacheCatalog } from "../cache/catalog.js";
import { CostLedger } from "../cache/costs/ledger.js";
import { capture } from "../closure/capture.js";
import { identifyWorld } from "../closure/identity/world.js";
import { Conf, type Settings } from "../conf/conf.js";
import type { FileSystem } from "../io/file-system.js";
import type { Recall } from "../io/source.js";
import type { LineageContext } from "../lineage/context.js";
import type { Lineage } from "../lineage/lineage.js";
import { EventBus, type EventType, type Listener } from "../plan/event-bus.js";
import type { EngineEvent } from "../plan/events.js";
import type { StaleResults } from "../status/stale/stale-results.js";
import { StatusStore } from "../status/store.js";
import { Cleaner } from "./cleaner.js";
import { DurableCaches } from "./durable.js";
import { JobCancelled } from "./errors.js";
import { Jobs, type StoppedAction } from "./jobs.js";
import { Reuse } from "./reuse/reuse.js";
import { watchStaleResults } from "./stale.js";
import { VariableNames } from "./variable-names.js";

const MATCHED_SPARK_VERSION = "4.1.2";

/** What stands behind a SparkContext, and what a host such as the kernel works with. */
export class Driver implements LineageContext {
  conf: Conf;
  readonly #bus = new EventBus();
  readonly catalog = new CacheCatalog(this.#bus);
  /** @internal */
  readonly ledger: CostLedger = new CostLedger(this.#bus, this.catalog);
  readonly store = new StatusStore(this.#bus, this.ledger);
  /** A host sets this to its variables, so that RDDs are called by their names. */
  variables: () => Iterable<readonly [string, unknown]> = () => [];
  /**
   * SQL sets this to its views and tables, which are reachable with no variable.
   * @internal
   */
  tables: () => readonly Lineage[] = () => [];
  /**
   * SQL sets this to its temporary views, by name.
   * @internal
   */
  views: () => readonly (readonly [string, Lineage])[] = () => [];
  /** @internal */
  readonly jobs: Jobs = new Jobs(this);
  /** @internal */
  readonly cleaner: Cleaner = new Cleaner(this);
  /** @internal */
  readonly reuse: Reuse = new Reuse(this, this.#bus);
  /** @internal */
  readonly durable: DurableCaches = new DurableCaches(this);
  /** @internal */
  checkpointDirectory: string | undefined;
  /** @internal */
  readonly names: VariableNames = new VariableNames((event) => this.post(event));
  /**
   * For each DataFrame, a function that gives its plan as text.
   * @internal
   */
  readonly planTexts = new WeakMap<Lineage, () => string>();
  /** @internal */
  readonly stale: StaleResults = watchStaleResults(this, this.#bus);
  readonly #lastIds = { rdd: -1, shuffle: -1, job: -1 };
  readonly #stoppers = new Set<() => Promise<void>>();
  #commands: Promise<unknown>[] = [];
  #backend: Backend | undefined;
  #stopped = false;
  /** What the running cell has been told. */
  #notices: Set<string> | undefined;

  constructor(settings: Settings) {
    this.conf = new Conf(settings);
  }

  /** Changes settings. If they need new executors the cache is dropped, and RDDs are computed again as needed. */
  async configure(settings: Settings): Promise<{ restarted: boolean }> {
    const next = this.conf.with(settings);
    const isRunning = this.#backend !== undefined || this.#stoppers.size > 0;
    const restarted = isRunning && this.conf.needsRestartFor(next);
    const changesPolicy = next.reusesWork !== this.conf.reusesWork;
    this.conf = next;
    if (changesPolicy) await this.reuse.dropAll();
    if (restarted) {
      await this.#stopBackend("The job was cancelled, because a setting needed new executors");
      this.warmUp();
    }
    return { restarted };
  }

  /** Starts the executors, so that the first job need not wait for them. */
  warmUp(): void {
    this.backend.warmUp();
    // The first capture loads the parser, and the first fingerprint loads Intl.
    setImmediate(() => {
      capture(() => 0, "warmUp");
      identifyWorld();
    });
  }

  /** Calls `listener` with each event, or those of `types`. Gives the function that stops this. */
  subscribe<Type extends EventType = EventType>(listener: Listener<Type>, types?: readonly Type[]): () => void {
    return this.#bus.subscribe(listener, types);
  }

  post(event: EngineEvent, time?: number): void {
    this.#bus.post(event, time);
    // A script has no cell to show it in.
    if (event.type === "notice" && !this.#bus.hasListenerFor("notice")) process.emitWarning(event.text);
  }

  startCell(cell: number): void {
    this.#notices = new Set();
    this.post({ type: "cellStarted", cell });
  }

  endCell(cell: number): void {
    // An interrupt may have left one unfinished.
    this.jobs.endDryRun();
    this.#commands = [];
    this.nameVariables();
    this.#notices = undefined;
    this.post({ type: "cellEnded", cell });
  }

  readonly recall: Recall = (inputs, find) => (this.conf.reusesWork ? this.reuse.layouts.obtain(inputs, find) : find());

  /** Tells the store which variables hold which RDDs now. */
  nameVariables(): void {
    this.names.update(this.variables());
  }

  /** Releases every cache, shuffle and broadcast that no variable can reach. */
  async releaseUnreachable(): Promise<void> {
    const { rdds, broadcasts } = this.names.update(this.variables());
    await this.cleaner.releaseUnreachable([...rdds, ...this.tables()], broadcasts);
    await this.reuse.leftovers.dropCheap();
  }

  cancelJob(id: number): void {
    this.jobs.cancel(id);
  }

  /** Their actions reject with `reason`. */
  cancelJobs(reason?: unknown): void {
    this.jobs.cancelAll(reason);
  }

  /** The id of a value that is one of this context's RDDs, or else null. */
  idOf(value: unknown): number | null {
    return this.names.lineageOf(value)?.id ?? null;
  }

  /** The steps of a DataFrame's query as a tree, a line for each. Null for an RDD. */
  planOf(id: number): string[] | null {
    const lineage = this.cleaner.lineage(id);
    try {
      return (lineage && this.planTexts.get(lineage)?.().trimEnd().split("\n").slice(1)) ?? null;
    } catch {
      // Its columns are not known yet.
      return null;
    }
  }

  /** Runs `body` up to its first action, which runs no task, and gives that action. */
  dryRun(body: () => Promise<void>): Promise<StoppedAction | null> {
    return this.jobs.dryRun(body);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#stopBackend("The job was cancelled, because the SparkContext was stopped");
  }

  /** @internal */
  get backend(): Backend {
    if (this.#stopped) throw new Error("This SparkContext has been stopped");
    if (this.#backend) return this.#backend;
    const create = this.conf.isEmbedded ? createEmbeddedBackend : createSparkBackend;
    const settings = (): Conf => this.conf;
    this.#backend = create({
      // Some settings change while a backend runs.
      get conf(): Conf {
        return settings();
      },
      post: (event, time) => this.post(event, time),
      catalog: this.catalog,
      label: (rdd) => this.store.label(rdd),
    });
    return this.#backend;
  }

  get fileSystem(): FileSystem {
    return this.backend.fileSystem;
  }

  /** The version of Apache Spark that runs the jobs, or on one machine the version whose answers SQL gives. */
  get sparkVersion(): string {
    return this.conf.isEmbedded ? MATCHED_SPARK_VERSION : findInstallation().version;
  }

  get defaultParallelism(): number {
    return this.conf.defaultParallelism ?? this.backend.defaultParallelism;
  }

  /** @internal */
  get inCell(): boolean {
    return this.#notices !== undefined;
  }

  track(lineage: Lineage): void {
    this.cleaner.track(lineage);
  }

  nextId(kind: "rdd" | "shuffle" | "job"): number {
    return ++this.#lastIds[kind];
  }

  /**
   * Says something to the user, once in a cell.
   * @internal
   */
  notice(text: string): void {
    if (this.#notices?.has(text)) return;
    this.#notices?.add(text);
    this.post({ type: "notice", text });
  }

  /** @internal */
  async release(resources: Resources): Promise<void> {
    await this.#backend?.release(resources);
  }

  /**
   * Calls `stop` once, when the executors are next stopped or replaced.
   * @internal
   */
  stopWithBackend(stop: () => Promise<void>): void {
    this.#stoppers.add(stop);
  }

  /**
   * Has the running cell wait for work that gave the user no promise, such as a SQL command.
   * @internal
   */
  addCommand(command: Promise<unknown>): void {
    if (!this.inCell) return;
    // `commandsDone` reports a failure.
    command.catch(() => {});
    this.#commands.push(command);
  }

  /** Waits for the running cell's commands, and rejects as the first that failed did. */
  async commandsDone(): Promise<void> {
    while (this.#commands.length > 0) await this.#commands.shift();
  }

  async #stopBackend(reason: string): Promise<void> {
    const backend = this.#backend;
    const stoppers = [...this.#stoppers];
    if (!backend && stoppers.length === 0) return;
    this.jobs.cancelAll(new JobCancelled(reason));
    this.#backend = undefined;
    this.#stoppers.clear();
    await Promise.all([backend?.stop(), ...stoppers.map((stop) => stop())]);
    this.post({ type: "backendStopped" });
  }
}
