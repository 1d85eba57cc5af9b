// A fused loop has no boundaries to time. So the loop notes which RDD it is working for, which costs one store,
// and a thread samples that note. Garbage collection is charged to the code that set it off.

import { Worker } from "node:worker_threads";

export const MOST_SLOTS = 1 << 14;
const INTERVAL_MS = 3;
/** The thread sleeps after this many samples with no task, so a run of short tasks never has to wake it. */
const IDLE_SAMPLES = 300;

const shared = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length));

/** `current[0]` is the slot of the meter being charged, or -1 between tasks. */
export const current = shared(1).fill(-1);
const awake = shared(1);
const ticks = shared(MOST_SLOTS);

const SAMPLER = `
  const { current, awake, ticks } = process.getBuiltinModule("node:worker_threads").workerData;
  for (let idle = 0; ; ) {
    Atomics.wait(awake, 0, 1, ${INTERVAL_MS});
    const slot = Atomics.load(current, 0);
    if (slot >= 0) {
      idle = 0;
      Atomics.add(ticks, Math.min(slot, ticks.length - 1), 1);
    } else if (++idle > ${IDLE_SAMPLES}) {
      idle = 0;
      Atomics.store(awake, 0, 0);
      if (Atomics.load(current, 0) < 0) Atomics.wait(awake, 0, 0);
      Atomics.store(awake, 0, 1);
    }
  }`;

let sampler: Worker | undefined;

export function startSampling(): void {
  if (!sampler) {
    const resourceLimits = { maxYoungGenerationSizeMb: 2 };
    sampler = new Worker(SAMPLER, { eval: true, execArgv: [], resourceLimits, workerData: { current, awake, ticks } });
    sampler.unref();
  }
  Atomics.store(current, 0, 0);
  if (Atomics.exchange(awake, 0, 1) === 0) Atomics.notify(awake, 0);
}

/** Gives each slot's share of the time. A task too short for one sample is shared out evenly. */
export function stopSampling(slots: number): number[] {
  Atomics.store(current, 0, -1);
  const counts = Array.from({ length: slots }, (_, slot) => (slot < MOST_SLOTS ? Atomics.exchange(ticks, slot, 0) : 0));
  const total = counts.reduce((sum, count) => sum + count, 0);
  return counts.map((count) => (total === 0 ? 1 / slots : count / total));
}
