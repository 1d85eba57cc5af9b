import type { FileStatus, FileSystem } from "../../io/file-system.js";
import { localFileSystem } from "../../io/local-file-system.js";
import type { Frame } from "./frame.js";
import type { FileRequest, Reply } from "./messages.js";

/** Sends a request to a JVM and blocks until it replies. */
export type FileCall = (request: FileRequest, parts?: readonly Uint8Array[]) => Frame<Reply>;

/** The most that one request carries, since the JVM holds it in its heap. */
const CHUNK_BYTES = 4 * 1024 * 1024;
const SCHEME = /^[a-z][a-z\d+.-]+:\//i;

/** The path on this machine, if that is where the file is. */
function localPath(path: string): string | null {
  return SCHEME.test(path) && !path.startsWith("file:") ? null : localFileSystem.resolve(path);
}

/** Hadoop knows nothing of inodes, so a local file gets its stamp from this process. */
function stamped(file: FileStatus): FileStatus {
  const local = localPath(file.path);
  return local ? { ...file, stamp: localFileSystem.status(local)?.stamp } : file;
}

/** Hadoop's file systems, as HadoopFiles.java serves them. */
export function hadoopFileSystem(call: FileCall): FileSystem {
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
    followLinks(path) {
      const local = localPath(path);
      const target = local && localFileSystem.followLinks(local);
      return target === local ? path : ask({ type: "qualify", path: `file:${target}` });
    },
    status(path) {
      try {
        return stamped(ask<FileStatus[]>({ type: "status", path })[0]);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
        throw error;
      }
    },
    list: (path) => ask<FileStatus[]>({ type: "list", path }).map(stamped),
    glob: (path) => ask<FileStatus[]>({ type: "glob", path }).map(stamped),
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
    copyPermissions(from, to) {
      const [source, target] = [localPath(from), localPath(to)];
      if (source && target) localFileSystem.copyPermissions(source, target);
    },
    rename: (path, to) => ask({ type: "rename", path, to }),
    remove: (path) => ask({ type: "removeFile", path }),
  };
}
