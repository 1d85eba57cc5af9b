// What a save tells Kindling's readers that its files cannot. docs/formats.md describes the stored form.

import { basename, dirname } from "node:path";
import { crc32 } from "node:zlib";
import { probe, readAt, readSmallFile } from "../bytes.js";
import { FileFormatError } from "../errors.js";
import type { FileStatus, FileSystem } from "../file-system.js";
import { HEAD_BYTES } from "../limits.js";
import type { PartitionColumn } from "../partitions/columns.js";
import { beside, SUCCESS } from "./markers.js";

export const MANIFEST = "_kindling.meta";
const VERSION = 1;

export interface SavedCsv {
  /** Whether text that looks like a formula was given an apostrophe. */
  readonly guardFormulas: boolean;
  readonly separator?: string;
  /** The names of the columns, if the files have no header. */
  readonly names?: readonly string[];
}

export interface Manifest {
  readonly partitionColumns?: readonly PartitionColumn[];
  readonly csv?: SavedCsv;
  /** Set for a JSON Lines file of one record that is an array, which would look like a list of records. */
  readonly loneArray?: boolean;
}

/** The hidden note beside a single file. It knows the file by its content, since anyone may replace the file. */
interface Note {
  readonly files: Record<string, Manifest>;
}

/** A CSV save with the default options needs no manifest: `_SUCCESS` and the names of its parts identify it. */
const PLAIN_CSV_PART = /^part-\d{5,}\.csv$/;
const PLAIN_CSV: Manifest = { csv: { guardFormulas: true } };

function store(fs: FileSystem, path: string, content: Manifest | Note): void {
  const output = fs.create(path);
  try {
    output.write(Buffer.from(`${JSON.stringify({ version: VERSION, ...content })}\n`));
  } finally {
    output.close();
  }
}

function load<T>(fs: FileSystem, path: string): T | null {
  const file = fs.status(path);
  if (!file) return null;
  const text = readSmallFile(fs, file);
  let content: T & { version?: unknown };
  try {
    content = JSON.parse(text);
  } catch {
    throw new FileFormatError(path, null, "this record of a save is damaged. Delete it, or save the data again.");
  }
  if (content?.version === VERSION) return content;
  const problem = `this has format version ${content?.version}, and this Kindling reads ${VERSION}. Upgrade it.`;
  throw new FileFormatError(path, null, problem);
}

function contentKey(fs: FileSystem, file: FileStatus): string {
  return `${file.size}-${probe(fs, file, (input) => crc32(readAt(input, 0, HEAD_BYTES)))}`;
}

export function writeManifest(fs: FileSystem, folder: string, manifest: Manifest): void {
  store(fs, `${folder}/${MANIFEST}`, manifest);
}

/** Notes the manifest of `staged` beside its destination. The entry of the file that is there stays, as the file may. */
export function noteSingleFile(fs: FileSystem, staged: string, destination: string, manifest?: Manifest): void {
  const path = beside(destination, "kindling");
  const [old, next] = [fs.status(destination), fs.status(staged)];
  if (!next) throw new Error(`The data for ${destination} was lost before the save ended`);
  const files: Note["files"] = {};
  if (old && !old.isDirectory) {
    const oldManifest = notedManifest(fs, old);
    if (oldManifest) files[contentKey(fs, old)] = oldManifest;
  }
  if (manifest) files[contentKey(fs, next)] = manifest;
  else delete files[contentKey(fs, next)];
  if (Object.keys(files).length === 0) {
    fs.remove(path);
    return;
  }
  store(fs, `${staged}.note`, { files });
  fs.rename(`${staged}.note`, path);
}

function notedManifest(fs: FileSystem, file: FileStatus): Manifest | null {
  // On an object store, an overwrite that was cut short leaves the file under another name.
  const path = file.path.replace(/\/\.([^/]+)\.replaced$/, "/$1");
  return load<Note>(fs, beside(path, "kindling"))?.files[contentKey(fs, file)] ?? null;
}

/** Finds the manifests of files, and looks at each folder once. */
export class Manifests {
  private readonly byFolder = new Map<string, Manifest | "unmarked" | null>();

  constructor(private readonly fs: FileSystem) {}

  /** The manifest of the folder that `file` is a part of. Null if Kindling did not save it, or had nothing to tell. */
  ofPart(file: FileStatus): Manifest | null {
    const name = basename(file.path);
    const found = name.startsWith("part-") ? this.ofFolder(dirname(file.path)) : null;
    if (found !== "unmarked") return found;
    return PLAIN_CSV_PART.test(name) ? PLAIN_CSV : null;
  }

  /** The manifest of a part, or of a file that a save wrote alone. */
  of(file: FileStatus): Manifest | null {
    return this.ofPart(file) ?? notedManifest(this.fs, { ...file, path: this.fs.followLinks(file.path) });
  }

  /** How Kindling wrote a CSV file, or null if it did not. */
  csvOf(file: FileStatus): SavedCsv | null {
    return this.of(file)?.csv ?? null;
  }

  private ofFolder(folder: string): Manifest | "unmarked" | null {
    let found = this.byFolder.get(folder);
    if (found !== undefined) return found;
    found = load<Manifest>(this.fs, `${folder}/${MANIFEST}`);
    if (!found && this.fs.status(`${folder}/${SUCCESS}`)) found = "unmarked";
    if (!found && basename(folder).includes("=")) {
      const above = this.ofFolder(dirname(folder));
      found = above === "unmarked" ? null : above;
    }
    this.byFolder.set(folder, found);
    return found;
  }
}
