import {
  checkOptions,
  ENCODING,
  FLAG,
  NAMES,
  objectOf,
  oneOf,
  type Rule,
  SEPARATOR,
  STRINGS,
} from "../check-options.js";
import { FileFormatError, listed } from "../errors.js";
import { HEAD_BYTES } from "../limits.js";
import { Listing, type Paths } from "../listing.js";
import type { CsvOptions } from "../options.js";
import { Manifests, type SavedCsv } from "../output/manifest.js";
import { type FolderValues, folderValues } from "../partitions/values.js";
import { evenSplitSize } from "../ranges.js";
import { type CsvSplit, findAnew, type Source, type TextFile } from "../source.js";
import type { TextInput } from "../text/input.js";
import { lineRanges, probeText, textFileOf } from "../text/splits.js";
import { COLUMN_TYPES } from "./cells.js";
import { layoutWithFolders } from "./folder-cells.js";
import { isSparkPart, layoutOf, NO_HEADER_ADVICE } from "./layout.js";
import { type QuoteSurvey, surveyQuotes } from "./reader.js";

const RULES: Record<keyof CsvOptions, Rule> = {
  columns: objectOf(oneOf(...COLUMN_TYPES)),
  header: [(value) => FLAG[0](value) || NAMES[0](value), `true, false or ${NAMES[1]}`],
  separator: SEPARATOR,
  escape: oneOf('"', "\\"),
  quotes: FLAG,
  trim: FLAG,
  decimal: oneOf(".", ","),
  dateOrder: oneOf("dmy", "mdy", "ymd"),
  firstYear: [(value) => Number.isInteger(value) && (value as number) >= 100, "a year, such as 1930"],
  nullValues: STRINGS,
  skipLines: [(value) => Number.isInteger(value) && (value as number) >= 0, "a whole number, 0 or more"],
  shortRows: FLAG,
  guardFormulas: FLAG,
  encoding: ENCODING,
};

/** A file starts outside quotes, and each split starts as the one before it ends. `surveys` answer the open splits. */
function settled(splits: readonly CsvSplit[], surveys: readonly QuoteSurvey[]): CsvSplit[] {
  let quoted = false;
  let next = 0;
  return splits.map((split) => {
    if (split.startsQuoted !== null) return split;
    const startsQuoted = split.start > 0 && quoted;
    quoted = surveys[next++][startsQuoted ? 1 : 0];
    return { ...split, startsQuoted };
  });
}

/** What is known about a file before it is opened. */
interface Surroundings {
  readonly saved: SavedCsv | null;
  readonly folders: FolderValues;
}

function splitsOf(
  file: TextFile,
  text: TextInput,
  step: number,
  options: CsvOptions,
  around: Surroundings,
): CsvSplit[] {
  const head = text.headLines();
  const table = layoutWithFolders(file.path, around.folders, options, (own) =>
    layoutOf(file.path, head, own, around.saved),
  );
  if (!table) return [];
  const { layout, constants } = table;
  // The title and the header must fall to the first split. No encoding needs more than twice the bytes of UTF-8.
  const header = 3 + Buffer.byteLength(head.text.slice(0, layout.skip)) * (file.encoding === "utf-8" ? 1 : 2);
  const boundary = (position: number): number => (position === 0 ? 0 : Math.max(position, header));
  const ranges = lineRanges(file, step, () => text.splittable);
  const startsQuoted = ranges.length > 1 && layout.dialect.escape !== null ? null : false;
  const splits = ranges.map(({ start, end }): CsvSplit => {
    return { format: "csv", ...file, start: boundary(start), end: boundary(end), layout, constants, startsQuoted };
  });
  // A file no larger than its head is not worth a job.
  if (startsQuoted === false || file.size > HEAD_BYTES) return splits;
  return settled(
    splits,
    splits.map((split) => surveyQuotes(text, split)),
  );
}

/** The parts of one Spark job share their header, so first rows that differ are records. */
function checkSparkHeaders(splits: readonly CsvSplit[]): void {
  const headers = new Map<string, string>();
  for (const { path, layout } of splits.filter((split) => isSparkPart(split.path))) {
    const job = path.replace(/^.*part-\d{5}(-[\da-f-]{36}).*$/s, "$1");
    const header = listed(layout.columns.map((column) => column.name));
    if (header !== (headers.get(job) ?? header)) {
      throw new FileFormatError(path, null, `this part starts with ${header}, unlike the others. ${NO_HEADER_ADVICE}`);
    }
    headers.set(job, header);
  }
}

export function csvSource(paths: Paths, options: CsvOptions = {}): Source {
  checkOptions("csv", options, RULES);
  const settings = structuredClone(options);
  const listing = new Listing(paths, true);
  return listing.source({
    plan(fs, files, minPartitions, recall = findAnew) {
      const step = evenSplitSize(files, minPartitions);
      const manifests = new Manifests(fs);
      const folders = folderValues(listing, manifests, files, "text");
      const splits = files.flatMap((status, index) => {
        const file = textFileOf(status, settings.encoding);
        const around = { saved: manifests.csvOf(status), folders: folders[index] };
        return recall(
          () => ["csv splits", file, step, settings, around],
          () => probeText(fs, file, (text) => splitsOf(file, text, step, settings, around)),
        );
      });
      if (settings.header === undefined) checkSparkHeaders(splits);
      return splits;
    },
    survey(planned) {
      const splits = planned as CsvSplit[];
      const open = splits.filter((split) => split.startsQuoted === null);
      if (open.length === 0) return null;
      return { splits: open, resolve: (results) => settled(splits, results.flat() as QuoteSurvey[]) };
    },
  });
}
