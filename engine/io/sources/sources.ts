import { checkOptions, ENCODING, FLAG } from "../check-options.js";
import { jsonLayoutOf } from "../json/reader.js";
import { Listing, type Paths } from "../listing.js";
import type { JsonOptions, TextOptions } from "../options.js";
import type { Source, Split } from "../source.js";
import { byteRanges, runsOf, splitSize, versionOf } from "./ranges.js";
import { lineRanges, probeText, textFileOf } from "./text-splits.js";

export { csvSource } from "./csv-source.js";
export { parquetSource } from "./parquet-source.js";

export function textSource(paths: Paths, options: TextOptions = {}): Source {
  checkOptions("textFile", options, { encoding: ENCODING });
  const { encoding } = options;
  return new Listing(paths).source({
    plan(fs, files, minPartitions) {
      const step = splitSize(files, minPartitions);
      return files.flatMap((status) => {
        const file = textFileOf(status, encoding);
        const ranges = lineRanges(file, step, () => probeText(fs, file, (text) => text.splittable));
        return ranges.map((range): Split => ({ format: "text", ...file, ...range }));
      });
    },
  });
}

export function wholeTextSource(paths: Paths, options: TextOptions = {}): Source {
  checkOptions("wholeTextFiles", options, { encoding: ENCODING });
  const { encoding } = options;
  return new Listing(paths).source({
    plan(_fs, files, minPartitions) {
      const sizes = files.map((file) => file.size);
      return runsOf(sizes, splitSize(files, minPartitions)).map(({ start, end }) => ({
        format: "wholeText",
        path: files[start].path,
        files: files.slice(start, end).map((file) => textFileOf(file, encoding)),
      }));
    },
  });
}

export function jsonLinesSource(paths: Paths, options: JsonOptions = {}): Source {
  checkOptions("jsonLines", options, { array: FLAG, encoding: ENCODING });
  const { array, encoding } = options;
  return new Listing(paths).source({
    plan(fs, files, minPartitions) {
      const step = splitSize(files, minPartitions);
      return files.flatMap((status) => {
        const file = textFileOf(status, encoding);
        return probeText(fs, file, (text) => {
          const layout = jsonLayoutOf(file.path, text.head(), array);
          const ranges = lineRanges(file, step, () => text.splittable && layout === "lines");
          return ranges.map((range): Split => ({ format: "json", ...file, ...range, layout }));
        });
      });
    },
  });
}

/** With `minPartitions` 0 there is one split per file, which is how a checkpoint keeps its partitions. */
export function objectSource(paths: Paths): Source {
  return new Listing(paths).source({
    plan(_fs, files, minPartitions) {
      const step = splitSize(files, minPartitions);
      return files.flatMap((file) => {
        // Even an empty partition has a header, so a file of no bytes is damaged, and its reader says so.
        const whole = minPartitions === 0 || file.size === 0;
        const ranges = whole ? [{ start: 0, end: file.size }] : byteRanges(file.size, step);
        return ranges.map((range): Split => ({ format: "object", ...versionOf(file), ...range }));
      });
    },
  });
}
