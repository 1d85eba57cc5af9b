// What reuse does before, during and after one job on an RDD.

import { hasEffects, type JobListener } from "../../backends/backend.js";
import type { Cache } from "../../cache/cache.js";
import { LEAST_GAIN_MS } from "../../cache/reuse/placement.js";
import type { ActionCall, JobRequest } from "../../lineage/context.js";
import { fingerprintOf, fingerprintOfJob } from "../../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../../lineage/lineage.js";
import type { Batch } from "../../values/batch.js";
import type { Driver } from "../driver.js";
import { type KeptResult, LARGEST_RESULT_BYTES } from "./kept-results.js";
import { NOTABLE_MS } from "./quick-loops.js";
import type { Reuse } from "./reuse.js";
import { TakeOver } from "./take-over.js";

export interface JobToReuse {
  readonly root: Lineage;
  readonly call: ActionCall;
  readonly request: JobRequest;
  readonly partitions: readonly number[];
  /** Whether the job leaves out a node's parents, whatever is cached. */
  readonly isCut: (node: Lineage) => boolean;
}

export class ReusingJob {
  readonly #reached: readonly Lineage[];
  readonly #computed: readonly Lineage[];
  readonly #fingerprint: string | undefined;
  readonly #kept: KeptResult | undefined;
  readonly #placed: readonly Cache[] = [];
  #result: Pick<KeptResult, "parts"> | undefined;
  #ms = 0;

  /** The job must be planned in the same turn. */
  constructor(
    private readonly driver: Driver,
    private readonly reuse: Reuse,
    private readonly job: JobToReuse,
  ) {
    const { root, call, isCut } = job;
    const { reached, computed } = new TakeOver(driver, reuse, isCut).run(root);
    this.#reached = reached;
    this.#computed = computed;
    this.#fingerprint = this.#resultFingerprint();
    this.#kept = this.#keptResult();
    if (this.#kept) {
      driver.post({
        type: "workReused",
        rdd: root.id,
        from: this.#kept.rdd,
        what: "result",
        savedMs: this.#kept.taskMs,
      });
      return;
    }
    reuse.makeRoomOnSpark(this.#computed, reached);
    // A job whose cache cannot be stored starts again without it, which would repeat the action's effects.
    const mayCache = this.#readsAll && !hasEffects(job.request.action);
    if (mayCache) this.#placed = reuse.automatic.place(this.#computed, call);
  }

  /** Gives `listener` the job's results: those that were kept, or else those of `compute`. */
  async run(listener: JobListener, compute: (listener: JobListener) => Promise<void>): Promise<void> {
    const { partitions } = this.job;
    if (this.#kept) {
      for (const [i, batches] of this.#kept.parts.entries()) listener.result(partitions[i], [...batches]);
      return;
    }
    const start = performance.now();
    const results = new Map<number, Batch[]>();
    let bytes = 0;
    await compute({
      result(partition: number, batches: Batch[]): void {
        for (const batch of batches) bytes += batch.length;
        if (bytes <= LARGEST_RESULT_BYTES) results.set(partition, batches);
        listener.result(partition, batches);
      },
      accumulated: (...report) => listener.accumulated(...report),
      discardResults: (rdd) => listener.discardResults(rdd),
    });
    this.#ms = performance.now() - start;
    if (bytes <= LARGEST_RESULT_BYTES) this.#result = { parts: partitions.map((each) => results.get(each) ?? []) };
  }

  /** However the job ended, and before its results are read. */
  end(): void {
    const { driver, reuse } = this;
    // The job counts as running here, so that no cache takes the fingerprint of a later version of its files.
    reuse.provenance.review(this.#reached, () => true);
    const isNotable = this.#ms >= NOTABLE_MS;
    if (isNotable) this.#remember();
    if (isNotable || driver.store.wantsOperators) this.#reportObstacle();
    for (const cache of this.#placed) {
      if (this.#ms > 0 && cache.blocks.heldPartitions === 0) reuse.automatic.failed(cache);
    }
  }

  /** Whether it computes every record of its RDD. */
  get #readsAll(): boolean {
    const { root, partitions, request } = this.job;
    const { action, timeoutMs } = request;
    const isLimited = action.kind === "collect" && action.limit !== undefined;
    return partitions.length === root.numPartitions && !isLimited && timeoutMs === undefined;
  }

  #resultFingerprint(): string | undefined {
    const { root, request, partitions } = this.job;
    const { action, shipped = [], timeoutMs } = request;
    const hasNoResult = hasEffects(action) || action.kind === "io";
    if (hasNoResult || timeoutMs !== undefined || this.reuse.provenance.of(root) === undefined) return undefined;
    const { digest, obstacle } = fingerprintOfJob(root, action, shipped);
    return obstacle ? undefined : `${digest} ${partitions.length === root.numPartitions ? "all" : partitions}`;
  }

  /** Only in place of costly work on another RDD. A job on the same RDD runs, and may fill a cache for the next. */
  #keptResult(): KeptResult | undefined {
    const { root, request } = this.job;
    const kept = this.#fingerprint === undefined ? undefined : this.reuse.results.get(this.#fingerprint);
    if (!kept || kept.rdd === root.id) return undefined;
    if (request.isPreparation) return kept;
    const fillsCache = this.#computed.some(({ id }) => this.driver.catalog.persisted(id));
    const savesWork = this.reuse.automatic.msOf(this.#computed) >= LEAST_GAIN_MS;
    return savesWork && !fillsCache ? kept : undefined;
  }

  #remember(): void {
    const { root, call, request } = this.job;
    const { automatic, results } = this.reuse;
    if (this.#readsAll && !request.isPreparation) automatic.measure(this.#computed, call);
    if (this.#result && this.#fingerprint !== undefined && this.#fingerprint === this.#resultFingerprint()) {
      results.keep(this.#fingerprint, { rdd: root.id, taskMs: this.#ms, parts: this.#result.parts });
    }
  }

  /** Names the first RDD in the lineage that is not repeatable. */
  #reportObstacle(): void {
    const { obstacle } = fingerprintOf(this.job.root);
    if (!obstacle) return;
    const hasObstacle = (node: Lineage): boolean => fingerprintOf(node).obstacle !== undefined;
    const first = ancestry([this.job.root], (node) => !hasObstacle(node)).find(hasObstacle) as Lineage;
    this.driver.post({ type: "reusePrevented", rdd: first.id, ...(fingerprintOf(first).obstacle ?? obstacle) });
  }
}
