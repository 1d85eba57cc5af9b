import { expect, test, vi } from "vitest";
import { ClosureLedger } from "#engine/backends/embedded/cluster/closure-ledger.js";

function jobOf(ids, { bytes = 10, broadcasts = [] } = {}) {
  const closures = new Map(ids.map((id) => [id, { id, bytes: new Uint8Array(bytes) }]));
  return { closures, broadcasts: new Set(broadcasts) };
}

function supply(ledger, job, others = []) {
  const send = vi.fn();
  ledger.supply(job, (id) => [job, ...others].some((run) => run.closures.has(id)), send);
  const [{ closures, forget }] = send.mock.lastCall;
  return { sent: closures.map(({ id }) => id), forget };
}

test("a closure is sent once, and a released broadcast again", () => {
  const ledger = new ClosureLedger();
  expect(supply(ledger, jobOf([1, 2], { broadcasts: [2] })).sent).toEqual([1, 2]);
  const job = jobOf([1, 2, 3], { broadcasts: [2] });
  expect(supply(ledger, job).sent).toEqual([3]);
  expect(ledger.release([2, 9])).toEqual([2]);
  expect(supply(ledger, job).sent).toEqual([2]);
});

test("a closure that could not be sent is sent with the next task", () => {
  const ledger = new ClosureLedger();
  const job = jobOf([1]);
  const fail = () => {
    throw new RangeError("too large");
  };
  expect(() => ledger.supply(job, () => true, fail)).toThrow("too large");
  expect(supply(ledger, job).sent).toEqual([1]);
});

test("old closures are dropped, but not broadcasts or those of a running job", () => {
  const ledger = new ClosureLedger();
  const running = jobOf([0]);
  supply(ledger, running);
  supply(ledger, jobOf([1], { broadcasts: [1] }), [running]);
  const forgotten = [];
  for (let id = 2; id < 1000; id++) forgotten.push(...supply(ledger, jobOf([id]), [running]).forget);
  expect(forgotten).toEqual(Array.from({ length: 998 - 65 }, (_, i) => i + 2));
});

test("a large closure is dropped as soon as no job uses it", () => {
  const ledger = new ClosureLedger();
  supply(ledger, jobOf([1], { bytes: 20_000_000 }));
  expect(supply(ledger, jobOf([2])).forget).toEqual([1]);
});
