// Durable DataFrames. An entry holds the rows in order, as chunk files, which every SQL backend writes and reads. They
// are copied to and from the backend's exchange folder, so no query ever reads a file that another kernel may remove.

import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { type ChunkRange, joinRanges } from "../backends/rows/chunk-file.js";
import type { ChunkScan } from "../backends/sql-backend.js";
import type { StoredFile } from "../cache/durable/manifest.js";
import { writeFile } from "../cache/durable/store.js";
import { readAt } from "../io/bytes.js";
import type { FileSystem } from "../io/file-system.js";
import { runsOf } from "../io/ranges.js";
import type { ActionCall } from "../lineage/context.js";
import { digestOf, type Fingerprint } from "../lineage/fingerprint/index.js";
import { ancestry, type Lineage } from "../lineage/lineage.js";
import type { Plan } from "../sql/index.js";
import { typeDdl } from "../sql/types/index.js";
import { sum } from "../util/collections.js";
import type { Driver } from "./driver.js";
import type { DurableCopy } from "./durable.js";
import type { CachedPlan } from "./sql/cached-plans.js";
import { hasOrder } from "./sql/plan-facts.js";
import type { Queries } from "./sql/queries.js";
import { stageRows } from "./sql/staging.js";

/** The driver holds one file at a time, and on a cluster each becomes a partition. */
const FILE_BYTES = 16 * 1024 * 1024;

export class DurableFrames {
  constructor(
    private readonly driver: Driver,
    private readonly queries: Queries,
  ) {}

  /** For a call of `persist` with DURABLE, once the cache has begun. */
  request(lineage: Lineage, key: string | undefined): void {
    const { durable, catalog } = this.driver;
    const { cached } = this.queries;
    const entry = cached.get(lineage);
    if (!entry) return;
    const fingerprint = (): Fingerprint => this.queries.fingerprints(lineage.site).of(entry.plan());
    const pin = (id: string): void => {
      // Emptying a cache gives it a new entry.
      const present = cached.get(lineage);
      if (present) present.pinned = { digest: digestOf("pinned", id) };
    };
    const copy = durable.request({ kind: "dataframe", lineage, fingerprint, pin }, key);
    if (!copy || key === undefined) return;
    // A key's entry is part of the fingerprints of descendants.
    durable.searchEarly(copy, () => this.search(entry));
    if (copy.entry && catalog.heldPartitions(lineage.id) > 0) cached.empty(entry);
  }

  /** Call it before a cache is opened. Throws if the DataFrame is durable, but is not repeatable and has no key. */
  search(cached: CachedPlan): void {
    const copy = this.driver.durable.copyOf(cached.lineage);
    if (copy) this.driver.durable.search(copy, ({ layout }) => layout === layoutOf(cached.plan()));
  }

  /** The rows to fill a cache with, in place of running its query. Undefined if it has no sound entry. */
  async storedRows({ lineage }: CachedPlan): Promise<ChunkScan | undefined> {
    const { driver } = this;
    const copy = driver.durable.copyOf(lineage);
    const entry = copy?.entry;
    if (!entry) return undefined;
    const throwIfCancelled = driver.jobs.watchCancellation();
    const fs = driver.fileSystem;
    try {
      const ranges = await stageRows(driver, this.queries.backend, async (directory) => {
        const copied: ChunkRange[] = [];
        for (const { name, size, crc32: checksum, rows = 0 } of entry.manifest.files) {
          const bytes = readRanges(fs, [{ path: `${entry.folder}/${name}`, start: 0, end: size, rows }]);
          if (crc32(bytes) !== checksum) throw new Error(`${name} is damaged`);
          writeFile(fs, `${directory}/${name}`, bytes);
          copied.push({ path: `${directory}/${name}`, start: 0, end: size, rows });
          await setImmediate();
          throwIfCancelled();
        }
        return copied;
      });
      return { kind: "chunks", chunks: [], ranges };
    } catch {
      throwIfCancelled();
      driver.durable.abandon(copy);
      return undefined;
    }
  }

  /** Whether a query has a durable DataFrame in it that is yet to be written. */
  awaitsWriting(query: Lineage): boolean {
    const { durable } = this.driver;
    const copies = durable.isInUse ? ancestry([query]).flatMap((node) => durable.copyOf(node) ?? []) : [];
    return copies.some(({ entry, writing }) => !entry && !writing);
  }

  /** Call it when a cache has been opened. Writes its entry, if it is durable and has none. */
  async keep(cached: CachedPlan, { site }: ActionCall): Promise<void> {
    const copy = this.driver.durable.copyOf(cached.lineage);
    if (!copy || !this.driver.durable.needsWriting(copy)) return;
    // The query that reads the rows opens this cache too, so a write that is under way is not waited for.
    copy.writing = setImmediate().then(() => this.#write(copy, cached.plan(), { action: "persist", site }));
    await copy.writing;
  }

  #write(copy: DurableCopy, plan: Plan, call: ActionCall): Promise<void> {
    const { driver, queries } = this;
    const throwIfCancelled = driver.jobs.watchCancellation();
    const fs = driver.fileSystem;
    const { memoryBytes = 0, diskBytes = 0 } = driver.catalog.get(copy.lineage.id)?.blocks ?? {};
    return driver.durable.write(copy, memoryBytes + diskBytes, async ({ folder }) => {
      const chunks = await queries.run({ lineage: copy.lineage, plan, call }, (backend, job) =>
        stageRows(driver, backend, (directory) => backend.writeChunks(job, directory)),
      );
      const sizes = chunks.map(({ start, end }) => end - start);
      const files: StoredFile[] = [];
      for (const { start, end } of runsOf(sizes, FILE_BYTES)) {
        const own = chunks.slice(start, end);
        const bytes = readRanges(fs, joinRanges(own));
        const name = `rows-${files.length}`;
        writeFile(fs, `${folder}/${name}`, bytes);
        files.push({ name, size: bytes.length, crc32: crc32(bytes), rows: sum(own, ({ rows }) => rows) });
        await setImmediate();
        throwIfCancelled();
      }
      for (const path of new Set(chunks.map((chunk) => chunk.path))) fs.remove(path);
      return { layout: layoutOf(plan), files };
    });
  }
}

function readRanges(fs: FileSystem, ranges: readonly ChunkRange[]): Buffer {
  const parts = ranges.map(({ path, start, end }) => {
    const input = fs.open(path);
    try {
      const bytes = readAt(input, start, end - start);
      if (bytes.length < end - start) throw new Error(`${path} is cut short`);
      return bytes;
    } finally {
      input.close();
    }
  });
  return parts.length === 1 ? parts[0] : Buffer.concat(parts);
}

/** Chunks say nothing of their types. */
function layoutOf(plan: Plan): string {
  const columns = plan.output.map(({ name, type }) => `${JSON.stringify(name)} ${typeDdl(type)}`);
  return `${columns.join(", ")}${hasOrder(plan) ? " in order" : ""}`;
}
