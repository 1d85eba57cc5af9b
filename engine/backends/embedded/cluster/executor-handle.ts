import type { BlockRef } from "../../../plan/events.js";
import type { Level } from "../../../plan/plan.js";
import type { Job, OutputListener } from "../../backend.js";
import type { Pieces, Report, RunOrder, StageDefinition, TaskReport } from "../messages.js";
import type { BlockEvent } from "../storage/block-store.js";
import type { Piece } from "../storage/pieces.js";
import { ClosureLedger } from "./closure-ledger.js";
import { type Death, ExecutorProcess, type Launch } from "./executor-process.js";

export interface ExecutorListener {
  readonly outputs: OutputListener;
  taskReported(executor: ExecutorHandle, report: TaskReport): void;
  blockChanged(executor: ExecutorHandle, event: BlockEvent): void;
  uncaught(error: string): void;
  /** It can take a task, after a release kept it from doing so. */
  freed(): void;
}

export type Assignment = Pick<RunOrder, "task" | "partition" | "unpersisted" | "inputs"> & {
  readonly job: Job;
  readonly stage: StageDefinition;
};

/** A cancelled task that the watchdog cannot stop in this time, being in native code, costs its executor. */
const CANCEL_DEADLINE_MS = 3000;

/** The driver's side of one executor: what it holds, what it is doing, and what it has been asked. */
export class ExecutorHandle {
  readonly ended: Promise<Death>;
  /** Whether it got as far as loading the engine. */
  ready = false;
  alive = true;
  private readonly process: ExecutorProcess;
  private readonly ledger = new ClosureLedger();
  private readonly replies = new Map<number, (pieces: Pieces) => void>();
  private gainedDisk: number[] = [];
  private requests = 0;
  private transfers = 0;
  private running = false;
  private lastStage: number | null = null;
  private deadline: NodeJS.Timeout | undefined;
  private unresponsive = false;
  private queuedRelease: { rdds: number[]; broadcasts: number[] } | null = null;
  /** How many unfinished releases name each RDD. Until they finish, news of its blocks is out of date. */
  private readonly releasing = new Map<number, number>();

  constructor(
    readonly id: string,
    /** Its place among the executors, which a replacement inherits. */
    readonly slot: number,
    launch: Launch,
    private readonly listener: ExecutorListener,
  ) {
    this.process = new ExecutorProcess(launch, (report) => this.receive(report));
    this.ended = this.process.ended.then((death) => {
      this.alive = false;
      clearTimeout(this.deadline);
      for (const reply of this.replies.values()) reply(null);
      return this.unresponsive ? { ...death, reason: "was ended because a cancelled task would not stop" } : death;
    });
  }

  get available(): boolean {
    return this.alive && !this.running && !this.queuedRelease && !this.unresponsive;
  }

  run({ job, stage, ...task }: Assignment, closureInUse: (closure: number) => boolean): void {
    const known = this.lastStage === stage.id;
    this.ledger.supply(job, closureInUse, (supply) => {
      this.process.order({ type: "run", ...task, ...supply, allowDisk: this.gainedDisk, stage: known ? null : stage });
    });
    this.lastStage = stage.id;
    this.gainedDisk = [];
    this.running = true;
  }

  cancel(task: number): void {
    this.process.signal({ type: "cancel", task });
    this.setDeadline();
  }

  answer(task: number, question: number, pieces: Pieces): void {
    this.process.signal({ type: "answer", task, question, pieces });
  }

  exportBlock(block: BlockRef): Promise<Pieces> {
    return this.transfer((request) => this.process.signal({ type: "export", request, block }));
  }

  async importBlock(block: BlockRef, level: Level, pieces: readonly Piece[]): Promise<void> {
    await this.transfer((request) => this.process.signal({ type: "import", request, block, level, pieces }));
  }

  /** Takes effect before its next task. Resolves once done, or at once if it must wait for other work. */
  release(rdds: readonly number[], broadcasts: readonly number[]): Promise<void> {
    this.queuedRelease = {
      rdds: [...(this.queuedRelease?.rdds ?? []), ...rdds],
      broadcasts: [...(this.queuedRelease?.broadcasts ?? []), ...broadcasts],
    };
    for (const rdd of rdds) this.releasing.set(rdd, (this.releasing.get(rdd) ?? 0) + 1);
    this.gainedDisk = this.gainedDisk.filter((rdd) => !rdds.includes(rdd));
    return this.flushRelease();
  }

  /** From its next task on, the RDD's blocks go to disk when they are evicted. */
  allowDisk(rdd: number): void {
    this.gainedDisk.push(rdd);
  }

  isReleasing(rdd: number): boolean {
    return this.releasing.has(rdd);
  }

  kill(): void {
    this.process.kill();
  }

  private receive(report: Report): void {
    switch (report.type) {
      case "ready":
        this.ready = true;
        if (this.deadline) this.setDeadline();
        break;
      case "reply":
        this.replies.get(report.request)?.(report.pieces);
        this.replies.delete(report.request);
        if (!this.queuedRelease) break;
        void this.flushRelease();
        this.listener.freed();
        break;
      case "block":
        this.listener.blockChanged(this, report.event);
        break;
      case "computed":
        if (!this.isReleasing(report.output.id)) this.listener.outputs.outputComputed(report.output);
        break;
      case "blockAccumulated":
        this.listener.outputs.blockAccumulated(report.block, report.updates);
        break;
      case "uncaught":
        this.listener.uncaught(report.error);
        break;
      case "finished":
        this.running = false;
        clearTimeout(this.deadline);
        this.deadline = undefined;
        if (this.queuedRelease) void this.flushRelease();
        this.listener.taskReported(this, report);
        break;
      default:
        this.listener.taskReported(this, report);
    }
  }

  /** A release waits for replicas on their way, which travel on another pipe and would outlive it. */
  private flushRelease(): Promise<void> {
    if (!this.queuedRelease || !this.alive || this.running || this.transfers > 0) return Promise.resolve();
    const { rdds, broadcasts } = this.queuedRelease;
    this.queuedRelease = null;
    const closures = this.ledger.release(broadcasts);
    if (rdds.length + closures.length === 0) return Promise.resolve();
    const request = this.requests++;
    this.process.order({ type: "release", request, rdds, closures });
    return new Promise((resolve) => {
      // Not in a later microtask: the next task's first block may be in the same chunk as this reply.
      this.replies.set(request, () => {
        for (const rdd of rdds) {
          const count = (this.releasing.get(rdd) ?? 0) - 1;
          if (count > 0) this.releasing.set(rdd, count);
          else this.releasing.delete(rdd);
        }
        resolve();
      });
    });
  }

  private transfer(send: (request: number) => void): Promise<Pieces> {
    if (!this.alive) return Promise.resolve(null);
    const request = this.requests++;
    send(request);
    this.transfers++;
    return new Promise((resolve) => {
      this.replies.set(request, (pieces) => {
        this.transfers--;
        resolve(pieces);
      });
    });
  }

  private setDeadline(): void {
    const expire = (): void => {
      if (this.deadline !== deadline || !this.ready) return;
      this.unresponsive = true;
      this.kill();
    };
    // The driver may itself have been busy, so it reads what has arrived before it judges.
    const deadline = setTimeout(() => setImmediate(expire), CANCEL_DEADLINE_MS).unref();
    this.deadline = deadline;
  }
}
