import { mkdirSync } from "node:fs";
import type { Closure } from "../../../closure/closure.js";
import { localFileSystem } from "../../../io/local-file-system.js";
import { nodeOf, type PlanNode, type Shuffle } from "../../../plan/plan.js";
import { Checksum } from "../../../task/checksum.js";
import type { ExecutionMemory, NewBlock, TaskEnvironment, TaskOutcome } from "../../../task/task.js";
import { formatBytes } from "../../../util/format.js";
import type { Batch } from "../../../values/batch.js";
import type { ExecutorOptions, FinishedReport, Report, RunOrder, StageDefinition, TaskResult } from "../messages.js";
import type { BlockStore } from "../storage/block-store.js";
import { bundleLimit } from "../storage/bundle-runs.js";
import { MapOutputWriter, mapOutputPath } from "../storage/map-output.js";
import { TaskInputs } from "./task-inputs.js";

/** What a task uses of its executor. */
export interface TaskHost {
  readonly options: ExecutorOptions;
  readonly store: BlockStore;
  readonly closures: ReadonlyMap<number, Closure>;
  report(report: Report): void;
  /** Runs `body`, which must not call the user's code, safe from termination. Throws if the task is over. */
  enter<Result>(task: HostedTask, body: () => Result): Result;
  /** The same for clean-up, which may come at any time. */
  tidy(body: () => void): void;
}

/** A result is sent in parts of this size, so that an executor never holds a large one. */
const OUTPUT_CHUNK_BYTES = 1024 * 1024;

type Batches = Iterable<Batch> | Promise<Iterable<Batch>>;

/** One attempt's view of its executor. It tracks all that the attempt holds, since a termination skips `finally`. */
export class HostedTask implements TaskEnvironment {
  readonly id: number;
  readonly inputs: TaskInputs;
  readonly fileSystem = localFileSystem;
  readonly bundles: TaskEnvironment["bundles"];
  private readonly partition: number;
  private readonly mapOutput: MapOutputWriter | null = null;
  private readonly checksum = new Checksum();
  private memoryRefused = false;
  private output: Batch[] = [];
  private outputBytes = 0;
  private sentBytes = 0;
  private executionBytes = 0;
  private peakExecutionBytes = 0;
  /** Decides the attempt, even if the user's code catches what was thrown. */
  private verdict: TaskResult | null = null;

  readonly memory: ExecutionMemory = {
    acquire: (bytes, rdd) =>
      this.enter(() => {
        if (!this.host.store.pool.acquireExecution(bytes, rdd)) {
          this.memoryRefused = true;
          return false;
        }
        this.executionBytes += bytes;
        this.peakExecutionBytes = Math.max(this.peakExecutionBytes, this.executionBytes);
        return true;
      }),
    release: (bytes) => this.host.tidy(() => this.releaseExecution(Math.min(bytes, this.executionBytes))),
  };

  constructor(
    order: RunOrder,
    private readonly stage: StageDefinition,
    private readonly host: TaskHost,
  ) {
    this.id = order.task;
    this.partition = order.partition;
    this.inputs = new TaskInputs(order, host, this);
    if (stage.output.kind !== "shuffle") return;
    const path = mapOutputPath(host.options.contextDirectory, this.id);
    const maps = nodeOf(stage.plan, stage.rdd).numPartitions;
    const mapOutput = new MapOutputWriter(path, maps);
    this.mapOutput = mapOutput;
    const write = (group: number, bundle: Batch): void => {
      mapOutput.isBundled = true;
      this.write(group, bundle);
    };
    const mostBytes = bundleLimit(maps, stage.output.shuffle.numPartitions);
    if (mostBytes > 0) this.bundles = { mostBytes, write };
  }

  get spillDirectory(): string {
    const { directory } = this.host.options;
    this.enter(() => mkdirSync(directory, { recursive: true, mode: 0o700 }));
    return directory;
  }

  closure(id: number): Closure {
    const closure = this.host.closures.get(id);
    if (!closure) throw new Error(`Closure ${id} was not sent with the job`);
    return closure;
  }

  read(node: PlanNode, partition: number): Batches {
    if (node.kind === "held") this.doom({ kind: "fatal", reason: node.whenLost });
    return this.inputs.read({ kind: "slice", id: node.id, partition });
  }

  readShuffle(shuffle: Shuffle, partition: number): Batches {
    return this.inputs.read({ kind: "shuffle", id: shuffle.id, partition });
  }

  readBlock(node: PlanNode, partition: number, compute: () => Promise<NewBlock>): Batches {
    return this.inputs.readBlock(node, partition, compute);
  }

  declinesBlock({ id, level }: PlanNode, partition: number): boolean {
    if (!level?.automatic) return false;
    return this.enter(() => this.host.store.declines({ rdd: id, partition }, level));
  }

  write(bucket: number, batch: Batch): void {
    if (this.mapOutput) this.checksum.add(batch, bucket);
    this.enter(() => (this.mapOutput ? this.mapOutput.add(bucket, batch) : this.writeResult(batch)));
  }

  log(stream: "stdout" | "stderr", text: string): void {
    this.host.tidy(() => {
      if (!this.verdict) this.host.report({ type: "log", stream, text });
    });
  }

  enter<Result>(body: () => Result): Result {
    return this.host.enter(this, body);
  }

  doom(verdict: TaskResult & { reason: string }): never {
    this.verdict ??= verdict;
    throw new Error(verdict.reason);
  }

  /** Frees what the attempt holds. A null outcome means that it was cancelled. */
  conclude(outcome: TaskOutcome | null): FinishedReport {
    const result: TaskResult = outcome ? (this.verdict ?? this.resultOf(outcome)) : { kind: "cancelled" };
    this.verdict = { kind: "cancelled" };
    this.inputs.close();
    this.mapOutput?.abort();
    this.releaseExecution(this.executionBytes);
    const { blockReads } = this.inputs;
    return { type: "finished", result, blockReads, peakExecutionBytes: this.peakExecutionBytes };
  }

  private resultOf(outcome: TaskOutcome): TaskResult {
    if (outcome.kind === "failed") return { kind: "failed", failure: outcome.failure };
    try {
      const mapOutput = this.mapOutput?.finish() ?? null;
      const checksum = this.checksum.ofMapTask(this.stage.output, this.partition, this.memoryRefused);
      return { ...outcome, batches: this.output, mapOutput, checksum };
    } catch (error) {
      const { name, message } = error as Error;
      const failure = { name, message, frames: [], rdd: this.stage.rdd, partition: this.partition, record: null };
      return { kind: "failed", failure };
    }
  }

  private writeResult(batch: Batch): void {
    this.output.push(batch);
    this.outputBytes += batch.length;
    const limit = this.host.options.maxResultSize;
    if (limit > 0 && this.outputBytes > limit) {
      const reason =
        `The result of partition ${this.partition} alone is larger than spark.driver.maxResultSize ` +
        `(${formatBytes(limit)}). Bring back less, as take() does, save it to files, or raise that setting.`;
      this.doom({ kind: "fatal", reason });
    }
    if (this.outputBytes - this.sentBytes < OUTPUT_CHUNK_BYTES) return;
    this.host.report({ type: "output", batches: this.output });
    this.output = [];
    this.sentBytes = this.outputBytes;
  }

  private releaseExecution(bytes: number): void {
    this.host.store.pool.releaseExecution(bytes);
    this.executionBytes -= bytes;
  }
}
