// What every task of a job needs besides its functions. It travels as one more closure among the job's classes, so that
// a backend need not know of it.

import type { Closure } from "../closure.js";
import { type Header, nextClosureId } from "../format.js";
import { isEngineModule, modulePaths } from "../modules.js";
import { builtInChecks, packageChecks, type StateCheck } from "../state/checks.js";
import { sentSubjects } from "../state/uses.js";
import { type SetupOrder, setupClosures, setupOrders, setups } from "./declared.js";
import { systemTimeZone } from "./environment.js";

/** Plain data. */
export interface World {
  /** Null on a cluster, which must never be sent the whole environment. */
  readonly machine: { readonly variables: Readonly<Record<string, string>>; readonly directory: string } | null;
  /** On a cluster: the driver's time zone, and the one that it has without `TZ`. */
  readonly zone?: string;
  readonly systemZone?: string;
  readonly setups: readonly SetupOrder[];
  readonly checks: readonly StateCheck[];
}

/** The `codeKey` that tells a world from the other closures. */
const WORLD = "world";

/** The closures whose code is not all known, and so may read any variable or use any package. */
const openEnded = new WeakSet<Closure>();

export function noteClosure(closure: Closure, { modules, units }: Header): void {
  const reachesOut = units.some(({ expression }) => /process|env\b|require|import/.test(expression));
  if (reachesOut || !modules.every(isEngineModule)) openEnded.add(closure);
}

interface KnownWorld {
  readonly text: string;
  /** The little that a job with no open-ended closure depends on. */
  readonly outline: string;
  readonly closure: Closure;
}

/** An unchanged world keeps its closure, which the executors then hold already. */
const latest = new Map<boolean, KnownWorld>();

/** The closures to add to the classes of a job that has `closures`. `onThisMachine` says where its executors are. */
export function worldClosures(onThisMachine: boolean, closures: Iterable<Closure>): Closure[] {
  const builtIns = builtInChecks("", []);
  const outline = `${process.env.TZ} ${setups.at(-1)?.module} ${builtIns.map(({ state }) => state?.digest)}`;
  let known = latest.get(onThisMachine);
  // Reading the whole environment would be a sixth of the driver's work for a small job.
  if (known?.outline !== outline || [...closures].some((closure) => openEnded.has(closure))) {
    const place = onThisMachine
      ? { machine: { variables: process.env as Record<string, string>, directory: process.cwd() } }
      : { machine: null, zone: process.env.TZ ?? systemTimeZone(), systemZone: systemTimeZone() };
    const checks = [...packageChecks(sentSubjects), ...builtIns];
    const text = JSON.stringify({ ...place, setups: setupOrders(), checks } satisfies World);
    known = { text, outline, closure: known?.text === text ? known.closure : newWorld(text, checks) };
    latest.set(onThisMachine, known);
  }
  return [known.closure, ...setupClosures()];
}

function newWorld(text: string, checks: readonly StateCheck[]): Closure {
  const modules = modulePaths(checks.flatMap(({ roots }) => roots.map(({ module }) => module)));
  return { id: nextClosureId(), bytes: new TextEncoder().encode(text), codeKey: WORLD, modules };
}

let decoded: { readonly id: number; readonly world: World } | undefined;

/** The world that a closure holds, or null for any other closure. */
export function worldIn({ id, bytes, codeKey }: Closure): World | null {
  if (codeKey !== WORLD) return null;
  if (decoded?.id !== id) decoded = { id, world: JSON.parse(new TextDecoder().decode(bytes)) };
  return decoded.world;
}
