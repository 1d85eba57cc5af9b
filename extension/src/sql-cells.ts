// Highlights the cells that start with %%sql as SQL. An editor's language follows its cell's MIME type.

import type { Notebook, NotebookPanel } from "@jupyterlab/notebook";

const SQL = "text/x-sql";
/** Other cell magics, such as %%explain, may come first. */
const STARTS_WITH_SQL_MAGIC = /^\s*(%%.*\n\s*)*%%sql\b/;

type CellModel = Notebook["widgets"][number]["model"];

export function highlightSqlCells({ content: notebook, context }: NotebookPanel): void {
  const watched = new WeakSet<CellModel>();

  const update = (cell: CellModel): void => {
    // Another kernel's %%sql is for its own extensions to handle.
    const isSql = notebook.codeMimetype.includes("typescript") && STARTS_WITH_SQL_MAGIC.test(cell.sharedModel.source);
    if (isSql) cell.mimeType = SQL;
    else if (cell.mimeType === SQL) cell.mimeType = notebook.codeMimetype;
  };

  const watchNewCells = (): void => {
    for (const cell of context.model.cells) {
      if (cell.type !== "code" || watched.has(cell)) continue;
      watched.add(cell);
      cell.contentChanged.connect(update, notebook);
      // The notebook sets the type of every cell again when its kernel starts. The editor must hear of that first.
      cell.mimeTypeChanged.connect(() => queueMicrotask(() => update(cell)), notebook);
      update(cell);
    }
  };

  context.model.cells.changed.connect(watchNewCells, notebook);
  watchNewCells();
}
