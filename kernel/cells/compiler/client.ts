import { Worker } from "node:worker_threads";
import type { Compiler } from "./compiler.js";

export interface ThreadData {
  readonly directory: string;
  /** Holds the id of the last call that nobody waits for any more. */
  readonly cancelledUpTo: Int32Array;
}

export interface Call {
  readonly id: number;
  readonly method: keyof Compiler;
  readonly args: unknown[];
}

export type Reply = { readonly id: number } & ({ readonly result: unknown } | { readonly failure: string });

/** Just under 2 GiB, above which V8 lets a heap grow to four times what is live before it collects. */
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 2000 };

/** The main thread's handle on the compiler. Calls are served in order. */
export class CompilerClient {
  readonly #data: ThreadData;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #worker: Worker | undefined;
  #calls = 0;

  constructor(directory: string) {
    this.#data = { directory, cancelledUpTo: new Int32Array(new SharedArrayBuffer(4)) };
  }

  call<M extends keyof Compiler>(method: M, ...args: Parameters<Compiler[M]>): Promise<ReturnType<Compiler[M]>> {
    this.tell(method, ...args);
    return new Promise((resolve, reject) => {
      this.#waiting.set(this.#calls, (reply) => {
        if ("result" in reply) resolve(reply.result as ReturnType<Compiler[M]>);
        else
          reject(
            new Error(
              `The TypeScript compiler failed: ${reply.failure}. %config kindling.typecheck=off runs cells unchecked.`,
            ),
          );
      });
    });
  }

  /** A call whose outcome does not matter. */
  tell<M extends keyof Compiler>(method: M, ...args: Parameters<Compiler[M]>): void {
    this.#worker ??= this.#start();
    this.#worker.postMessage({ id: ++this.#calls, method, args } satisfies Call);
  }

  /** Gives up on the type check that is under way. */
  cancel(): void {
    Atomics.store(this.#data.cancelledUpTo, 0, this.#calls);
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    return new Worker(new URL("./thread.js", import.meta.url), {
      workerData: this.#data,
      resourceLimits: RESOURCE_LIMITS,
    })
      .on("message", (reply: Reply) => this.#settle(reply))
      .on("error", (error: Error) => {
        this.#worker = undefined;
        const failure = `${error.message}. It has lost the types of earlier cells`;
        for (const id of this.#waiting.keys()) this.#settle({ id, failure });
      });
  }

  #settle(reply: Reply): void {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
  }
}
