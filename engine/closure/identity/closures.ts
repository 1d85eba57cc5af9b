// The fingerprint of a closure: its bytes, without the positions of its code and the numbers that this process gave to
// its parts. It is worked out when first asked for.

import type { Export } from "../built-ins.js";
import { siteOf } from "../call-site.js";
import type { CallSite, Closure } from "../closure.js";
import { type Header, splitClosure } from "../format.js";
import { isEngineModule, isNodeModule } from "../modules.js";
import type { StateCheck } from "../state/checks.js";
import { digestOf, type Fingerprint, firstObstacle, type Obstacle } from "./digest.js";
import { effectOfExport, evidentEffect, isUsersUnit } from "./evident-effects.js";
import { identifySubject, stableName } from "./modules.js";

/** Some bytes of a closure's body that name a module or another closure in a way that only this process knows. */
export interface LocalName {
  readonly start: number;
  readonly end: number;
  readonly meaning: string | (() => Closure);
}

/** What the writer of a closure knows of it, beyond its bytes. */
export interface WriterNotes {
  readonly localNames: readonly LocalName[];
  readonly exports: readonly Export[];
  /** An effect that it is sure to be there for, such as adding to an accumulator. */
  readonly effect: string | undefined;
}

export interface ClosureIdentity extends Fingerprint {
  /** Whether it uses a module, a declared value or a patched built-in, which any set-up may have changed. */
  readonly usesModules: boolean;
}

const NO_NOTES: WriterNotes = { localNames: [], exports: [], effect: undefined };

/** The site of an obstacle in a closure that holds none of the user's code. */
export const NO_SITE: CallSite = { cell: null, file: "", line: 0, column: 0 };

const notes = new WeakMap<Closure, WriterNotes>();
const identities = new WeakMap<Closure, ClosureIdentity>();

export function keepNotes(closure: Closure, written: WriterNotes): void {
  notes.set(closure, written);
}

/** Throws if a broadcast that the closure reads has been destroyed. */
export function identifyClosure(closure: Closure): ClosureIdentity {
  let identity = identities.get(closure);
  if (!identity) {
    identity = identify(closure, notes.get(closure) ?? NO_NOTES);
    identities.set(closure, identity);
  }
  return identity;
}

function identify({ bytes }: Closure, written: WriterNotes): ClosureIdentity {
  const { header, body } = splitClosure(bytes);
  const { units, modules, classKeys, needs } = header;
  const parts: ClosureIdentity[] = [];
  const pieces: (Uint8Array | string)[] = [];
  let position = 0;
  for (const { start, end, meaning } of written.localNames) {
    const part = typeof meaning === "string" ? undefined : identifyClosure(meaning());
    if (part) parts.push(part);
    pieces.push(body.subarray(position, start), part?.digest ?? stableName(meaning as string));
    position = end;
  }
  pieces.push(body.subarray(position));

  const digest = digestOf(
    units.map(({ kind, expression, strict, names }) => [kind, expression, strict, names]),
    pieces,
    classKeys,
    modules.map(stableName),
    needs.subjects.map((subject) => identifySubject(subject).digest),
    needs.checks.map(settingsIn),
    needs.environment,
  );
  const usesModules =
    needs.checks.length > 0 ||
    modules.some((module) => !isEngineModule(module) && !isNodeModule(module)) ||
    parts.some((part) => part.usesModules);
  return { digest, obstacle: obstacleIn(header, written) ?? firstObstacle(parts), usesModules };
}

/** A package fills in its lazy members as the driver uses it, so only those of the user's own modules count. */
function settingsIn({ rules, state }: StateCheck): unknown {
  return rules.kind === "package" ? state?.digest : state;
}

function obstacleIn({ units, needs }: Header, { exports, effect }: WriterNotes): Obstacle | undefined {
  const evident = units.map(evidentEffect).find((obstacle) => obstacle);
  if (evident) return evident;
  const first = units.find(isUsersUnit);
  // The engine's own functions hold Node's for purposes that change no result.
  const isEngines = units.length > 0 && units.every(({ file }) => isEngineModule(file));
  const reason =
    effect ??
    (isEngines ? undefined : exports.map(effectOfExport).find((found) => found)) ??
    needs.subjects.map((subject) => identifySubject(subject).doubt).find((doubt) => doubt);
  return reason ? { reason, site: first ? siteOf(first.file, first.line + 1, 0) : NO_SITE } : undefined;
}
