import { MUTED, PublishedOutput, richContent } from "./cell-output.js";
import type { FrontEnd } from "./front-end.js";
import type { InputHistory } from "./history.js";
import type { CellRequest, CellResult, Language } from "./language.js";
import type { ErrorContent, ExpressionResult, Request } from "./messages.js";

export type ExecuteReply = { readonly execution_count: number } & (
  | { readonly status: "ok"; readonly payload: object[]; readonly user_expressions: Record<string, ExpressionResult> }
  | ({ readonly status: "error" } & ErrorContent)
);

const INTERRUPTED = failure("Interrupted", "The cell was interrupted.");

/** Runs one execute_request at a time, and keeps the execution count. */
export class CellRunner {
  #count = 0;
  #interrupt: ((cause?: CellResult) => void) | undefined;

  constructor(
    private readonly frontEnd: FrontEnd,
    private readonly language: Language,
    private readonly history: InputHistory,
  ) {}

  get count(): number {
    return this.#count;
  }

  async run(request: Request<"execute_request">): Promise<ExecuteReply> {
    const { code, silent, store_history, user_expressions } = request.content;
    const stored = !silent && store_history !== false;
    const count = stored ? ++this.#count : this.#count;
    const output = silent ? undefined : new PublishedOutput(this.frontEnd, request);
    if (!silent) this.frontEnd.publish(request.header, "execute_input", { code, execution_count: count });

    const cellId = typeof request.metadata.cellId === "string" ? request.metadata.cellId : null;
    const result = await this.#evaluate({ code, count: stored ? count : 0, cellId, output: output ?? MUTED });
    output?.end();
    const value = result.status === "ok" ? result.value : undefined;
    if (stored) this.history.add({ count, code, result: (value?.["text/plain"] as string | undefined) ?? null });
    if (result.status === "error") {
      if (!silent) this.frontEnd.publish(request.header, "error", errorContent(result));
      return { status: "error", execution_count: count, ...errorContent(result) };
    }
    if (value) output?.result(count, value);
    return {
      status: "ok",
      execution_count: count,
      payload: result.page ? [{ source: "page", data: result.page, start: 0 }] : [],
      user_expressions: await this.#evaluateAll(user_expressions ?? {}),
    };
  }

  /** `cause` is what the cell then gives, if the user did not ask for the interrupt. */
  interrupt(cause?: CellResult): void {
    if (this.#interrupt) this.#interrupt(cause);
    else this.language.stopBackgroundWork();
  }

  async #evaluateAll(expressions: Record<string, string>): Promise<Record<string, ExpressionResult>> {
    const results: [string, ExpressionResult][] = [];
    for (const [name, code] of Object.entries(expressions)) {
      const result = await this.#evaluate({ code: String(code), count: 0, cellId: null, output: MUTED });
      results.push([
        name,
        result.status === "ok"
          ? { status: "ok", ...richContent(result.value ?? { "text/plain": "undefined" }) }
          : { status: "error", ...errorContent(result) },
      ]);
    }
    return Object.fromEntries(results);
  }

  #evaluate(request: Omit<CellRequest, "signal">): Promise<CellResult> {
    const controller = new AbortController();
    let stoppedFor: CellResult | undefined;
    const finished = new Promise<CellResult>((resolve) => {
      let execution: Promise<CellResult> | undefined;
      this.#interrupt = (cause) => {
        stoppedFor ??= cause;
        // Termination may have discarded the very call to `execute`, or a continuation that it waits for.
        if (!execution || controller.signal.aborted) resolve(INTERRUPTED);
        controller.abort();
      };
      // On a stack of its own, so that terminating the cell does not discard the kernel's frames.
      queueMicrotask(() => {
        if (controller.signal.aborted) return;
        execution = this.language.execute({ ...request, signal: controller.signal });
        execution.then(resolve, (error) => resolve(failure("InternalError", String(error?.stack ?? error))));
      });
    });
    return finished.then((result) => {
      // An interrupt that the cell ended without taking, as one during a prompt, is not meant for the next cell.
      const wasOvertaken = this.frontEnd.deliverInterrupt();
      this.#interrupt = undefined;
      if (wasOvertaken) return stoppedFor ?? INTERRUPTED;
      return result.status === "error" ? (stoppedFor ?? result) : result;
    });
  }
}

export function failure(name: string, message: string): CellResult {
  return { status: "error", name, message, traceback: [`${name}: ${message}`] };
}

function errorContent({ name, message, traceback }: CellResult & { status: "error" }): ErrorContent {
  return { ename: name, evalue: message, traceback };
}
