import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { chartBundle, VEGA_LITE } from "#kernel/charts/bundle.js";
import { shorten, textWidth } from "#kernel/charts/text-width.js";
import { scratchFolder } from "../../support/folders.js";

const bars = (data: object) => ({ data, mark: "bar", encoding: { y: { field: "name", type: "nominal" } } });

test("a spec comes with its image and its text, and is left as it was", async () => {
  const spec = bars({ values: [{ name: "a <b>", rows: 3n }] });
  const bundle = await chartBundle(spec, "one bar");
  expect(bundle[VEGA_LITE]).toEqual(bars({ values: [{ name: "a <b>", rows: 3 }] }));
  expect(bundle["image/svg+xml"]).toContain(">a &lt;b&gt;</text>");
  expect(bundle["text/plain"]).toBe("one bar");
  expect(spec).toStrictEqual(bars({ values: [{ name: "a <b>", rows: 3n }] }));
});

test("the kernel loads no URL, and no file outside its folder, for a spec, and gives no image that would lack them", async () => {
  let requests = 0;
  const server = createServer((_request, response) => response.end(`[{"name":${++requests}}]`));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const folder = scratchFolder();
  onTestFinished(() => {
    server.close();
  });
  const file = join(folder, "rows.json");
  writeFileSync(file, '[{"name":"private"}]');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/rows.json`;
  const image = { data: { values: [{ url }] }, mark: "image", encoding: { url: { field: "url" } } };

  for (const spec of [
    bars({ url }),
    bars({ url: file }),
    bars({ url: `file://${file}` }),
    bars({ url: relative(".", file) }),
    image,
  ]) {
    expect(await chartBundle(spec, "chart")).toEqual({
      [VEGA_LITE]: spec,
      "text/plain": expect.stringMatching(/^chart\nIt has no saved image: /),
    });
  }
  expect(requests).toBe(0);
});

test("what is not a spec is refused", async () => {
  await expect(chartBundle({ data: { values: [] } }, "")).rejects.toThrow(/Invalid specification/);
});

test("a text that is cut fits, and splits no character", () => {
  const property = fc.property(
    fc.string({ unit: "grapheme", maxLength: 60 }),
    fc.integer({ min: 20, max: 300 }),
    (text, width) => {
      const cut = shorten(text, width, 11);
      expect(textWidth(cut, 11)).toBeLessThanOrEqual(width + 1e-9);
      expect(cut).not.toMatch(/\p{Cs}/u);
      expect(cut === text).toBe(textWidth(text, 11) <= width);
    },
  );
  fc.assert(property, { seed: 1 });
});
