import { createHash } from "node:crypto";
import { serialize } from "node:v8";
import { nodeOf } from "../../plan/plan.js";
import type { Job } from "../backend.js";
import { cutFragment, type Fragment, parentPartitions, type Target } from "./fragment.js";
import type { Link } from "./jvm/link.js";
import { keys } from "./messages.js";

/** One RDD in the JVM. */
interface SparkRdd {
  readonly handle: number;
  readonly numPartitions: number;
  /** Changes when the fragment does, or when an input has been replaced. */
  signature: string;
}

/** What a job runs: the handle of its last fragment, and what each fragment that it may need makes. */
export interface DefinedJob {
  readonly handle: number;
  readonly targets: ReadonlyMap<number, Target>;
}

const RESULT = "result";

/**
 * Keeps the JVM's RDDs in step with the plan. An RDD that is persisted or shuffled stays from job to job, and with
 * it Spark's blocks and map output. When its ancestors are persisted, unpersisted or checkpointed, it is defined
 * again in place.
 */
export class FragmentRegistry {
  private readonly rdds = new Map<string, SparkRdd>();
  /** The id of each persisted RDD, by handle. */
  private readonly persisted = new Map<number, number>();
  private handles = 0;

  constructor(private readonly link: Pick<Link, "send">) {}

  persistedRdd(handle: number | null): number | undefined {
    return handle === null ? undefined : this.persisted.get(handle);
  }

  /** The caller drops the job's own handle when the job ends. */
  define(job: Job): DefinedJob {
    const wanted = new Map<string, Target>([
      [RESULT, { rdd: job.rdd, output: { kind: "action", action: job.action } }],
    ]);
    const fragments: [string, Fragment][] = [];
    for (const [key, target] of wanted) {
      const fragment = cutFragment(job.plan, target, job.actionClosures);
      fragments.push([key, fragment]);
      for (const input of fragment.inputs) wanted.set(input.key, input);
    }
    // Inputs first: they are older RDDs, or the blocks of the same one.
    const rank = ({ forWorker }: Fragment): number => 2 * forWorker.rdd + (forWorker.output.kind === "batches" ? 0 : 1);
    fragments.sort(([, a], [, b]) => rank(a) - rank(b));
    const targets = new Map(
      fragments.map(([key, fragment]) => [this.update(key, fragment, job), wanted.get(key) as Target]),
    );
    return { handle: this.forget(RESULT) as number, targets };
  }

  /** From now on, the key names a new RDD. Gives the handle of the old one, for the caller to drop. */
  forget(key: string): number | undefined {
    const handle = this.rdds.get(key)?.handle;
    this.rdds.delete(key);
    if (handle !== undefined) this.persisted.delete(handle);
    return handle;
  }

  /** Gives Spark's RDD, with its blocks, to an equal persisted RDD. The next job defines it again in place. */
  moveBlocks(from: number, to: number): void {
    const entry = this.rdds.get(keys.rdd(from));
    if (!entry || from === to) return;
    const replaced = this.forget(keys.rdd(to));
    if (replaced !== undefined) this.link.send({ type: "drop", handle: replaced });
    this.forget(keys.rdd(from));
    this.rdds.set(keys.rdd(to), entry);
    this.persisted.set(entry.handle, to);
  }

  private update(key: string, fragment: Fragment, job: Job): number {
    const { plan, rdd, output, closures } = fragment.forWorker;
    const { numPartitions } = nodeOf(plan, rdd);
    const entry = this.entryFor(key, numPartitions);
    const { handle } = entry;
    if (output.kind === "batches") this.persisted.set(handle, rdd);

    const bytes = serialize(fragment.forWorker);
    const hash = createHash("sha256").update(bytes).digest("base64");
    const inputs = fragment.inputs.map((input) => (this.rdds.get(input.key) as SparkRdd).handle);
    const signature = `${hash} ${inputs}`;
    if (entry.signature === signature) return handle;

    const parents = parentPartitions(fragment);
    const inlined = closures.filter((id) => !job.broadcasts.has(id));
    this.link.send(
      {
        type: "define",
        handle,
        name: output.kind === "action" ? `${output.action.kind} on RDD ${rdd}` : `RDD ${rdd}`,
        numPartitions,
        level: output.kind === "batches" ? output.level : null,
        reducers: output.kind === "shuffle" ? output.shuffle.numPartitions : 0,
        inputs: inputs.map((input, index) => ({ handle: input, parents: parents[index] })),
        keys: [hash, ...inlined.map(keys.closure)],
      },
      [bytes, ...inlined.map((id) => serialize(job.closures.get(id)))],
    );
    entry.signature = signature;
    return handle;
  }

  private entryFor(key: string, numPartitions: number): SparkRdd {
    const known = this.rdds.get(key);
    if (known?.numPartitions === numPartitions) return known;
    // Its files have changed and are split in another way.
    if (known) this.link.send({ type: "drop", handle: this.forget(key) as number });
    const entry = { handle: this.handles++, numPartitions, signature: "" };
    this.rdds.set(key, entry);
    return entry;
  }
}
