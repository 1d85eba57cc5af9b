import type { Post } from "../../../plan/events.js";
import type { Chunk } from "../../rows/chunk.js";
import type { SqlJob } from "../../sql-backend.js";
import type { Frame } from "../frame.js";
import type { Link } from "../jvm/link.js";
import type { QueryEvent, QueryOrder, QueryResult } from "./messages.js";

type Ending = Extract<QueryEvent, { type: "queryEnded" }>;

class RunningQuery {
  /** The rounds of rows that have come and not been read. */
  readonly rounds: (readonly Chunk[])[] = [];
  readonly stages = new Set<number>();
  /** Of the stages that have started. Spark plans the later ones only then. */
  readonly tasks = { total: 0, done: 0 };
  ending: Ending | undefined;
  /** Why it was stopped from outside. */
  failure: Error | undefined;
  /** Called when any of the above has changed. */
  wake = (): void => {};

  constructor(readonly job: number) {}

  changed(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }
}

/** The queries that one JVM is running. */
export class RunningQueries {
  readonly #queries = new Map<number, RunningQuery>();
  /** What to call when each view that is being dropped is gone. */
  readonly #drops = new Map<number, () => void>();
  #lastId = 0;
  /** Whether Spark is gone, and its views with it. */
  isAbandoned = false;

  /** `countChanged` is called when a query starts or ends. */
  constructor(
    private readonly link: Pick<Link, "send">,
    private readonly post: Post,
    private readonly countChanged: () => void,
  ) {}

  get size(): number {
    return this.#queries.size + this.#drops.size;
  }

  /** Gives any rows that the order asks for, and then the rest of its result. */
  async *run(
    { id: job, signal, profiled }: SqlJob,
    order: QueryOrder,
    parts: readonly Chunk[],
  ): AsyncGenerator<Chunk, QueryResult> {
    signal.throwIfAborted();
    const id = ++this.#lastId;
    const query = new RunningQuery(job);
    const cancel = (): void => this.link.send({ type: "cancelQuery", query: id });
    this.link.send({ type: "query", query: id, profile: profiled !== undefined, ...order }, parts);
    this.#queries.set(id, query);
    this.countChanged();
    signal.addEventListener("abort", cancel);
    try {
      while (query.rounds.length > 0 || !query.ending) {
        const round = query.rounds.shift();
        if (!round) await query.changed();
        signal.throwIfAborted();
        if (!round) continue;
        this.link.send({ type: "moreRows", query: id });
        yield* round;
      }
      signal.throwIfAborted();
      if (query.failure) throw query.failure;
      if (query.ending.error !== undefined) throw await errorOf(query.ending.error, query.ending.errorClass);
      if (query.ending.operators) profiled?.(query.ending.operators);
      return query.ending;
    } finally {
      signal.removeEventListener("abort", cancel);
      if (!query.ending) cancel();
      // The caller may remove the files that the query writes.
      while (!query.ending) await query.changed();
    }
  }

  /** Drops a cached view, and resolves when its blocks are gone. */
  async dropView(name: string): Promise<void> {
    if (this.isAbandoned) return;
    const id = ++this.#lastId;
    await new Promise<void>((resolve) => {
      this.#drops.set(id, resolve);
      this.countChanged();
      this.link.send({ type: "query", query: id, dropView: name });
    });
    this.#drops.delete(id);
    this.countChanged();
  }

  receive({ message, parts }: Frame<QueryEvent>): void {
    this.#drops.get(message.query)?.();
    const query = this.#queries.get(message.query);
    if (!query) return;
    if (message.type === "queryEnded") this.#end(query, message);
    else if (message.type === "rows") query.rounds.push(parts);
    else for (const stage of message.stages) query.stages.add(stage);
    query.wake();
  }

  stageStarted(stage: number, numTasks: number): void {
    for (const { stages, tasks } of this.#queries.values()) if (stages.has(stage)) tasks.total += numTasks;
  }

  taskSucceeded(stage: number): void {
    for (const { stages, tasks, job } of this.#queries.values()) {
      if (!stages.has(stage)) continue;
      tasks.done++;
      this.post({ type: "queryProgressed", job, fraction: Math.min(1, tasks.done / tasks.total) });
    }
  }

  /** Stops them all with this error. */
  fail(error: Error): void {
    for (const [id, query] of this.#queries) {
      query.failure ??= error;
      this.link.send({ type: "cancelQuery", query: id });
    }
  }

  /** Spark is gone, so nothing more will come. */
  abandon(error: Error): void {
    this.isAbandoned = true;
    for (const dropped of this.#drops.values()) dropped();
    for (const [id, query] of this.#queries) {
      query.failure ??= error;
      this.#end(query, { type: "queryEnded", query: id });
      query.wake();
    }
  }

  #end(query: RunningQuery, ending: Ending): void {
    query.ending = ending;
    this.#queries.delete(ending.query);
    this.countChanged();
  }
}

/** Leaves out where in the query it arose, since the user never wrote that text. */
async function errorOf(message: string, errorClass: string | undefined): Promise<Error> {
  // Every application has this module, and only one that runs a query should load the engine's SQL.
  const { SqlError } = await import("../../../sql/types/errors.js");
  const detail = message.replace(/^\[[\w.]+\] /, "").replace(/(?: SQLSTATE: \w+|\n== SQL).*/s, "");
  return errorClass ? new SqlError(errorClass, detail) : new Error(detail);
}
