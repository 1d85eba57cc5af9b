// The compiler's thread. TypeScript takes seconds to start, and here that overlaps with the start of the executors.

import { parentPort, workerData } from "node:worker_threads";
import type { Call, Reply, ThreadData } from "./client.js";
import { Compiler } from "./compiler.js";
import { ts } from "./typescript.js";

const { directory, cancelledUpTo } = workerData as ThreadData;
let serving = 0;

const isCancellationRequested = (): boolean => serving <= Atomics.load(cancelledUpTo, 0);
const compiler = new Compiler(directory, {
  isCancellationRequested,
  throwIfCancellationRequested(): void {
    if (isCancellationRequested()) throw new ts.OperationCanceledException();
  },
});

function answer({ id, method, args }: Call): Reply {
  serving = id;
  try {
    return { id, result: Reflect.apply(compiler[method], compiler, args) };
  } catch (error) {
    return { id, failure: error instanceof Error ? error.message : "it was interrupted" };
  }
}

parentPort?.on("message", (call: Call) => {
  parentPort?.postMessage(answer(call));
  answer({ ...call, method: "idle", args: [] });
});
