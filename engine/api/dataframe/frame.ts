import { callSite } from "../../closure/call-site.js";
import { digestOf, type Fingerprint, fingerprint } from "../../closure/identity/digest.js";
import type { CapturedUdf, RowSource } from "../../driver/sql/source.js";
import type { ActionCall } from "../../lineage/context.js";
import { type Edge, Lineage, type Recipe, type Shipped } from "../../lineage/lineage.js";
import {
  analyze,
  bindColumn,
  type Catalog,
  childrenOf,
  type Expression,
  type Plan,
  type Query,
} from "../../sql/index.js";
import { Views } from "./catalog/views.js";
import { literalOf } from "./literals.js";
import type { SessionState } from "./session-state.js";

/** The columns of a DataFrame depend on its data, and the job that looks at that has not ended. */
export class SchemaPending extends Error {
  constructor(cause: string, remedy: string) {
    super(`The columns of this DataFrame are not known until ${cause}. Await df.ready() first, or ${remedy}.`);
  }
}

/** No column and no row, which is what most commands answer with. An engine cannot scan that. */
const NOTHING: Query = {
  kind: "drop",
  input: { kind: "tableFunction", name: "range", args: [literalOf(0)] },
  columns: ["id"],
};

/** What `repartition` or `coalesce` asked for. Only `df.rdd` has partitions. */
export interface Partitioning {
  readonly count: number | undefined;
  readonly columns: readonly string[];
}

export interface FrameDescription {
  readonly operator: string;
  readonly detail?: string;
  readonly parents?: readonly Lineage[];
  readonly partitioning?: Partitioning;
  /** What table names mean, if not the session's views. */
  readonly views?: Views;
}

/** What stands behind a DataFrame: its plan, and its node in the lineage, by which it is named and released. */
export class Frame {
  readonly lineage: Lineage;
  readonly partitioning: Partitioning | undefined;
  #catalog: Catalog;
  readonly #edges: Edge[];
  #plan: Plan | undefined;
  #query: ((catalog: Catalog) => Query) | undefined;

