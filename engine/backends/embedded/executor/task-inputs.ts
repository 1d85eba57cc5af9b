import type { BlockRead, BlockRef } from "../../../plan/events.js";
import type { Level, PlanNode } from "../../../plan/plan.js";
import { Checksum } from "../../../task/checksum.js";
import type { NewBlock } from "../../../task/task.js";
import type { Batch } from "../../../values/batch.js";
import { type Answer, type InputRef, inputKey, type RunOrder } from "../messages.js";
import type { BlockLease } from "../storage/block-store.js";
import { extentsOf, readShare, type SharePiece } from "../storage/bundle-runs.js";
import { DamagedFile, type Piece, readExtent, readPieces } from "../storage/pieces.js";
import { BlockTimer } from "./block-timer.js";
import type { HostedTask, TaskHost } from "./hosted-task.js";

type Compute = () => Promise<NewBlock>;

/** All that one attempt reads: slices, map output and blocks, here or on another executor. */
export class TaskInputs {
  readonly blockReads: BlockRead[] = [];
  /** Each with the local block that it belongs to, if any. */
  private readonly opened: { pieces: readonly SharePiece[]; block: BlockRef | null }[] = [];
  private readonly closers: (() => void)[] = [];
  private readonly questions: ((pieces: Answer) => void)[] = [];
  /** For the innermost block whose inputs are being opened. */
  private timer: BlockTimer | undefined;

  constructor(
    private readonly order: RunOrder,
    private readonly host: TaskHost,
    private readonly task: HostedTask,
  ) {}

  /** The driver sends nothing that lies behind a block, so a task asks if that block has since been evicted. */
  read(input: InputRef): Iterable<Batch> | Promise<Iterable<Batch>> {
    const sent = this.order.inputs.get(inputKey(input));
    if (sent) return this.readPieces(sent, input);
    return this.ask(input).then((pieces) => {
      if (pieces) return this.readPieces(pieces, input);
      return this.task.doom({ kind: "inputLost", reason: `the output of shuffle ${input.id} is missing`, files: [] });
    });
  }

  readBlock(node: PlanNode, partition: number, compute: Compute): Iterable<Batch> | Promise<Iterable<Batch>> {
    return this.readLocal({ rdd: node.id, partition }) ?? this.readAbsent(node, partition, compute);
  }

  answer(question: number, pieces: Answer): void {
    this.questions[question](pieces);
  }

  close(): void {
    for (const close of this.closers) close();
  }

  private readLocal(block: BlockRef): Iterable<Batch> | null {
    return this.task.enter(() => {
      const lease = this.host.store.open(block);
      if (!lease) return null;
      this.blockReads.push({ ...block, from: lease.from });
      this.timer?.addInput(lease.history, 0);
      return this.readLease(block, lease);
    });
  }

  private async readAbsent(node: PlanNode, partition: number, compute: Compute): Promise<Iterable<Batch>> {
    const block = { rdd: node.id, partition };
    const input = { kind: "block", id: node.id, partition } as const;
    const remote = await this.ask(input);
    if (remote) {
      this.blockReads.push({ ...block, from: "remote" });
      return this.readPieces(remote, input);
    }
    const replica = this.readLocal(block);
    if (replica) return replica;
    if (node.kind === "held") this.task.doom({ kind: "fatal", reason: node.whenLost });
    if (!node.level || this.order.unpersisted.includes(node.id)) return (await compute()).batches;
    const outer = this.timer;
    const timer = new BlockTimer();
    this.timer = timer;
    const computing = await compute();
    this.timer = outer;
    return this.store(block, node.level, computing, timer);
  }

  private store(
    block: BlockRef,
    level: Level,
    { batches, claimUpdates }: NewBlock,
    timer: BlockTimer,
  ): Iterable<Batch> {
    const { store } = this.host;
    const builder = this.task.enter(() => {
      const begun = store.begin(block, level, timer);
      this.closers.push(() => begun.abort());
      return begun;
    });
    const source = this.checksummed(block, batches);
    while (!builder.refused) {
      const { done, value } = source.next();
      if (done) break;
      this.task.enter(() => builder.add(value));
    }
    this.task.enter(() => builder.reserveAll());
    const updates = builder.refused ? [] : claimUpdates();
    return this.task.enter(() => {
      const lease = store.commit(block, builder);
      if (lease) this.timer?.addInput(lease.history, timer.totalMs);
      if (updates.length > 0) this.host.report({ type: "blockAccumulated", block, updates });
      return lease ? this.readLease(block, lease) : this.resume(builder.drain(), source);
    });
  }

  /** Reports a block's checksum once all of it has been computed, whether or not it fits. */
  private *checksummed({ rdd, partition }: BlockRef, batches: Iterable<Batch>): Generator<Batch, void> {
    const checksum = new Checksum();
    for (const batch of batches) {
      checksum.add(batch);
      yield batch;
    }
    this.task.enter(() => this.host.report({ type: "computed", output: checksum.ofBlock(rdd, partition) }));
  }

  /** Streams a partition that did not fit: the part that was measured, then the rest. */
  private *resume(measured: Iterator<Batch, void>, rest: Iterator<Batch>): Generator<Batch, void> {
    try {
      yield* this.guarded(measured);
      yield* { [Symbol.iterator]: () => rest };
    } finally {
      rest.return?.();
    }
  }

  private readLease(block: BlockRef, lease: BlockLease): Iterable<Batch> {
    this.closers.push(lease.close);
    this.opened.push({ pieces: lease.extents, block });
    return this.guarded(lease.batches);
  }

  private readPieces(pieces: readonly SharePiece[], { kind, partition }: InputRef): Iterable<Batch> {
    this.opened.push({ pieces, block: null });
    return this.guarded(kind === "shuffle" ? readShare(pieces, partition) : readPieces(pieces as Piece[]));
  }

  private *guarded(batches: Iterator<Batch, void>): Generator<Batch, void> {
    const next = (): Batch | undefined => {
      try {
        return batches.next().value ?? undefined;
      } catch (error) {
        if (!(error instanceof DamagedFile)) throw error;
        return this.task.doom({ kind: "inputLost", reason: error.message, files: this.findDamage(error) });
      }
    };
    for (let batch = this.task.enter(next); batch; batch = this.task.enter(next)) yield batch;
  }

  /** Checks every file that the task has opened, so that one more attempt is enough however many are damaged. */
  private findDamage(first: DamagedFile): string[] {
    const damaged = new Map([[first.path, first.message]]);
    for (const { pieces, block } of this.opened) {
      for (const piece of pieces.flatMap(extentsOf)) {
        try {
          if (!damaged.has(piece.path)) readExtent(piece);
        } catch (error) {
          damaged.set(piece.path, (error as Error).message);
        }
        const reason = damaged.get(piece.path);
        if (reason && block) this.host.store.discard(block, reason);
      }
    }
    return [...damaged.keys()];
  }

  private ask(input: InputRef): Promise<Answer> {
    return new Promise((resolve) => {
      const question = this.questions.push(resolve) - 1;
      this.task.enter(() => this.host.report({ type: "question", question, input }));
    });
  }
}
