// Notices a task that changes a captured Set, counter or seeded generator, which other tasks will never see.
// A Map, an array or an object that gains keys is left alone, since a memo or a scratch buffer looks just the same.

import { types } from "node:util";
import { AccumulatorV2 } from "../../closure/accumulator.js";
import type { ChangedCapture } from "../../plan/events.js";
import type { Named } from "../../values/value-path.js";

/** A counter or a generator is small. An object with more members is a table. */
const MOST_MEMBERS = 16;

interface Watched extends ChangedCapture {
  readonly rdd: number;
  readonly hasChanged: () => boolean;
}

export class CaptureWatch {
  readonly #watched: Watched[] = [];

  /** Call it before the function of `rdd` first runs, with the variables that it captured. */
  watch(rdd: number, variables: readonly Named[]): void {
    for (const [variable, value] of variables) {
      for (const part of [value, ...membersOf(value).map(([, member]) => member)]) this.#add(rdd, variable, part);
    }
  }

  /** The first value that the function of `rdd` has changed. */
  changeBy(rdd: number): ChangedCapture | undefined {
    const found = this.#watched.find((watched) => watched.rdd === rdd && watched.hasChanged());
    return found && { variable: found.variable, kind: found.kind };
  }

  #add(rdd: number, variable: string, value: unknown): void {
    if (types.isSet(value)) {
      const { size } = value;
      this.#watched.push({ rdd, variable, kind: "set", hasChanged: () => value.size !== size });
      return;
    }
    const numbers = membersOf(value).filter(([, member]) => typeof member === "number" || typeof member === "bigint");
    if (numbers.length === 0) return;
    const hasChanged = (): boolean => numbers.some(([key, was]) => !Object.is(Reflect.get(value as object, key), was));
    this.#watched.push({ rdd, variable, kind: "counter", hasChanged });
  }
}

/** The data members of a small object, or the words of a generator's state. No getter is run. */
function membersOf(value: unknown): [key: string, member: unknown][] {
  if (types.isUint32Array(value) || types.isBigUint64Array(value)) {
    return value.length <= MOST_MEMBERS ? Object.entries(value) : [];
  }
  if (typeof value !== "object" || value === null || Array.isArray(value) || ArrayBuffer.isView(value)) return [];
  // A task adds to an accumulator's numbers by design.
  if (types.isProxy(value) || value instanceof AccumulatorV2) return [];
  const keys = Object.keys(value);
  if (keys.length > MOST_MEMBERS) return [];
  return keys.map((key) => [key, Object.getOwnPropertyDescriptor(value, key)?.value]);
}
