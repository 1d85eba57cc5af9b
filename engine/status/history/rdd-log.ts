import type { CostLedger } from "../../cache/costs/ledger.js";
import { levelNameOf } from "../../cache/costs/rdd-costs.js";
import { formatSite } from "../../closure/call-site.js";
import type { CallSite } from "../../closure/closure.js";
import type { EventOf } from "../../plan/events.js";
import { shortenPaths } from "../../util/format.js";
import { together } from "../columns-read.js";
import { withoutCredentials } from "../redact.js";
import type { RddStatus } from "../snapshot.js";
import type { CellLog } from "./cells.js";
import { type Origin, RddRecord } from "./rdd-record.js";

const FIRST_SWEEP = 1000;
/** Beyond this, old RDDs that are neither named nor persisted are forgotten, even if they are in use. */
const MAX_RDDS = 20_000;
const UNKNOWN_SITE: CallSite = { cell: null, file: "unknown", line: 0, column: 0 };

type RddEvent = EventOf<
  | "rddCreated"
  | "rddBound"
  | "rddNamed"
  | "columnsRead"
  | "rddsStale"
  | "rddCheckpointMarked"
  | "rddCheckpointed"
  | "shuffleRenewed"
  | "shuffleSwapped"
  | "released"
>;

/** Whether it is in use, or a listed job or cache refers to it. */
function isListed({ released, lastJob, isCacheListed }: RddRecord, oldestJob: number): boolean {
  return !released || lastJob >= oldestJob || isCacheListed;
}

/** The RDDs, what the user calls them, and which shuffles between them have been written. */
export class RddLog {
  readonly records = new Map<number, RddRecord>();
  /** The shuffles whose map output is thought to be whole. */
  readonly shuffles = new Set<number>();
  private readonly origins = new Map<string, Origin>();
  private readonly variables = new Map<string, RddRecord>();
  private nextSweep = FIRST_SWEEP;
  private stale = new Map<number, RddStatus["stale"]>();

  /** `oldestJob` gives the oldest job that is still listed. */
  constructor(
    private readonly ledger: CostLedger,
    private readonly cells: CellLog,
    private readonly oldestJob: () => number,
  ) {}

  apply(event: RddEvent): void {
    switch (event.type) {
      case "rddCreated":
        this.create(event);
        break;
      case "rddBound":
        this.bind(this.get(event.rdd), event.variable);
        break;
      case "rddNamed":
        this.get(event.rdd).name = event.name;
        break;
      case "rddsStale":
        this.stale = new Map(event.rdds.map(({ rdd, ...mark }) => [rdd, mark]));
        break;
      case "columnsRead": {
        const record = this.get(event.rdd);
        record.columns = { columns: event.columns, ...together(event, record.columns ?? undefined) };
        break;
      }
      case "rddCheckpointMarked":
        this.get(event.rdd).checkpoint = { local: event.local, site: event.site, done: false };
        break;
      case "rddCheckpointed": {
        const record = this.get(event.rdd);
        record.checkpoint = { local: event.local, site: (record.checkpoint ?? record.created).site, done: true };
        break;
      }
      case "shuffleRenewed":
        this.renew(event);
        break;
      case "shuffleSwapped":
        this.renew(event);
        if (event.written) this.shuffles.add(event.to);
        else this.shuffles.delete(event.to);
        break;
      case "released":
        for (const record of event.rdds.flatMap((rdd) => this.records.get(rdd) ?? [])) {
          this.bind(record, null);
          record.released = true;
        }
        for (const shuffle of event.shuffles) this.shuffles.delete(shuffle);
    }
  }

  /** Backends do not say whose map output an executor held, so none is counted on until a job has used it. */
  loseShuffles(): void {
    this.shuffles.clear();
  }

  /** An RDD and all that it descends from, the nearest first, even through checkpoints. */
  ancestry(record: RddRecord): Set<RddRecord> {
    const found = new Set([record]);
    for (const { created } of found) {
      for (const parent of created.parents.flatMap(({ rdd }) => this.records.get(rdd) ?? [])) found.add(parent);
    }
    return found;
  }

  private renew({ rdd, from, to }: EventOf<"shuffleRenewed" | "shuffleSwapped">): void {
    const owner = this.get(rdd);
    const parents = owner.created.parents.map((edge) => (edge.shuffle === from ? { ...edge, shuffle: to } : edge));
    owner.created = { ...owner.created, parents };
  }

  private create(event: EventOf<"rddCreated">): RddRecord {
    if (this.records.size >= this.nextSweep) this.sweep();
    const costs = this.ledger.rdd(event.rdd);
    const key = costs.origin;
    const origin = this.origins.get(key) ?? { key, source: this.cells.source(event.site.cell), made: 0 };
    if (origin.made === 0) origin.source?.noteCall(event.operator, event.site);
    this.origins.set(key, origin);
    const record = new RddRecord(event, origin, costs);
    this.records.set(record.id, record);
    return record;
  }

  /** An RDD that was forgotten comes back without its place in the code. */
  get(rdd: number): RddRecord {
    return (
      this.records.get(rdd) ??
      this.create({
        type: "rddCreated",
        rdd,
        operator: `RDD ${rdd}`,
        detail: null,
        site: UNKNOWN_SITE,
        parents: [],
        closureBytes: 0,
        largestCapture: null,
      })
    );
  }

