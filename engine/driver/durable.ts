// What RDDs and DataFrames that are persisted as DURABLE have in common: the name of their entry in the store, the
// refusal of work that could come out differently, and the rule that trouble with the store never fails a job.

import type { CacheKind } from "../cache/cache.js";
import type { Manifest } from "../cache/durable/manifest.js";
import { type Draft, DurableStore, type Entry, newEntryId } from "../cache/durable/store.js";
import { callSite, formatSite } from "../closure/call-site.js";
import { digestOf, type Fingerprint, type Obstacle } from "../lineage/fingerprint/index.js";
import type { Lineage } from "../lineage/lineage.js";
import { changedBetween, NO_VERSIONS, type Versions } from "../lineage/versions.js";
import { StorageLevel } from "../plan/storage-level.js";
import { formatBytes } from "../util/format.js";
import type { Driver } from "./driver.js";
import { DurableRdds } from "./durable-rdds.js";
import { JobCancelled } from "./errors.js";
import { OUT_OF_DATE } from "./reuse/provenance.js";
import { reviewVersions } from "./versions.js";

const NAME_DIGITS = 32;

/** What is persisted. */
export interface DurableSubject {
  readonly kind: CacheKind;
  readonly lineage: Lineage;
  /** Its files have been reviewed. */
  fingerprint(): Fingerprint;
  /** Has `id` stand for its data in the fingerprints of what is made from it. */
  pin(id: string): void;
}

/** What is known of the durable copy of one cache. */
export class DurableCopy {
  /** The entry that holds its data, once that has been found or written. */
  entry: Entry | undefined;
  /** Set when the store has been searched, along with the fingerprint and the files that the search was for. */
  name: string | undefined;
  digest = "";
  versions: Versions = NO_VERSIONS;
  /** The id that its entry has, or will have. */
  id = newEntryId();
  /** Set while it is being read or written, and once it has been. */
  loading: Promise<void> | undefined;
  writing: Promise<void> | undefined;

  constructor(
    readonly subject: DurableSubject,
    readonly key: string | undefined,
  ) {}

  get lineage(): Lineage {
    return this.subject.lineage;
  }

  /** Under a key the data need not be what the lineage gives, so what is made from it is known by the entry's id. */
  takeId(id: string): void {
    this.id = id;
    if (this.key !== undefined) this.subject.pin(id);
  }
}

/** Writes the files of an entry, and says what they are. */
export type WriteFiles = (draft: Draft) => Promise<Pick<Manifest, "layout" | "bounds" | "files">>;

export class DurableCaches {
  readonly rdds: DurableRdds;
  readonly #copies = new WeakMap<Lineage, DurableCopy>();

