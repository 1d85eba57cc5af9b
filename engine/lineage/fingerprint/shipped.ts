// The fingerprints of what one call ships: its functions, its encoded values, and their classes.

import type { CallSite } from "../../closure/closure.js";
import { type ClosureIdentity, identifyClosure, NO_SITE } from "../../closure/identity/closures.js";
import { digestOf, type Fingerprint, fingerprint, firstObstacle } from "../../closure/identity/digest.js";
import { identifyWorld } from "../../closure/identity/world.js";
import type { Shipped } from "../lineage.js";
import { closureEffects } from "./observed.js";
import { undescribed } from "./undescribed.js";

/** The members of operators and actions that hold the id of a closure. */
const CLOSURE_KEYS = new Set(["fn", "fractions"]);

/** Describes an operator, a map side or an action, with all that was shipped for it. `site` is that of the call. */
export function identifyWork(work: unknown, shipped: readonly Shipped[], site: CallSite): ClosureIdentity {
  try {
    const closures = shipped.flatMap(({ closure, classes }) => (closure ? [closure, ...classes] : classes));
    const parts = closures.map(identifyClosure);
    const ids = closures.map(({ id }) => id);
    const digest = digestOf(
      renumbered(work, ids),
      parts.map((part) => part.digest),
    );
    const found = firstObstacle(parts);
    const obstacle = found?.site === NO_SITE ? { ...found, site } : found;
    return { digest, obstacle, usesModules: parts.some((part) => part.usesModules) };
  } catch (error) {
    return { ...undescribed(`cannot be described: ${(error as Error).message}`, site), usesModules: true };
  }
}

/** The same data, with each closure's place in `ids` for its id. */
function renumbered(value: unknown, ids: readonly number[]): unknown {
  if (Object(value) !== value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.entries(value as object).map(([key, member]) => [
    key,
    CLOSURE_KEYS.has(key) && ids.includes(member) ? `closure ${ids.indexOf(member)}` : renumbered(member, ids),
  ]);
}

/** For functions that are no part of an RDD. An effect that one had in any task counts against all its equals. */
export function fingerprintOfWork(work: unknown, shipped: readonly Shipped[], site: CallSite): Fingerprint {
  const { digest, obstacle, usesModules } = identifyWork(work, shipped, site);
  const world = identifyWorld();
  const observed = obstacle
    ? undefined
    : shipped
        .map(
          ({ closure }) => closure && closureEffects.find(closure.id, closure, identifyClosure(closure).digest, site),
        )
        .find((effect) => effect);
  return fingerprint(digestOf(digest, usesModules ? world.withModules : world.plain), obstacle ?? observed);
}

/** The fingerprint of one function, such as a udf, in the world as it is now. `site` is where it was given. */
export function fingerprintOfShipped(shipped: Shipped, site: CallSite = NO_SITE): Fingerprint {
  return fingerprintOfWork(null, [shipped], site);
}
