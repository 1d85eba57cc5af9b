import { nodeOf } from "../plan/plan.js";
import { type RunningTask, runningTaskOrNull } from "../task/task-context.js";

/**
 * What a function can learn of the task that runs it.
 * @example rdd.map((record) => [TaskContext.get().partitionId(), record])
 */
export class TaskContext {
  readonly #running: RunningTask;

  /** @internal */
  constructor(running: RunningTask) {
    this.#running = running;
  }

  /** The running task. On the driver it gives null, which its type leaves out so that tasks need no check. */
  static get(): TaskContext {
    const running = runningTaskOrNull();
    return (running && new TaskContext(running)) as TaskContext;
  }

  /** `partitionId()` of the running task, or 0 on the driver. */
  static getPartitionId(): number {
    return TaskContext.get()?.partitionId() ?? 0;
  }

  /** The partition of the RDD whose function is running. A later `union`, `coalesce` or cache does not change it. */
  partitionId(): number {
    return this.#running.currentMeter?.partition ?? this.#running.task.partition;
  }

  /** How many partitions that RDD has. */
  numPartitions(): number {
    const { currentMeter: meter, task } = this.#running;
    // The map side of a shuffle is charged to the RDD after it, but runs on the partitions of the one before.
    const rdd = meter && meter.work !== "mapSide" ? meter.rdd : task.rdd;
    return nodeOf(task.plan, rdd).numPartitions;
  }

  /** How many attempts at this task came before: 0 the first time. */
  attemptNumber(): number {
    this.#running.noteUnrepeatable("reads its attempt number");
    return this.#running.task.attemptNumber ?? 0;
  }

  /** A number that no other attempt at any task of this SparkContext has. */
  taskAttemptId(): number {
    this.#running.noteUnrepeatable("reads its attempt's id");
    return this.#running.task.attempt;
  }

  /** The id of the stage that the task belongs to. */
  stageId(): number {
    this.#running.noteUnrepeatable("reads its stage's id");
    return this.#running.task.stageId ?? 0;
  }

  /** Calls and awaits `listener` when the task has succeeded or failed, as to close a connection. The last added is first. */
  addTaskCompletionListener(listener: (context: TaskContext) => unknown): this {
    this.#running.noteUnrepeatable("adds a completion listener");
    this.#running.completionListeners.push(() => listener(this));
    return this;
  }
}
