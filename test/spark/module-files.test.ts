import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ModuleFiles } from "#engine/backends/spark/module-files.js";
import { Shipping } from "#engine/backends/spark/shipping.js";

const root = realpathSync(mkdtempSync(join(tmpdir(), "kindling-modules-")));
afterAll(() => rmSync(root, { recursive: true }));

function write(files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

test("a module brings what it imports, whole packages with their dependencies, and nothing else", () => {
  const needed = {
    "package.json": '{ "type": "module" }',
    "main.js": 'import "./old.cjs"; import "@scope/a/sub.js"; import "node:fs"; await import("./lazy.js");',
    "lazy.js": "",
    "old.cjs": 'require("./table"); try { require("absent"); require("./absent"); } catch {}',
    "table.json": "{}",
    "store/a/node_modules/@scope/a/package.json":
      '{ "dependencies": { "b": "1" }, "optionalDependencies": { "c": "1" } }',
    "store/a/node_modules/@scope/a/sub.js": "",
    "store/a/node_modules/b/package.json": '{ "peerDependencies": { "@scope/a": "1" } }',
    "store/a/node_modules/b/data/words.txt": "",
  };
  write({ ...needed, ".env": "SECRET=1", "unused.js": "", "node_modules/unused/package.json": "{}" });
  mkdirSync(join(root, "node_modules/@scope"));
  symlinkSync(join(root, "store/a/node_modules/@scope/a"), join(root, "node_modules/@scope/a"));

  const found = new ModuleFiles();
  found.addModule(join(root, "main.js"));
  const ours = [...found.files].filter((path) => path.startsWith(root));
  expect(ours.sort()).toEqual(
    Object.keys(needed)
      .map((path) => join(root, path))
      .sort(),
  );
  expect(found.links.get(join(root, "node_modules/@scope/a"))).toBe(join(root, "store/a/node_modules/@scope/a"));
});

test("workers get the engine and its parsers, and not the kernel's dependencies", () => {
  const files = [...new ModuleFiles().files].join("\n");
  for (const part of ["spark/worker/main.js", "ml/assign.wasm", "node_modules/hyparquet/"])
    expect(files).toContain(part);
  expect(files).not.toMatch(/node_modules\/(typescript|vega|zeromq|esbuild)\//);
});

test("too large a package is refused, and later jobs still ship", () => {
  write({ "node_modules/huge/index.js": "", "node_modules/huge/model.bin": "" });
  truncateSync(join(root, "node_modules/huge/model.bin"), 300 * 2 ** 20);
  const shipping = new Shipping({ send: () => {} });
  const closure = { id: 1, bytes: new Uint8Array(), codeKey: "", modules: [join(root, "node_modules/huge/index.js")] };
  expect(() => shipping.ship([closure])).toThrow(/huge.*256 MiB/);
  shipping.ship([]);
  shipping.ship([]);
  expect(shipping.bundles).toBe(1);
});
