// Keeps a job from mixing two versions of a cache or a shuffle. A scheduler takes a partition that it computes again
// for the one that was lost. This layer compares their checksums, and if they differ it drops what was made from the
// old version and starts over each job that could have used both.

import { once } from "node:events";
import type { FileSystem } from "../../io/file-system.js";
import { receiveEffects } from "../../lineage/fingerprint/index.js";
import type { BlockRef } from "../../plan/events.js";
import { type Level, nodeOf, type Plan, type PlanNode } from "../../plan/plan.js";
import type { ComputedOutput } from "../../task/checksum.js";
import {
  type Backend,
  type BackendHost,
  hasEffects,
  type Job,
  type JobListener,
  type OutputListener,
  type Resources,
  type Scheduler,
  TaskAborted,
} from "../backend.js";
import { changedNotice, checkpointError, effectsError, keepsChangingError } from "./messages.js";
import { OutputGraph } from "./output-graph.js";
import type { StoredOutput } from "./stored-output.js";
import { Submission } from "./submission.js";

const MAX_RESTARTS = 8;

/** What the driver has released since it planned a job. A later submission must not store it again. */
interface Releases {
  readonly rdds: Set<number>;
  readonly shuffles: number[];
}

export class ConsistentBackend implements Backend, OutputListener {
  private readonly scheduler: Scheduler;
  private readonly graph = new OutputGraph();
  private readonly jobs = new Map<Job, Releases>();
  private readonly submissions = new Set<Submission>();
  /** The accumulator updates of stored blocks, until a job that uses the RDD ends. */
  private blockUpdates: (BlockRef & { readonly updates: Uint8Array })[] = [];
  private anyChanged = false;

  constructor(
    private readonly host: BackendHost,
    createScheduler: (outputs: OutputListener) => Scheduler,
  ) {
    this.scheduler = createScheduler(this);
  }

  get defaultParallelism(): number {
    return this.scheduler.defaultParallelism;
  }

  get fileSystem(): FileSystem {
    return this.scheduler.fileSystem;
  }

  /** Spark would define its RDDs anew from such a plan, and a changed output is traced through the whole lineage. */
  get takesPartialPlans(): boolean {
    return this.host.conf.isEmbedded && !this.anyChanged;
  }

  get sql(): Backend["sql"] {
    return this.scheduler.sql;
  }

  warmUp(): void {
    this.scheduler.warmUp();
  }

  stop(): Promise<void> {
    return this.scheduler.stop();
  }

  async runJob(job: Job, listener: JobListener): Promise<void> {
    const releases: Releases = { rdds: new Set(), shuffles: [] };
    this.jobs.set(job, releases);
    try {
      await this.runWithFallback(job, listener, releases);
    } finally {
      this.jobs.delete(job);
      this.deliverBlockUpdates(job.plan, listener);
      const shuffles = releases.shuffles.filter((id) => this.graph.find({ kind: "shuffle", id }));
      if (shuffles.length > 0) void this.release({ shuffles });
    }
  }

  release(resources: Resources): Promise<void> {
    const { rdds = [], shuffles = [] } = resources;
    this.graph.release(resources);
    for (const [{ plan }, releases] of this.jobs) {
      for (const rdd of rdds) if (plan.has(rdd)) releases.rdds.add(rdd);
      for (const shuffle of shuffles) releases.shuffles.push(shuffle);
    }
    const isRunning = (rdd: number): boolean => [...this.jobs.keys()].some(({ plan }) => plan.has(rdd));
    this.blockUpdates = this.blockUpdates.filter(({ rdd }) => isRunning(rdd) || !rdds.includes(rdd));
    return this.scheduler.release(resources);
  }

  moveBlocks(from: number, to: number, level: Level): void {
    if (from !== to) this.graph.moveBlocks(from, to);
    this.scheduler.moveBlocks(from, to, level);
  }

  blockAccumulated(block: BlockRef, updates: readonly Uint8Array[]): void {
    for (const update of updates) if (!receiveEffects(update)) this.blockUpdates.push({ ...block, updates: update });
  }

