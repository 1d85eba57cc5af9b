import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Place } from "../../kernel/panel-messages.js";

/** Scrolls to a place's cell and puts the cursor on its line. Resolves to false if the cell is gone. */
export async function reveal({ content: notebook }: NotebookPanel, place: Place): Promise<boolean> {
  const index = notebook.widgets.findIndex(({ model }) =>
    // Only a client that sends no cell ids leaves the count to go by, and an old output may carry the same one.
    place.cellId === null
      ? "executionCount" in model && model.executionCount === place.cell
      : model.id === place.cellId,
  );
  if (index < 0) return false;
  notebook.deselectAll();
  notebook.activeCellIndex = index;
  await notebook.scrollToItem(index, "smart");
  const cell = notebook.widgets[index];
  await cell.ready;
  cell.editor?.setCursorPosition({ line: Math.min(place.line, cell.editor.lineCount) - 1, column: 0 });
  cell.editor?.focus();
  return true;
}
