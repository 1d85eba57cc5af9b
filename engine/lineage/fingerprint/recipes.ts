// Describes what one RDD or shuffle does, without its parents. Nothing here needs `prepare` to have run.

import type { ClosureIdentity } from "../../closure/identity/closures.js";
import { digestOf, type Fingerprint } from "../../closure/identity/digest.js";
import { Reason } from "../../closure/identity/reasons.js";
import type { Lineage, Recipe, ShuffleEdge } from "../lineage.js";
import { identifyWork } from "./shipped.js";
import { undescribed } from "./undescribed.js";

/** `splits` are those of the files that `work` was worked out for. */
const ownWork = new WeakMap<Recipe, { readonly splits: unknown; readonly work: ClosureIdentity }>();
const shuffleWork = new WeakMap<ShuffleEdge, ClosureIdentity>();

const FOLLOWS_FROM_PARENT: Fingerprint = { digest: "" };

const unknownWork = (node: Lineage, reason: string): ClosureIdentity => ({
  ...undescribed(reason, node.site),
  usesModules: false,
});

/** What the recipe says of itself, if anything. */
export function statedIdentity({ recipe, site }: Lineage): Fingerprint | undefined {
  try {
    return recipe.identity?.();
  } catch (error) {
    return undescribed(`cannot be described: ${(error as Error).message}`, site);
  }
}

export function ownWorkOf(node: Lineage): ClosureIdentity {
  const { recipe } = node;
  try {
    // Counting the partitions may list the files, so it comes first.
    const { numPartitions } = node;
    const splits = recipe.files?.plannedSplits?.();
    const last = ownWork.get(recipe);
    if (last && last.splits === splits) return last.work;
    const work = describe(node, numPartitions, splits);
    ownWork.set(recipe, { splits, work });
    return work;
  } catch (error) {
    return unknownWork(node, `cannot be described: ${(error as Error).message}`);
  }
}

function describe(node: Lineage, numPartitions: number, splits: unknown): ClosureIdentity {
  const { recipe, site } = node;
  const identify = (body: unknown): ClosureIdentity =>
    identifyWork({ numPartitions, body }, recipe.shipped ?? [], site);
  if (recipe.files) return splits ? identify({ kind: "files", splits }) : unknownWork(node, "reads an unknown source");
  const body = recipe.body();
  if (body.kind === "held") return unknownWork(node, "is a local checkpoint");
  if (body.kind !== "pipe") return identify(body);
  const { operator } = body;
  if (operator.kind === "command") return { ...identify(body), obstacle: { reason: Reason.program, site } };
  // Where each partition's numbers start follows from the parent, and is not known until a job has counted it.
  return identify(operator.kind === "number" ? { ...operator, starts: null } : body);
}

export function shuffleWorkOf(owner: Lineage, shuffle: ShuffleEdge): ClosureIdentity {
  let work = shuffleWork.get(shuffle);
  if (!work) {
    const { numPartitions, mapSide, shipped } = shuffle;
    const placement = { ...shuffle.placement(), bounds: null };
    work = identifyWork({ numPartitions, mapSide, placement }, shipped, owner.site);
    shuffleWork.set(shuffle, work);
  }
  return work;
}

/** Describes the bounds of a shuffle's ranges. Sampling has a fixed seed, so equal parents give equal bounds. */
export function placementOf(owner: Lineage, parent: Lineage, shuffle: ShuffleEdge): Fingerprint {
  const { ranges } = shuffle;
  if (ranges?.followFrom(parent)) return FOLLOWS_FROM_PARENT;
  const placement = shuffle.placement();
  if (placement.kind !== "range") return FOLLOWS_FROM_PARENT;
  if (!ranges?.bounds) return undescribed("uses ranges that have not been sampled yet", owner.site);
  return { digest: digestOf(placement.bounds) };
}
