const MIB = 2 ** 20;

/** The flags for a Node process that runs tasks in `heapBytes` of memory. */
export function workerFlags(heapBytes: number): string[] {
  // Most records die young, and a large young generation lets them.
  const semiSpace = Math.max(8, Math.min(16, Math.floor(heapBytes / MIB / 64)));
  return [
    `--max-old-space-size=${Math.floor(heapBytes / MIB)}`,
    `--min-semi-space-size=${semiSpace}`,
    `--max-semi-space-size=${semiSpace}`,
    // One sort that holds its records would teach V8 to allocate every later record of that shape as old.
    "--no-allocation-site-pretenuring",
    // Every core has an executor, so a collection would only wait for its helper threads.
    "--no-parallel-scavenge",
    // Otherwise V8 learns nothing from the start of a loop's first run, and throws away the code that it then makes.
    "--no-lazy-feedback-allocation",
    // A narrow lineage nests an iterator for each step that cannot be fused.
    "--stack-size=3900",
    // Needed to survive a task that is terminated while it spins.
    "--no-force-async-hooks-checks",
  ];
}
