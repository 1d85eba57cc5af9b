import { deserialize } from "node:v8";
import type { Conf } from "../../conf/conf.js";
import type { Post } from "../../plan/events.js";
import { randomSeed } from "../../values/random.js";
import type { BackendHost, Job, OutputListener, Resources, ResultListener } from "../backend.js";
import { ClusterState } from "./cluster-state.js";
import { FragmentRegistry } from "./fragment-registry.js";
import type { Frame } from "./frame.js";
import { Link } from "./jvm/link.js";
import { type BridgeEvent, type EventOf, type FragmentReport, type JobScope, keys } from "./messages.js";
import { sparkProperties } from "./properties.js";
import { ResourceWatch } from "./resource-watch.js";
import { SentValues } from "./sent-values.js";
import { Shipping } from "./shipping.js";
import { SparkJob } from "./spark-job.js";
import { RunningQueries } from "./sql/running-queries.js";
import { TaskReports } from "./task-reports.js";

/** One Spark application, from the start of its JVM to its end. It submits jobs and routes what comes back. */
export class Application {
  readonly link: Link;
  readonly queries: RunningQueries;
  readonly fragments: FragmentRegistry;
  private readonly values: SentValues;
  private readonly shipping: Shipping;
  private readonly conf: Conf;
  private readonly post: Post;
  private readonly cluster: ClusterState;
  private readonly watch: ResourceWatch;
  /** The jobs that have not settled, by handle. */
  private readonly runs = new Map<number, SparkJob>();
  /** The jobs that Spark has not ended. A cancelled job can settle before that. */
  private readonly submitted = new Set<number>();
  private readonly tasks = new TaskReports();
  /** Released shuffles. Spark's scheduler fails if one is dropped while a job still has it as a stage. */
  private unwantedShuffles: number[] = [];
  private hasAskedForExecutors = false;
  private stopping = false;

  constructor(
    { conf, post, catalog }: BackendHost,
    private readonly outputs: OutputListener,
    private readonly cacheOfView: (view: string) => number | undefined,
  ) {
    this.conf = conf;
    this.post = post;
    const timeouts = { clusterMs: conf.clusterTimeoutMs, queueMs: conf.executorTimeoutMs };
    this.link = new Link(sparkProperties(conf), timeouts, (frame) => this.receive(frame));
    this.queries = new RunningQueries(this.link, post, () => this.reconsider());
    this.fragments = new FragmentRegistry(this.link);
    this.values = new SentValues(this.link);
    this.shipping = new Shipping(this.link);
    this.cluster = new ClusterState(conf.storageFraction, post, catalog);
    this.watch = new ResourceWatch(conf, post, (error) => {
      for (const run of this.runs.values()) run.fail(error);
      this.queries.fail(error);
    });
  }

  async runJob(job: Job, listener: ResultListener): Promise<void> {
    job.signal.throwIfAborted();
    this.shipping.ship(job.closures.values());
    this.values.provide(job);
    const defined = this.fragments.define(job);
    const { handle } = defined;
    const scope: JobScope = {
      job: handle,
      seed: randomSeed(),
      classes: job.classes,
      broadcasts: [...this.values.broadcasts],
    };
    const { bundles } = this.shipping;
    this.submitted.add(handle);
    this.link.send({
      type: "run",
      job: handle,
      partitions: job.partitions,
      scope: JSON.stringify(scope),
      bundles,
      description: job.description,
    });
    const cancel = (): void => this.link.send({ type: "cancel", job: handle });
    const run = new SparkJob(job, defined, listener, { cluster: this.cluster, post: this.post, cancel });
    this.runs.set(handle, run);
    this.reconsider();
    try {
      await run.done;
    } finally {
      this.runs.delete(handle);
      this.reconsider();
    }
  }

  release(resources: Resources): void {
    for (const rdd of resources.rdds ?? []) {
      const handle = this.fragments.forget(keys.rdd(rdd));
      if (handle !== undefined) this.link.send({ type: "drop", handle });
    }
    this.unwantedShuffles = this.unwantedShuffles.concat(
      (resources.shuffles ?? []).flatMap((shuffle) => this.fragments.forget(keys.shuffle(shuffle)) ?? []),
    );
    this.values.release(resources);
    this.cluster.release(resources);
    this.reconsider();
  }

