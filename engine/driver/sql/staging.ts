// Rows on their way between the SQL engine and executors. Like a shuffle's map output, they are written once, and
// are read again until a source file changes or nothing can reach them.

import { randomUUID } from "node:crypto";
import type { ChunkRange } from "../../backends/rows/chunk-file.js";
import type { SqlBackend } from "../../backends/sql-backend.js";
import type { FileSystem } from "../../io/file-system.js";
import type { Lineage } from "../../lineage/lineage.js";
import { changedBetween, type Versions } from "../../lineage/versions.js";
import type { Queries } from "./queries.js";

/** The files last as long as this very array does. */
export type StagedRows = readonly ChunkRange[];

interface Folder {
  readonly fileSystem: FileSystem;
  readonly directory: string;
}

function discard({ fileSystem, directory }: Folder): void {
  try {
    fileSystem.remove(directory);
  } catch {
    // It goes with the exchange folder, when the backend stops.
  }
}

const folders = new FinalizationRegistry(discard);

/** Gives `write` the name of a new folder to make, and removes that if it fails. */
export async function stageRows(
  { fileSystem }: { readonly fileSystem: FileSystem },
  backend: SqlBackend,
  write: (directory: string) => Promise<StagedRows>,
): Promise<StagedRows> {
  const directory = `${backend.exchangeDirectory}/${randomUUID()}`;
  try {
    const staged = await write(directory);
    folders.register(staged, { fileSystem, directory });
    return staged;
  } catch (error) {
    discard({ fileSystem, directory });
    throw error;
  }
}

/** Keeps the staged rows of one lineage for as long as they are current. */
export class Staging {
  #kept: { backend: SqlBackend; versions: Versions; rows: Promise<StagedRows> } | undefined;

  constructor(
    private readonly queries: Queries,
    private readonly lineage: Lineage,
  ) {}

  /** The lineage's versions must have been reviewed. */
  obtain(stage: () => Promise<StagedRows>): Promise<StagedRows> {
    const { backend } = this.queries;
    const { versions } = this.lineage;
    if (this.#kept?.backend === backend && !changedBetween(this.#kept.versions, versions)) return this.#kept.rows;
    const kept = { backend, versions, rows: stage() };
    this.#kept = kept;
    kept.rows.catch(() => {
      if (this.#kept === kept) this.#kept = undefined;
    });
    return kept.rows;
  }
}
