import { expect, test } from "vitest";
import { CellSources } from "#kernel/cells/sources.js";
import { panelState } from "#kernel/charts/panel-state.js";
import { MB, Script } from "../../status/script.js";

test.each([
  [{}, "1 hit saved at most 95 ms of task time"],
  [null, "1 hit"],
])("with task metrics %j, the panel says %j", (metrics, use) => {
  const script = new Script();
  const rdd = script.rdd();
  script.persist(rdd);
  script.block(rdd, MB);
  script.job([rdd], [{ work: { [rdd]: 100 }, metrics }]);
  script.job([rdd], [{ reads: { [rdd]: 5 }, metrics }]);
  const state = panelState({
    storage: script.store.storage(),
    jobs: [],
    advice: [],
    stale: [],
    cells: new CellSources(),
  });
  expect(state.caches).toMatchObject([{ use }]);
});
