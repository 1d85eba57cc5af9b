// `%%everywhere` and `sc.everywhere` on the driver: code runs here, and is then kept for every executor to run before
// its next task.

import { callSite, formatSite } from "../call-site.js";
import { captureSetup } from "../capture.js";
import { registerDeclared } from "../exports.js";
import { CELL_SCOPE, closureCount, nextClosureId, splitClosure } from "../format.js";
import { identifySetup } from "../identity/world.js";
import { sourceOf } from "../source.js";
import { touchUserCode, userCode } from "../state/user-code.js";
import { changesTo, declaredValues, readDeclared, type Setup, setups } from "./declared.js";
import { type CellSetup, type CellStart, declaredBy, type SetupCode, setupModule } from "./run-setups.js";

/** Runs a job that has a task for each executor, so that a set-up which fails there fails now. */
type ReachExecutors = () => Promise<unknown>;

/** Runs `fn` here and on every executor. Its result, and the members of that, are then usable in tasks. */
export async function runEverywhere<T>(fn: () => T, reach: ReachExecutors): Promise<Awaited<T>> {
  if (typeof fn !== "function") throw new TypeError("everywhere needs a function");
  let result: Awaited<T> | undefined;
  const runHere = async (): Promise<Record<string, unknown>> => {
    result = await fn();
    return declaredBy(result);
  };
  const site = callSite();
  await addSetup(fn, [], formatSite(site), runHere, reach);
  userCode.setupCalls.add(`${site.file}:${site.line}`);
  return result as Awaited<T>;
}

export interface EverywhereCell {
  readonly start: CellStart;
  readonly site: string;
  /** The notebook's variables. The cell's imports are among them already. */
  readonly scope: Record<string, unknown>;
  /** The names that it declares, without its imports. */
  readonly declares: readonly string[];
  /** The modules that it imports. */
  readonly modules: readonly string[];
  runHere(): Promise<unknown>;
}

export async function runCellEverywhere(cell: EverywhereCell, reach: ReachExecutors): Promise<void> {
  const { start, site, scope, declares, modules } = cell;
  const used =
    sourceOf(start(scope))
      .variables.find(({ name }) => name === CELL_SCOPE)
      ?.members.keys() ?? [];
  const inputs = [...used].filter((name) => !declares.includes(name) && Object.hasOwn(scope, name));
  const valuesOf = (names: readonly string[]): Record<string, unknown> =>
    Object.fromEntries(names.map((name) => [name, scope[name]]));
  const code: CellSetup = { start, inputs: valuesOf(inputs), declares };
  await addSetup(code, modules, site, () => cell.runHere().then(() => valuesOf(declares)), reach);
}

async function addSetup(
  code: SetupCode,
  modules: readonly string[],
  site: string,
  runHere: () => Promise<Record<string, unknown>>,
  reach: ReachExecutors,
): Promise<void> {
  const { captured, named } = captureSetup(code, modules);
  if (captured.broadcasts().length > 0) {
    throw new TypeError("Code that runs everywhere cannot use a broadcast. Use its value, which is sent only once.");
  }
  // What it changes, it changes everywhere. It may also repeat a change that the driver alone had made.
  const inStep = [...declaredValues].filter(([value]) => named.has(value) || changesTo(value) === null);
  const values = await runHere();

  const altered = new Set<string>();
  for (const [value, declared] of inStep) {
    if (changesTo(value) !== null) altered.add(declared.module);
    Object.assign(declared, { reading: readDeclared(value), time: closureCount() });
  }
  const module = setupModule(captured.closure.id);
  const { needs } = splitClosure(captured.closure.bytes).header;
  const setup: Setup = {
    module,
    captured,
    parts: new Map([captured.closure, ...captured.classes].map((part) => [part.id, { ...part, id: nextClosureId() }])),
    site,
    names: typeof code === "function" ? [] : code.declares,
    subjects: [module, ...needs.subjects],
    variables: Object.keys(needs.environment?.variables ?? {}),
    altered: [...altered],
    ...identifySetup(captured.closure, Object.values(values), altered.size > 0),
  };
  setups.push(setup);
  try {
    await reach();
  } catch (error) {
    setups.splice(setups.indexOf(setup), 1);
    throw error;
  }
  for (const [name, value] of registerDeclared(module, values)) {
    declaredValues.set(value, { name, module, reading: readDeclared(value), time: closureCount() });
  }
  touchUserCode();
}
