// The driver's record of the set-ups that have run everywhere, and of the values that they declared. A closure names
// such a value in place of copying it, for as long as the driver's is still like the executors'.

import type { Captured, Closure } from "../closure.js";
import type { LateChange } from "../state/checks.js";
import { Reading, sameState } from "../state/reading.js";
import { linesToBlame } from "../state/subjects.js";
import { readUserCode, userCode } from "../state/user-code.js";

export interface Setup {
  /** The name of the module whose exports are what it declared. */
  readonly module: string;
  readonly captured: Captured;
  /** Its closure and those of its classes, by id. Each has a new id, to tell it from the classes of a job's records. */
  readonly parts: ReadonlyMap<number, Closure>;
  /** Such as "cell 3". */
  readonly site: string;
  readonly names: readonly string[];
  /** Its own module, and the subjects that it uses. */
  readonly subjects: readonly string[];
  /** The variables of the environment that it reads. */
  readonly variables: readonly string[];
  /** The modules of earlier set-ups whose values it changed. */
  readonly altered: readonly string[];
  /** Equal for set-ups that do the same, in any process. */
  readonly digest: string;
  /** Whether it could affect a function that uses no module. */
  readonly reachesGlobals: boolean;
}

/** A set-up as executors are told of it. */
export interface SetupOrder extends Pick<Setup, "module" | "altered"> {
  readonly closure: number;
  /** The id under which the job has each closure that it needs. */
  readonly parts: Readonly<Record<number, number>>;
  readonly change: LateChange;
  /** A later set-up has declared all its names again, so a new executor may do without it. */
  readonly isReplaced: boolean;
}

export interface Declared {
  readonly name: string;
  readonly module: string;
  /** The driver's value when it was last known to be like the executors', and how many closures there were by then. */
  reading: Reading;
  time: number;
}

export const setups: Setup[] = [];
export const declaredValues = new Map<object, Declared>();

export function setupNamed(module: string): Setup | undefined {
  return setups.find((setup) => setup.module === module);
}

export function setupOrders(): SetupOrder[] {
  return setups.map(({ module, captured, parts, site, names, altered }, i) => ({
    module,
    altered,
    closure: captured.closure.id,
    parts: Object.fromEntries([...parts].map(([id, part]) => [id, part.id])),
    change: { time: captured.closure.id, line: `the set-up at ${site}` },
    isReplaced:
      names.length > 0 && setups.slice(i + 1).some((later) => names.every((name) => later.names.includes(name))),
  }));
}

export function setupClosures(): Closure[] {
  return setups.flatMap(({ parts }) => [...parts.values()]);
}

export function readDeclared(value: object): Reading {
  return new Reading([value], { kind: "own", setters: "members" });
}

/** Null unless the driver alone has changed a declared value. Otherwise the lines that may have done so. */
export function changesTo(value: object): string[] | null {
  const declared = declaredValues.get(value);
  if (!declared) return null;
  const { name, reading, time } = declared;
  readUserCode();
  const suspects = userCode.suspects.filter((each) => each.time >= time && each.variables.includes(name));
  const lines = linesToBlame(suspects);
  // What a package made may fill in parts of itself as it is used.
  if (reading.metPackage && !suspects.some(({ odds }) => odds === "sure")) {
    const isSuspect = lines.length > 0 || typeof value === "function";
    return isSuspect && reading.isOverwritten() ? lines : null;
  }
  if (reading.isPartial && (lines.length > 0 || !reading.isCurrent())) return lines;
  return sameState(reading.state, reading.refreshed([value]).state) ? null : lines;
}
