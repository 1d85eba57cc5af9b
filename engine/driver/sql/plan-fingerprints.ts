// The fingerprints of a query and of its parts. As for RDDs, each says what a computation would give now.

import type { CallSite } from "../../closure/closure.js";
import { fingerprint, firstObstacle } from "../../closure/identity/digest.js";
import { Reason } from "../../closure/identity/reasons.js";
import { identifyWorld } from "../../closure/identity/world.js";
import { digestOf, type Fingerprint, fingerprintOfShipped } from "../../lineage/fingerprint/index.js";
import { childrenOf, expressionsOf, memoize, type Plan, stepKey, variesByRow } from "../../sql/index.js";
import type { Driver } from "../driver.js";
import { OUT_OF_DATE } from "../reuse/provenance.js";
import type { CachedPlan } from "./cached-plans.js";
import { coreOf, readsClock } from "./plan-facts.js";
import { type CapturedUdf, sourceOf } from "./source.js";

/** It holds until a file or a function's surroundings change, so each query makes its own. */
export class PlanFingerprints {
  readonly of: (plan: Plan) => Fingerprint = memoize((plan) => this.#withCache(coreOf(plan)));
  /** What computing the plan itself would give, whatever a cache of it holds. */
  readonly computed: (plan: Plan) => Fingerprint = memoize((plan) => this.#compute(coreOf(plan)));
  readonly #surroundings: string;

  /** The files of the plans must have been reviewed. `site` stands for the line of a step that is not repeatable. */
  constructor(
    private readonly driver: Driver,
    private readonly caches: ReadonlyMap<Plan, CachedPlan>,
    settings: unknown,
    private readonly site: CallSite,
  ) {
    this.#surroundings = digestOf(identifyWorld().plain, driver.conf.isEmbedded, settings);
  }

  /** The digest of a plan that is repeatable. */
  trusted(plan: Plan): string | undefined {
    const { digest, obstacle } = this.of(plan);
    return obstacle ? undefined : digest;
  }

  #withCache(plan: Plan): Fingerprint {
    const entry = this.caches.get(plan);
    if (entry?.pinned) return entry.pinned;
    const now = this.computed(plan);
    const cache = entry?.versions && this.driver.catalog.get(entry.lineage.id);
    if (!cache || now.obstacle || cache.blocks.heldPartitions === 0 || cache.fingerprint === now.digest) return now;
    return fingerprint(now.digest, { reason: OUT_OF_DATE, site: cache.site });
  }

  #compute(plan: Plan): Fingerprint {
    const udfs = plan.kind === "udf" ? plan.calls.map(({ udf }) => udf as CapturedUdf) : [];
    const parts = [
      ...childrenOf(plan).map(this.of),
      ...udfs.map(({ captured, site }) => fingerprintOfShipped(captured, site)),
      sourceOf(plan)?.fingerprint() ?? { digest: "" },
    ];
    const digests = parts.map(({ digest }) => digest);
    const reason = readsClock(plan) ? Reason.clock : expressionsOf(plan).some(variesByRow) && Reason.random;
    const obstacle = firstObstacle(parts) ?? (reason ? { reason, site: this.site } : undefined);
    return fingerprint(digestOf(this.#surroundings, stepKey(plan), digests), obstacle);
  }
}