  constructor(private readonly driver: Driver) {
    this.rdds = new DurableRdds(driver, this);
    driver.subscribe(({ rdd, site }) => site && this.#unpersisted(rdd), ["rddUnpersisted"]);
  }

  /** Where the settings say that it is now. */
  get store(): DurableStore {
    const { fileSystem, conf } = this.driver;
    return new DurableStore(fileSystem, conf.durableDirectory, conf.durableBytes);
  }

  /** Whether anything is persisted as DURABLE. */
  get isInUse(): boolean {
    return this.driver.catalog.list().some(({ level }) => level === StorageLevel.DURABLE);
  }

  /** For a call of `persist` with DURABLE. Gives the copy, unless the call changes nothing. */
  request(subject: DurableSubject, key: string | undefined): DurableCopy | undefined {
    const { lineage } = subject;
    const old = this.#copies.get(lineage);
    if (old && (key === undefined || key === old.key)) return undefined;
    const copy = new DurableCopy(subject, key);
    this.#copies.set(lineage, copy);
    return copy;
  }

  /** Runs a search ahead of the first job. If it fails, as for a missing file, that job searches again. */
  searchEarly(copy: DurableCopy, search: () => void): void {
    try {
      search();
    } catch {
      copy.takeId(newEntryId());
    }
  }

  copyOf(lineage: Lineage): DurableCopy | undefined {
    const copy = this.#copies.get(lineage);
    return copy && this.driver.catalog.persisted(lineage.id)?.level === StorageLevel.DURABLE ? copy : undefined;
  }

  /**
   * Searches the store, unless that has been done for the present files, and gives an entry that is new to the copy.
   * Throws if the work is not repeatable and has no key. `fits` says whether an entry is laid out as the cache is.
   */
  search(copy: DurableCopy, fits: (manifest: Manifest, digest: string) => boolean): Entry | undefined {
    const { lineage, key } = copy;
    const isSearched = copy.name !== undefined;
    if (key !== undefined && isSearched) return undefined;
    const { digest, obstacle } = this.#fingerprintOf(copy);
    const isStale = obstacle?.reason === OUT_OF_DATE;
    if (copy.entry && (isStale || !changedBetween(copy.versions, lineage.versions))) return undefined;
    if (obstacle && key === undefined) {
      Object.assign(copy, { name: undefined, entry: undefined });
      return this.#refuse(copy, obstacle);
    }
    if (isSearched && digest === copy.digest) return undefined;
    const name = nameOf(copy, digest);
    const found = this.#orNotice(copy, "look for", () => this.store.find(name));
    const entry = found && fits(found.manifest, digest) ? found : undefined;
    Object.assign(copy, { name, digest, entry, versions: lineage.versions, loading: undefined, writing: undefined });
    // What was made from it earlier was not made from the entry, and must not pass for that.
    copy.takeId(entry && !lineage.wasUsed ? entry.id : newEntryId());
    if (entry) this.store.markUsed(entry);
    if (found && key !== undefined) this.#warnOfDifference(copy, found);
    return entry;
  }

  /** Gives up on an entry that could not be read, so that the cache is computed and written again. */
  abandon(copy: DurableCopy): void {
    const { entry } = copy;
    if (!entry) return;
    Object.assign(copy, { entry: undefined, loading: undefined, writing: undefined });
    copy.takeId(newEntryId());
    this.driver.notice(`The durable copy of ${this.#label(copy)} is damaged or gone, so it is being computed again.`);
    this.#orNotice(copy, "remove", () => this.store.remove(entry));
  }

  /** Removes an entry at the user's wish. A cache of this kernel that it stands behind is unpersisted. */
  remove(entry: Entry): void {
    this.store.remove(entry);
    for (const { id } of this.driver.catalog.list()) {
      const lineage = this.driver.cleaner.lineage(id);
      if (lineage && this.copyOf(lineage)?.entry?.folder === entry.folder) {
        this.driver.catalog.unpersist(id, callSite()).catch(() => {});
      }
    }
  }

  /** Throws if tasks have shown that the work is not repeatable. Says whether there is an entry to write. */
  needsWriting(copy: DurableCopy): boolean {
    if (copy.entry || copy.writing || copy.name === undefined) return false;
    const { obstacle } = copy.key === undefined ? this.#fingerprintOf(copy) : {};
    if (obstacle) this.#refuse(copy, obstacle);
    return this.#isCurrent(copy);
  }

  /** Keeps a copy of about `bytes`. It rejects only if it is cancelled, and then the next job tries again. */
  async write(copy: DurableCopy, bytes: number, writeFiles: WriteFiles): Promise<void> {
    const throwIfCancelled = this.driver.jobs.watchCancellation();
    const { store } = this;
    const { id, name = "", key = null, digest } = copy;
    const { kind } = copy.subject;
    let draft: Draft | undefined;
    try {
      checkSize(bytes, store);
      draft = store.begin(name, id, bytes);
      const written = await writeFiles(draft);
      checkSize(
        written.files.reduce((total, { size }) => total + size, 0),
        store,
      );
      // Meanwhile it may have been unpersisted, or a source file may have changed.
      if (copy.id !== id || !this.#isCurrent(copy)) return;
      const label = this.#label(copy);
      copy.entry = store.commit(draft, { kind, label, key, lineage: digest, createdMs: Date.now(), ...written });
      copy.loading = Promise.resolve();
    } catch (error) {
      if (isCancellation(error, throwIfCancelled)) {
        copy.writing = undefined;
        throw error;
      }
      this.#notice(copy, "keep", error);
    } finally {
      const unused = copy.entry?.id === id ? undefined : draft;
      if (unused) this.#orNotice(copy, "tidy up after", () => store.remove(unused));
    }
  }

  /** Whether it is still wanted, and its data is still what its name stands for. */
  #isCurrent(copy: DurableCopy): boolean {
    const { lineage, key } = copy;
    if (this.copyOf(lineage) !== copy) return false;
    if (key !== undefined) return true;
    const { digest, obstacle } = this.#fingerprintOf(copy);
    return digest === copy.digest && !obstacle;
  }

  /** A stale cache gives what the old files held, which is not what a fingerprint stands for. */
  #fingerprintOf({ lineage, subject }: DurableCopy): Fingerprint {
    const isStale = reviewVersions(this.driver, lineage).size > 0;
    const found = subject.fingerprint();
    return isStale ? { obstacle: { reason: OUT_OF_DATE, site: lineage.site }, ...found } : found;
  }

