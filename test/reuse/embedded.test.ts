import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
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

test.each([
  ["csv", "a,b\n1,2\n", "a;b\n3;4\n", [{ a: "1", b: "2" }], [{ a: "3", b: "4" }]],
  ["jsonLines", "[1]\n[2]\n", "[3,\n 4]\n", [[1], [2]], [3, 4]],
])("%s finds the layout once for each version of a file", async (reader, before, after, first, second) => {
  const path = join(folder, `layout.${reader}`);
  const open = vi.spyOn(session.sc.driver.fileSystem, "open");
  const read = async () => {
    open.mockClear();
    const records = await session.sc[reader](path).collect();
    return { records, looked: open.mock.calls.length > 0 };
  };
  writeFileSync(path, before);
  expect(await read()).toEqual({ records: first, looked: true });
  expect(await read()).toEqual({ records: first, looked: false });
  writeFileSync(path, after);
  expect(await read()).toEqual({ records: second, looked: true });
  open.mockRestore();
});

test("a file's layout is not taken from a read with other options", async () => {
  const path = join(folder, "options.csv");
  writeFileSync(path, "a,b\n1,2\n");
  expect(await session.sc.csv(path).collect()).toEqual([{ a: "1", b: "2" }]);
  expect(await session.sc.csv(path, { header: ["x", "y"] }).count()).toBe(2);
});

test("the layouts of thousands of files do not push out the columns that were inferred", () => {
  const path = join(folder, "inferred.csv");
  writeFileSync(path, "a,b\n1,x\n");
  const { dtypes } = session.spark.read.csv(path);
  for (let file = 0; file < 5000; file++) session.sc.driver.recall(() => file, Object);
  const open = vi.spyOn(session.sc.driver.fileSystem, "open");
  expect([session.spark.read.csv(path).dtypes, open.mock.calls.length]).toEqual([dtypes, 0]);
  open.mockRestore();
});
