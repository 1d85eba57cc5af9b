import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { appendShare, MapOutputWriter } from "#engine/backends/embedded/storage/map-output.js";
import { DamagedFile, readPieces, writeSequence } from "#engine/backends/embedded/storage/pieces.js";
import { scratchFolder } from "../../support/folders.js";

const filled = (length, value) => new Uint8Array(length).fill(value);
const summary = (batch) => [batch.length, batch[0], batch.at(-1)];

test("each reducer gets its batches in the order written, from a file or inline", () => {
  const folder = scratchFolder();
  const length = fc.oneof({ weight: 8, arbitrary: fc.nat(200) }, { weight: 1, arbitrary: fc.nat(3_000_000) });
  let files = 0;
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5), length), { maxLength: 40, size: "max" }), (writes) => {
      const writer = new MapOutputWriter(join(folder, String(files++)), 1);
      const batches = writes.map(([, bytes], i) => filled(bytes, i));
      for (const [i, [reducer]] of writes.entries()) writer.add(reducer, batches[i]);
      const output = writer.finish();
      for (let reducer = 0; reducer <= 6; reducer++) {
        const pieces = [];
        appendShare(output, reducer, pieces);
        const expected = batches.filter((_, i) => writes[i][0] === reducer);
        expect([...readPieces(pieces)].map(summary)).toEqual(expected.map(summary));
      }
    }),
    { seed: 2, numRuns: 30 },
  );
  expect(readdirSync(folder).length).toBeGreaterThan(0);
  expect(readdirSync(folder).length).toBeLessThan(files);
});

test("any changed byte or cut is noticed", () => {
  const path = join(scratchFolder(), "block");
  const extents = writeSequence(path, [filled(13, 1), filled(0, 0), filled(40, 2)]);
  const good = readFileSync(path);
  for (let at = 0; at < good.length; at++) {
    for (const bad of [good.subarray(0, at), good.map((byte, i) => (i === at ? byte ^ 0x10 : byte))]) {
      writeFileSync(path, bad);
      expect(() => [...readPieces(extents)]).toThrow(DamagedFile);
    }
  }
});

test("files and the folders made for them are private", () => {
  const folder = join(scratchFolder(), "executor");
  writeSequence(join(folder, "block"), [filled(1, 1)]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(statSync(join(folder, "block")).mode & 0o777).toBe(0o600);
});

test("a write that is cut short leaves no file", () => {
  const folder = scratchFolder();
  function* failing() {
    yield filled(2_000_000, 1);
    throw new Error("no more");
  }
  expect(() => writeSequence(join(folder, "block"), failing())).toThrow("no more");
  expect(readdirSync(folder)).toEqual([]);
});
