/** A file as it was when it was listed. A reader refuses any other version of it. */
export interface FileVersion {
  /** Absolute, in a form that `open` takes in any process of the cluster. */
  readonly path: string;
  readonly size: number;
  /** An object store may give it in milliseconds in a listing, and in whole seconds in a `status`. */
  readonly modifiedMs: number;
  /** The store's own name for this content, on which all machines agree: an ETag, or on HDFS the file's id and time. */
  readonly etag?: string;
  /** Only files on a machine's own disks have one. */
  readonly stamp?: FileStamp;
}

export interface FileStatus extends FileVersion {
  readonly isDirectory: boolean;
}

export type Move = readonly [from: string, to: string];

/** Tells apart two files that have had the same path, size and time. Machines do not agree on it, even for one file. */
export interface FileStamp {
  readonly host: string;
  readonly inode: number;
  readonly changedMs: number;
}

export interface InputFile {
  /** Fills `target` from `position`, and gives the bytes read: fewer only at the end of the file. */
  read(target: Uint8Array, position: number): number;
  close(): void;
}

export interface OutputFile {
  write(bytes: Uint8Array): void;
  close(): void;
}

/**
 * The user's files: the local disk on the embedded backend, Hadoop's file systems on Spark.
 * It is synchronous because `getNumPartitions` and a partition's iterator are.
 */
export interface FileSystem {
  /** Makes a path absolute against the driver's working directory. */
  resolve(path: string): string;
  /** The path that a link leads to. Any other path is given back as it is. */
  followLinks(path: string): string;
  status(path: string): FileStatus | null;
  list(directory: string): FileStatus[];
  /** Files and directories that match a pattern with `*`, `?`, `[ab]` and `{a,b}`. */
  glob(pattern: string): FileStatus[];
  open(path: string): InputFile;
  /** Creates or empties a file, making its parent directories. */
  create(path: string): OutputFile;
  makeDirectories(path: string): void;
  /** Makes a folder, with its parents, that only this user can enter. Throws if it belongs to someone else. */
  makePrivateDirectory(path: string): void;
  /** Lets the same people use `to` as `from`, where the file system has POSIX permissions. */
  copyPermissions(from: string, to: string): void;
  /** Replaces a file that is at `to`. */
  rename(from: string, to: string): void;
  /** Renames files, several at a time where that is quicker, and makes their folders. If it fails, some may have moved. */
  renameAll(moves: readonly Move[]): void;
  /** Whether a folder there is renamed in one step. An object store copies and deletes each of its files. */
  renamesAtomically(path: string): boolean;
  /** Removes a file or a whole directory, if it exists. */
  remove(path: string): void;
  /** On a cluster's worker: whether `found`, on this host's disk, has the bytes of the file that the driver listed. */
  isCopy?(listed: FileVersion, found: FileVersion): boolean;
}