  outputComputed(computed: ComputedOutput): void {
    const output = this.graph.find(computed);
    if (!output) return;
    const earlier = output.checksums.get(computed.partition);
    output.checksums.set(computed.partition, computed);
    let computedTwice = false;
    for (const submission of computed.kind === "block" ? this.submissions : []) {
      if (submission.seesAgain(computed)) computedTwice = true;
    }
    if (!earlier || earlier.checksum === computed.checksum) return;

    this.anyChanged = true;
    // A shuffle is written again whole, or each of its missing outputs would restart the job in turn.
    output.conflicting ||= computedTwice || output.kind === "shuffle";
    output.needsFilling = output.kind === "block";
    output.outdateDescendants();
    if (!output.indeterminate && !earlier.dependsOnMemory && !computed.dependsOnMemory) {
      output.indeterminate = true;
      this.host.post({ type: "notice", text: changedNotice(this.host.label(output.rdd)) });
    }
    for (const submission of this.submissions) if (this.couldMix(submission, output)) submission.spoil(output);
  }

  private couldMix({ job, outputs, filling, spoiledBy }: Submission, changed: StoredOutput): boolean {
    if (spoiledBy || changed === filling || !outputs.includes(changed)) return false;
    return this.graph.sharedIn(job).has(changed) || this.graph.outdatedCheckpoint(job.plan, outputs) !== undefined;
  }

  /** Some records can be passed along and not stored. A cache that nobody asked for must not fail their job. */
  private async runWithFallback(job: Job, listener: JobListener, releases: Releases): Promise<void> {
    const { catalog } = this.host;
    for (;;) {
      try {
        return await this.runUntilConsistent(job, listener, releases);
      } catch (error) {
        const { rdd } = error instanceof TaskAborted ? error.failure : { rdd: -1 };
        if (!job.plan.get(rdd)?.level?.automatic || releases.rdds.has(rdd) || hasEffects(job.action)) throw error;
        releases.rdds.add(rdd);
        const cache = catalog.get(rdd);
        if (cache?.owner === "kindling") catalog.discard(cache);
        listener.discardResults(job.rdd);
      }
    }
  }

  private async runUntilConsistent(planned: Job, listener: JobListener, releases: Releases): Promise<void> {
    for (let restarts = 0; ; ) {
      planned.signal.throwIfAborted();
      const job = releases.rdds.size > 0 ? { ...planned, plan: unpersist(planned.plan, releases.rdds) } : planned;
      const outputs = this.graph.add(job);
      const { toDrop, toFill } = this.anyChanged ? this.review(job, outputs) : { toDrop: [], toFill: undefined };
      const inTheWay = this.usersOf(toFill ? [...toDrop, toFill] : toDrop);
      if (inTheWay.length > 0) {
        await Promise.race([once(job.signal, "abort"), ...inTheWay.map(({ ended }) => ended)]);
        continue;
      }
      if (toDrop.length > 0) this.drop(toDrop);
      if (job.action.kind === "io") this.graph.addFiles(job);

      const cause = await this.submit(new Submission(job, outputs, toFill), listener);
      if (!cause && !toFill) return;
      if (!cause && toFill) toFill.needsFilling = false;
      if (!cause) continue;
      const name = this.host.label(cause.rdd);
      if (!toFill && cause.indeterminate && hasEffects(job.action)) throw effectsError(name);
      if (++restarts > MAX_RESTARTS) throw keepsChangingError(name, restarts);
    }
  }

  /** What must be dropped, and which cache must be made whole, before a job can run on one version of everything. */
  private review(job: Job, outputs: readonly StoredOutput[]): { toDrop: StoredOutput[]; toFill?: StoredOutput } {
    const checkpoint = this.graph.outdatedCheckpoint(job.plan, outputs);
    if (checkpoint) throw checkpointError(this.host.label(checkpoint.cause.rdd), this.host.label(checkpoint.rdd));
    const shared = this.graph.sharedIn(job);
    for (const output of outputs) {
      const isOutdated = [...output.outdatedBy].some((ancestor) => shared.has(ancestor));
      output.awaitsDrop ||= isOutdated || (output.conflicting && shared.has(output));
    }
    const toFill = outputs.find((output) => output.needsFilling && shared.has(output));
    if (toFill) toFill.keptOnDisk = true;
    return { toDrop: outputs.filter(({ awaitsDrop }) => awaitsDrop), toFill };
  }