  /** Analyses the query at once, unless it needs a schema that is pending. */
  constructor(
    readonly session: SessionState,
    description: FrameDescription,
    query: (catalog: Catalog) => Query,
  ) {
    const { operator, detail, parents = [], partitioning, views } = description;
    this.partitioning = partitioning;
    this.#edges = parents.map((parent) => ({ parent }));
    this.#catalog = session.catalogFor((table) => this.#edges.push({ parent: table.lineage }), views);
    this.#query = query;
    try {
      void this.plan;
    } catch (error) {
      if (!(error instanceof SchemaPending)) throw error;
    }
    this.lineage = queryNode(session, { operator, detail }, this.#edges, undefined, {
      shipped: this.#plan && newUdfsIn(this.#plan),
      identity: () => this.#fingerprint(),
    });
    session.queries.frames.set(this.lineage, this);
  }

  static of(session: SessionState, operator: string, source: RowSource, detail?: string): Frame {
    const query: Query = source.fields.length > 0 ? { kind: "relation", relation: source } : NOTHING;
    return new Frame(session, { operator, detail, parents: source.parents }, () => query);
  }

  /** Throws `SchemaPending` until the commands that were added before it have run. */
  get plan(): Plan {
    if (this.#query) {
      this.#plan = analyze(this.#query(this.#catalog), this.#catalog);
      this.#query = undefined;
      // Keeping the views of this moment would keep their caches from being released.
      this.#catalog = { ...this.session.catalogFor(() => {}, new Views()), timeZone: this.#catalog.timeZone };
    }
    return this.#plan as Plan;
  }

  /** The plan as the input of another query. */
  get query(): Query {
    return { kind: "analyzed", plan: this.plan };
  }

  #fingerprint(): Fingerprint {
    const { digest, obstacle } = this.session.queries.fingerprints(this.lineage.site).computed(this.plan);
    const names = this.plan.output.map(({ name }) => name);
    return fingerprint(digestOf(digest, names, this.partitioning), obstacle);
  }

  get isPending(): boolean {
    return this.#query !== undefined;
  }

  derive(operator: string, query: (input: Query, catalog: Catalog) => Query, ...others: Frame[]): Frame {
    const parents = [this, ...others].map(({ lineage }) => lineage);
    return new Frame(this.session, { operator, parents }, (catalog) => query(this.query, catalog));
  }

  /** Like `derive`, for a step that leaves each row in its partition. */
  deriveInPlace(
    operator: string,
    query: (input: Query, catalog: Catalog) => Query,
    partitioning: Partitioning | undefined = this.partitioning,
  ): Frame {
    const description = { operator, parents: [this.lineage], partitioning };
    return new Frame(this.session, description, (catalog) => query(this.query, catalog));
  }

  /** The plan of a query over this frame that an action needs, and the user never sees. */
  planOf(query: (input: Query, catalog: Catalog) => Query): Plan {
    return analyze(query(this.query, this.#catalog), this.#catalog);
  }

  column(name: string): Expression {
    return bindColumn(this.plan, name);
  }

  /** Each column as an expression that means it, even if another has its name. */
  get columns(): Expression[] {
    const { plan } = this;
    return plan.output.map((attribute) => ({ kind: "bound", plan, attribute }));
  }

  /** Starts an action: notes where the user called it, and waits for the commands before it. */
  async begin(action: string): Promise<ActionCall> {
    const call = { action, site: callSite(), description: this.session.driver.jobs.description };
    this.session.driver.jobs.stopIfDryRun(this.lineage, call);
    await this.session.commands.done();
    return call;
  }

  /**
   * Has `find` run as a command, and gives a function that gives its result. Until then that throws `pending`, so
   * frames that are built on it wait to be analysed.
   */
  static discover<T>(
    session: SessionState,
    on: Lineage,
    action: string,
    pending: () => SchemaPending,
    find: (call: ActionCall) => Promise<T>,
  ): () => T {
    let outcome = (): T => {
      throw pending();
    };
    const command = session.command(on, action, async (call) => {
      const found = await find(call);
      outcome = () => found;
    });
    command.catch((error) => {
      outcome = () => {
        throw error;
      };
    });
    return () => outcome();
  }
}

const searched = new WeakSet<Plan>();

/** The udfs in the steps that a frame has added to those of its parents. */
function newUdfsIn(root: Plan): Shipped[] {
  const added = new Set(searched.has(root) ? [] : [root]);
  for (const plan of added) {
    searched.add(plan);
    for (const child of childrenOf(plan)) if (!searched.has(child)) added.add(child);
  }
  const calls = [...added].flatMap((plan) => (plan.kind === "udf" ? plan.calls : []));
  return calls.map(({ udf }) => (udf as CapturedUdf).captured);
}

/** A node of the lineage that only the SQL engine computes. */
export function queryNode(
  session: SessionState,
  description: { readonly operator: string; readonly detail?: string; readonly internal?: true },
  edges: readonly Edge[],
  files?: Lineage["recipe"]["files"],
  extras: Pick<Recipe, "shipped" | "identity"> = {},
): Lineage {
  const body = (): never => {
    throw new Error("A DataFrame is not the parent of an RDD. df.rdd reads its rows.");
  };
  const recipe = { edges, files, countPartitions: () => 1, body, ...extras };
  return new Lineage(session.driver, { ...description, site: callSite(), numPartitions: 1, isQuery: true }, recipe);
}

/** A node for a part of a query, whose parents are the sources and the cached DataFrames that the part reads. */
export function nodeOfPlan(session: SessionState, operator: string, plan: Plan): Lineage {
  const edges = session.queries.cached.parentsOf(plan).map((parent) => ({ parent }));
  return queryNode(session, { operator, internal: true }, edges);
}
