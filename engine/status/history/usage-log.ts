import type { UsageSample } from "../snapshot.js";
import type { Size } from "./cache-record.js";
import type { RddRecord } from "./rdd-record.js";

const MAX_SAMPLES = 240;
/** Changes that come within this time of one another make one sample. */
const RESOLUTION_MS = 25;

export interface Usage {
  readonly capacityBytes: number;
  readonly rdds: readonly (Size & { readonly record: RddRecord })[];
}

/** Memory and disk use over time. */
export class UsageLog {
  private samples: (Usage & { readonly time: number })[] = [];
  /** The first and last of the changes that no sample shows yet. */
  private pending: { readonly since: number; until: number } | null = null;

  constructor(private readonly measure: () => Usage) {}

  /** Call it just before use changes. With `distinct`, the state so far gets a sample of its own. */
  changing(time: number, distinct = false): void {
    if (this.pending && (distinct || time - this.pending.since >= RESOLUTION_MS)) {
      this.samples.push({ time: this.pending.until, ...this.measure() });
      this.pending = null;
      if (this.samples.length >= MAX_SAMPLES) {
        this.samples = this.samples.filter((_, index) => index % 2 === 0 || index >= MAX_SAMPLES / 2);
      }
    }
    const until = Math.max(time, this.pending?.until ?? this.samples.at(-1)?.time ?? time);
    this.pending = { since: this.pending?.since ?? until, until };
  }

  view(label: (record: RddRecord) => string): UsageSample[] {
    const latest = this.pending ? [{ time: this.pending.until, ...this.measure() }] : [];
    return [...this.samples, ...latest].map((sample) => ({
      ...sample,
      rdds: sample.rdds.map(({ record, ...size }) => ({ rdd: record.id, label: label(record), ...size })),
    }));
  }
}
