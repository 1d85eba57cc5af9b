import type { EventBus } from "../plan/event-bus.js";
import { StaleResults } from "../status/stale/stale-results.js";
import type { Driver } from "./driver.js";
import { reviewVersions } from "./versions.js";

/** Has the driver's cells told of results that are out of date. */
export function watchStaleResults(driver: Driver, bus: EventBus): StaleResults {
  return new StaleResults(bus, {
    *holdings() {
      for (const [name, value] of driver.variables()) {
        const lineage = driver.names.lineageOf(value);
        if (lineage) yield { name, isView: false, lineage };
      }
      for (const [name, lineage] of driver.views()) yield { name, isView: true, lineage };
    },
    lineage: (id) => driver.cleaner.lineage(id),
    label: (id) => driver.store.label(id),
    reviewFiles: (lineage) => void reviewVersions(driver, lineage),
    notice: (text) => driver.notice(text),
    mark: (rdds) => driver.post({ type: "rddsStale", rdds }),
  });
}
