import type { CacheKind } from "../../cache/cache.js";
import type { RddCosts } from "../../cache/costs/rdd-costs.js";
import type { CallSite } from "../../closure/closure.js";
import type { EventOf } from "../../plan/events.js";
import type { CellSource } from "./cell-source.js";

/** One call in the user's code, which in a loop makes many RDDs. */
export interface Origin {
  readonly key: string;
  readonly source: CellSource | undefined;
  made: number;
}

/** What is shown of one RDD. It refers to other RDDs by id, so that they can be forgotten. */
export class RddRecord {
  readonly id: number;
  /** Its place among the RDDs of its origin, from 1. */
  readonly ordinal: number;
  name: string | null = null;
  variable: string | null = null;
  /** The first variable that held it. */
  firstVariable: string | null = null;
  /** The cell in which it was given to that variable. */
  boundIn: number | null = null;
  /** What keeps its work from being reused or cached unasked. */
  obstacle: Pick<EventOf<"reusePrevented">, "reason" | "site"> | null = null;
  /** For a Parquet source: what all jobs so far have used of it. */
  columns: Pick<EventOf<"columnsRead">, "columns" | "used" | "isWhole"> | null = null;
  checkpoint: { readonly local: boolean; readonly site: CallSite; done: boolean } | null = null;
  /** Whether snapshots show its latest cache, which may have ended. */
  isCacheListed = false;
  released = false;
  /** The latest job that had it in a stage, and that job's cell. */
  lastJob = -1;
  lastCell: number | null = null;

  constructor(
    public created: EventOf<"rddCreated">,
    readonly origin: Origin,
    readonly costs: RddCosts,
  ) {
    this.id = created.rdd;
    this.ordinal = ++origin.made;
  }

  get kind(): CacheKind {
    return this.created.isQuery ? "dataframe" : "rdd";
  }

  /** What the user calls it now. A view's name counts only while no variable holds its DataFrame. */
  get givenName(): string | null {
    if (this.kind === "rdd") return this.name ?? this.variable;
    return this.variable ?? this.name ?? (this.created.operator === "table" ? this.created.detail : null);
  }

  /** Whether a library such as KMeans made it, so that the user has no line of it to change. */
  get madeByLibrary(): boolean {
    // A DataFrame's operator need not be the method that was called: `where` makes a filter.
    return this.kind === "rdd" && (this.origin.source?.hides(this.created.operator, this.created.site) ?? false);
  }
}
