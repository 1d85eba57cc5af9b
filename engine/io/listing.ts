import { basename, sep } from "node:path";
import type { FileStatus, FileSystem } from "./file-system.js";
import { beside, displacedData, isSplit, SUCCESS, TEMPORARY } from "./output/markers.js";
import type { Source } from "./source.js";
import { committedFiles, STREAMING_LOG } from "./streaming-log.js";

/** A file, a directory or a glob; or several, in an array or with commas between them. */
export type Paths = string | URL | readonly (string | URL)[];

const WILDCARD = /[*?[{]/;
// Numbers sort by value, so that part-100000 follows part-99999.
const PART_NUMBER = /(?<=[\\/]part-)\d+/;

/** Windows takes either slash, and patterns use the forward one. */
function segmentsOf(path: string): string[] {
  return path.replaceAll(sep, "/").split("/");
}

function unfinished(path: string, remedy: string): Error {
  return new Error(`${path} is the output of a save that has not finished. Await the save, or ${remedy}.`);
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
  const segments = segmentsOf(absolute);
  const wild = segments.splice(-segmentsOf(typed.slice(typed.search(WILDCARD))).filter(Boolean).length);
  // Only what the user typed is a pattern, and not the name of the working directory.
  const fixed = segments.map((segment) => segment.replace(/[*?[\]{}]/g, "\\$&"));
  return fs.glob([...fixed, ...wild].join("/")).filter((file) => {
    const names = segmentsOf(file.path).slice(-wild.length);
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

  /** Lists the files now; throws for a missing path. */
  files(fs: FileSystem): FileStatus[] {
    this.folders.clear();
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
    if (exact && !exact.isDirectory && isHidden(basename(exact.path))) {
      throw new Error(
        `${exact.path} is hidden: as in Spark, a name that starts with "_" or "." is not data. Rename it.`,
      );
    }
    if (exact && !exact.isDirectory) return [exact];
    const absolute = this.resolve(fs, path);
    const displaced = displacedData(fs, absolute);
    const found = displaced ? fs.status(displaced) : exact;
    if (found) return [found];
    if (fs.status(beside(absolute, "saving"))) throw unfinished(absolute, "save again");
    if (!WILDCARD.test(path)) throw new Error(`Input path does not exist: ${absolute}`);
    const matches = expand(fs, path, absolute);
    if (matches.length === 0) throw new Error(`Input pattern ${absolute} matches no files`);
    return sorted(matches);
  }

  private contents(fs: FileSystem, directory: string, folders: readonly string[] = []): FileStatus[] {
    const entries = fs.list(directory);
    const names = new Set(entries.map((entry) => basename(entry.path)));
    if (names.has(TEMPORARY) && !names.has(SUCCESS)) {
      const remedy = isSplit(fs, directory)
        ? "start any save to that path, which first puts the old data back"
        : 'save again with { mode: "overwrite" }';
      throw unfinished(directory, remedy);
    }
    const files = sorted(entries.filter((entry) => !isHidden(basename(entry.path)))).flatMap((entry) => {
      const name = basename(entry.path);
      if (!entry.isDirectory) {
        if (folders.length > 0) this.folders.set(entry.path, folders);
        return [entry];
      }
      if (this.partitioned && name.includes("=")) return this.contents(fs, entry.path, [...folders, name]);
      throw new Error(`Not a file: ${entry.path}. To read the files in subdirectories too, use ${directory}/*`);
    });
    return names.has(STREAMING_LOG) ? committedFiles(fs, directory, files) : files;
  }
}
