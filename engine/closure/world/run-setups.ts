// `%%everywhere` and `sc.everywhere` on an executor. Each set-up runs once in each process, in the driver's order.

import { registerDeclared } from "../exports.js";
import type { SetupOrder } from "./declared.js";

/** A compiled cell. */
export type CellStart = (scope: object) => (hooks: object) => Promise<unknown>;

export interface CellSetup {
  readonly start: CellStart;
  /** The imports and the earlier variables that it uses. */
  readonly inputs: Record<string, unknown>;
  readonly declares: readonly string[];
}

export type SetupCode = CellSetup | (() => unknown);

/** What has run here, each with its failure if it had one. A set-up may write somewhere, so it is not tried again. */
const outcomes = new Map<number, Error | null>();

/** Cells share their variables here as they do on the driver. */
const cellScope: Record<string, unknown> = Object.create(
  new Proxy(Object.create(null), {
    get(_target, name): undefined {
      if (typeof name === "symbol") return undefined;
      throw new ReferenceError(`${name} is not defined on the executors. Declare it before the %%everywhere cell.`);
    },
  }),
);

export function setupModule(closure: number): string {
  return `everywhere:${closure}`;
}

/** What a function declares by giving `result`: that, and its members if it is a plain object. */
export function declaredBy(result: unknown): Record<string, unknown> {
  const isPlain = Object(result) === result && Object.getPrototypeOf(result) === Object.prototype;
  return { ...(isPlain ? (result as object) : {}), "the result": result };
}

export async function runSetupCode(code: SetupCode, module: string): Promise<void> {
  if (typeof code === "function") {
    registerDeclared(module, declaredBy(await code()));
    return;
  }
  const { start, inputs, declares } = code;
  Object.assign(cellScope, inputs);
  for (const name of declares) if (!Object.hasOwn(cellScope, name)) cellScope[name] = undefined;
  const at = (_line: number, value: unknown): unknown => value;
  await start(cellScope)({ init: cellScope, at, unawaited: (value: unknown) => value });
  registerDeclared(module, Object.fromEntries(declares.map((name) => [name, cellScope[name]])));
}

/** Calls `run` for those set-ups that this process has yet to run. */
export async function runNewSetups(
  orders: readonly SetupOrder[],
  run: (order: SetupOrder) => Promise<void>,
): Promise<void> {
  for (const order of orders) {
    if (!outcomes.has(order.closure)) {
      const failure = await run(order).then(
        () => null,
        (cause) => failureOf(order, cause),
      );
      outcomes.set(order.closure, failure);
    }
    const failure = outcomes.get(order.closure);
    if (failure && !order.isReplaced) throw failure;
  }
}

function failureOf({ change }: SetupOrder, cause: unknown): Error {
  const error = new Error(`On an executor, ${change.line} failed with ${String(cause)}`);
  // The stack is read for the user's frames.
  if (cause instanceof Error) error.stack = cause.stack;
  return error;
}
