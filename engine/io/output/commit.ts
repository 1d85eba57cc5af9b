// The commit protocol, whoever writes the data. For the path `out`:
//
//   1. The output is written under `.out.saving/ID/`, while `out` stays as it was and can be read.
//   2. `out` is renamed to `.out.replaced`, and the output to `out`.
//   3. `_SUCCESS` is created, which makes the new data count, and the rest is removed.
//
// If the process dies during step 2, readers take `.out.replaced`, and the next save puts it back.

import { randomUUID } from "node:crypto";
import { explainFullDisk } from "../errors.js";
import type { FileSystem } from "../file-system.js";
import { checkDestination, type DestinationOptions } from "./destination.js";
import { type Manifest, noteSingleFile, writeManifest } from "./manifest.js";
import { beside, displacedData, SUCCESS, TEMPORARY } from "./markers.js";

export interface Staging {
  /** The absolute path that the save is for. */
  readonly destination: string;
  /** Does not exist yet. The writer makes it a folder of files named `part-N...`, or one file for `singleFile`. */
  readonly output: string;
  /** An empty folder for the writer's own use, on the same disk as `output`. It is gone once the save has ended. */
  readonly scratch: string;
}

/** Writes the output, and gives what readers must be told about it, if anything. */
export type Fill = (staging: Staging) => Promise<Manifest | undefined>;

const destinationsInUse = new Set<string>();

/** Tidying must neither fail a save that is committed, nor hide the error of one that is not. */
function tidy(action: () => void): void {
  try {
    action();
  } catch {
    // What is left is hidden, and the next save to the same path removes it.
  }
}

class Commit implements Staging {
  readonly output: string;
  readonly scratch: string;
  /** The folder that all saves to this destination work in, and this save's own folder inside it. */
  private readonly saving: string;
  private readonly own: string;
  /** A file that only `begin` creates, so it is missing if another process has taken this save's folder away. */
  private readonly claim: string;

  constructor(
    private readonly fs: FileSystem,
    readonly destination: string,
    private readonly options: DestinationOptions,
  ) {
    this.saving = beside(destination, "saving");
    this.own = `${this.saving}/${randomUUID()}`;
    this.output = `${this.own}/output`;
    this.scratch = `${this.own}/scratch`;
    this.claim = `${this.own}/claim`;
  }

  begin(): void {
    const { fs } = this;
    this.restoreOldData();
    checkDestination(fs, this.destination, this.options);
    const earlier = fs.status(this.saving) ? fs.list(this.saving) : [];
    fs.makeDirectories(this.scratch);
    fs.create(this.claim).close();
    // Killed saves left these. Should one still be running, it fails, and never commits a half-removed folder.
    for (const { path } of earlier) tidy(() => this.discard(path));
    if (fs.status(beside(this.destination, "replaced"))) this.discard(beside(this.destination, "replaced"));
  }

  commit(manifest: Manifest | undefined): void {
    const { fs, output, destination } = this;
    const { singleFile } = this.options;
    if (!singleFile) {
      // An object store renames a folder file by file, so the folder travels marked as unfinished.
      fs.makeDirectories(`${output}/${TEMPORARY}`);
      fs.remove(`${output}/${SUCCESS}`);
      if (manifest) writeManifest(fs, output, manifest);
    }
    if (!fs.status(this.claim)) throw new Error(`Another save took over ${destination} before this one ended.`);
    checkDestination(fs, destination, this.options);
    if (singleFile) noteSingleFile(fs, output, destination, manifest);
    this.swap();
  }

  cleanUp(): void {
    const { fs } = this;
    tidy(() => fs.remove(this.own));
    tidy(() => {
      if (fs.list(this.saving).length === 0) fs.remove(this.saving);
    });
  }

  private swap(): void {
    const { fs, output, destination } = this;
    const { singleFile } = this.options;
    const old = fs.status(destination);
    const replaced = beside(destination, "replaced");
    if (old && old.isDirectory !== Boolean(singleFile)) fs.copyPermissions(destination, output);
    // One file takes the place of another in a single rename.
    if (old?.isDirectory) fs.rename(destination, replaced);
    let moved = false;
    try {
      fs.rename(output, destination);
      moved = true;
      if (!singleFile) fs.create(`${destination}/${SUCCESS}`).close();
    } catch (error) {
      if (moved) tidy(() => this.discard(destination));
      tidy(() => this.restoreOldData());
      throw error;
    }
    if (old?.isDirectory) tidy(() => this.discard(replaced));
    if (!singleFile) tidy(() => fs.remove(`${destination}/${TEMPORARY}`));
  }

  private restoreOldData(): void {
    const displaced = displacedData(this.fs, this.destination);
    if (!displaced) return;
    this.fs.remove(this.destination);
    this.fs.rename(displaced, this.destination);
  }

  /** Renames before it removes, so that the path never holds half of its data. */
  private discard(path: string): void {
    const doomed = `${this.own}/${randomUUID()}`;
    this.fs.rename(path, doomed);
    this.fs.remove(doomed);
  }
}

/** Makes `path` hold what `fill` writes. If anything fails, `path` is as it was. */
export async function commitOutput(
  fs: FileSystem,
  path: string,
  options: DestinationOptions,
  fill: Fill,
): Promise<void> {
  if (typeof path !== "string" || path === "") throw new TypeError("The path must name a directory or file to create");
  const destination = fs.followLinks(fs.resolve(path));
  if (destinationsInUse.has(destination)) {
    throw new Error(`Another save is writing to ${destination}. Await it, or choose another path.`);
  }
  const commit = new Commit(fs, destination, options);
  try {
    destinationsInUse.add(destination);
    commit.begin();
    commit.commit(await fill(commit));
  } catch (error) {
    throw explainFullDisk(error, destination);
  } finally {
    destinationsInUse.delete(destination);
    commit.cleanUp();
  }
}
