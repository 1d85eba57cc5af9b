import type { FileStatus, FileSystem } from "./file-system.js";
import type { Source } from "./source.js";

/** A file, a directory or a glob; or several, in an array or with commas between them. */
export type Paths = string | URL | readonly (string | URL)[];

export const SUCCESS = "_SUCCESS";
export const STAGING = "_temporary";

const WILDCARD = /[*?[{]/;
// Numbers sort by value, so that part-100000 follows part-99999.
const PART_NUMBER = /(?<=\/part-)\d+/;

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A partition folder may be called `_1=a`. */
function isHidden(name: string): boolean {
  return name.startsWith(".") || (name.startsWith("_") && !name.includes("="));
}

function sorted(files: FileStatus[]): FileStatus[] {
  return files
    .map((file) => ({ file, key: file.path.replace(PART_NUMBER, (digits) => digits.padStart(10, "0")) }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ file }) => file);
}

/** Splits at the commas that are not inside a glob's braces. */
function splitAtCommas(paths: string): string[] {
  return paths.match(/(?:\{[^}]*\}|[^,])+/g) ?? [];
}

/** What a pattern matches, but for the hidden files and folders that only a wildcard reaches. */
function expand(fs: FileSystem, typed: string, absolute: string): FileStatus[] {
  const segments = absolute.split("/");
  const wild = segments.splice(-typed.slice(typed.search(WILDCARD)).split("/").filter(Boolean).length);
  // Only what the user typed is a pattern, and not the name of the working directory.
  const fixed = segments.map((segment) => segment.replace(/[*?[\]{}]/g, "\\$&"));
  return fs.glob([...fixed, ...wild].join("/")).filter((file) => {
    const names = file.path.split("/").slice(-wild.length);
    return !names.some((name) => isHidden(name) && !wild.includes(name));
  });
}

/** Lists the files that some paths name, in a fixed order. Relative paths keep the meaning they first had. */
export class Listing {
  private readonly paths: string | readonly string[];
  private readonly absolute = new Map<string, string>();
  private readonly folders = new Map<string, readonly string[]>();

  /** `partitioned` also reads the folders such as `year=2024` that Spark's `partitionBy` writes. */
  constructor(
    paths: Paths,
    private readonly partitioned = false,
  ) {
    const all = [paths].flat().map((path) => (path instanceof URL ? decodeURIComponent(path.href) : path));
    if (all.length === 0 || all.some((path) => typeof path !== "string" || /^,*$/.test(path))) {
      throw new TypeError("The path must be a file, a directory or a glob, or an array of those");
    }
    this.paths = typeof paths === "string" ? paths : all;
  }

  source(planner: Pick<Source, "plan" | "survey">): Source {
    return { description: [this.paths].flat().join(","), list: (fs) => this.files(fs), ...planner };
  }

  /** The names of the partition folders that the last listing passed through to reach a file. */
  foldersOf(file: FileStatus): readonly string[] {
    return this.folders.get(file.path) ?? [];
  }

  private files(fs: FileSystem): FileStatus[] {
    let paths = [this.paths].flat();
    if (typeof this.paths === "string" && this.paths.includes(",") && !this.exact(fs, this.paths)) {
      paths = splitAtCommas(this.paths);
    }
    return paths
      .flatMap((path) => this.matches(fs, path))
      .flatMap((match) => (match.isDirectory ? this.contents(fs, match.path) : [match]));
  }

  private resolve(fs: FileSystem, path: string): string {
    const absolute = this.absolute.get(path) ?? fs.resolve(path);
    this.absolute.set(path, absolute);
    return absolute;
  }

  /** A name that exists is taken as it stands, so "sales [final], v2.csv" needs no escapes. */
  private exact(fs: FileSystem, path: string): FileStatus | null {
    // A comma list of URIs is not a valid path to Hadoop.
    return /,[a-z][a-z\d+.-]+:\//i.test(path) ? null : fs.status(this.resolve(fs, path));
  }

  private matches(fs: FileSystem, path: string): FileStatus[] {
    const exact = this.exact(fs, path);
    if (exact && !exact.isDirectory && isHidden(baseName(exact.path))) {
      throw new Error(
        `${exact.path} is hidden: as in Spark, a name that starts with "_" or "." is not data. Rename it.`,
      );
    }
    if (exact) return [exact];
    const absolute = this.resolve(fs, path);
    if (!WILDCARD.test(path)) throw new Error(`Input path does not exist: ${absolute}`);
    const matches = expand(fs, path, absolute);
    if (matches.length === 0) throw new Error(`Input pattern ${absolute} matches no files`);
    return sorted(matches);
  }

  private contents(fs: FileSystem, directory: string, folders: readonly string[] = []): FileStatus[] {
    const entries = fs.list(directory);
    const names = new Set(entries.map((entry) => baseName(entry.path)));
    if (names.has(STAGING) && !names.has(SUCCESS)) {
      throw new Error(
        `${directory} is the output of a save that has not finished. ` +
          "Await the save, or delete the directory and save again.",
      );
    }
    return sorted(entries.filter((entry) => !isHidden(baseName(entry.path)))).flatMap((entry) => {
      const name = baseName(entry.path);
      if (!entry.isDirectory) {
        if (folders.length > 0) this.folders.set(entry.path, folders);
        return [entry];
      }
      if (this.partitioned && name.includes("=")) return this.contents(fs, entry.path, [...folders, name]);
      throw new Error(`Not a file: ${entry.path}. To read the files in subdirectories too, use ${directory}/*`);
    });
  }
}
