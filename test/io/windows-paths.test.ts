import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

/** A process of its own, in which `node:path` becomes that of Windows. The disk is a list of files. */
const SCRIPT = String.raw`
  import { syncBuiltinESMExports } from "node:module";
  import path from "node:path";
  const { Listing } = await import("#engine/io/listing.js");
  const { checkDestination } = await import("#engine/io/output/destination.js");
  const { Manifests } = await import("#engine/io/output/manifest.js");
  Object.assign(path, path.win32);
  syncBuiltinESMExports();

  const files = ["_SUCCESS", ".part-00000.crc", "part-100000.csv", "part-99999.csv"].map((name) => "C:\\d\\out\\" + name);
  files.push("C:\\d\\by\\_SUCCESS", "C:\\d\\by\\k=1\\part-00000.csv");
  const status = (given) => {
    const at = path.normalize(given);
    const isDirectory = files.some((file) => file.startsWith(at + "\\"));
    return isDirectory || files.includes(at) ? { path: at, isDirectory, size: 0, modifiedMs: 0 } : null;
  };
  const list = (folder) => {
    const names = files.map((file) => path.relative(folder, file).split("\\")[0]).filter((name) => name !== "..");
    return [...new Set(names)].map((name) => status(path.join(folder, name)));
  };
  const glob = (pattern) => (pattern === "C:/d/out/*" ? list("C:\\d\\out") : []);
  const fs = { resolve: (given) => path.resolve("C:\\d", given), status, list, glob };

  const pathsOf = (given) => new Listing(given).files(fs).map((file) => file.path);
  const partitioned = new Listing("by", true);
  for (const folder of ["C:\\d\\out", "C:\\d\\by"]) checkDestination(fs, folder, { mode: "overwrite" });
  console.log(JSON.stringify({
    listings: ["out", "C:\\d\\out", "out\\*", "out/*"].map(pathsOf),
    folders: partitioned.files(fs).map((file) => partitioned.foldersOf(file)),
    manifest: new Manifests(fs).ofPart(status(files[2])),
  }));`;

test("a listing, an overwrite's check and a manifest know a file's name in a Windows path", () => {
  const output = execFileSync(process.execPath, ["--input-type=module", "--eval", SCRIPT], { encoding: "utf8" });
  expect(JSON.parse(output)).toEqual({
    listings: Array(4).fill(["C:\\d\\out\\part-99999.csv", "C:\\d\\out\\part-100000.csv"]),
    folders: [["k=1"]],
    manifest: { csv: { guardFormulas: true } },
  });
});
