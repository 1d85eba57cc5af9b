import { CacheCatalog } from "#engine/cache/catalog.js";
import { CostLedger } from "#engine/cache/costs/ledger.js";
import type { CallSite } from "#engine/closure/closure.js";
import { EventBus } from "#engine/plan/event-bus.js";
import { StorageLevel } from "#engine/plan/storage-level.js";
import { StatusStore } from "#engine/status/store.js";

/** The parts of a driver that follow events, wired as it wires them, for tests that make the events up. */
export class Observers {
  readonly bus = new EventBus();
  readonly catalog = new CacheCatalog(this.bus);
  readonly store = new StatusStore(this.bus, new CostLedger(this.bus, this.catalog));

  persistAt(id: number, levelName: string, site: CallSite) {
    const level = StorageLevel.fromString(levelName);
    this.catalog.persist({ id, kind: "rdd", level, site, dropBlocks: async () => {} });
  }
}
