// Each page's ```ts blocks run in order as the cells of one fresh kernel, in a folder that holds only the example data.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { marked } from "marked";
import { expect, onTestFinished, test } from "vitest";
import { linkPackages } from "../fingerprints/support.js";
import { CHECKOUT } from "../support/command.js";
import { startKernel } from "../support/kernel.js";

interface Example {
  code: string;
  value: unknown;
  /** Text that its output must hold, from a fence such as ```ts shows="squares". */
  shows?: string;
  /** From ```ts setup. The next example checks what this one made. */
  isSetup: boolean;
}

function examplesOf(page: string) {
  const examples: Example[] = [];
  marked.walkTokens(marked.lexer(readFileSync(join(CHECKOUT, page), "utf8")), (token) => {
    if (token.type !== "code" || !/^(ts|typescript)\b/.test(token.lang ?? "")) return;
    const shows = / shows="(.+)"$/.exec(token.lang)?.[1];
    examples.push({ code: token.text, value: promisedValue(token.text), shows, isSetup: / setup$/.test(token.lang) });
  });
  return examples;
}

/** The value that an example promises in a closing comment of JSON, as in `await rdd.collect(); // [2, 3]`. */
function promisedValue(code: string) {
  try {
    return JSON.parse(/\S +\/\/ (.*)$/.exec(code)?.[1] ?? "");
  } catch {
    return undefined;
  }
}

const withoutSpaces = (text = "") => text.replace(/\s/g, "");

const manual = readdirSync(join(CHECKOUT, "docs")).flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : []));
const pages = ["README.md", ...manual].filter((page) => examplesOf(page).length > 0);

test("examples are found, and each promises something", () => {
  expect(pages).toEqual(expect.arrayContaining(["docs/api.md", "docs/magics.md"]));
  const unchecked = pages.flatMap((page) =>
    examplesOf(page).filter(({ value, shows, isSetup }, index, all) =>
      isSetup ? index === all.length - 1 : value === undefined && shows === undefined,
    ),
  );
  expect(unchecked.map(({ code }) => code)).toEqual([]);
});

test.each(pages)("the examples of %s run, and give the values that they promise", async (page) => {
  const cwd = mkdtempSync(join(tmpdir(), "kindling-test-docs-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  linkPackages(cwd, ["vega-datasets"]);
  const kernel = await startKernel({ cwd, settings: { "spark.master": "local[2]" } });
  onTestFinished(() => kernel.shutdown());
  for (const { code, value, shows } of examplesOf(page)) {
    const { text, outputs } = await kernel.run(code);
    if (value !== undefined) expect(withoutSpaces(text), code).toBe(withoutSpaces(inspect(value, { depth: 9 })));
    if (shows !== undefined) expect(JSON.stringify(outputs), code).toContain(shows);
  }
});
