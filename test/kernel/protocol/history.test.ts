import { expect, it } from "vitest";
import { InputHistory } from "#kernel/protocol/history.js";

function historyOf(cells: string[]) {
  const history = new InputHistory();
  for (const [index, code] of cells.entries()) history.add({ count: index + 1, code, result: null });
  return (request: Parameters<InputHistory["query"]>[0]) => history.query(request).map(([, count]) => count);
}

it("gives a tail or a range", () => {
  const query = historyOf(["a", "b", "c", "d"]);
  expect(query({ hist_access_type: "tail", n: 2 })).toEqual([3, 4]);
  expect(query({ hist_access_type: "tail", n: 0 })).toEqual([]);
  expect(query({ hist_access_type: "range", session: 0, start: 2, stop: 4 })).toEqual([2, 3]);
  expect(query({ hist_access_type: "range", session: -1 })).toEqual([]);
});

it("searches with a glob, in which only * and ? are special", () => {
  const query = historyOf(["f(1)", "f(2)\ng()", "f1", "f(1)"]);
  expect(query({ hist_access_type: "search", pattern: "f(?)*" })).toEqual([1, 2, 4]);
  expect(query({ hist_access_type: "search", pattern: "f(?)*", unique: true })).toEqual([2, 4]);
});

it("forgets all but the last 1,000 cells", () => {
  const counts = historyOf(Array(1500).fill("a"))({ hist_access_type: "tail" });
  expect([counts[0], counts.length]).toEqual([501, 1000]);
});