  /** The parents that a job may go back to. */
  parents(record: RddRecord): RddRecord[] {
    return record.checkpoint?.done ? [] : record.created.parents.flatMap(({ rdd }) => this.records.get(rdd) ?? []);
  }

  private bind(record: RddRecord, variable: string | null): void {
    if (record.variable !== null && this.variables.get(record.variable) === record) {
      this.variables.delete(record.variable);
    }
    record.variable = variable;
    if (record.firstVariable === null) record.boundIn = this.cells.current;
    record.firstVariable ??= variable;
    if (variable !== null) this.variables.set(variable, record);
  }

  /** The RDD that a variable holds, or else the newest one with this name or label. */
  find(name: string): RddRecord | undefined {
    const held = this.variables.get(name);
    if (held) return held;
    const named = this.listed().filter((record) => [record.name, this.name(record), this.label(record)].includes(name));
    // Each `spark.table(name)` has the name of the table that is cached.
    return named.findLast(({ kind, costs }) => kind === "dataframe" && costs.persisted) ?? named.at(-1);
  }

  /** The variable that stands for an RDD in the code that made it. */
  identifier(record: RddRecord): string | null {
    const { operator, site, internal } = record.created;
    return internal ? null : (record.origin.source?.variableAt(operator, site) ?? record.firstVariable);
  }

  /** The line that gave an RDD to its first variable, which for one that a helper made is the caller's. */
  bindingSite({ firstVariable, boundIn, created }: RddRecord): CallSite | null {
    const line = firstVariable === null ? undefined : this.cells.source(boundIn)?.lineThatAssigns(firstVariable);
    if (line === undefined) return null;
    return {
      cell: boundIn,
      file: boundIn === created.site.cell ? created.site.file : `In[${boundIn}]`,
      line,
      column: 1,
    };
  }

  name(record: RddRecord): string | null {
    return record.givenName ?? this.identifier(record);
  }

  label(record: RddRecord): string {
    const given = record.givenName;
    if (given !== null) return given;
    const { operator, site } = record.created;
    if (site === UNKNOWN_SITE) return operator;
    const name = this.identifier(record);
    const ordinal = record.origin.made > 1 && !record.created.internal ? ` #${record.ordinal}` : "";
    if (name === null) return `${operator}${ordinal} (${formatSite(site)})`;
    const movedOn = record.firstVariable !== null || this.variables.has(name);
    return name + (ordinal || (movedOn ? ` (${formatSite(site)})` : ""));
  }

  /** The label of the RDD that the user's code handed over, where this is a step inside an operator. */
  outerLabel(record: RddRecord): string {
    const parent = record.created.internal && this.records.get(record.created.parents[0]?.rdd);
    return parent ? this.outerLabel(parent) : this.label(record);
  }

  /** Parents before children. */
  listed(): RddRecord[] {
    const oldestJob = this.oldestJob();
    return [...this.records.values()].filter((record) => isListed(record, oldestJob)).sort((a, b) => a.id - b.id);
  }

  view(): RddStatus[] {
    return this.listed().map((record) => {
      const { operator, detail, site, parents } = record.created;
      return {
        id: record.id,
        kind: record.kind,
        label: this.label(record),
        name: this.name(record),
        variable: record.variable,
        operator,
        internal: record.created.internal === true,
        detail: detail && shortenPaths(withoutCredentials(detail)),
        site: { ...site },
        origin: record.origin.key,
        parents: parents.map(({ rdd, shuffle }) => ({
          rdd,
          shuffle,
          written: shuffle !== null && this.shuffles.has(shuffle),
        })),
        numPartitions: record.costs.numPartitions,
        levelName: record.costs.persisted && levelNameOf(record.costs.persisted),
        cachedPartitions: record.costs.persisted?.blocks.heldPartitions ?? 0,
        stale: this.stale.get(record.id) ?? null,
        checkpoint: record.checkpoint && { local: record.checkpoint.local, done: record.checkpoint.done },
        released: record.released,
      };
    });
  }

  /** Runs each time that the records have grown by half, so its cost for each RDD is constant. */
  private sweep(): void {
    const oldestJob = this.oldestJob();
    for (const record of this.records.values()) if (!isListed(record, oldestJob)) this.records.delete(record.id);
    if (this.records.size > MAX_RDDS) this.forget(this.listed().slice(0, -MAX_RDDS));
    const used = new Set<Origin>();
    for (const { origin } of this.records.values()) used.add(origin);
    for (const origin of this.origins.values()) if (!used.has(origin)) this.origins.delete(origin.key);
    this.nextSweep = Math.max(FIRST_SWEEP, this.records.size * 1.5);
  }

  private forget(old: readonly RddRecord[]): void {
    for (const { id, created, name, variable, isCacheListed } of old) {
      for (const { shuffle } of created.parents) if (shuffle !== null) this.shuffles.delete(shuffle);
      if (!name && !variable && !isCacheListed) this.records.delete(id);
    }
  }
}
