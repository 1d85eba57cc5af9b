/** The words for each kind of obstacle, whether the code shows it or a task meets it. */
export const Reason = {
  clock: "reads the clock",
  random: "draws random numbers without a seed",
  environment: "reads the environment",
  process: "uses the state of its process",
  files: "uses files",
  network: "uses the network",
  program: "runs another program",
  log: "logs",
  accumulator: "adds to an accumulator",
  globals: "uses a global variable",
  loads: "loads code as it runs",
} as const;