  stop(): Promise<void> {
    this.stopping = true;
    return this.link.close();
  }

  /** Follows any change in what is running. */
  private reconsider(): void {
    const isBusy = this.runs.size + this.queries.size > 0;
    this.link.hold(isBusy);
    this.watch.set(this.hasAskedForExecutors && isBusy && this.cluster.executors.size === 0);
    if (this.runs.size > 0 || this.submitted.size > 0) return;
    for (const handle of this.unwantedShuffles.splice(0)) this.link.send({ type: "drop", handle });
    this.values.sweep();
    this.cluster.sweep();
    this.tasks.sweep();
  }

  private receive({ message: event, parts }: Frame<BridgeEvent>): void {
    switch (event.type) {
      case "queued":
        this.hasAskedForExecutors = true;
        this.reconsider();
        break;
      case "ready":
        this.hasAskedForExecutors = true;
        this.post({ type: "backendStarted", master: this.conf.master, uiUrl: event.uiUrl });
        this.reconsider();
        break;
      case "closed":
        this.closed(event.reason);
        break;
      case "executorAdded":
        this.cluster.addExecutor(event);
        this.reconsider();
        break;
      case "executorRemoved":
        this.cluster.removeExecutor(event.executor, event.reason, event.released);
        this.reconsider();
        break;
      case "block":
        this.blockUpdated(event);
        break;
      case "jobStarted":
        this.runs.get(event.job)?.started(event);
        break;
      case "jobEnded":
        this.jobEnded(event);
        break;
      case "stageStarted":
        this.runOf(event.stage)?.stageStarted(event);
        this.queries.stageStarted(event.stage, event.numTasks);
        break;
      case "stageEnded":
        this.runOf(event.stage)?.stageEnded(event);
        break;
      case "taskStarted":
        this.tasks.of(event.task).start = event;
        this.runOf(event.stage)?.taskStarted(event);
        break;
      case "report":
        this.reported(event.task, deserialize(parts[0]));
        break;
      case "taskEnded":
        this.taskEnded(event);
        break;
      case "result":
        this.runs.get(event.job)?.result(event.partition, parts);
        break;
      case "rows":
      case "queryJobStarted":
      case "queryEnded":
        this.queries.receive({ message: event, parts });
        break;
      case "log":
        this.runs.get(event.job)?.logged(event);
    }
  }

  private blockUpdated(event: EventOf<"block">): void {
    const rdd = event.view === null ? this.fragments.persistedRdd(event.handle) : this.cacheOfView(event.view);
    const storing = (): number[] => [...this.runs.values()].flatMap((run) => run.storingOn(event.executor));
    if (rdd === undefined) return;
    this.cluster.updateBlock(rdd, event, storing);
    if (event.view !== null || (event.memoryBytes === null && event.diskBytes === null)) return;
    const block = { rdd, partition: event.partition };
    this.outputs.blockAccumulated(block, this.tasks.claimUpdates(block, event.executor));
  }

  private reported(task: number, report: FragmentReport): void {
    this.tasks.of(task).reports.push(report);
    if (report.kind === "succeeded" && report.computed) this.outputs.outputComputed(report.computed);
  }

  private taskEnded(event: EventOf<"taskEnded">): void {
    const { start, reports } = this.tasks.end(event.task);
    if (start) this.runOf(start.stage)?.taskEnded(start, event, reports);
    if (start && event.outcome === "succeeded") this.queries.taskSucceeded(start.stage);
  }

  private jobEnded(event: EventOf<"jobEnded">): void {
    this.link.send({ type: "drop", handle: event.job });
    this.submitted.delete(event.job);
    this.runs.get(event.job)?.ended(event);
    this.reconsider();
  }

  private closed(reason: string): void {
    for (const executor of this.stopping ? [] : this.cluster.executors) {
      this.cluster.removeExecutor(executor, "Apache Spark stopped");
    }
    for (const run of this.runs.values()) run.abandon(new Error(reason));
    this.queries.abandon(new Error(reason));
  }

  private runOf(stage: number): SparkJob | undefined {
    return [...this.runs.values()].find((run) => run.runs(stage));
  }
}
