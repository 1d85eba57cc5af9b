// How many executors a machine gets by default, and how large. With every heap and pool full, and a query running,
// all of Kindling's processes must still fit in its memory.

import type { Machine } from "../util/machine.js";

export const MIB = 2 ** 20;

/** What Spark keeps back from each executor's pool for everything else. */
export const RESERVED_BYTES = 300 * MIB;
export const DEFAULT_MEMORY_FRACTION = 0.6;
export const DEFAULT_STORAGE_FRACTION = 0.5;
/** With less for each thread, DuckDB cannot hold the buffers that it spills through. */
export const LEAST_SQL_BYTES_PER_THREAD = 90 * MIB;

/** The kernel with its compiler, and a modest amount of the user's data. */
const KERNEL_BYTES = 512 * MIB;
/** An executor or the SQL process, before it holds any data. */
const PROCESS_BYTES = 64 * MIB;
const LEAST_EXECUTOR_BYTES = 512 * MIB;
const MOST_EXECUTOR_BYTES = 4096 * MIB;

/** An executor's heap, its pool, which is outside the heap, and what a query may take beside a full pool. */
function bytesPerExecutor(executorMemory: number): number {
  const pool = (executorMemory - RESERVED_BYTES) * DEFAULT_MEMORY_FRACTION;
  const query = Math.max(LEAST_SQL_BYTES_PER_THREAD, pool * (1 - DEFAULT_STORAGE_FRACTION));
  return PROCESS_BYTES + executorMemory + pool + query;
}

function roomForExecutors({ memoryBytes }: Machine): number {
  return memoryBytes - KERNEL_BYTES - PROCESS_BYTES;
}

/** One for each core, or as many of the smallest size as fit. */
export function defaultExecutors(machine: Machine): number {
  const fitting = Math.floor(roomForExecutors(machine) / bytesPerExecutor(LEAST_EXECUTOR_BYTES));
  return Math.max(1, Math.min(machine.cores, fitting));
}

/** Half the machine is shared among the executors, or less if the rest would not fit. It is taken as it is needed. */
export function defaultExecutorMemory(machine: Machine, executors: number): number {
  let bytes = Math.min(MOST_EXECUTOR_BYTES, Math.floor(machine.memoryBytes / 2 / executors / MIB) * MIB);
  while (bytes > LEAST_EXECUTOR_BYTES && executors * bytesPerExecutor(bytes) > roomForExecutors(machine)) bytes -= MIB;
  return Math.max(LEAST_EXECUTOR_BYTES, bytes);
}
