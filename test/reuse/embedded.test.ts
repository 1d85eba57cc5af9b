import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sharedFolder } from "../support/folders.js";
import { dataFrameReuseSuite } from "./dataframes.js";
import { rddReuseSuite } from "./rdds.js";
import { useContext } from "./support.js";

const folder = sharedFolder();
const session = useContext({ "spark.master": "local[2]" });

rddReuseSuite(session, folder);
dataFrameReuseSuite(session, folder);

test.each([
  ["lines.txt", (text) => text, 0],
  ["lines.txt.gz", (text) => gzipSync(text, { level: 1 }), 1],
])("the lines of a local file are cached unasked only if it is compressed: %s", async (name, pack, caches) => {
  const path = join(folder, name);
  writeFileSync(path, pack(Array.from({ length: 1e6 }, (_, i) => i).join("\n")));
  const lines = session.sc.textFile(path);
  for (let digits = 1; digits <= 6; digits++) await lines.filter((line) => line.length > digits).count();
  expect(session.automatic()).toHaveLength(caches);
});
