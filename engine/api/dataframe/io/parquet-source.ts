import type { Scan, ScannedFile, StoredColumn } from "../../../backends/sql-backend.js";
import type { RowSource } from "../../../driver/sql/source.js";
import { reviewVersions } from "../../../driver/versions.js";
import { FileFormatError, quoted } from "../../../io/errors.js";
import type { FileStatus, FileSystem } from "../../../io/file-system.js";
import { checkVersion } from "../../../io/file-version.js";
import { Listing, type Paths } from "../../../io/listing.js";
import { Manifests } from "../../../io/output/manifest.js";
import { type MergedSchema, mergedParquetSchema, type ParquetFile } from "../../../io/parquet/schema.js";
import { isAllNull } from "../../../io/parquet/types.js";
import type { ActionCall } from "../../../lineage/context.js";
import { digestOf, type Fingerprint } from "../../../lineage/fingerprint/index.js";
import type { Lineage } from "../../../lineage/lineage.js";
import type { WatchedFiles } from "../../../lineage/versions.js";
import { type StructField, typeName } from "../../../sql/types/index.js";
import { queryNode } from "../frame.js";
import { rddSource } from "../rdds/from-records.js";
import type { SessionState } from "../session-state.js";
import { FolderColumns } from "./folder-columns.js";
import { canRead, parquetFields } from "./parquet-types.js";
import { checkHasColumns, identityOf } from "./records.js";

/** The files as they were when they were last listed. Their footers are read when first needed. */
class ParquetFiles implements WatchedFiles {
  readonly listing: Listing;
  #listed: { files: FileStatus[] } | { error: unknown } = { files: [] };
  #signature: string | undefined;
  #schema: MergedSchema | undefined;
  #version = 0;

  constructor(
    private readonly fileSystem: () => FileSystem,
    paths: Paths,
    readonly description: string,
  ) {
    this.listing = new Listing(paths, true);
  }

