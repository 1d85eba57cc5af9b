// What the driver knows of each shuffle's map output, on either backend.

import type { EventBus } from "../../plan/event-bus.js";
import type { EventOf } from "../../plan/events.js";
import { takeOut } from "../../util/collections.js";

const FOLLOWED = ["stageStarted", "taskEnded", "stageEnded", "released", "backendStopped"] as const;

export class MapOutputRecord {
  /** What it was made from, if that is repeatable and known. */
  fingerprint: string | undefined;
  /** The RDD that reads it. */
  reader = -1;
  /** Whether any of it may have been written, and whether all of it has. */
  isBegun = false;
  isWritten = false;
  bytes = 0;
  taskMs = 0;

  constructor(readonly shuffle: number) {}
}

export class MapOutputs {
  readonly #records = new Map<number, MapOutputRecord>();
  readonly #byFingerprint = new Map<string, MapOutputRecord>();
  readonly #writing: { readonly job: number; readonly stage: number; readonly record: MapOutputRecord }[] = [];

  constructor(bus: EventBus) {
    bus.subscribe((event) => this.#follow(event), FOLLOWED);
  }

  of(shuffle: number): MapOutputRecord {
    const record = this.#records.get(shuffle) ?? new MapOutputRecord(shuffle);
    this.#records.set(shuffle, record);
    return record;
  }

  /** Whole map output that was made from a lineage with this fingerprint. */
  find(fingerprint: string): MapOutputRecord | undefined {
    const record = this.#byFingerprint.get(fingerprint);
    return record?.fingerprint === fingerprint ? record : undefined;
  }

  /** Says that nothing is known of what the map output holds. */
  disown(record: MapOutputRecord): void {
    if (record.fingerprint !== undefined && this.find(record.fingerprint) === record) {
      this.#byFingerprint.delete(record.fingerprint);
    }
    record.fingerprint = undefined;
  }

  disownAll(): void {
    for (const record of this.#records.values()) this.disown(record);
  }

  #follow(event: EventOf<(typeof FOLLOWED)[number]>): void {
    switch (event.type) {
      case "stageStarted": {
        if (event.stage.shuffle === null) return;
        const record = this.of(event.stage.shuffle);
        record.isBegun = true;
        this.#writing.push({ job: event.job, stage: event.stage.id, record });
        return;
      }
      case "taskEnded": {
        const record = this.#writing.find(({ job, stage }) => job === event.job && stage === event.stage)?.record;
        if (!record || record.isWritten || !event.metrics) return;
        record.bytes += event.metrics.shuffleWriteBytes;
        record.taskMs += event.metrics.runMs;
        return;
      }
      case "stageEnded": {
        const record = takeOut(this.#writing, ({ job, stage }) => job === event.job && stage === event.stage)?.record;
        if (!record || event.outcome !== "succeeded") return;
        record.isWritten = true;
        if (record.fingerprint !== undefined) this.#byFingerprint.set(record.fingerprint, record);
        return;
      }
      case "released":
        for (const shuffle of event.shuffles) this.#forget(shuffle);
        return;
      case "backendStopped":
        for (const shuffle of [...this.#records.keys()]) this.#forget(shuffle);
    }
  }

  #forget(shuffle: number): void {
    const record = this.#records.get(shuffle);
    if (record) this.disown(record);
    this.#records.delete(shuffle);
  }
}
