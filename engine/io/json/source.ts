import { checkOptions, ENCODING, FLAG } from "../check-options.js";
import { Listing, type Paths } from "../listing.js";
import type { JsonOptions } from "../options.js";
import { Manifests } from "../output/manifest.js";
import { folderValues } from "../partitions/values.js";
import { evenSplitSize } from "../ranges.js";
import { findAnew, type Source, type Split } from "../source.js";
import { lineRanges, probeText, textFileOf } from "../text/splits.js";
import { parseJson } from "./parse.js";
import { jsonLayoutOf } from "./reader.js";
import { toJson } from "./stringify.js";

export function jsonLinesSource(paths: Paths, options: JsonOptions = {}): Source {
  checkOptions("jsonLines", options, { array: FLAG, encoding: ENCODING });
  const { array, encoding } = options;
  const listing = new Listing(paths, true);
  return listing.source({
    plan(fs, files, minPartitions, recall = findAnew) {
      const step = evenSplitSize(files, minPartitions);
      const manifests = new Manifests(fs);
      const folders = folderValues(listing, manifests, files);
      return files.flatMap((status, index) => {
        const file = textFileOf(status, encoding);
        // A folder's value is read as it would have been from the file.
        const constants = [...folders[index]].map(([name, value]) => [name, parseJson(toJson(value))] as const);
        const head = recall(
          () => ["json head", file, array],
          () =>
            probeText(fs, file, (text) => ({
              layout: jsonLayoutOf(file.path, text.head(), array),
              splittable: text.splittable,
            })),
        );
        const isLoneArray = head.layout === "array" && !array && manifests.of(status)?.loneArray;
        const layout = isLoneArray ? "lines" : head.layout;
        const ranges = lineRanges(file, step, () => head.splittable && layout === "lines");
        return ranges.map((range): Split => ({ format: "json", ...file, ...range, layout, constants }));
      });
    },
  });
}
