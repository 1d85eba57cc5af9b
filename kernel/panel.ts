// The kernel's end of the side panel's comm.

import { callSite, type Driver } from "../engine/host.js";
import { panelState } from "./charts/panel-state.js";
import type { Comm } from "./protocol/language.js";
import { throttle } from "./throttle.js";

export { PANEL_TARGET } from "./panel-messages.js";

const REFRESH_MS = 250;

const cellIds = new WeakMap<Driver, Map<number, string>>();

/** Notes which notebook cell an execution count belongs to. Counts change with each run, and repeat after a restart. */
export function rememberCell(driver: Driver, count: number, cellId: string | null): void {
  if (cellId !== null) cellIds.set(driver, (cellIds.get(driver) ?? new Map()).set(count, cellId));
}

/** Sends the panel its state now and on each change, and obeys its buttons, until the comm closes. */
export function servePanel(driver: Driver, comm: Comm): void {
  const { store } = driver;
  let advice = store.advice();
  let sent = "";
  const send = (): void => {
    const jobs = store.runningJobs();
    // Advice walks the history, which would slow a loop of short jobs.
    if (jobs.length === 0) advice = store.advice();
    const state = panelState({ storage: store.storage(), jobs, advice, cellIds: cellIds.get(driver) ?? new Map() });
    const json = JSON.stringify(state);
    if (json !== sent) comm.send({ ...state });
    sent = json;
    // A running job's clock moves on without an event.
    if (jobs.length > 0) refresh.request(REFRESH_MS);
  };
  const refresh = throttle(send);
  const unsubscribe = driver.subscribe(() => refresh.request(REFRESH_MS));

  comm.onMessage(({ type, job, rdd }) => {
    if (type === "cancel" && typeof job === "number") driver.cancelJob(job);
    if (type === "unpersist" && typeof rdd === "number") {
      const report = (error: Error): void =>
        driver.post({ type: "notice", text: `Could not unpersist ${store.label(rdd)}: ${error.message}` });
      driver.catalog.unpersist(rdd, callSite()).catch(report);
    }
  });
  comm.onClose(() => {
    unsubscribe();
    refresh.cancel();
  });
  send();
}
