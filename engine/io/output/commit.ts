// The commit protocol, whoever writes the data. For the path `out`, the output is written under `.out.saving/ID/`,
// while `out` stays as it was and can be read. A swap then puts the output in its place.

import { randomUUID } from "node:crypto";
import { withRecovery } from "../../util/termination.js";
import { explainFullDisk } from "../errors.js";
import type { FileSystem, Move } from "../file-system.js";
import { checkDestination, type DestinationOptions } from "./destination.js";
import { type Manifest, noteSingleFile, writeManifest } from "./manifest.js";
import { beside, SUCCESS } from "./markers.js";
import { AtomicSwap, FileByFileSwap, type Swap } from "./swap.js";

export interface CommitOptions extends DestinationOptions {
  /** Throws once the save's jobs have been cancelled. Such a save keeps no other from its path, even if it never ends. */
  readonly throwIfCancelled?: () => void;
}

export interface Staging {
  /** The absolute path that the save is for. */
  readonly destination: string;
  /** Does not exist yet. The writer makes it a folder of files named `part-N...`, or one file for `singleFile`. */
  readonly output: string;
  /** An empty folder for the writer's own use, on the same disk as `output`. It is gone once the save has ended. */
  readonly scratch: string;
  /** Has the commit move a file of the scratch folder into the output, where `name` is its path inside the folder. */
  addPart(file: string, name: string): void;
}

/** Writes the output, and gives what readers must be told about it, if anything. */
export type Fill = (staging: Staging) => Promise<Manifest | undefined>;

const CLAIM = "claim";

/** This process's saves, by destination. */
const running = new Map<string, Commit>();

/** Tidying must neither fail a save that is committed, nor hide the error of one that is not. */
export function tidy(action: () => void): void {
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
  /** A file that only `begin` creates, so it is missing if another save has taken over. */
  private readonly claim: string;
  private readonly parts: Move[] = [];
  private readonly swap: Swap;

  constructor(
    private readonly fs: FileSystem,
    readonly destination: string,
    private readonly options: CommitOptions,
  ) {
    this.saving = beside(destination, "saving");
    this.own = `${this.saving}/${randomUUID()}`;
    this.output = `${this.own}/output`;
    this.scratch = `${this.own}/scratch`;
    this.claim = `${this.own}/${CLAIM}`;
    this.swap = fs.renamesAtomically(destination)
      ? new AtomicSwap(fs, destination, () => `${this.own}/${randomUUID()}`)
      : new FileByFileSwap(fs, destination);
  }

  get wasCancelled(): boolean {
    try {
      this.options.throwIfCancelled?.();
      return false;
    } catch {
      return true;
    }
  }

  addPart(file: string, name: string): void {
    this.parts.push([file, name]);
  }

  begin(): void {
    const { fs, swap } = this;
    const mustUndo = swap.wasCutShort();
    if (!mustUndo) checkDestination(fs, this.destination, this.options);
    this.takeOver();
    if (mustUndo) swap.undo();
    swap.finish();
    if (mustUndo) checkDestination(fs, this.destination, this.options);
  }

  commit(manifest: Manifest | undefined): void {
    const { fs, output, destination, swap } = this;
    this.checkClaim();
    checkDestination(fs, destination, this.options);
    if (this.options.singleFile) {
      noteSingleFile(fs, output, destination, manifest);
      swap.installFile(output);
      return;
    }
    fs.makeDirectories(output);
    fs.remove(`${output}/${SUCCESS}`);
    if (manifest) writeManifest(fs, output, manifest);
    swap.installFolder(output, this.parts);
    this.checkClaim();
    fs.create(`${destination}/${SUCCESS}`).close();
  }

  /** It goes by what is on the disk, so it serves however far the save got, and can be called again. */
  end(): void {
    const { fs, swap } = this;
    if (running.get(this.destination) === this) running.delete(this.destination);
    tidy(() => {
      if (!fs.status(this.claim)) return;
      if (swap.wasCutShort()) swap.undo();
      swap.finish();
    });
    tidy(() => fs.remove(this.own));
    tidy(() => {
      if (fs.list(this.saving).length === 0) fs.remove(this.saving);
    });
  }

  /** Killed saves leave their folders. Should one still be running, it fails, and commits nothing. */
  private takeOver(): void {
    const { fs } = this;
    const earlier = fs.status(this.saving) ? fs.list(this.saving) : [];
    fs.makeDirectories(this.scratch);
    fs.create(this.claim).close();
    for (const { path } of earlier) {
      tidy(() => fs.remove(`${path}/${CLAIM}`));
      tidy(() => this.swap.discard(path));
    }
  }

  private checkClaim(): void {
    if (!this.fs.status(this.claim))
      throw new Error(`Another save took over ${this.destination} before this one ended.`);
  }
}

/** Makes `path` hold what `fill` writes. If anything fails, or an interrupt cuts it short, `path` is as it was. */
export async function commitOutput(fs: FileSystem, path: string, options: CommitOptions, fill: Fill): Promise<void> {
  if (typeof path !== "string" || path === "") throw new TypeError("The path must name a directory or file to create");
  const destination = fs.followLinks(fs.resolve(path));
  if (running.get(destination)?.wasCancelled === false) {
    throw new Error(`Another save is writing to ${destination}. Await it, or choose another path.`);
  }
  const commit = new Commit(fs, destination, options);
  const end = (): void => commit.end();
  try {
    running.set(destination, commit);
    const manifest = await withRecovery(() => {
      commit.begin();
      return fill(commit);
    }, end);
    withRecovery(() => commit.commit(manifest), end);
  } catch (error) {
    throw explainFullDisk(error, destination);
  } finally {
    withRecovery(end, end);
  }
}
