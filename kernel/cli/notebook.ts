import { readFileSync } from "node:fs";
import type { MimeBundle } from "../protocol/language.js";
import type { Content } from "../protocol/messages.js";
import { mend } from "./mend.js";
import type { Output } from "./outputs.js";

/** nbformat stores text whole or as lines. */
type Text = string | string[];

export interface Cell {
  id?: string;
  readonly cell_type: string;
  readonly source: Text;
  readonly metadata: { readonly tags?: readonly string[] };
  readonly attachments?: Record<string, MimeBundle>;
  outputs?: Output[];
  execution_count?: number | null;
}

export interface Notebook {
  readonly cells: Cell[];
  readonly metadata: Content & { kernelspec?: { language?: string } };
  readonly nbformat: number;
  readonly nbformat_minor: number;
}

/** Reads a notebook, without the outputs of its last run. */
export function readNotebook(path: string): Notebook {
  const json = new TextDecoder().decode(readFileSync(path));
  let notebook: Notebook;
  try {
    notebook = JSON.parse(json);
  } catch (error) {
    throw new Error(`${path} is not a notebook: ${(error as Error).message}`);
  }
  if (notebook?.nbformat !== 4 || !Array.isArray(notebook.cells) || !notebook.cells.every(isCell)) {
    throw new Error(`${path} is not a notebook in nbformat 4.`);
  }
  return mend(notebook);
}

/** The notebook as Jupyter lays it out, with text in lines so that it diffs well. */
export function formatNotebook(notebook: Notebook): string {
  const cells = notebook.cells.map((cell) => ({ ...cell, outputs: cell.outputs?.map(withLines) }));
  return `${JSON.stringify({ ...notebook, cells }, null, 1)}\n`;
}

export function textOf(text: unknown): string {
  return Array.isArray(text) ? text.join("") : String(text);
}

function isCell(cell: Cell | null): boolean {
  return typeof cell?.cell_type === "string" && [cell.source].flat().every((line) => typeof line === "string");
}

function withLines(output: Output): object {
  if (output.output_type === "error") return output;
  if (output.output_type === "stream") return { ...output, text: linesOf(output.text) };
  const entries = Object.entries(output.data).map(([mime, value]) => [
    mime,
    mime.startsWith("text/") ? linesOf(textOf(value)) : value,
  ]);
  return { ...output, data: Object.fromEntries(entries) };
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}
