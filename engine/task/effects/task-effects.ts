// Notes what a task does that makes its work unrepeatable, and charges it to the RDD that the task was working for.

import { innermostUserSite } from "../../closure/call-site.js";
import { nodeOf } from "../../plan/plan.js";
import type { Meter } from "../metrics/meter.js";
import type { RunningTask } from "../task-context.js";
import { type Effect, encodeEffects } from "./report.js";

export class TaskEffects {
  /** The first effect of each meter's work. */
  readonly #effects = new Map<Meter, Effect>();

  constructor(private readonly running: RunningTask) {}

  /** Whether one more effect of the running work would be news. */
  get isCurious(): boolean {
    const meter = this.running.currentMeter;
    return meter !== undefined && !this.#effects.has(meter);
  }

  note(reason: string): void {
    const meter = this.running.currentMeter;
    if (meter && this.isCurious)
      this.#effects.set(meter, { reason, site: innermostUserSite(), ...this.#workOf(meter) });
  }

  /** All effects so far, for the driver. */
  report(): Uint8Array[] {
    return this.#effects.size > 0 ? [encodeEffects([...this.#effects.values()])] : [];
  }

  #workOf({ work, rdd }: Meter): Omit<Effect, "reason" | "site"> {
    const { plan, output, rdd: last } = this.running.task;
    if (work === "mapSide" && output.kind === "shuffle") {
      return { seed: nodeOf(plan, last).seed, isMapSide: true, closures: output.shuffle.closures };
    }
    if (work === "action") return { seed: null, isMapSide: false, closures: [] };
    const { seed, closures } = nodeOf(plan, rdd);
    return { seed, isMapSide: false, closures };
  }
}
