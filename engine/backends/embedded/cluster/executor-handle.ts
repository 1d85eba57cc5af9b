import type { BlockRef } from "../../../plan/events.js";
import type { Level } from "../../../plan/plan.js";
import type { Job, OutputListener } from "../../backend.js";
import type { Answer, Pieces, Report, RunOrder, StageDefinition, StoreChange, TaskReport } from "../messages.js";
import type { BlockEvent } from "../storage/block-store.js";
import type { Piece } from "../storage/pieces.js";
import { ClosureLedger } from "./closure-ledger.js";
import { type Death, ExecutorProcess, type Launch } from "./executor-process.js";

export interface ExecutorListener {
  readonly outputs: OutputListener;
  taskReported(executor: ExecutorHandle, report: TaskReport): void;
  blockChanged(executor: ExecutorHandle, event: BlockEvent): void;
  uncaught(error: string): void;
  /** It can take a task, after a change to its store kept it from doing so. */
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
  private requests = 0;
  private transfers = 0;
  private running = false;
  private lastStage: number | null = null;
  private deadline: NodeJS.Timeout | undefined;
  private unresponsive = false;
  /** What it has yet to be told, since it is busy. */
  private queued: { changes: StoreChange[]; broadcasts: number[] } | null = null;
  /** The changes that it has not confirmed, queued or sent. News of its blocks does not reflect them yet. */
  private readonly unconfirmed: StoreChange[] = [];
  /** Resolves when it has made the changes that were sent. */
  private tidied: Promise<void> = Promise.resolve();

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
    return this.alive && !this.running && !this.queued && !this.unresponsive;
  }

  run({ job, stage, ...task }: Assignment, closureInUse: (closure: number) => boolean): void {
    const known = this.lastStage === stage.id;
    this.ledger.supply(job, closureInUse, ({ closures, forget }) => {
      const described = closures.map(({ bytes: _, ...rest }) => rest);
      this.process.order(
        { type: "run", ...task, closures: described, forget, stage: known ? null : stage },
        closures.map(({ bytes }) => bytes),
      );
    });
    this.lastStage = stage.id;
    this.running = true;
  }

  cancel(task: number): void {
    this.process.signal({ type: "cancel", task });
    this.setDeadline();
  }

  answer(task: number, question: number, pieces: Answer): void {
    this.process.signal({ type: "answer", task, question, pieces });
  }

  async exportBlock(block: BlockRef): Promise<Pieces> {
    // The request travels on another pipe, and could overtake the move that gives the block its id.
    const isMoving = (): boolean =>
      this.unconfirmed.some((change) => change.kind === "move" && change.to === block.rdd && change.rdd !== block.rdd);
    if (isMoving()) await this.tidied;
    if (isMoving()) return null;
    return this.transfer((request) => this.process.signal({ type: "export", request, block }));
  }

  async importBlock(block: BlockRef, level: Level, pieces: readonly Piece[]): Promise<void> {
    await this.transfer((request) => this.process.signal({ type: "import", request, block, level, pieces }));
  }

  /** Takes effect before its next task. Resolves once done, or at once if it must wait for other work. */
  change(changes: readonly StoreChange[], releasedBroadcasts: readonly number[] = []): Promise<void> {
    this.queued ??= { changes: [], broadcasts: [] };
    for (const broadcast of releasedBroadcasts) this.queued.broadcasts.push(broadcast);
    for (const change of changes) {
      this.queued.changes.push(change);
      this.unconfirmed.push(change);
    }
    return this.flush();
  }

  /** The id that blocks which it reports under `rdd` are about to have. Null if they are about to be dropped. */
  presentId(rdd: number): number | null {
    let id = rdd;
    for (const change of this.unconfirmed) {
      if (change.rdd !== id) continue;
      if (change.kind === "remove") return null;
      id = change.to;
    }
    return id;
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
        if (!this.queued) break;
        void this.flush();
        this.listener.freed();
        break;
      case "block":
        this.listener.blockChanged(this, report.event);
        break;
      case "computed": {
        const id = this.presentId(report.output.id);
        if (id !== null) this.listener.outputs.outputComputed({ ...report.output, id });
        break;
      }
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
        void this.flush();
        this.listener.taskReported(this, report);
        break;
      default:
        this.listener.taskReported(this, report);
    }
  }

  /** Changes wait for replicas on their way, which travel on another pipe and would miss them. */
  private flush(): Promise<void> {
    if (!this.queued || !this.alive || this.running || this.transfers > 0) return Promise.resolve();
    const { changes, broadcasts } = this.queued;
    this.queued = null;
    const closures = this.ledger.release(broadcasts);
    if (changes.length + closures.length === 0) return Promise.resolve();
    const request = this.requests++;
    this.process.order({ type: "tidy", request, changes, closures });
    this.tidied = new Promise((resolve) => {
      // Not in a later microtask: the next task's first block may be in the same chunk as this reply.
      this.replies.set(request, () => {
        this.unconfirmed.splice(0, changes.length);
        resolve();
      });
    });
    return this.tidied;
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
