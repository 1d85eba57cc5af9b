import { checkOptions, ENCODING } from "../check-options.js";
import { Listing, type Paths } from "../listing.js";
import type { TextOptions } from "../options.js";
import { runsOf, splitSize } from "../ranges.js";
import { findAnew, type Source, type Split } from "../source.js";
import { lineRanges, probeText, textFileOf } from "./splits.js";

export function textSource(paths: Paths, options: TextOptions = {}): Source {
  checkOptions("textFile", options, { encoding: ENCODING });
  const { encoding } = options;
  return new Listing(paths).source({
    plan(fs, files, minPartitions, recall = findAnew) {
      const step = splitSize(files, minPartitions);
      return files.flatMap((status) => {
        const file = textFileOf(status, encoding);
        const ranges = recall(
          () => ["text ranges", file, step],
          () => lineRanges(file, step, () => probeText(fs, file, (text) => text.splittable)),
        );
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
