import { driverOf } from "#engine/host.js";

export const MB = 1024 * 1024;

/** Work of a known least duration, which takes no CPU from other tests. */
export const pause = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Runs `work` as a cell of its own, and gives the advice of one rule that arose in it. */
export function cellsOf(sc) {
  const driver = driverOf(sc);
  let cell = 0;
  return async (rule: string, work: () => Promise<unknown>) => {
    driver.startCell(++cell);
    await work().finally(() => driver.endCell(cell));
    return sc.status().advice.filter((advice) => advice.rule === rule && advice.cells.includes(cell));
  };
}
