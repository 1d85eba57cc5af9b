import { Listing, type Paths } from "../listing.js";
import { byteRanges, splitSize, versionOf } from "../ranges.js";
import type { Source, Split } from "../source.js";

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
