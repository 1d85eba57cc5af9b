import { groups, last, sum } from "../../util/collections.js";
import { originKey, type RddCosts, type Repeats } from "./rdd-costs.js";

/** The RDDs that one call in the code made, and their work that was done again. */
export interface RepeatedWork {
  /** The newest of them. */
  readonly rdd: RddCosts;
  readonly rdds: readonly RddCosts[];
  readonly repeats: readonly Repeats[];
  readonly wallMs: number;
  readonly taskMs: number;
  readonly cells: readonly (number | null)[];
}

/**
 * The RDDs that one call in the code made, and that one call persisted. Those that a helper function made for
 * different variables are not a loop, and stay apart.
 */
export function byCall(rdds: readonly RddCosts[]): RddCosts[][] {
  const calls = groups(rdds, ({ origin, usersCache }) => (usersCache ? originKey(origin, usersCache.site) : origin));
  return calls.flatMap((group) => (group.every(({ variable }) => variable) ? group.map((one) => [one]) : [group]));
}

/** The repeated work that `accept` picks, for each call in the code that has some. */
export function repeatedWork(all: readonly RddCosts[], accept: (repeats: Repeats) => boolean): RepeatedWork[] {
  const picked = (rdd: RddCosts): Repeats[] => [...(rdd.repeats?.values() ?? [])].filter(accept);
  const affected = all.filter((rdd) => picked(rdd).length > 0);
  return byCall(affected).map((rdds) => {
    const repeats = rdds.flatMap(picked);
    const cells = repeats.flatMap(({ actions }) => actions.map(({ cell }) => cell));
    const times = { wallMs: sum(repeats, ({ wallMs }) => wallMs), taskMs: sum(repeats, ({ taskMs }) => taskMs) };
    return { rdd: last(rdds), rdds, repeats, cells, ...times };
  });
}