  /** The user has dropped the data, which includes the copy. */
  #unpersisted(id: number): void {
    const lineage = this.driver.cleaner.lineage(id);
    const copy = lineage && this.#copies.get(lineage);
    if (!copy) return;
    this.#copies.delete(lineage);
    const name = (): string => copy.name ?? nameOf(copy, this.#fingerprintOf(copy).digest);
    this.#orNotice(copy, "remove", () => this.store.clear(name()));
    copy.takeId(newEntryId());
  }

  /** Throws, unless the only trouble is a stale cache, which a job may read. */
  #refuse(copy: DurableCopy, { reason, site }: Obstacle): undefined {
    if (reason === OUT_OF_DATE) {
      this.driver.notice(
        `${this.#label(copy)} gets no durable copy while it is made from a cache that is out of date.`,
      );
      return undefined;
    }
    throw new Error(
      `${this.#label(copy)} cannot be persisted as DURABLE without a key: at ${formatSite(site)} it ${reason}, so ` +
        "a later kernel could not tell whether the copy is still right. Name the data yourself with " +
        'persist(StorageLevel.DURABLE, { key: "a name" }), and change the key to compute it again. Or unpersist it.',
    );
  }

  #warnOfDifference(copy: DurableCopy, { manifest }: Entry): void {
    const what = `The durable copy of ${this.#label(copy)} under the key ${JSON.stringify(copy.key)}`;
    if (!copy.entry) {
      this.driver.notice(`${what} has other partitions or columns, so it is being computed again and replaced.`);
    } else if (manifest.lineage !== copy.digest) {
      this.driver.notice(
        `${what} was read, though its code, captured values or files may have changed since it was kept. ` +
          "Change the key, or unpersist it, to compute it again.",
      );
    }
  }

  #orNotice<T>(copy: DurableCopy, verb: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      this.#notice(copy, verb, error);
      return undefined;
    }
  }

  #notice(copy: DurableCopy, verb: string, error: unknown): void {
    const [why] = (error as Error).message.split("\n");
    this.driver.notice(`Could not ${verb} the durable copy of ${this.#label(copy)}: ${why}`);
  }

  #label({ lineage }: DurableCopy): string {
    this.driver.nameVariables();
    return this.driver.store.label(lineage.id);
  }
}

function nameOf({ subject, key }: DurableCopy, digest: string): string {
  return digestOf(subject.kind, key === undefined ? { digest } : { key }).slice(0, NAME_DIGITS);
}

/** An interrupt cancels jobs with an error of its own. */
function isCancellation(error: unknown, throwIfCancelled: () => void): boolean {
  try {
    throwIfCancelled();
    return error instanceof JobCancelled;
  } catch {
    return true;
  }
}

function checkSize(bytes: number, { limitBytes }: DurableStore): void {
  if (bytes <= limitBytes) return;
  throw new RangeError(
    `it takes ${formatBytes(bytes)}, which is more than kindling.cache.size (${formatBytes(limitBytes)}).`,
  );
}
