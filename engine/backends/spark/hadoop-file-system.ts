import type { FileStatus, FileSystem } from "../../io/file-system.js";
import { localFileSystem } from "../../io/local-file-system.js";
import type { Frame } from "./frame.js";
import type { FileRequest, Reply } from "./messages.js";

/** Sends a request to a JVM and blocks until it replies. */
export type FileCall = (request: FileRequest, parts?: readonly Uint8Array[]) => Frame<Reply>;

/** The most that one request carries, since the JVM holds it in its heap. */
const CHUNK_BYTES = 4 * 1024 * 1024;
/** An interrupted save cannot be undone until the request that is under way has ended. */
const MOVES_AT_ONCE = 128;
const SCHEME = /^[a-z][a-z\d+.-]+:\//i;

/** A resolved path has no scheme only if the local disk is the default file system. */
export function isLocal(path: string): boolean {
  return !SCHEME.test(path) || path.startsWith("file:");
}

/** Hadoop's file systems, as HadoopFiles.java serves them. */
function servedByJvm(call: FileCall): FileSystem {
  const checked: FileCall = (request, parts) => {
    const reply = call(request, parts);
    const { error, missing } = reply.message;
    if (error === undefined) return reply;
    const named = "path" in request && !error.includes(request.path) ? `${request.path}: ${error}` : error;
    throw Object.assign(new Error(named), { syscall: request.type }, missing ? { code: "ENOENT" } : {});
  };
  const ask = <Value>(request: FileRequest): Value => checked(request).message.value as Value;

  return {
    resolve(path) {
      // As in Spark, a path without a scheme is on the cluster's default file system.
      const local = SCHEME.test(path) ? path.startsWith("file:") : ask({ type: "qualify", path: "/" }) === "/";
      if (!local) return ask({ type: "qualify", path });
      return ask({ type: "qualify", path: `file:${localFileSystem.resolve(path)}` });
    },
    followLinks: (path) => path,
    status(path) {
      try {
        return ask<FileStatus[]>({ type: "status", path })[0];
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
        throw error;
      }
    },
    list: (path) => ask({ type: "list", path }),
    glob: (path) => ask({ type: "glob", path }),
    open(path) {
      const stream = ask<number>({ type: "openFile", path });
      return {
        read(target, position) {
          let filled = 0;
          while (filled < target.length) {
            const length = Math.min(CHUNK_BYTES, target.length - filled);
            const [bytes] = checked({ type: "readFile", stream, position: position + filled, length }).parts;
            target.set(bytes, filled);
            filled += bytes.length;
            if (bytes.length < length) break;
          }
          return filled;
        },
        close: () => ask({ type: "closeFile", stream }),
      };
    },
    create(path) {
      const stream = ask<number>({ type: "createFile", path });
      return {
        write(bytes) {
          for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
            checked({ type: "writeFile", stream }, [bytes.subarray(start, start + CHUNK_BYTES)]);
          }
        },
        close: () => ask({ type: "closeFile", stream }),
      };
    },
    makeDirectories: (path) => ask({ type: "makeDirectories", path }),
    makePrivateDirectory: (path) => ask({ type: "makePrivateDirectory", path }),
    copyPermissions: () => {},
    rename: (from, to) => ask({ type: "rename", moves: [[from, to]] }),
    renameAll(moves) {
      for (let start = 0; start < moves.length; start += MOVES_AT_ONCE) {
        ask({ type: "rename", moves: moves.slice(start, start + MOVES_AT_ONCE) });
      }
    },
    renamesAtomically: (path) => path.startsWith("hdfs:"),
    remove: (path) => ask({ type: "removeFile", path }),
  };
}

/**
 * The files of a Spark application. Node itself serves those on the machine's own disks: Hadoop knows no inodes or
 * links, and a JVM whose locale is not UTF-8 misspells or skips names that are not ASCII.
 */
export function hadoopFileSystem(call: FileCall): FileSystem {
  const jvm = servedByJvm(call);
  const disk = localFileSystem;
  const bare = (path: string): string => path.replace(/^file:/, "");
  const owner = (path: string): FileSystem => (isLocal(path) ? disk : jvm);
  const spelledLike = (asked: string, path: string): string => (asked.startsWith("file:") ? `file:${path}` : path);
  const named = (asked: string, file: FileStatus): FileStatus => ({ ...file, path: spelledLike(asked, file.path) });
  return {
    resolve: jvm.resolve,
    followLinks: (path) => spelledLike(path, owner(path).followLinks(bare(path))),
    status(path) {
      const file = owner(path).status(bare(path));
      return file && named(path, file);
    },
    list: (path) =>
      owner(path)
        .list(bare(path))
        .map((file) => named(path, file)),
    glob: (path) =>
      owner(path)
        .glob(bare(path))
        .map((file) => named(path, file)),
    open: (path) => owner(path).open(bare(path)),
    create: (path) => owner(path).create(bare(path)),
    makeDirectories: (path) => owner(path).makeDirectories(bare(path)),
    makePrivateDirectory: (path) => owner(path).makePrivateDirectory(bare(path)),
    copyPermissions: (from, to) => owner(from).copyPermissions(bare(from), bare(to)),
    rename: (from, to) => owner(from).rename(bare(from), bare(to)),
    renameAll(moves) {
      if (moves.length > 0) owner(moves[0][0]).renameAll(moves.map(([from, to]) => [bare(from), bare(to)]));
    },
    renamesAtomically: (path) => owner(path).renamesAtomically(bare(path)),
    remove: (path) => owner(path).remove(bare(path)),
  };
}
