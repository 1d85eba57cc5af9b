import type { SparkContext } from "../api/context.js";
import type { RDD } from "../api/rdd/rdd.js";
import type { Backend, Resources } from "../backends/backend.js";
import { createEmbeddedBackend } from "../backends/embedded/backend.js";
import { createSparkBackend } from "../backends/spark/backend.js";
import { capture } from "../closure/capture.js";
import { Conf, type Settings } from "../conf/conf.js";
import type { EngineEvent } from "../plan/events.js";
import { StatusStore } from "../status/store.js";
import { Cleaner } from "./cleaner.js";
import { JobCancelled } from "./errors.js";
import { Jobs, type StoppedAction } from "./jobs.js";
import { type EventType, type Listener, Listeners } from "./listeners.js";
import { VariableNames } from "./variable-names.js";

const { timeOrigin } = performance;

/** What stands behind a SparkContext, and what a host such as the kernel works with. */
export class Driver {
  conf: Conf;
  readonly store = new StatusStore();
  /** A host sets this to its variables, so that RDDs are called by their names. */
  variables: () => Iterable<readonly [string, unknown]> = () => [];
  /** @internal */
  readonly jobs: Jobs = new Jobs(this);
  /** @internal */
  readonly cleaner: Cleaner = new Cleaner(this);
  /** @internal */
  checkpointDirectory: string | undefined;
  readonly #names = new VariableNames((event) => this.post(event));
  readonly #listeners = new Listeners();
  readonly #lastIds = { rdd: -1, shuffle: -1, job: -1 };
  #backend: Backend | undefined;
  #stopped = false;
  /** What the running cell has been told. */
  #notices: Set<string> | undefined;

  constructor(
    /** @internal */
    readonly context: SparkContext,
    settings: Settings,
  ) {
    this.conf = new Conf(settings);
  }

  /** Changes settings. If they need new executors the cache is dropped, and RDDs are computed again as needed. */
  async configure(settings: Settings): Promise<{ restarted: boolean }> {
    const next = this.conf.with(settings);
    const restarted = this.#backend !== undefined && this.conf.needsRestartFor(next);
    this.conf = next;
    if (restarted) {
      await this.#stopBackend("The job was cancelled, because a setting needed new executors");
      this.warmUp();
    }
    return { restarted };
  }

  /** Starts the executors, so that the first job need not wait for them. */
  warmUp(): void {
    this.backend.warmUp();
    // The first capture loads the parser.
    setImmediate(() => capture(() => 0, "warmUp"));
  }

  /** Calls `listener` with each event, or those of `types`, after the store has it. Gives the function that stops this. */
  subscribe<Type extends EventType = EventType>(listener: Listener<Type>, types?: readonly Type[]): () => void {
    return this.#listeners.add(listener, types);
  }

  post(event: EngineEvent, time: number = timeOrigin + performance.now()): void {
    this.store.apply(event, time);
    const { type } = event;
    const listeners = this.#listeners.of(type);
    for (let i = 0; i < listeners.length; i++) listeners[i](event, time);
    // A script has no cell to show it in.
    if (type === "notice" && this.#listeners.size === 0) process.emitWarning(event.text);
  }

  startCell(cell: number, code: string): void {
    this.#notices = new Set();
    this.post({ type: "cellStarted", cell, code });
  }

  endCell(cell: number): void {
    // An interrupt may have left one unfinished.
    this.jobs.endDryRun();
    this.nameVariables();
    this.#notices = undefined;
    this.post({ type: "cellEnded", cell });
  }

  /** Tells the store which variables hold which RDDs now. */
  nameVariables(): void {
    this.#names.update(this.variables());
  }

  /** Releases every cache, shuffle and broadcast that no variable can reach. */
  async releaseUnreachable(): Promise<void> {
    const { rdds, broadcasts } = this.#names.update(this.variables());
    await this.cleaner.releaseUnreachable(rdds, broadcasts);
  }

  cancelJob(id: number): void {
    this.jobs.cancel(id);
  }

  /** Their actions reject with `reason`. */
  cancelJobs(reason?: unknown): void {
    this.jobs.cancelAll(reason);
  }

  /** The RDD with this id, while anything can reach it. */
  rdd(id: number): RDD<unknown> | undefined {
    return this.cleaner.lineage(id)?.handle;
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
    this.#backend = create(this.conf, (event, time) => this.post(event, time));
    return this.#backend;
  }

  /** @internal */
  get defaultParallelism(): number {
    return this.conf.defaultParallelism ?? this.backend.defaultParallelism;
  }

  /** @internal */
  get inCell(): boolean {
    return this.#notices !== undefined;
  }

  /** @internal */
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

  async #stopBackend(reason: string): Promise<void> {
    const backend = this.#backend;
    if (!backend) return;
    this.jobs.cancelAll(new JobCancelled(reason));
    this.#backend = undefined;
    await backend.stop();
    this.post({ type: "backendStopped" });
  }
}
