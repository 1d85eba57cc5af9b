// Notebooks that are written by hand or by other tools often break nbformat's schema in small ways. They run all the
// same, and are saved as the schema asks.

import { randomUUID } from "node:crypto";
import { asForms } from "../protocol/cell-output.js";
import type { Content } from "../protocol/messages.js";
import type { Cell, Notebook } from "./notebook.js";

const FIRST_MINOR_WITH_IDS = 5;
const CELL_ID = /^[\w-]{1,64}$/;

const isText = (value: unknown): boolean => typeof value === "string";
const isRecord = (value: unknown): value is Content =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The metadata that the schema knows. Any other key may hold anything. */
type Checks = Readonly<Record<string, (value: unknown) => boolean>>;

const NOTEBOOK_METADATA: Checks = {
  title: isText,
  authors: Array.isArray,
  orig_nbformat: (value) => Number.isInteger(value) && Number(value) >= 1,
};

const CELL_METADATA: Checks = {
  name: (value) => typeof value === "string" && /^.+$/.test(value),
  format: isText,
  jupyter: isRecord,
  execution: (value) => isRecord(value) && Object.values(value).every(isText),
  collapsed: (value) => typeof value === "boolean",
  scrolled: (value) => typeof value === "boolean" || value === "auto",
};

/** A valid notebook with the same cells, and no outputs. */
export function mend({ cells, metadata, nbformat_minor }: Notebook): Notebook {
  const given = Number.isInteger(nbformat_minor) ? Math.max(0, nbformat_minor) : 0;
  const hasIds = given >= FIRST_MINOR_WITH_IDS || cells.some(({ id }) => id !== undefined);
  const taken = new Set<string>();
  const idFor = ({ id }: Cell): string => {
    const unique = typeof id === "string" && CELL_ID.test(id) && !taken.has(id) ? id : randomUUID();
    taken.add(unique);
    return unique;
  };
  return {
    cells: cells.map((cell) => mendCell(cell, hasIds ? idFor(cell) : undefined)),
    metadata: passing(metadata, NOTEBOOK_METADATA),
    nbformat: 4,
    nbformat_minor: hasIds ? Math.max(given, FIRST_MINOR_WITH_IDS) : given,
  };
}

/** The keys are in the order in which Jupyter saves them. */
function mendCell({ cell_type, source, attachments, metadata: given }: Cell, id: string | undefined): Cell {
  const metadata = passing(given, CELL_METADATA);
  if ("tags" in metadata) metadata.tags = tagsOf(metadata.tags);
  if (cell_type === "code") return { cell_type, execution_count: null, id, metadata, outputs: [], source };
  return {
    attachments: isRecord(attachments) ? mendAttachments(attachments) : undefined,
    cell_type: cell_type === "markdown" ? cell_type : "raw",
    id,
    metadata,
    source,
  };
}

function mendAttachments(attachments: Content): Cell["attachments"] {
  const mended = Object.entries(attachments).flatMap(([name, bundle]) =>
    isRecord(bundle) ? [[name, asForms(bundle)]] : [],
  );
  return Object.fromEntries(mended);
}

/** Tags are unique, and hold no comma. */
function tagsOf(tags: unknown): string[] {
  const words = [tags ?? []].flat().flatMap((tag) => String(tag).split(/\s*,\s*/));
  return [...new Set(words.filter(Boolean))];
}

function passing(metadata: unknown, checks: Checks): Content {
  const entries = Object.entries(isRecord(metadata) ? metadata : {});
  return Object.fromEntries(entries.filter(([key, value]) => !Object.hasOwn(checks, key) || checks[key](value)));
}
