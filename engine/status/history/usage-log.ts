import type { Size } from "../../cache/block-locations.js";
import type { UsageSample } from "../snapshot.js";
import type { RddRecord } from "./rdd-record.js";

const MAX_SAMPLES = 240;
/** Changes that come within this time of one another make one sample. */
const RESOLUTION_MS = 25;

export interface Usage {
  readonly capacityBytes: number;
  readonly rdds: readonly (Size & { readonly record: RddRecord })[];
}

type Sample = Usage & { readonly time: number };

/** How many bytes differ between two samples. */
function difference(a: Sample, b: Sample): number {
  const earlier = new Map(a.rdds.map((use) => [use.record, use]));
  let bytes = Math.abs(a.capacityBytes - b.capacityBytes);
  for (const { record, memoryBytes, diskBytes } of b.rdds) {
    const before = earlier.get(record);
    bytes += Math.abs(memoryBytes - (before?.memoryBytes ?? 0)) + Math.abs(diskBytes - (before?.diskBytes ?? 0));
    earlier.delete(record);
  }
  for (const { memoryBytes, diskBytes } of earlier.values()) bytes += memoryBytes + diskBytes;
  return bytes;
}

/** Drops up to a quarter of the samples, never two in a row: those without which the chart changes least in area. */
function thinned(samples: readonly Sample[]): Sample[] {
  const candidates = samples
    .slice(1, -1)
    .map((sample, i) => ({ index: i + 1, area: difference(samples[i], sample) * (samples[i + 2].time - sample.time) }))
    .sort((a, b) => a.area - b.area)
    .slice(0, samples.length / 4);
  const dropped = new Set<number>();
  for (const { index } of candidates) if (!dropped.has(index - 1) && !dropped.has(index + 1)) dropped.add(index);
  return samples.filter((_, index) => !dropped.has(index));
}

/** Memory and disk use over time. */
export class UsageLog {
  private samples: Sample[] = [];
  /** The first and last of the changes that no sample shows yet. */
  private pending: { readonly since: number; until: number } | null = null;

  constructor(private readonly measure: () => Usage) {}

  /** Call it just before use changes. With `distinct`, the state so far gets a sample of its own. */
  changing(time: number, distinct = false): void {
    if (this.pending && (distinct || time - this.pending.since >= RESOLUTION_MS)) {
      this.samples.push({ time: this.pending.until, ...this.measure() });
      this.pending = null;
      if (this.samples.length >= MAX_SAMPLES) this.samples = thinned(this.samples);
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
