import type { Place } from "../../kernel/panel-messages.js";
import { type Cell, cellsOf, type Host } from "./hosts.js";

export interface HostedCell {
  readonly host: Host;
  readonly cell: Cell;
}

/** The cell that a place is in. Undefined if it is gone. */
export function findCell(hosts: readonly Host[], place: Place): HostedCell | undefined {
  const hasId = ({ model }: Cell): boolean => model.id === place.cellId;
  const hasCount = ({ model }: Cell): boolean => "executionCount" in model && model.executionCount === place.cell;
  const hasLine = ({ model }: Cell): boolean => {
    const line: string | undefined = model.sharedModel.source.split("\n")[place.line - 1];
    return model.type === "code" && !!place.code && line?.startsWith(place.code) === true;
  };
  // Before nbformat 4.5 a notebook saves no ids. A count alone may be that of an old output, from another kernel.
  const tests = [hasId, (cell: Cell) => hasCount(cell) && hasLine(cell), hasLine];
  const cells = hosts.flatMap((host) => cellsOf(host).map((cell) => ({ host, cell })));
  return tests.map((test) => cells.find(({ cell }) => test(cell))).find(Boolean);
}

/** Scrolls to a cell, and in a notebook puts the cursor on a line of it. */
export async function reveal({ host, cell }: HostedCell, line: number): Promise<void> {
  const notebook = host.console ? undefined : host.content;
  if (!notebook) return cell.node.scrollIntoView({ block: "nearest" });
  notebook.deselectAll();
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  await notebook.scrollToItem(notebook.activeCellIndex, "smart");
  await cell.ready;
  cell.editor?.setCursorPosition({ line: Math.min(line, cell.editor.lineCount) - 1, column: 0 });
  cell.editor?.focus();
}
