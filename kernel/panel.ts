// The kernel's end of the side panel's comm.

import { callSite, type Driver } from "../engine/host.js";
import type { Runs } from "./cells/runs.js";
import type { CellSources } from "./cells/sources.js";
import { type PanelJob, panelState } from "./charts/panel-state.js";
import type { Comm } from "./protocol/language.js";
import { throttle } from "./throttle.js";

export { PANEL_TARGET } from "./panel-messages.js";

const REFRESH_MS = 250;

export interface PanelSubject {
  readonly driver: Driver;
  readonly runs: Runs;
  readonly cells: CellSources;
}

/** Sends the panel its state now and on each change, and obeys its buttons, until the comm closes. */
export function servePanel(subject: PanelSubject, comm: Comm): void {
  const { driver, runs, cells } = subject;
  const { store } = driver;
  let advice = store.advice();
  let stale = store.snapshot().rdds.flatMap(({ id, stale }) => (stale ? { rdd: id, ...stale } : []));
  let sent = "";
  const send = (): void => {
    const jobs = jobsUnderWay(subject);
    // Advice walks the history, which would slow a loop of short jobs.
    if (store.runningJobs().length === 0) advice = store.advice();
    const state = panelState({ storage: store.storage(), jobs, advice, stale, cells });
    const json = JSON.stringify(state);
    if (json !== sent) comm.send({ ...state });
    sent = json;
    // A running job's clock moves on without an event.
    if (jobs.length > 0) refresh.request(REFRESH_MS);
  };
  const refresh = throttle(send);
  const unsubscribe = driver.subscribe((event) => {
    if (event.type === "rddsStale") stale = [...event.rdds];
    refresh.request(REFRESH_MS);
  });

  comm.onMessage(({ type, job, rdd }) => {
    if (type === "cancel" && typeof job === "number") runs.stopRunOf(job);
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

/** A run that is between two jobs shows its last, so that its Cancel button stays where it is. */
function jobsUnderWay({ driver, runs }: PanelSubject): PanelJob[] {
  return runs.underWay(Date.now()).flatMap((run) => {
    const ids = run.running.size > 0 ? [...run.running] : [run.lastJob];
    return ids.flatMap((id) => driver.store.progress(id) ?? []).map((job, row) => ({ job, run, row }));
  });
}
