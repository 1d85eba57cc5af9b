import { writeFileSync } from "node:fs";

/** Code, or a cell's nbformat fields. */
export type CellSpec = string | { source: string; cell_type?: string; metadata?: object; attachments?: object };

/** Writes a notebook for the Kindling kernel, and gives its path. */
export function writeNotebook(path: string, specs: readonly CellSpec[]) {
  const cells = specs.map((spec, index) => {
    const cell = {
      id: `c${index}`,
      cell_type: "code",
      metadata: {},
      ...(typeof spec === "string" ? { source: spec } : spec),
    };
    return cell.cell_type === "code" ? { ...cell, execution_count: null, outputs: [] } : cell;
  });
  const metadata = { kernelspec: { name: "kindling", display_name: "Kindling", language: "typescript" } };
  writeFileSync(path, JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }));
  return path;
}
