// Only the kernel can end a cell's progress bars. When it is gone, they would stand still for ever.

import type { ICodeCellModel } from "@jupyterlab/cells";
import { RUNNING_JOBS } from "../../kernel/panel-messages.js";
import { cellsOf, type Host } from "./hosts.js";
import { DOWN, watchRestarts } from "./restarts.js";

const watched = new WeakSet<Host>();

/** Ends the bars of a notebook or console whenever its kernel goes. */
export function watchProgress(host: Host): void {
  if (watched.has(host)) return;
  watched.add(host);
  const { sessionContext } = host;
  const end = (): void => endProgress(host, "ended with the kernel");
  const watchKernel = (): void => {
    const kernel = sessionContext.session?.kernel;
    if (kernel) watchRestarts(kernel, end);
  };
  sessionContext.statusChanged.connect((_context, status) => DOWN.includes(status) && end(), host);
  sessionContext.kernelChanged.connect((_context, { oldValue }) => {
    if (oldValue) end();
    watchKernel();
  }, host);
  watchKernel();
}

/** Puts a line in the place of each set of bars that was still moving. */
export function endProgress(host: Host, reason: string): void {
  for (const { model } of cellsOf(host)) {
    if (model.type !== "code") continue;
    const { outputs } = model as ICodeCellModel;
    for (let index = 0; index < outputs.length; index++) {
      const jobs = outputs.get(index).metadata[RUNNING_JOBS];
      if (!Array.isArray(jobs)) continue;
      const data = { "text/plain": `✗ ${jobs.join(", ")} · ${reason}` };
      outputs.set(index, { output_type: "display_data", data, metadata: {} });
    }
  }
}
