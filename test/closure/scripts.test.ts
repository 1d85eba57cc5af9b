// Plain scripts have no kernel to register their imports, and no test runner to rewrite them.

import { execFile } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { deserialize } from "node:v8";
import { expect, test } from "vitest";
import { capture } from "#engine/closure/capture.js";
import { registerModule } from "#engine/closure/host.js";
import { sharedFolder } from "../support/folders.js";
import { cell, startWorker } from "./worker.js";

const folder = sharedFolder();
const captureFile = JSON.stringify(fileURLToPath(new URL("../../dist/engine/closure/capture.js", import.meta.url)));
const { task, run } = startWorker();
const relocated = startWorker(join(folder, "mirror"));

function write(name, text) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

async function node(name, text) {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["--expose-gc", write(name, text)]);
  expect(stderr).toBe("");
  return stdout;
}

/** Captures `fn` in a script of its own. */
async function captureIn(name, prelude, fn) {
  const output = await node(
    name,
    `${prelude}
     const { closure, classes } = capture(${fn}, "map");
     console.log(process.getBuiltinModule("v8").serialize({ closure, classes }).toString("base64"));`,
  );
  return { ...deserialize(Buffer.from(output, "base64")), broadcasts: () => [] };
}

// Both packages assign to a variable of their own, so a copy of their code would be refused.
write("node_modules/modern/package.json", '{ "type": "module", "exports": "./index.js" }');
write("node_modules/modern/index.js", 'export * from "./inner.js"');
const inner = write("node_modules/modern/inner.js", "let calls; export function next(x) { calls = 1; return x + 1 }");
const classic = write(
  "node_modules/classic/index.js",
  "let calls; module.exports = { factor: 3, scale(x) { calls = 1; return x * this.factor } }",
);

test("an ES module's packages are imported, and its own files copied", async () => {
  write("helper.mjs", "const two = 2; export const twice = (x) => two * x");
  const captured = await captureIn(
    "job.mjs",
    `import { capture } from ${captureFile};
     import { next } from "modern"; import * as modern from "modern"; import classic from "classic";
     import { twice } from "./helper.mjs"; import * as path from "node:path"; import { readFile } from "node:fs/promises";`,
    "(x) => [next(x), modern.next(x), classic.scale(x), twice(x), path.sep, typeof readFile]",
  );
  expect(captured.closure.modules.toSorted()).toEqual([classic, inner.replace("inner", "index"), inner]);
  expect(await task([captured], { records: [5] })).toEqual([[6, 6, 15, 10, "/", "function"]]);
});

test("a CommonJS script may require outside or inside its function", async () => {
  const captured = await captureIn(
    "job.cjs",
    `const { capture } = require(${captureFile}); const classic = require("classic"); let unset;`,
    '(x) => [classic.scale(x), require("classic") === classic, unset]',
  );
  expect(await task([captured], { records: [5] })).toEqual([[15, true, undefined]]);
});

test("a registered module's code is imported, but its data is copied as it is now", async () => {
  const file = write(
    "geo.mjs",
    "export const settings = { k: 1 }; export class Spot { where() { return import.meta.url } }",
  );
  const url = pathToFileURL(file).href;
  const geo = process.getBuiltinModule("module").createRequire(url)(file);
  registerModule(url, geo);
  geo.settings.k = 2;
  const fn = cell(1, "return (spot) => [spot.where(), $cell.settings, new $cell.geo.Spot()]", { ...geo, geo });
  expect(await run(fn, new geo.Spot())).toStrictEqual([url, { k: 2 }, new geo.Spot()]);

  const mirrored = join(folder, "mirror", file);
  cpSync(file, mirrored);
  expect(await relocated.run(fn, new geo.Spot())).toStrictEqual([
    pathToFileURL(mirrored).href,
    { k: 2 },
    new geo.Spot(),
  ]);
  expect(capture(fn, "map").closure.modules).toEqual([file]);
});

test("a capture keeps its broadcasts alive, and nothing else", async () => {
  const output = await node(
    "leak.mjs",
    `import { capture } from ${captureFile};
     import { Broadcast } from ${captureFile.replace("closure/capture", "closure/broadcast")};
     function make() {
       const [neighbour, used, broadcast] = [{}, [1], new Broadcast(1)];
       const other = () => neighbour;
       const fn = () => [used, broadcast.value];
       return [capture(fn, "map"), ...[neighbour, used, fn, broadcast].map((value) => new WeakRef(value))];
     }
     const kept = make();
     const alive = async () => {
       await new Promise(setImmediate);
       gc();
       return kept.slice(1).map((reference) => reference.deref() !== undefined).join();
     };
     console.log(await alive());
     kept[0] = null;
     console.log(await alive());`,
  );
  expect(output).toBe("false,false,false,true\nfalse,false,false,false\n");
});

test("two packages' functions with the same text each keep their own module", async () => {
  for (const name of ["left", "right"]) {
    write(`node_modules/${name}/package.json`, '{ "type": "module", "exports": "./index.js" }');
    write(`node_modules/${name}/name.js`, `export default "${name}"`);
    write(
      `node_modules/${name}/index.js`,
      `export const folder = () => [import.meta.url.split("/").at(-2)];
       export const imported = async () => [(await import("./name.js")).default];`,
    );
  }
  const output = await node(
    "twins.mjs",
    `import * as left from "left";
     import * as right from "right";
     import { SparkContext } from "${new URL("../../dist/engine/index.js", import.meta.url)}";
     const sc = new SparkContext({ "spark.master": "local[1]" });
     for (const fn of [left.folder, right.folder, left.imported, right.imported]) {
       console.log(await sc.parallelize([0], 1).mapPartitions(fn).first());
     }
     await sc.stop();`,
  );
  expect(output).toBe("left\nright\nleft\nright\n");
});