  currentVersion(): number {
    try {
      this.#listed = { files: this.listing.files(this.fileSystem()) };
    } catch (error) {
      // A whole cache outlives its files, so this matters only to a query that has to read them.
      this.#listed = { error };
    }
    const signature = "files" in this.#listed ? JSON.stringify(this.#listed.files) : "";
    if (signature === this.#signature) return this.#version;
    this.#signature = signature;
    this.#schema = undefined;
    return ++this.#version;
  }

  /** Equal for the same versions of the same files. */
  get signature(): string | undefined {
    return this.#signature;
  }

  get schema(): MergedSchema {
    if ("error" in this.#listed) throw this.#listed.error;
    this.#schema ??= mergedParquetSchema(this.fileSystem(), this.#listed.files);
    return this.#schema;
  }

  get folders(): FolderColumns {
    const statuses = this.schema.files.map(({ status }) => status);
    return new FolderColumns(this.listing, new Manifests(this.fileSystem()), statuses);
  }
}

/** With `given.partitionBy` nothing is listed until a query runs, as for a table that is yet to be written. */
export function parquetSource(
  session: SessionState,
  paths: Paths,
  given?: { readonly fields: readonly StructField[]; readonly partitionBy?: readonly string[] },
): RowSource {
  const files = new ParquetFiles(() => session.driver.fileSystem, paths, [paths].flat().join(","));
  if (given?.partitionBy) {
    const storedCount = given.fields.length - given.partitionBy.length;
    return new ParquetSource(
      session,
      paths,
      files,
      given.fields.slice(0, storedCount),
      given.fields.slice(storedCount),
    );
  }
  files.currentVersion();
  const own = parquetFields(session.driver.fileSystem, files.schema, given === undefined);
  const isNamedIn = (fields: readonly StructField[], { name }: StructField): boolean =>
    fields.some((field) => field.name.toLowerCase() === name.toLowerCase());
  // A column that the files have themselves is read from them.
  const folders = files.folders.fields().filter((field) => !isNamedIn(own, field));
  if (!given) return new ParquetSource(session, paths, files, own, folders);
  const stored = given.fields.filter((field) => !isNamedIn(folders, field));
  const retyped = folders.map((folder) => given.fields.find((field) => isNamedIn([folder], field)) ?? folder);
  return new ParquetSource(session, paths, files, stored, retyped, true);
}

class ParquetSource implements RowSource {
  readonly id: string;
  readonly description: string;
  readonly fields: readonly StructField[];
  readonly parents: readonly Lineage[];
  readonly #scans = new WeakMap<MergedSchema, Scan>();
  readonly #statuses = new WeakMap<Scan, readonly FileStatus[]>();
  #throughExecutors: RowSource | undefined;

  constructor(
    private readonly session: SessionState,
    private readonly paths: Paths,
    private readonly files: ParquetFiles,
    private readonly stored: readonly StructField[],
    private readonly fromFolders: readonly StructField[],
    private readonly mayLackColumns = false,
  ) {
    this.fields = checkHasColumns([...stored, ...fromFolders], files.description);
    ({ id: this.id, description: this.description } = identityOf(session, "parquet", paths, this.fields));
    this.parents = [queryNode(session, { operator: "parquet", detail: files.description, internal: true }, [], files)];
  }

  fingerprint(): Fingerprint {
    return { digest: digestOf(this.id, this.files.signature, this.stored.length, this.mayLackColumns) };
  }

  scan(call: ActionCall): Scan | Promise<Scan> {
    const { schema } = this.files;
    const known = this.#scans.get(schema);
    if (known) return known;
    if (schema.files.some(hasOldCalendar)) return this.#rebased(call);
    this.#checkColumns(schema);
    const values = this.files.folders.values(this.fromFolders, this.session.conf.timeZone);
    const files = schema.files.flatMap((file, i): ScannedFile[] => {
      if (file.isEmpty) return [];
      return [
        { path: file.status.path, columns: this.stored.map((field) => locate(file, field)), folderValues: values[i] },
      ];
    });
    const scan: Scan = { kind: "parquet", files };
    this.#scans.set(schema, scan);
    this.#statuses.set(
      scan,
      schema.files.map(({ status }) => status),
    );
    return scan;
  }

  verify(scan: Scan): void {
    for (const status of this.#statuses.get(scan) ?? []) checkVersion(this.session.driver.fileSystem, status);
  }

  /** Files that were replaced by others without some column would otherwise give NULL for it. */
  #checkColumns({ columns, files }: MergedSchema): void {
    if (this.mayLackColumns || files.every(({ isEmpty }) => isEmpty)) return;
    const names = new Set(columns.map(({ name }) => name.toLowerCase()));
    const lost = this.stored.find(({ name }) => !names.has(name.toLowerCase()));
    if (!lost) return;
    throw new Error(
      `${this.files.description} has changed, and no longer has the column ${quoted(lost.name)}. Read it again.`,
    );
  }

  /** Only `sc.parquet` turns the dates of Spark 2's calendar into those of today's. */
  #rebased(call: ActionCall): Scan | Promise<Scan> {
    const { session, fields } = this;
    if (!this.#throughExecutors) {
      const columns = fields.map(({ name }) => name);
      const rows = session.context.parquet(this.paths, {
        columns,
        int64: "bigint",
        timestamps: "micros",
        decimals: "string",
      });
      this.#throughExecutors = rddSource(session, rows, fields);
    }
    reviewVersions(session.driver, this.#throughExecutors.parents[0]);
    return this.#throughExecutors.scan(call);
  }
}

function hasOldCalendar({ calendar, columns }: ParquetFile): boolean {
  const isLegacy = calendar.legacyDates || calendar.legacyInt96;
  return isLegacy && /"kind":"(date|timestamp)"/.test(JSON.stringify(columns));
}

function locate({ columns, status }: ParquetFile, { name, type }: StructField): StoredColumn | null {
  let position = columns.findIndex((column) => column.stored === name);
  if (position < 0) position = columns.findIndex((column) => column.stored.toLowerCase() === name.toLowerCase());
  if (position < 0 || isAllNull(columns[position].type)) return null;
  const stored = columns[position];
  if (canRead(stored.type, type)) return { name: stored.stored, position, type: stored.type };
  const problem = `column ${quoted(name)} is stored as ${stored.type.kind}, which ${typeName(type)} cannot hold. Read the files again without a schema.`;
  throw new FileFormatError(status.path, null, problem);
}
