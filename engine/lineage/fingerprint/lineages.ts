// The fingerprints of RDDs, shuffles and jobs. Each says what a computation would give now, with the files as they were
// last listed. An RDD's own work is hashed once, and is combined with its parents' again only if one of those changes.

import type { ClosureIdentity } from "../../closure/identity/closures.js";
import {
  digestOf,
  type Fingerprint,
  fingerprint,
  firstObstacle,
  type Obstacle,
} from "../../closure/identity/digest.js";
import { identifyWorld, type WorldIdentity } from "../../closure/identity/world.js";
import type { Action } from "../../plan/operators.js";
import { ancestry, type Edge, type Lineage, type Shipped, type ShuffleEdge } from "../lineage.js";
import { effectsSeen, mapSideEffects, mapSideKey, rddEffects } from "./observed.js";
import { ownWorkOf, placementOf, shuffleWorkOf, statedIdentity } from "./recipes.js";
import { fingerprintOfWork } from "./shipped.js";

/** What is known of an RDD or a shuffle. */
interface Memo {
  /** It holds until the next round. */
  readonly round: number;
  /** The digests that its own was made from. */
  readonly inputs: readonly string[];
  readonly fingerprint: Fingerprint;
}

const memos = new WeakMap<Lineage | ShuffleEdge, Memo>();
const pinned = new WeakMap<Lineage, Fingerprint>();
const marked = new WeakMap<Lineage, Obstacle>();

/** A round lasts for as long as no fingerprint can have changed. */
let round = 0;
let world: WorldIdentity | undefined;
let effects = 0;

/** Says that a file, a recipe or something else that fingerprints were made from may have changed. */
export function outdateFingerprints(): void {
  round++;
}

/** From now on `id` alone says what the RDD holds, whatever its lineage is and does. */
export function pinFingerprint(node: Lineage, id: string): void {
  pinned.set(node, { digest: digestOf("pinned", id) });
  outdateFingerprints();
}

/** For an obstacle that only the call which made the RDD can know of. */
export function markUnrepeatable(node: Lineage, reason: string): Lineage {
  marked.set(node, { reason, site: node.site });
  return node;
}

/** Call it once the RDD's files have been looked at. It runs no job, and never throws. */
export function fingerprintOf(root: Lineage): Fingerprint {
  if (world !== identifyWorld() || effects !== effectsSeen()) outdateFingerprints();
  world = identifyWorld();
  effects = effectsSeen();
  const isCurrent = (node: Lineage): boolean => memos.get(node)?.round === round;
  if (!isCurrent(root)) {
    const needsNoParents = (node: Lineage): boolean => isCurrent(node) || pinned.has(node) || !!node.recipe.identity;
    for (const node of ancestry([root], needsNoParents)) if (!isCurrent(node)) reviewNode(node);
  }
  return known(root);
}

/** The fingerprint of the map output of one of `node`'s edges, which does not depend on what `node` does with it. */
export function shuffleFingerprint(node: Lineage, edge: Edge): Fingerprint {
  const parent = fingerprintOf(edge.parent);
  return edge.shuffle ? reviewShuffle(node, edge.parent, edge.shuffle) : parent;
}

/** The fingerprint of an action's results on each partition. An effect of its functions is no obstacle to the RDD. */
export function fingerprintOfJob(node: Lineage, action: Action, shipped: readonly Shipped[] = []): Fingerprint {
  const parts = [fingerprintOf(node), fingerprintOfWork(action, shipped, node.site)];
  const writes = action.kind === "io" ? { reason: "writes files", site: node.site } : undefined;
  return fingerprint(digestOf(parts.map(({ digest }) => digest)), firstObstacle(parts) ?? writes);
}

const known = (part: Lineage | ShuffleEdge): Fingerprint => (memos.get(part) as Memo).fingerprint;

function reviewNode(node: Lineage): void {
  const given = pinned.get(node) ?? statedIdentity(node);
  if (given) {
    const seen = pinned.has(node) ? undefined : rddEffects.find(node.seed, node, given.digest, node.site);
    memos.set(node, { round, inputs: [], fingerprint: fingerprint(given.digest, given.obstacle ?? seen) });
    return;
  }
  const parents = node.recipe.edges.map(({ parent, shuffle }) =>
    shuffle ? reviewShuffle(node, parent, shuffle) : known(parent),
  );
  combine(
    node,
    ownWorkOf(node),
    parents,
    (digest) => marked.get(node) ?? rddEffects.find(node.seed, node, digest, node.site),
  );
}

function reviewShuffle(owner: Lineage, parent: Lineage, shuffle: ShuffleEdge): Fingerprint {
  if (memos.get(shuffle)?.round === round) return known(shuffle);
  const closures = shuffle.shipped.flatMap(({ closure }) => closure?.id ?? []);
  const key = mapSideKey(parent.seed, closures);
  const inputs = [known(parent), placementOf(owner, parent, shuffle)];
  combine(shuffle, shuffleWorkOf(owner, shuffle), inputs, (digest) =>
    mapSideEffects.find(key, shuffle, digest, owner.site),
  );
  return known(shuffle);
}

function combine(
  part: Lineage | ShuffleEdge,
  work: ClosureIdentity,
  parents: readonly Fingerprint[],
  observed: (digest: string) => Obstacle | undefined,
): void {
  const { plain, withModules } = world as WorldIdentity;
  const inputs = [work.digest, work.usesModules ? withModules : plain, ...parents.map(({ digest }) => digest)];
  const last = memos.get(part);
  const isSame = last?.inputs.length === inputs.length && last.inputs.every((input, i) => input === inputs[i]);
  const digest = isSame ? last.fingerprint.digest : digestOf(inputs.join());
  const obstacle = firstObstacle(parents) ?? work.obstacle ?? observed(digest);
  memos.set(part, { round, inputs, fingerprint: fingerprint(digest, obstacle) });
}
