import type { CacheCatalog } from "../../cache/catalog.js";
import type { EventOf, EvictionCause, EvictionReason } from "../../plan/events.js";
import { formatDuration } from "../../util/format.js";
import type { Eviction } from "../snapshot.js";
import type { RddLog } from "./rdd-log.js";
import type { RddRecord } from "./rdd-record.js";

const MAX_EVICTIONS = 200;

type Label = (record: RddRecord) => string;

/** Blocks of one RDD that left memory for one cause, during one job. */
interface EvictionRecord {
  readonly time: number;
  readonly cell: number | null;
  readonly job: number;
  readonly victim: RddRecord;
  readonly automatic: boolean;
  readonly toDisk: boolean;
  readonly kind: EvictionCause["kind"] | null;
  readonly cause: RddRecord | null;
  blocks: number;
  bytes: number;
  reason: EvictionReason["kind"] | null;
  /** For the blocks that went for being cheap: the cache that LRU would have taken, and the time to get them back. */
  spared: RddRecord | null;
  restoreMs: number;
}

/** The latest evictions. It gets each event just before the catalog acts on it. */
export class EvictionLog {
  private readonly records: EvictionRecord[] = [];

  constructor(
    private readonly catalog: CacheCatalog,
    private readonly lineage: RddLog,
  ) {}

  /** `job` is the latest job. Gives whether the block is the first of its eviction. */
  add(event: EventOf<"blockEvicted">, job: number, time: number): boolean {
    const record = this.recordFor(event, job, time);
    const { reason } = event;
    record.blocks++;
    record.bytes += this.catalog.copies(event).get(event.executor)?.memoryBytes ?? 0;
    record.reason ??= reason?.kind ?? null;
    if (reason?.kind === "cheapest") {
      record.reason = reason.kind;
      record.spared ??= this.lineage.get(reason.spared);
      record.restoreMs += reason.restoreMs;
    }
    return record.blocks === 1;
  }

  view(label: Label): Eviction[] {
    return this.records.map((record) => {
      const { time, cell, victim, blocks, bytes, toDisk, cause, automatic } = record;
      const words = { cause: describeCause(record, label), reason: describeReason(record, label) };
      const causeRdd = cause?.id ?? null;
      return { time, cell, rdd: victim.id, label: label(victim), blocks, bytes, toDisk, causeRdd, automatic, ...words };
    });
  }

  private recordFor(event: EventOf<"blockEvicted">, job: number, time: number): EvictionRecord {
    const victim = this.lineage.get(event.rdd);
    const toDisk = event.diskBytes > 0;
    const kind = event.cause?.kind ?? null;
    const cause = this.lineage.records.get(event.cause?.rdd ?? -1) ?? null;
    const known = this.records.findLast(
      (e) => e.job === job && e.victim === victim && e.toDisk === toDisk && e.kind === kind && e.cause === cause,
    );
    if (known) return known;
    const automatic = !this.catalog.persisted(event.rdd);
    const empty = { blocks: 0, bytes: 0, reason: null, spared: null, restoreMs: 0 };
    const record = { time, cell: this.catalog.cell, job, victim, automatic, toDisk, kind, cause, ...empty };
    this.records.push(record);
    if (this.records.length > MAX_EVICTIONS) this.records.shift();
    return record;
  }
}

/** Words that follow "evicted". */
function describeCause({ kind, cause }: EvictionRecord, label: Label): string | null {
  if (kind === null) return null;
  if (kind === "block") return `to make room for ${cause ? label(cause) : "another block"}`;
  return `to give working memory to ${cause ? label(cause) : "an aggregation or sort"}`;
}

function describeReason({ reason, spared, restoreMs }: EvictionRecord, label: Label): string | null {
  if (spared) {
    const time = `${formatDuration(restoreMs)} of task time`;
    return `it takes about ${time} to get back, less for its size and use than ${label(spared)}`;
  }
  if (reason === "leastRecent") return "it had gone unused the longest, and nothing was much quicker to get back";
  if (reason === "superseded") return "it was read only to compute that again and again";
  return reason && "automatic caches give way first";
}
