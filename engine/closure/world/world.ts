// What every task of a job needs besides its functions. It travels as one more closure among the job's classes, so that
// a backend need not know of it.

import type { Closure } from "../closure.js";
import { nextClosureId } from "../format.js";
import { modulePaths } from "../modules.js";
import { builtInChecks, packageChecks, type StateCheck } from "../state/checks.js";
import { sentSubjects } from "../state/uses.js";
import { type SetupOrder, setupClosures, setupOrders } from "./declared.js";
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

/** An unchanged world keeps its closure, which the executors then hold already. */
const latest = new Map<boolean, { readonly text: string; readonly closure: Closure }>();

/** The closures to add to a job's classes. `onThisMachine` says where its executors are. */
export function worldClosures(onThisMachine: boolean): Closure[] {
  const place = onThisMachine
    ? { machine: { variables: process.env as Record<string, string>, directory: process.cwd() } }
    : { machine: null, zone: process.env.TZ ?? systemTimeZone(), systemZone: systemTimeZone() };
  const checks = [...packageChecks(sentSubjects), ...builtInChecks("", [])];
  const text = JSON.stringify({ ...place, setups: setupOrders(), checks } satisfies World);
  let known = latest.get(onThisMachine);
  if (known?.text !== text) {
    const modules = modulePaths(checks.flatMap(({ roots }) => roots.map(({ module }) => module)));
    const bytes = new TextEncoder().encode(text);
    known = { text, closure: { id: nextClosureId(), bytes, codeKey: WORLD, modules } };
    latest.set(onThisMachine, known);
  }
  return [known.closure, ...setupClosures()];
}

let decoded: { readonly id: number; readonly world: World } | undefined;

/** The world that a closure holds, or null for any other closure. */
export function worldIn({ id, bytes, codeKey }: Closure): World | null {
  if (codeKey !== WORLD) return null;
  if (decoded?.id !== id) decoded = { id, world: JSON.parse(new TextDecoder().decode(bytes)) };
  return decoded.world;
}
