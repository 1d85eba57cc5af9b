import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { INotebookTracker, type NotebookPanel } from "@jupyterlab/notebook";
import { LabIcon } from "@jupyterlab/ui-components";
import { isHost } from "./hosts.js";
import { KindlingPanel } from "./panel.js";
import { endProgress, watchProgress } from "./progress.js";
import { highlightSqlCells } from "./sql-cells.js";

const SHOW_PANEL = "kindling:show-panel";

const flame = new LabIcon({
  name: "kindling:flame",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path class="jp-icon3" fill="#616161" fill-rule="evenodd" d="M12 1.5c1 4.5 7.5 7.5 7.5 13.5a7.5 7.5 0 0 1-15 0c0-2.5 1.2-4.5 2.8-6 .3 1.3 .9 2.1 1.7 2.5 0-4 .8-7.3 3-10zm0 12c-1.2 1.5-2.8 2.5-2.8 4.2a2.8 2.8 0 0 0 5.6 0c0-1.7-1.6-2.7-2.8-4.2z"/></svg>`,
});

function activate(app: JupyterFrontEnd, restorer: ILayoutRestorer | null, palette: ICommandPalette | null): void {
  const panel = new KindlingPanel(app.shell);
  panel.title.icon = flame;
  panel.title.caption = "Kindling: cache and jobs";
  app.shell.add(panel, "right", { rank: 50 });
  restorer?.add(panel, panel.id);
  app.commands.addCommand(SHOW_PANEL, {
    label: "Show Kindling Cache and Jobs",
    execute: () => app.shell.activateById(panel.id),
  });
  palette?.addItem({ command: SHOW_PANEL, category: "Kindling" });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: "kindling-panel:plugin",
  description: "Shows the cache, executors, jobs and advice of the active Kindling notebook or console.",
  autoStart: true,
  optional: [ILayoutRestorer, ICommandPalette],
  activate,
};

const sqlPlugin: JupyterFrontEndPlugin<void> = {
  id: "kindling-panel:sql",
  description: "Highlights %%sql cells as SQL.",
  autoStart: true,
  requires: [INotebookTracker],
  activate: (_app, notebooks: INotebookTracker) => {
    notebooks.forEach(highlightSqlCells);
    notebooks.widgetAdded.connect((_tracker, notebook) => highlightSqlCells(notebook));
  },
};

const progressPlugin: JupyterFrontEndPlugin<void> = {
  id: "kindling-panel:progress",
  description: "Ends the progress bars that no kernel will move again.",
  autoStart: true,
  requires: [INotebookTracker],
  activate: ({ shell }, notebooks: INotebookTracker) => {
    const watch = (notebook: NotebookPanel): void => {
      watchProgress(notebook);
      // A second view of a notebook shares the bars of the first, which may be moving.
      if (notebook.context.isReady) return;
      void notebook.context.ready.then(() => endProgress(notebook, "was still running when the notebook was saved"));
    };
    notebooks.forEach(watch);
    notebooks.widgetAdded.connect((_tracker, notebook) => watch(notebook));
    shell.currentChanged?.connect((_shell, { newValue }) => isHost(newValue) && watchProgress(newValue));
  },
};

export default [plugin, sqlPlugin, progressPlugin];
