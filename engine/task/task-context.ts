import { type Effects, jointEffects } from "../closure/effects.js";
import { TaskScope } from "../closure/task-scope.js";
import { TaskEffects } from "./effects/task-effects.js";
import { CaptureWatch } from "./metrics/capture-watch.js";
import { Meter, type Work } from "./metrics/meter.js";
import { current } from "./metrics/profiler.js";
import { SpillFile } from "./spill/spill-file.js";
import type { Task, TaskEnvironment } from "./task.js";

/** Stands for "no record", since `undefined` can be one. */
export const NO_RECORD = Symbol("no record");

/** A restored function, with a key that is equal for equal code. */
export interface UserFunction<F = (...args: unknown[]) => unknown> {
  readonly fn: F;
  readonly key: string;
  readonly effects: Effects;
}

let running: RunningTask | undefined;

/** The task that this process is running, for the engine's own closures. A process runs one at a time. */
export function runningTask(): RunningTask {
  if (!running) throw new Error("No task is running");
  return running;
}

/** Null on the driver, and between tasks. */
export function runningTaskOrNull(): RunningTask | null {
  return running ?? null;
}

/** The state of one running task. */
export class RunningTask {
  readonly scope: TaskScope;
  readonly meters: Meter[] = [];
  readonly shuffle = { readBytes: 0, readRecords: 0, writeBytes: 0, writeRecords: 0 };
  readonly spill: SpillFile;
  readonly captures = new CaptureWatch();
  readonly completionListeners: (() => unknown)[] = [];
  readonly effects: TaskEffects = new TaskEffects(this);
  /** The record last handed to a function that iterates over its partition. */
  lastPulled: unknown = NO_RECORD;
  /** Counts the partitions that were opened by running the user's code, and so may be held whole in memory. */
  eagerOpens = 0;
  closed = false;
  #culprit: { error: unknown; meter: Meter; record: unknown } | undefined;
  readonly #closers: (() => void)[] = [];

  constructor(
    readonly task: Task,
    readonly environment: TaskEnvironment,
  ) {
    this.scope = new TaskScope((id) => environment.closure(id));
    this.spill = new SpillFile(environment);
    this.onClose(() => this.spill.close());
    running = this;
    this.onClose(() => {
      if (running === this) running = undefined;
    });
  }

  meter(work: Work, rdd: number, partition: number, seed = 0): Meter {
    const meter = new Meter(this.meters.length, work, rdd, partition, seed);
    this.meters.push(meter);
    return meter;
  }

  get currentMeter(): Meter | undefined {
    return this.meters[current[0]];
  }

  async restore<F = UserFunction["fn"]>(id: number): Promise<UserFunction<F>> {
    const fn = (await this.scope.restore(id)) as F;
    this.effects.watchClosure(id);
    // A function can call the methods of any class whose instances are among its records.
    const effects = jointEffects([id, ...this.task.classes].map((closure) => this.scope.effects(closure)));
    if (effects.mutates) this.captures.watch(this.currentMeter?.rdd ?? this.task.rdd, this.scope.variables(id));
    return { fn, key: this.environment.closure(id).codeKey, effects };
  }

  /** Keeps the running work from being reused. `reason` follows the name of a line, as "reads the clock" does. */
  noteUnrepeatable(reason: string): void {
    this.effects.note(reason);
  }

  /** Notes where an error came from. The innermost loop that it passes through knows best. */
  blame(error: unknown, record: unknown): { meter: Meter; record: unknown } {
    if (!this.#culprit || this.#culprit.error !== error) {
      this.#culprit = { error, meter: this.currentMeter ?? this.meters[0], record };
    }
    return this.#culprit;
  }

  /** Calls the user's completion listeners, the last added first. All run, and the first error fails the task. */
  async complete(): Promise<void> {
    const errors: unknown[] = [];
    for (const listener of this.completionListeners.splice(0).reverse()) {
      try {
        await listener();
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  /** For clean-up that must happen even if the task is terminated, which skips `finally`. */
  onClose(closer: () => void): void {
    this.#closers.push(closer);
  }

  /** For a generator that may be left unfinished, with a file open. */
  closeLater(generator: Generator<unknown, void>): void {
    this.onClose(() => {
      try {
        generator.return();
      } catch {
        // One that was terminated while it ran cannot be closed, and the task's outcome is settled.
      }
    });
  }

  checkOpen(): void {
    if (this.closed) throw new Error("The task has ended, or was cancelled");
  }

  close(): void {
    this.closed = true;
    for (const closer of this.#closers.splice(0).reverse()) closer();
  }
}