  private usersOf(outputs: readonly StoredOutput[]): Submission[] {
    if (outputs.length === 0) return [];
    return [...this.submissions].filter((submission) => outputs.some((output) => submission.outputs.includes(output)));
  }

  private drop(outputs: readonly StoredOutput[]): void {
    for (const output of outputs) output.outdateDescendants();
    for (const output of outputs) output.clear();
    const idsOf = (kind: StoredOutput["kind"]): number[] =>
      outputs.filter((output) => output.kind === kind).map(({ id }) => id);
    const resources = { rdds: idsOf("block"), shuffles: idsOf("shuffle") };
    const { catalog } = this.host;
    const reason = "it was made from records that have changed";
    for (const executor of catalog.executors.keys()) {
      for (const block of catalog.blocksOn(executor)) {
        if (resources.rdds.includes(block.rdd)) this.host.post({ type: "blockLost", ...block, executor, reason });
      }
    }
    this.host.post({ type: "released", rdds: [], shuffles: resources.shuffles });
    void this.scheduler.release(resources);
  }

  /** Gives the output whose change spoiled the submission, if one did. Then its results and its error are void. */
  private async submit(submission: Submission, listener: JobListener): Promise<StoredOutput | null> {
    const { job, controller, filling } = submission;
    const cancel = (): void => controller?.abort(job.signal.reason);
    if (controller) job.signal.addEventListener("abort", cancel);
    this.submissions.add(submission);
    const running = this.scheduler.runJob(scheduledJob(submission), {
      result: (partition, batches) => {
        if (!filling) listener.result(partition, batches);
      },
      accumulated: (rdd, partition, updates) => {
        if (!receiveEffects(updates)) listener.accumulated(rdd, partition, updates);
      },
    });
    const end = (): void => {
      this.submissions.delete(submission);
      if (controller) job.signal.removeEventListener("abort", cancel);
    };
    submission.ended = running.then(end, end);
    await submission.ended;
    if (submission.spoiledBy) listener.discardResults(job.rdd);
    else await running;
    return submission.spoiledBy;
  }

  private deliverBlockUpdates(plan: Plan, listener: JobListener): void {
    if (this.blockUpdates.length === 0) return;
    const waiting = this.blockUpdates;
    this.blockUpdates = waiting.filter(({ rdd }) => !plan.has(rdd));
    for (const { rdd, partition, updates } of waiting) if (plan.has(rdd)) listener.accumulated(rdd, partition, updates);
  }
}

function unpersist(plan: Plan, rdds: ReadonlySet<number>): Plan {
  return new Map([...plan].map(([id, node]) => [id, rdds.has(id) ? { ...node, level: null } : node]));
}

function scheduledJob({ job, outputs, filling, controller }: Submission): Job {
  const onDisk = outputs.filter(({ keptOnDisk }) => keptOnDisk).map(({ id }) => nodeOf(job.plan, id));
  if (!controller && !filling && onDisk.length === 0) return job;
  const { signal } = controller ?? job;
  const withDisk = (node: PlanNode): [number, PlanNode] => [
    node.id,
    { ...node, level: node.level && { ...node.level, useDisk: true } },
  ];
  const plan = onDisk.length === 0 ? job.plan : new Map([...job.plan, ...onDisk.map(withDisk)]);
  if (!filling) return { ...job, plan, signal };
  const partitions = Array.from({ length: nodeOf(plan, filling.id).numPartitions }, (_, partition) => partition);
  return { ...job, plan, signal, rdd: filling.id, partitions, action: { kind: "count" }, actionClosures: [] };
}
