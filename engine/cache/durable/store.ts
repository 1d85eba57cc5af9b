// The folder of durable caches, which any number of kernels share without a lock. Each write has a folder of its own,
// which becomes an entry when its manifest is written and stops being one when that is removed. Nothing is renamed,
// since on an object store a rename is a copy. A reader must expect an entry to vanish under it.

import { randomBytes } from "node:crypto";
import { userInfo } from "node:os";
import { posix } from "node:path";
import { readSmallFile } from "../../io/bytes.js";
import type { FileStatus, FileSystem } from "../../io/file-system.js";
import { sum } from "../../util/collections.js";
import { hasEnded, processTag } from "../../util/local-directory.js";
import { decodeManifest, encodeManifest, FORMAT_VERSION, type Manifest } from "./manifest.js";

const MANIFEST = "manifest";
/** Written again whenever the entry is read, so that its time is that of the last use. */
const USED = "used";
/** The name, the id and the process that wrote it. The store touches no other folder. */
const FOLDER = /^([\da-f]{32})\.([\da-f]{16})\.([\w-]+)$/;
/** A write on another machine that has added nothing for this long is taken to have been killed. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

/** Where one write goes. */
export interface Draft {
  /** Says what it holds: a digest of a fingerprint, or of a key. */
  readonly name: string;
  /** Tells it from other writes under that name. */
  readonly id: string;
  readonly folder: string;
}

export interface Entry extends Draft {
  readonly manifest: Manifest;
  readonly bytes: number;
  readonly usedMs: number;
}

interface Folder extends Draft {
  readonly writer: string;
  readonly modifiedMs: number;
}

export function newEntryId(): string {
  return randomBytes(8).toString("hex");
}

export class DurableStore {
  readonly directory: string;

  /** Several users may share `parent`. Each has a private folder in it, with entries of up to `limitBytes` in all. */
  constructor(
    readonly fs: FileSystem,
    parent: string,
    readonly limitBytes: number,
  ) {
    this.directory = `${fs.resolve(parent).replace(/\/+$/, "")}/v${FORMAT_VERSION}-${userName()}`;
  }

  /** The most recently used first. */
  list(): Entry[] {
    return this.#entriesOf(this.#folders()).sort((a, b) => b.usedMs - a.usedMs);
  }

  /** The newest entry of this name. */
  find(name: string): Entry | undefined {
    const entries = this.#entriesOf(this.#folders(name));
    return entries.sort((a, b) => b.manifest.createdMs - a.manifest.createdMs)[0];
  }

  markUsed({ folder }: Entry): void {
    try {
      writeFile(this.fs, `${folder}/${USED}`, Buffer.from(String(Date.now())));
    } catch {
      // On a full disk the entry can still be read. It only looks older than it is.
    }
  }

  /** Makes the folder for a write of about `bytes`, and room for it. */
  begin(name: string, id: string, bytes: number): Draft {
    this.fs.makePrivateDirectory(this.directory);
    this.#shrinkTo(this.limitBytes - bytes);
    const folder = `${this.directory}/${name}.${id}.${processTag()}`;
    this.fs.makeDirectories(folder);
    return { name, id, folder };
  }

  /** Makes a draft an entry, in place of the earlier ones of its name. */
  commit(draft: Draft, manifest: Manifest): Entry {
    const earlier = this.#entriesOf(this.#folders(draft.name));
    const wanted = new Set(manifest.files.map(({ name }) => name));
    // Attempts that failed leave files too.
    for (const file of this.fs.list(draft.folder)) if (!wanted.has(nameOf(file))) this.fs.remove(file.path);
    writeFile(this.fs, `${draft.folder}/${MANIFEST}`, encodeManifest(manifest));
    const entry = this.#entryOf(draft);
    if (!entry) throw new Error(`some of the files in ${draft.folder} were lost while it was written`);
    for (const other of earlier) this.remove(other);
    // Another kernel may have written meanwhile.
    this.#shrinkTo(this.limitBytes, entry);
    return entry;
  }

