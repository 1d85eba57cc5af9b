// The last step of a save: its output takes the place of what is at the destination. For the path `out`:
//
//   1. The old data moves to `.out.replaced`.
//   2. The new data moves to `out`, which is marked as unfinished meanwhile.
//   3. `_SUCCESS` is created, which makes the new data count.
//
// What is on the disk always tells how far a swap got, so any process can undo one that was cut short.

import { basename } from "node:path";
import type { FileSystem, Move } from "../file-system.js";
import { beside, displacedData, isSplit, isUnfinished, SUCCESS, TEMPORARY } from "./markers.js";

/** Tells a folder that a swap left unfinished from one that another program is writing. */
const SWAPPING = `${TEMPORARY}/_kindling`;

export abstract class Swap {
  protected readonly replaced: string;

  constructor(
    protected readonly fs: FileSystem,
    protected readonly destination: string,
  ) {
    this.replaced = beside(destination, "replaced");
  }

  /** Steps 1 and 2 for a folder. `parts` are more files for it, each with its path inside the folder. */
  abstract installFolder(output: string, parts: readonly Move[]): void;

  /** Steps 1 and 2 for one file, which needs no third. */
  abstract installFile(output: string): void;

  /** Puts the destination back as it was before a swap that was cut short. */
  abstract undo(): void;

  /** Removes a folder in such a way that nobody takes half of it for the whole. */
  abstract discard(folder: string): void;

  protected abstract discardReplaced(): void;

  wasCutShort(): boolean {
    const { fs, destination } = this;
    if (displacedData(fs, destination)) return true;
    return fs.status(`${destination}/${SWAPPING}`) !== null && isUnfinished(fs, destination);
  }

  /** Removes what a swap leaves once it has ended, or has been undone. */
  finish(): void {
    const { fs, destination } = this;
    if (fs.status(`${destination}/${SWAPPING}`)) fs.remove(`${destination}/${TEMPORARY}`);
    this.discardReplaced();
  }

  protected markUnfinished(folder: string): void {
    this.fs.create(`${folder}/${SWAPPING}`).close();
  }
}

/** For a disk or HDFS, where a whole folder moves in one rename. */
export class AtomicSwap extends Swap {
  /** `newTrashPath` gives an unused path in the save's own folder. */
  constructor(
    fs: FileSystem,
    destination: string,
    private readonly newTrashPath: () => string,
  ) {
    super(fs, destination);
  }

  installFolder(output: string, parts: readonly Move[]): void {
    this.fs.renameAll(parts.map(([from, name]) => [from, `${output}/${name}`]));
    this.markUnfinished(output);
    this.install(output, true);
  }

  installFile(output: string): void {
    this.install(output, false);
  }

  undo(): void {
    const { fs, destination, replaced } = this;
    if (fs.status(destination)) this.discard(destination);
    if (fs.status(replaced)) fs.rename(replaced, destination);
  }

  discard(folder: string): void {
    const doomed = this.newTrashPath();
    this.fs.rename(folder, doomed);
    this.fs.remove(doomed);
  }

  protected discardReplaced(): void {
    if (this.fs.status(this.replaced)) this.discard(this.replaced);
  }

  private install(output: string, isFolder: boolean): void {
    const { fs, destination } = this;
    const old = fs.status(destination);
    if (old?.isDirectory === isFolder) fs.copyPermissions(destination, output);
    // One file takes the place of another in a single rename.
    if (old?.isDirectory) fs.rename(destination, this.replaced);
    fs.rename(output, destination);
  }
}

/**
 * For an object store, where a rename copies and deletes one file. The new parts go straight to the destination, so
 * each is copied once. The file `.out.partial` exists whenever `.out.replaced` may hold only some of the old data.
 */
export class FileByFileSwap extends Swap {
  private readonly partial = beside(this.destination, "partial");

  installFolder(output: string, parts: readonly Move[]): void {
    const { fs, destination } = this;
    const written = this.dataFiles(output).map((name): Move => [`${output}/${name}`, name]);
    this.displaceFolder();
    fs.renameAll([...parts, ...written].map(([from, name]) => [from, `${destination}/${name}`]));
  }

  installFile(output: string): void {
    const { fs, destination } = this;
    const old = fs.status(destination);
    if (old?.isDirectory) {
      this.displaceFolder();
      fs.remove(destination);
    } else if (old) fs.rename(destination, this.replaced);
    fs.rename(output, destination);
  }

  undo(): void {
    const { fs, destination, replaced } = this;
    const old = fs.status(replaced);
    if (old && !old.isDirectory) {
      fs.rename(replaced, destination);
      return;
    }
    if (!isSplit(fs, destination)) {
      this.markUnfinished(destination);
      this.empty(destination);
      if (!old) {
        fs.remove(destination);
        return;
      }
      fs.create(this.partial).close();
    }
    if (old) this.moveData(replaced, destination);
    if (fs.status(`${replaced}/${SUCCESS}`)) fs.rename(`${replaced}/${SUCCESS}`, `${destination}/${SUCCESS}`);
  }

  discard(folder: string): void {
    this.fs.remove(folder);
  }

  protected discardReplaced(): void {
    const { fs, replaced, partial } = this;
    if (fs.status(replaced)?.isDirectory) fs.create(partial).close();
    fs.remove(replaced);
    fs.remove(partial);
  }

  /** Leaves the destination with nothing but the mark that it is unfinished. */
  private displaceFolder(): void {
    const { fs, destination, replaced, partial } = this;
    // A folder that no save has finished holds nothing that could be put back.
    const holdsData = fs.status(`${destination}/${SUCCESS}`) !== null;
    this.markUnfinished(destination);
    if (holdsData) {
      fs.create(partial).close();
      fs.rename(`${destination}/${SUCCESS}`, `${replaced}/${SUCCESS}`);
      this.moveData(destination, replaced);
      fs.remove(partial);
    }
    this.empty(destination);
  }

  private moveData(from: string, to: string): void {
    this.fs.renameAll(this.dataFiles(from).map((name) => [`${from}/${name}`, `${to}/${name}`]));
  }

  private empty(folder: string): void {
    for (const { path } of this.fs.list(folder)) if (basename(path) !== TEMPORARY) this.fs.remove(path);
  }

  /** The paths inside a folder of all its files, but for the two markers. */
  private dataFiles(folder: string): string[] {
    return this.fs.list(folder).flatMap(({ path, isDirectory }) => {
      const name = basename(path);
      if (name === SUCCESS || name === TEMPORARY) return [];
      return isDirectory ? this.dataFiles(path).map((inner) => `${name}/${inner}`) : [name];
    });
  }
}
