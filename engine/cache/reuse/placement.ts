// Picks where to cache work that a job is about to do again.

import { maxBy, sum } from "../../util/collections.js";
import type { MemoryRates } from "../costs/model.js";

/** Less task time than this is not worth a cache. */
export const LEAST_GAIN_MS = 50;
/** An RDD with a name will be used in other ways too, so it is preferred if it gains this share of what the best does. */
const NEARLY_AS_GOOD = 0.7;

/** An RDD that has been computed before, itself or as an equal lineage. */
export interface RepeatedStep {
  /** Task time in its own operator, and in reading the caches that it starts from. */
  readonly ms: number;
  readonly bytes: number;
  /** How often it has been computed. It is expected to be needed as often again. */
  readonly passes: number;
  readonly isNamed: boolean;
  readonly canBeCached: boolean;
  /** Whether its reader would write a copy of its own, which a cache spares it. */
  readonly sparesCopy: boolean;
  /** Whether new work, or the action, reads it. */
  readonly isLast: boolean;
  /** The steps of the same stage that it reads. */
  readonly inputs: readonly RepeatedStep[];
}

/** The steps to cache, within `roomBytes`. `steps` has inputs before the steps that read them. */
export function placeCaches<Step extends RepeatedStep>(
  steps: readonly Step[],
  rates: MemoryRates,
  roomBytes: number,
): Step[] {
  const chosen = new Set<Step>();
  for (let room = roomBytes; ; ) {
    const costs = costsGiven(steps, chosen, rates.read);
    const options = stillComputed(steps, chosen)
      .filter(({ canBeCached, bytes }) => canBeCached && bytes <= room)
      .map((step) => {
        const savedEachTime = (costs.get(step) ?? 0) - step.bytes * rates.read;
        const writeMs = step.sparesCopy ? 0 : step.bytes * rates.written;
        return { step, gainMs: step.passes * savedEachTime - writeMs };
      })
      .filter(({ gainMs }) => gainMs >= LEAST_GAIN_MS);
    if (options.length === 0) return [...chosen];
    const best = maxBy(options, ({ gainMs }) => gainMs);
    const { step } = options.find(({ step, gainMs }) => step.isNamed && gainMs >= NEARLY_AS_GOOD * best.gainMs) ?? best;
    chosen.add(step);
    room -= step.bytes;
  }
}

/** The task time of each step with its inputs, if `cached` were read. */
function costsGiven(
  steps: readonly RepeatedStep[],
  cached: ReadonlySet<RepeatedStep>,
  readRate: number,
): Map<RepeatedStep, number> {
  const costs = new Map<RepeatedStep, number>();
  const costOfInput = (input: RepeatedStep): number =>
    cached.has(input) ? input.bytes * readRate : (costs.get(input) ?? 0);
  for (const step of steps) costs.set(step, step.ms + sum(step.inputs, costOfInput));
  return costs;
}

/** The steps that the same job would compute once more, if `cached` were read. */
function stillComputed<Step extends RepeatedStep>(steps: readonly Step[], cached: ReadonlySet<RepeatedStep>): Step[] {
  const computed = new Set<RepeatedStep>(steps.filter((step) => step.isLast && !cached.has(step)));
  for (const { inputs } of computed) for (const input of inputs) if (!cached.has(input)) computed.add(input);
  return steps.filter((step) => computed.has(step));
}
