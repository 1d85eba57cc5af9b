import { pathToFileURL } from "node:url";
import type { Closure } from "../../../closure/closure.js";
import type { FileSystem, FileVersion } from "../../../io/file-system.js";
import type { BlockRead } from "../../../plan/events.js";
import type { PlanNode, Shuffle } from "../../../plan/plan.js";
import { Checksum } from "../../../task/checksum.js";
import type { ExecutionMemory, TaskEnvironment, TaskOutcome } from "../../../task/task.js";
import { formatBytes } from "../../../util/format.js";
import type { Batch } from "../../../values/batch.js";
import type { Frame } from "../frame.js";
import { hadoopFileSystem } from "../hadoop-file-system.js";
import {
  type FragmentPlan,
  type FragmentReport,
  keys,
  type LocalVersion,
  type ReadReply,
  type Reply,
  type WorkerRequest,
} from "../messages.js";
import type { WorkerLimits } from "../properties.js";
import { notify, request } from "./channel.js";
import type { CodeStore } from "./code-store.js";

/** The share of a worker's heap that aggregation and sorting may hold before they spill. */
const EXECUTION_FRACTION = 0.4;

/** What stays the same from task to task. */
export interface WorkerState extends WorkerLimits {
  readonly spillDirectory: string;
  readonly code: CodeStore;
}

function localVersionOf({ path, size, stamp }: FileVersion): LocalVersion | undefined {
  if (!stamp) return undefined;
  return { url: pathToFileURL(path.replace(/^file:/, "")).href, size, inode: stamp.inode, changedMs: stamp.changedMs };
}

/** Serves one partition of one fragment from the executor's JVM. */
export class SparkEnvironment implements TaskEnvironment {
  readonly spillDirectory: string;
  readonly encryptsSpills: boolean;
  readonly fileSystem: FileSystem = {
    ...hadoopFileSystem((message, parts) => this.request(message, parts)),
    isCopy: (listed, found) => this.isCopy(listed, found),
  };
  private readonly reads: BlockRead[] = [];
  private readonly checksum = new Checksum();
  private memoryRefused = false;
  private cursors = 0;
  private outputBytes = 0;
  private executionBytes = 0;
  private peakExecutionBytes = 0;
  private fatal: string | null = null;
  private over = false;

  readonly memory: ExecutionMemory = {
    acquire: (bytes) => {
      if (this.executionBytes + bytes > this.worker.heapBytes * EXECUTION_FRACTION) {
        this.memoryRefused = true;
        return false;
      }
      this.executionBytes += bytes;
      this.peakExecutionBytes = Math.max(this.peakExecutionBytes, this.executionBytes);
      return true;
    },
    release: (bytes) => {
      this.executionBytes -= bytes;
    },
  };

  constructor(
    private readonly worker: WorkerState,
    private readonly fragment: FragmentPlan,
    private readonly job: number,
  ) {
    this.spillDirectory = worker.spillDirectory;
    this.encryptsSpills = worker.encryptsSpills;
  }

  closure(id: number): Closure {
    this.checkRunning();
    return this.worker.code.closure(id);
  }

  read(node: PlanNode, partition: number): Iterable<Batch> {
    // Spark asks for a local checkpoint to be computed only when its block is gone.
    if (node.kind === "held") this.doom(node.whenLost);
    return this.slice(keys.slice(node, partition));
  }

  readShuffle(shuffle: Shuffle, partition: number): Iterable<Batch> {
    return this.input(keys.shuffle(shuffle.id), partition);
  }

  readBlock({ id: rdd }: PlanNode, partition: number): Iterable<Batch> {
    return this.input(keys.rdd(rdd), partition, (from) => this.reads.push({ rdd, partition, from }));
  }

  write(bucket: number, batch: Batch): void {
    this.checkRunning();
    const limit = this.worker.maxResultSize;
    this.outputBytes += batch.length;
    if (this.fragment.output.kind === "action" && limit > 0 && this.outputBytes > limit) {
      this.doom(
        `One partition's result is larger than spark.driver.maxResultSize (${formatBytes(limit)}). ` +
          "Bring back less, save it to files, or raise that setting.",
      );
    }
    if (this.fragment.output.kind !== "action") this.checksum.add(batch, bucket);
    notify({ type: "output", bucket }, [batch]);
  }

  log(stream: "stdout" | "stderr", text: string): void {
    if (!this.over) notify({ type: "log", job: this.job, stream, text });
  }

  /** Ends the task. Code of its own that runs later must not disturb the next one's pipes. */
  conclude(outcome: TaskOutcome, partition: number): FragmentReport {
    this.over = true;
    if (this.fatal !== null) return { kind: "fatal", reason: this.fatal };
    if (outcome.kind === "failed") return { kind: "failed", failure: outcome.failure };
    const { rdd, output } = this.fragment;
    const block = output.kind === "batches" ? { rdd, partition } : null;
    const computed = block
      ? this.checksum.ofBlock(rdd, partition)
      : this.checksum.ofMapTask(output, partition, this.memoryRefused);
    return { ...outcome, reads: this.reads, block, computed, peakExecutionBytes: this.peakExecutionBytes };
  }

  private isCopy(listedFile: FileVersion, foundFile: FileVersion): boolean {
    const [listed, found] = [localVersionOf(listedFile), localVersionOf(foundFile)];
    if (!listed || listed.size !== found?.size) return false;
    return this.request<Reply>({ type: "isCopy", listed, found }).message.value === true;
  }

  private *slice(key: string): Generator<Batch> {
    yield* this.request({ type: "fetch", key }).parts;
  }

  private *input(key: string, partition: number, found?: (from: ReadReply["from"]) => void): Generator<Batch> {
    this.checkRunning();
    notify({ type: "open", input: this.fragment.inputs.indexOf(key), partition });
    const read = { type: "read", cursor: this.cursors++ } as const;
    let reply = this.request<ReadReply>(read);
    found?.(reply.message.from);
    yield* reply.parts;
    while (reply.message.more) {
      reply = this.request(read);
      yield* reply.parts;
    }
  }

  private request<Answer>(message: WorkerRequest, parts?: readonly Uint8Array[]): Frame<Answer> {
    this.checkRunning();
    return request(message, parts);
  }

  private checkRunning(): void {
    if (this.over) throw new Error("The task has ended, so its partition can no longer be read");
  }

  /** Fails the job, even if the user's code catches what is thrown. */
  private doom(reason: string): never {
    this.fatal ??= reason;
    throw new Error(reason);
  }
}
