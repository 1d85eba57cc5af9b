import { inspect } from "node:util";
import type { Closure } from "../../../closure/closure.js";
import { forgetClosures } from "../../../closure/task-scope.js";
import { abandonTask, runTask } from "../../../task/run-task.js";
import type { TaskOutcome } from "../../../task/task.js";
import { forceCollection } from "../../../util/force-collection.js";
import type { ExecutorOptions, Mail, Order, Report, RunOrder, StageDefinition } from "../messages.js";
import { BlockStore } from "../storage/block-store.js";
import type { Handshake } from "./handshake.js";
import { HostedTask, type TaskHost } from "./hosted-task.js";

/** An idle process never collects garbage, so it is made to once it has let go of this much. */
const COLLECT_AFTER_BYTES = 16 * 1024 * 1024;
/** It first waits this long, since a collection would hold up a job that follows at once. */
const IDLE_MS = 200;
/** Between two tasks. An interval that throws would otherwise fill the notebook. */
const MAX_UNCAUGHT_REPORTS = 3;
const MAX_UNCAUGHT_LENGTH = 300;

/** An executor's main thread: it holds blocks and closures, and runs one task at a time. */
export class Executor implements TaskHost {
  readonly store: BlockStore;
  readonly closures = new Map<number, Closure>();
  private stage: StageDefinition | null = null;
  private task: HostedTask | null = null;
  private releasedBytes = 0;
  private uncaughtReports = 0;
  private readonly idleTimer = setTimeout(() => this.handshake.shield(() => this.collectIfIdle()), IDLE_MS).unref();

  constructor(
    readonly options: ExecutorOptions,
    private readonly handshake: Handshake,
    readonly report: (report: Report) => void,
    private readonly nextMail: () => Mail | undefined,
  ) {
    this.store = new BlockStore(options.budget, options.directory, (event) => report({ type: "block", event }));
  }

  /** Called under the shield. */
  obey(order: Order, attachments: readonly Uint8Array[]): void {
    if (order.type === "run") {
      this.start(order, attachments);
      return;
    }
    this.forget(order.closures);
    for (const change of order.changes) {
      if (change.kind === "move") this.store.moveRdd(change.rdd, change.to, change.level);
      else this.releasedBytes += this.store.removeRdd(change.rdd);
    }
    this.report({ type: "reply", request: order.request, pieces: null });
    if (this.releasedBytes >= COLLECT_AFTER_BYTES) this.idleTimer.refresh();
  }

  /** Called from the event loop, so a task that has not ended is awaiting something, or was terminated. */
  wake(): void {
    this.handshake.shield(() => {
      this.readMail();
      if (!this.task || !this.handshake.has("cancelled", this.task.id)) return;
      abandonTask();
      this.finish(this.task, null);
    });
  }

  enter<Result>(task: HostedTask, body: () => Result): Result {
    return this.handshake.shield(() => {
      if (task !== this.task || this.handshake.has("cancelled", task.id)) throw new Error("The task was cancelled");
      this.readMail();
      return body();
    });
  }

  tidy(body: () => void): void {
    this.handshake.shield(body);
  }

  reportUncaught(error: unknown): void {
    if (this.uncaughtReports++ >= MAX_UNCAUGHT_REPORTS) return;
    const text = inspect(error).split("\n    at ")[0].replace(/\s+/g, " ").slice(0, MAX_UNCAUGHT_LENGTH);
    this.handshake.shield(() => this.report({ type: "uncaught", error: text }));
  }

  private start(order: RunOrder, closureBytes: readonly Uint8Array[]): void {
    const stage = order.stage ?? (this.stage as StageDefinition);
    this.stage = stage;
    this.forget(order.forget);
    for (const [i, closure] of order.closures.entries())
      this.closures.set(closure.id, { ...closure, bytes: closureBytes[i] });
    this.store.enterJob(stage.jobSeed, stage.evictsByCost ?? false);
    this.uncaughtReports = 0;
    const task = new HostedTask(order, stage, this);
    this.task = task;
    this.handshake.mark("started", task.id);
    if (this.handshake.has("cancelled", task.id)) {
      this.finish(task, null);
      return;
    }
    const { partition, attemptNumber } = order;
    const description = { ...stage, partition, attempt: task.id, attemptNumber, stageId: stage.id };
    // On a stack of its own, so that a termination does not unwind the pipe's reader.
    void Promise.resolve()
      .then(() => runTask(description, task))
      .then((outcome) => this.handshake.shield(() => this.finish(task, outcome)));
  }

  private finish(task: HostedTask, outcome: TaskOutcome | null): void {
    if (task !== this.task) return;
    this.task = null;
    this.report(task.conclude(this.handshake.has("cancelled", task.id) ? null : outcome));
    this.handshake.mark("finished", task.id);
    if (this.releasedBytes >= COLLECT_AFTER_BYTES) this.idleTimer.refresh();
  }

  private collectIfIdle(): void {
    if (this.task || this.releasedBytes < COLLECT_AFTER_BYTES) return;
    this.releasedBytes = 0;
    forceCollection();
  }

  private readMail(): void {
    if (!this.handshake.takeMailFlag()) return;
    for (let mail = this.nextMail(); mail; mail = this.nextMail()) {
      if (mail.type === "answer") {
        if (mail.task === this.task?.id) this.task.inputs.answer(mail.question, mail.pieces);
      } else if (mail.type === "export") {
        this.report({ type: "reply", request: mail.request, pieces: this.store.export(mail.block) });
      } else {
        this.store.import(mail.block, mail.level, mail.pieces);
        this.report({ type: "reply", request: mail.request, pieces: null });
      }
    }
  }

  private forget(ids: readonly number[]): void {
    if (ids.length === 0) return;
    for (const id of ids) {
      this.releasedBytes += this.closures.get(id)?.bytes.length ?? 0;
      this.closures.delete(id);
    }
    forgetClosures(ids);
  }
}
