import { join } from "node:path";
import type { BlockRef } from "../../../plan/events.js";
import { workerFlags } from "../../../task/node-flags.js";
import { createContextDirectory, discard, discardSync, sweepAbandoned } from "../../../util/local-directory.js";
import type { BackendHost } from "../../backend.js";
import type { ExecutorOptions } from "../messages.js";
import { ExecutorHandle, type ExecutorListener } from "./executor-handle.js";
import type { Death } from "./executor-process.js";

export interface PoolListener extends ExecutorListener {
  /** Called once its replacement, if it gets one, is in its slot. `blocks` are those that it held. */
  lost(executor: ExecutorHandle, death: Death, blocks: readonly BlockRef[]): void;
  cannotStart(error: Error): void;
}

/** Deaths in a row before the engine had loaded, after which a slot stays empty until the next job. */
const MAX_FAILED_STARTS = 8;
/** What a process may take beyond its heap and pools: Node itself, the young generation, buffers not yet freed. */
const MIN_OVERHEAD_BYTES = 512 * 1024 * 1024;

const pools = new Set<ExecutorPool>();

process.on("exit", () => {
  for (const pool of pools) pool.destroy();
});

/** Keeps a context's executors running, and owns its temporary folder. */
export class ExecutorPool {
  /** By slot. */
  readonly executors: ExecutorHandle[] = [];
  private readonly failedStarts: number[] = [];
  private started = 0;
  private stopped = false;
  private contextDirectory: string | null = null;

  constructor(
    private readonly host: BackendHost,
    private readonly listener: PoolListener,
  ) {}

  get directory(): string {
    if (this.contextDirectory === null) {
      // Spark's setting may list several folders, one for each disk.
      const [parent] = this.host.conf.localDirectory.split(",");
      this.contextDirectory = createContextDirectory(parent);
      pools.add(this);
      void sweepAbandoned(parent);
    }
    return this.contextDirectory;
  }

  /** Fills every empty slot. */
  start(): void {
    for (let slot = 0; slot < this.host.conf.executors; slot++) {
      if (!this.executors[slot]?.alive) this.launch(slot);
    }
  }

  async stop(): Promise<void> {
    this.kill();
    await Promise.all(this.executors.map(({ ended }) => ended));
    if (this.contextDirectory !== null) await discard(this.contextDirectory);
    pools.delete(this);
  }

  /** Stops without waiting, as the process exits. */
  destroy(): void {
    this.kill();
    discardSync(this.directory);
  }

  private kill(): void {
    this.stopped = true;
    for (const executor of this.executors) executor.kill();
  }

  private launch(slot: number): void {
    const { executorMemory, poolBytes, offHeapBytes, storageFraction, maxResultSize } = this.host.conf;
    const budget = { poolBytes, protectedBytes: Math.floor(poolBytes * storageFraction), offHeapBytes };
    const contextDirectory = this.directory;
    const id = String(this.started++);
    const options: ExecutorOptions = {
      budget,
      contextDirectory,
      directory: join(contextDirectory, `executor-${id}`),
      maxResultSize: Number.isFinite(maxResultSize) ? maxResultSize : 0,
      residentLimit: executorMemory + poolBytes + offHeapBytes + Math.max(MIN_OVERHEAD_BYTES, executorMemory / 2),
    };
    const heartbeatTimeout = Number(this.host.conf.get("kindling.heartbeat.timeout"));
    const launch = { flags: workerFlags(executorMemory), options, heartbeatTimeout };
    const executor = new ExecutorHandle(id, slot, launch, this.listener);
    this.executors[slot] = executor;
    this.host.post({ type: "executorAdded", executor: id, ...budget });
    void executor.ended.then((death) => {
      void discard(options.directory);
      const blocks = this.host.catalog.blocksOn(id);
      const error = this.stopped ? null : this.replace(executor, death);
      this.listener.lost(executor, death, blocks);
      if (error) this.listener.cannotStart(error);
    });
  }

  private replace({ id, slot, ready }: ExecutorHandle, { reason, stderr }: Death): Error | null {
    // Map output is in the context's folder or with the driver, so none is lost with an executor.
    this.host.post({ type: "executorLost", executor: id, reason, mapOutputs: 0 });
    this.failedStarts[slot] = ready ? 0 : (this.failedStarts[slot] ?? 0) + 1;
    if (this.failedStarts[slot] >= MAX_FAILED_STARTS) {
      const output = stderr.trim().split("\n").slice(0, 10).join("\n");
      return new Error(`An executor could not start: it ${reason}.\n${output}`.trim());
    }
    try {
      this.launch(slot);
      return null;
    } catch (error) {
      return error as Error;
    }
  }
}
