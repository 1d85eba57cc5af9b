// Rows on their way between the SQL engine and executors. Like a shuffle's map output, they are written once, and
// are read again until a source file changes or nothing can reach them.

import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ChunkRange } from "../../backends/rows/chunk-file.js";
import type { SqlBackend } from "../../backends/sql-backend.js";
import { digestOf, type Fingerprint, fingerprint } from "../../closure/identity/digest.js";
import type { FileSystem } from "../../io/file-system.js";
import type { Lineage } from "../../lineage/lineage.js";
import { changedBetween, type Versions } from "../../lineage/versions.js";
import type { StructField } from "../../sql/types/index.js";
import { sum } from "../../util/collections.js";
import type { Queries } from "./queries.js";

const MOST_SHARED = 16;
const MOST_SHARED_BYTES = 2 * 2 ** 30;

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

/** Rows that are being staged, or have been, with the columns that staging found if those were not known. */
export interface Staged {
  readonly rows: StagedRows;
  readonly fields?: readonly StructField[];
}

interface Kept {
  readonly backend: SqlBackend;
  readonly staged: Promise<Staged>;
  readonly fingerprint: string | undefined;
  /** How often rows with this fingerprint had been staged before. */
  readonly edition: number;
  /** The RDD or DataFrame that staged them. */
  readonly rdd: number;
}

/** The latest staged rows by fingerprint, for equal lineages to read. */
export class SharedStaging {
  readonly #kept = new LRUCache<string, Kept>({ max: MOST_SHARED, maxSize: MOST_SHARED_BYTES });
  readonly #editions = new Map<string, number>();

  find(fingerprint: string, backend: SqlBackend): Kept | undefined {
    const kept = this.#kept.get(fingerprint);
    return kept?.backend === backend ? kept : undefined;
  }

  nextEdition(fingerprint: string): number {
    return this.#editions.get(fingerprint) ?? 0;
  }

  add(fingerprint: string, kept: Kept): void {
    this.#editions.set(fingerprint, kept.edition + 1);
    this.#kept.set(fingerprint, kept, { size: 1 });
    const settle = (size?: number): void => {
      if (this.#kept.peek(fingerprint) !== kept) return;
      this.#kept.delete(fingerprint);
      if (size) this.#kept.set(fingerprint, kept, { size });
    };
    kept.staged.then(
      ({ rows }) => settle(1 + sum(rows, ({ start, end }) => end - start)),
      () => settle(),
    );
  }

  clear(): void {
    this.#kept.clear();
  }
}

/** Keeps the staged rows of one lineage for as long as they are current. Its versions must have been reviewed. */
export class Staging {
  #kept: (Kept & { readonly versions: Versions }) | undefined;

  /** `describe` gives the fingerprint of the rows that staging would give now. */
  constructor(
    private readonly queries: Queries,
    private readonly lineage: Lineage,
    private readonly describe: () => Fingerprint,
  ) {}

  /**
   * The fingerprint of the rows in the order in which `obtain` would give them. A query may give its rows in another
   * order each time, so what was made from one staging must not be mixed with another.
   */
  get orderedFingerprint(): Fingerprint {
    const { digest, obstacle } = this.describe();
    const edition =
      this.#find(obstacle || !this.queries.driver.conf.reusesWork ? undefined : digest)?.edition ??
      this.queries.staged.nextEdition(digest);
    return fingerprint(digestOf(digest, edition), obstacle);
  }

  async obtain(stage: () => Promise<StagedRows>): Promise<StagedRows> {
    return (await this.obtainWithFields(async () => ({ rows: await stage() }))).rows;
  }

  obtainWithFields(stage: () => Promise<Staged>): Promise<Staged> {
    const { queries, lineage } = this;
    const described = queries.driver.conf.reusesWork ? this.describe() : undefined;
    const now = described?.obstacle ? undefined : described?.digest;
    const found = this.#find(now);
    if (found && found === this.#kept) return found.staged;
    if (found)
      queries.driver.post({ type: "workReused", rdd: lineage.id, from: found.rdd, what: "result", savedMs: null });
    const kept = { ...(found ?? this.#begin(now, stage)), versions: lineage.versions };
    this.#kept = kept;
    kept.staged.catch(() => {
      if (this.#kept === kept) this.#kept = undefined;
    });
    return kept.staged;
  }

  /** Says that its rows answer to what `describe` gives now, as when their columns have been found. */
  redescribe(): void {
    if (this.#kept?.fingerprint !== undefined) this.#kept = { ...this.#kept, fingerprint: this.describe().digest };
  }

  #find(now: string | undefined): Kept | undefined {
    const { backend, staged } = this.queries;
    const own = this.#kept;
    const isCurrent = own?.backend === backend && !changedBetween(own.versions, this.lineage.versions);
    if (isCurrent && (now === undefined || now === own.fingerprint)) return own;
    return now === undefined ? undefined : staged.find(now, backend);
  }

  #begin(fingerprint: string | undefined, stage: () => Promise<Staged>): Kept {
    const { backend, staged: shared } = this.queries;
    const edition = fingerprint === undefined ? 0 : shared.nextEdition(fingerprint);
    const kept = { backend, fingerprint, edition, rdd: this.lineage.id, staged: stage() };
    if (fingerprint !== undefined) shared.add(fingerprint, kept);
    return kept;
  }
}
