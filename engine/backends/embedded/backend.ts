// The embedded backend: executor processes on this machine. This file only connects the parts.

import { localFileSystem } from "../../io/local-file-system.js";
import type { Post } from "../../plan/events.js";
import type { Level } from "../../plan/plan.js";
import type {
  BackendFactory,
  BackendHost,
  Job,
  OutputListener,
  Resources,
  ResultListener,
  Scheduler,
} from "../backend.js";
import { ConsistentBackend } from "../consistency/consistent-backend.js";
import { BlockExchange } from "./cluster/block-exchange.js";
import type { ExecutorHandle } from "./cluster/executor-handle.js";
import { ExecutorPool } from "./cluster/executor-pool.js";
import { MapOutputTracker } from "./cluster/map-output-tracker.js";
import { DagScheduler } from "./scheduler/dag-scheduler.js";
import { InputServer } from "./scheduler/input-server.js";
import { TaskScheduler } from "./scheduler/task-scheduler.js";
import type { BlockEvent } from "./storage/block-store.js";
import { withDeadline } from "./with-deadline.js";

/** An idle executor answers at once, unless a timer that some task left behind is spinning. */
const RELEASE_WAIT_MS = 1000;
const NEVER_MS = 2 ** 30;

class EmbeddedScheduler implements Scheduler {
  readonly defaultParallelism: number;
  readonly fileSystem = localFileSystem;
  private readonly post: Post;
  private readonly mapOutputs = new MapOutputTracker();
  private readonly pool: ExecutorPool;
  private readonly exchange: BlockExchange;
  private readonly tasks: TaskScheduler;
  private readonly dag: DagScheduler;
  /** The only handle that keeps the process alive, and only while something is pending. */
  private readonly keepAlive = setInterval(() => {}, NEVER_MS).unref();
  private pending = 0;
  private stopping: Promise<void> | null = null;

  constructor(host: BackendHost, outputs: OutputListener) {
    const { conf, post, catalog } = host;
    this.post = post;
    this.defaultParallelism = conf.defaultParallelism ?? conf.executors;
    this.pool = new ExecutorPool(host, {
      outputs,
      taskReported: (executor, report) => this.tasks.taskReported(executor, report),
      blockChanged: (executor, event) => this.blockChanged(executor, event),
      uncaught: (error) => post({ type: "notice", text: `Uncaught in a callback that a task left running: ${error}` }),
      freed: () => this.tasks.dispatch(),
      lost: (executor, death, blocks) => {
        void this.exchange.restore(blocks);
        this.tasks.executorLost(executor, death);
      },
      cannotStart: (error) => this.dag.failAll(error),
    });
    this.exchange = new BlockExchange(catalog, this.pool.executors);
    this.tasks = new TaskScheduler(conf, post, this.pool, new InputServer(this.exchange, this.mapOutputs), {
      succeeded: (stage, partition, success, output) => {
        if (success.checksum) outputs.outputComputed(success.checksum);
        this.dag.succeeded(stage, partition, success, output);
      },
      inputLost: (stage, loss) => this.dag.inputLost(stage, loss),
      fail: (run, error) => this.dag.fail(run, error),
      usesClosure: (closure) => this.dag.usesClosure(closure),
    });
    this.dag = new DagScheduler(post, catalog, this.mapOutputs, this.tasks);
    post({ type: "backendStarted", master: conf.master, uiUrl: null });
  }

  warmUp(): void {
    try {
      if (!this.stopping) this.pool.start();
    } catch {
      // The first job tries again, and reports it.
    }
  }

  async runJob(job: Job, listener: ResultListener): Promise<void> {
    job.signal.throwIfAborted();
    if (this.stopping) throw new Error("The executors have been stopped");
    this.pool.start();
    this.exchange.adoptLevels(job.plan);
    await this.stayingAlive(this.dag.runJob(job, listener));
  }

  async release({ rdds = [], shuffles = [], broadcasts = [] }: Resources): Promise<void> {
    if (this.stopping) return;
    this.dag.unpersisted(rdds);
    this.exchange.release(rdds);
    const removals = rdds.map((rdd) => ({ kind: "remove", rdd }) as const);
    const dropped = this.pool.executors.map((executor) => executor.change(removals, broadcasts));
    await Promise.all([this.dag.releaseShuffles(shuffles), withDeadline(Promise.all(dropped), RELEASE_WAIT_MS)]);
  }

  moveBlocks(from: number, to: number, level: Level): void {
    if (!this.stopping) this.exchange.move(from, to, level);
  }

  stop(): Promise<void> {
    if (!this.stopping) {
      this.stopping = this.stayingAlive(this.pool.stop()).finally(() => clearInterval(this.keepAlive));
      this.dag.failAll(new Error("The executors were stopped while the job ran"));
    }
    return this.stopping;
  }

  private blockChanged(executor: ExecutorHandle, event: BlockEvent): void {
    if (this.stopping) return;
    const block = { rdd: event.rdd, partition: event.partition };
    const rdd = executor.presentId(event.rdd);
    if (rdd !== null) this.post({ ...event, rdd, executor: executor.id });
    if (!this.exchange.settle(block, executor) || event.type !== "blockStored") return;
    const replicas = this.tasks.runOn(executor)?.replicas;
    const copying: Promise<void> = this.exchange.replicate(block).then(() => void replicas?.delete(copying));
    replicas?.add(copying);
  }

  private async stayingAlive(work: Promise<void>): Promise<void> {
    if (this.pending++ === 0) this.keepAlive.ref();
    try {
      await work;
    } finally {
      if (--this.pending === 0) this.keepAlive.unref();
    }
  }
}

export const createEmbeddedBackend: BackendFactory = (host) =>
  new ConsistentBackend(host, (outputs) => new EmbeddedScheduler(host, outputs));
