import {
  chmodSync,
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { homedir, hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import type { FileStatus, FileSystem } from "./file-system.js";

const HOST = hostname();
const PRIVATE = 0o700;

function status(path: string): FileStatus | null {
  try {
    const stats = statSync(path);
    const stamp = { host: HOST, inode: stats.ino, changedMs: stats.ctimeMs };
    // Whole milliseconds, as Hadoop gives them, so that a file is the same version on both backends.
    return { path, isDirectory: stats.isDirectory(), size: stats.size, modifiedMs: Math.floor(stats.mtimeMs), stamp };
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
    throw error;
  }
}

function list(directory: string): FileStatus[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = join(directory, entry.name);
    const found = status(path);
    // Editors leave hidden links to nothing as locks. Any other stands for data that is missing.
    if (!found && entry.isSymbolicLink() && !entry.name.startsWith("."))
      throw new Error(`${path} is a link to nothing`);
    return found ?? [];
  });
}

function glob(pattern: string): FileStatus[] {
  // The search starts at the last folder without a wildcard, whatever characters its name holds.
  const [, folder = "", rest = ""] = /^((?:\\.|[^\\*?[{])*\/)?(.*)$/s.exec(pattern) ?? [];
  // Hadoop's patterns have no groups or negation, so these characters stand for themselves.
  const matches = globSync(rest.replace(/[()|]|^!/g, "\\$&"), {
    cwd: resolve(folder.replace(/\\(.)/gs, "$1")),
    absolute: true,
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    extglob: false,
    globstar: false,
  });
  return matches.flatMap((path) => status(resolve(path)) ?? []);
}

/** The disk of this machine. */
export const localFileSystem: FileSystem = {
  resolve(path) {
    // As in Hadoop, what follows the scheme is a path as typed: "?" is a wildcard and "%" is itself.
    if (path.startsWith("file:")) return resolve(fileURLToPath(path.replace(/[%?#]/g, encodeURIComponent)));
    if (/^[a-z][a-z\d+.-]+:\/\//i.test(path)) {
      throw new Error(
        `Cannot reach ${path}: a local master uses this machine's files only. ` +
          "Copy the data here, or set spark.master to an Apache Spark cluster.",
      );
    }
    return path.startsWith("~/") ? join(homedir(), path.slice(2)) : resolve(path);
  },
  followLinks: (path) => (status(path) && lstatSync(path).isSymbolicLink() ? realpathSync(path) : path),
  status,
  list,
  glob,
  open(path) {
    const descriptor = openSync(path, "r");
    return {
      read(target, position) {
        let filled = 0;
        while (filled < target.length) {
          const count = readSync(descriptor, target, filled, target.length - filled, position + filled);
          if (count === 0) break;
          filled += count;
        }
        return filled;
      },
      close: () => closeSync(descriptor),
    };
  },
  create(path) {
    mkdirSync(dirname(path), { recursive: true });
    const descriptor = openSync(path, "w");
    return {
      write(bytes) {
        for (let written = 0; written < bytes.length; ) written += writeSync(descriptor, bytes, written);
      },
      close: () => closeSync(descriptor),
    };
  },
  makeDirectories: (path) => void mkdirSync(path, { recursive: true }),
  makePrivateDirectory(path) {
    mkdirSync(path, { recursive: true, mode: PRIVATE });
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) throw new Error(`${path} is a link. Name the folder that it leads to.`);
    if (stats.uid !== (process.getuid?.() ?? stats.uid)) throw new Error(`${path} belongs to another user.`);
    if ((stats.mode & 0o777) !== PRIVATE) chmodSync(path, PRIVATE);
  },
  copyPermissions(from, to) {
    const stats = statSync(from);
    // The owner must still be able to finish a folder.
    chmodSync(to, stats.isDirectory() ? stats.mode | 0o700 : stats.mode);
  },
  rename: (from, to) => renameSync(from, to),
  renameAll(moves) {
    for (const folder of new Set(moves.map(([, to]) => dirname(to)))) mkdirSync(folder, { recursive: true });
    for (const [from, to] of moves) renameSync(from, to);
  },
  renamesAtomically: () => true,
  remove: (path) => rmSync(path, { recursive: true, force: true, maxRetries: 3 }),
};