  remove({ folder }: Draft): void {
    try {
      this.fs.remove(`${folder}/${MANIFEST}`);
      this.fs.remove(folder);
    } catch (error) {
      // Another kernel may be removing it too, or noting its use. What is left is swept later.
      if (this.fs.status(`${folder}/${MANIFEST}`)) throw error;
    }
  }

  /** Removes the entries of a name, or all of them, and what killed writes have left. */
  clear(name?: string): void {
    for (const entry of this.#sweep(this.#folders(name))) this.remove(entry);
  }

  /** Removes the least recently used entries until the rest take no more than `bytes`. */
  #shrinkTo(bytes: number, spared?: Entry): void {
    const entries = this.#sweep(this.#folders()).sort((a, b) => a.usedMs - b.usedMs);
    let total = sum(entries, (entry) => entry.bytes);
    for (const entry of entries) {
      if (total <= bytes || entry.folder === spared?.folder) continue;
      this.remove(entry);
      total -= entry.bytes;
    }
  }

  /** Gives the entries among the folders, and removes the others unless they may still be being written. */
  #sweep(folders: readonly Folder[]): Entry[] {
    return folders.flatMap((folder) => {
      // Asked first, since a writer may commit between the two questions.
      const isOver = hasEnded(folder.writer) || this.#manifestOf(folder) !== null;
      const entry = this.#entryOf(folder);
      if (entry) return entry;
      const changedMs = this.#filesOf(folder).reduce((ms, file) => Math.max(ms, file.modifiedMs), folder.modifiedMs);
      // An object store gives a folder no time.
      if (isOver || (changedMs > 0 && Date.now() - changedMs > ABANDONED_MS)) this.remove(folder);
      return [];
    });
  }

  #folders(wanted?: string): Folder[] {
    if (!this.fs.status(this.directory)) return [];
    // It refuses a folder that belongs to someone else, whose entries could hold anything.
    this.fs.makePrivateDirectory(this.directory);
    return this.fs.list(this.directory).flatMap((file) => {
      const [whole, name, id, writer] = FOLDER.exec(nameOf(file)) ?? [];
      if (!whole || !file.isDirectory || (wanted !== undefined && name !== wanted)) return [];
      return { name, id, writer, folder: `${this.directory}/${whole}`, modifiedMs: file.modifiedMs };
    });
  }

  #entriesOf(folders: readonly Draft[]): Entry[] {
    return folders.flatMap((folder) => this.#entryOf(folder) ?? []);
  }

  /** Undefined unless it has a sound manifest, and every file that the manifest names at its full size. */
  #entryOf(draft: Draft): Entry | undefined {
    const files = new Map(this.#filesOf(draft).map((file) => [nameOf(file), file]));
    const manifest = files.has(MANIFEST) ? this.#manifestOf(draft) : null;
    if (!manifest?.files.every(({ name, size }) => files.get(name)?.size === size)) return undefined;
    const { name, id, folder } = draft;
    const usedMs = (files.get(USED) ?? (files.get(MANIFEST) as FileStatus)).modifiedMs;
    return { name, id, folder, manifest, usedMs, bytes: sum([...files.values()], ({ size }) => size) };
  }

  #manifestOf({ folder }: Draft): Manifest | null {
    const path = `${folder}/${MANIFEST}`;
    const file = this.fs.status(path);
    try {
      return file && decodeManifest(readSmallFile(this.fs, file));
    } catch {
      // It is being written or removed, or cannot be read.
      return null;
    }
  }

  #filesOf({ folder }: Draft): FileStatus[] {
    try {
      return this.fs.list(folder);
    } catch (error) {
      if (this.fs.status(folder)) throw error;
      return [];
    }
  }
}

export function writeFile(fs: FileSystem, path: string, bytes: Uint8Array): void {
  const output = fs.create(path);
  try {
    output.write(bytes);
  } finally {
    output.close();
  }
}

const nameOf = ({ path }: FileStatus): string => posix.basename(path);

function userName(): string {
  try {
    return userInfo().username.replace(/[^\w.-]/g, "_");
  } catch {
    // A container's user may have no name.
    return String(process.getuid?.());
  }
}
