// Shares out a task's accumulator updates between the blocks that it stores and the task itself.

import type { TaskScope } from "../closure/task-scope.js";
import { runningTask } from "./task-context.js";

const unclaimed = new WeakMap<TaskScope, Uint8Array[]>();

function gather(scope: TaskScope): Uint8Array[] {
  const gathered = unclaimed.get(scope) ?? [];
  const updates = scope.accumulatorUpdates();
  if (updates) {
    gathered.push(updates);
    unclaimed.set(scope, gathered);
  }
  return gathered;
}

/**
 * Gives a function that claims the updates made from now on, but for those that a later mark has claimed. The task's
 * effects go with every claim. `isLast` says that the claim will end the task.
 */
export function markUpdates(scope: TaskScope, isLast = false): () => Uint8Array[] {
  const { effects } = runningTask();
  const start = gather(scope).length;
  return () => [...gather(scope).splice(start), ...effects.report(isLast)];
}
