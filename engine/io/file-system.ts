export interface FileStatus {
  /** Absolute, in a form that `open` takes in any process of the cluster. */
  readonly path: string;
  readonly isDirectory: boolean;
  readonly size: number;
  readonly modifiedMs: number;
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
  status(path: string): FileStatus | null;
  list(directory: string): FileStatus[];
  /** Files and directories that match a pattern with `*`, `?`, `[ab]` and `{a,b}`. */
  glob(pattern: string): FileStatus[];
  open(path: string): InputFile;
  /** Creates or empties a file, making its parent directories. */
  create(path: string): OutputFile;
  makeDirectories(path: string): void;
  rename(from: string, to: string): void;
  /** Removes a file or a whole directory, if it exists. */
  remove(path: string): void;
}
