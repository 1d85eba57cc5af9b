import { nodeOf } from "../../../plan/plan.js";
import { groupOf } from "../../../task/shuffle/bundles.js";
import { type BlockExchange, discardCopy } from "../cluster/block-exchange.js";
import type { MapOutputTracker } from "../cluster/map-output-tracker.js";
import { type Answer, type InputRef, inputKey, type Pieces } from "../messages.js";
import type { SharePiece } from "../storage/bundle-runs.js";
import type { Attempt } from "./attempt.js";
import type { Stage } from "./stage.js";
import { ANYWHERE, type Preference } from "./task-queue.js";
import { preferenceOf, type TaskReads, traceReads } from "./task-reads.js";

/** Gets tasks what they read: by placing them near it, by sending it along, or when they ask. */
export class InputServer {
  constructor(
    private readonly exchange: BlockExchange,
    private readonly mapOutputs: MapOutputTracker,
  ) {}

  preferenceOf(stage: Stage, partition: number, slots: number): Preference {
    return preferenceOf(this.trace(stage, partition), partition, slots);
  }

  /** For a stage with no blocks. The reducers of a group share a slot, so that only one deals out their bundles. */
  groupPreferenceOf({ cut }: Stage, partition: number, slots: number): Preference {
    const readsBundles = cut.inputs.some(({ shuffle }) => this.mapOutputs.hasBundles(shuffle.id));
    return readsBundles ? { slot: groupOf(partition) % slots, bytes: 0 } : ANYWHERE;
  }

  inputsOf({ stage, partition }: Attempt): Map<string, readonly SharePiece[]> {
    const inputs = new Map<string, readonly SharePiece[]>();
    for (const input of this.trace(stage, partition).inputs) {
      const pieces = this.find(stage, input);
      if (pieces) inputs.set(inputKey(input), pieces);
    }
    return inputs;
  }

  async answer(attempt: Attempt, question: number, input: InputRef): Promise<void> {
    const pieces = input.kind === "block" ? await this.fetchBlock(attempt, input) : this.find(attempt.stage, input);
    if (!attempt.ended) attempt.executor.answer(attempt.id, question, pieces);
  }

  /** Frees what was held for an attempt. */
  close(attempt: Attempt): void {
    attempt.ended = true;
    for (const block of attempt.claims) this.exchange.settle(block, attempt.executor);
    for (const copy of attempt.copies) void discardCopy(copy);
  }

  private async fetchBlock(attempt: Attempt, { id, partition }: InputRef): Promise<Pieces> {
    const { job, unpersisted } = attempt.stage.run;
    const { kind, level } = nodeOf(job.plan, id);
    const block = { rdd: id, partition };
    const copy = await this.exchange.fetch(block, attempt.executor, () => {
      if (attempt.ended || !level || kind === "held" || unpersisted.includes(id)) return;
      this.exchange.claim(block, level, attempt.executor);
      attempt.claims.push(block);
    });
    if (attempt.ended) void discardCopy(copy);
    else attempt.copies.push(copy);
    return copy;
  }

  private find(stage: Stage, { kind, id, partition }: InputRef): Answer {
    if (kind === "shuffle") return this.mapOutputs.share(id, partition);
    const node = nodeOf(stage.run.job.plan, id);
    return node.kind === "collection" ? node.slices[partition] : null;
  }

  private trace({ run, rdd }: Stage, partition: number): TaskReads {
    return traceReads(run.job.plan, { rdd, partition }, this.exchange);
  }
}
